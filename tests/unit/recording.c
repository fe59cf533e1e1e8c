/* Whatever the encoder is given, the decoder gives back; from a file that is cut, the start of it.
 */
#include "formats/recording/decoder.h"
#include "formats/recording/encoder.h"
#include "tests/unit/support/test.h"

enum { BLOCK_COUNT = 300, THREAD_COUNT = 3, RUN_COUNT = 40, LONGEST_RUN = 20000 };

struct step {
    uint32_t thread, block, instruction_count;
};

struct sample {
    ARRAY(struct step) steps;
    char *file;
    size_t file_bytes;
};

static uint32_t size_of_block(uint32_t block)
{
    return 1 + block % 7;
}

static void add_tables(struct recording_encoder *encoder)
{
    static const uint8_t ones[8] = {1, 1, 1, 1, 1, 1, 1, 1};
    for (uint32_t i = 0; i < 2 * BLOCK_COUNT; i++) {
        uint32_t number = 1 + i % BLOCK_COUNT;
        const struct recorded_block block = {.address = number,
                                             .file_address = UINT64_MAX - number,
                                             .set = ISA_X86_64,
                                             .instruction_count = size_of_block(number),
                                             .byte_count = size_of_block(number),
                                             .sizes = ones,
                                             .bytes = ones};
        ck_assert_uint_eq(recording_add_block(encoder, &block), number);
    }
    for (uint32_t i = 0; i < THREAD_COUNT; i++)
        ck_assert_uint_eq(recording_add_thread(encoder, &(struct recorded_event){.tid = i}), i);
}

/* Blocks mostly have two successors, as in a program, and now and then any other. */
static void add_run(struct recording_encoder *encoder, struct sample *sample, uint64_t *seed)
{
    static uint32_t blocks[LONGEST_RUN];
    uint32_t thread = (uint32_t)random_below(seed, THREAD_COUNT);
    size_t count = 1 + random_below(seed, random_below(seed, 2) ? LONGEST_RUN : 70);
    bool ok = true;
    for (uint64_t i = 0, block = 0; i < count; i++) {
        block += random_below(seed, random_below(seed, 20) ? 2 : BLOCK_COUNT);
        blocks[i] = 1 + (uint32_t)(block % BLOCK_COUNT);
        ok = ok &&
             ARRAY_PUSH(&sample->steps, (struct step){thread, blocks[i], size_of_block(blocks[i])});
    }
    ck_assert(ok);
    uint32_t cut_count = (uint32_t)random_below(seed, 1 + size_of_block(blocks[count - 1]));
    ARRAY_LAST(&sample->steps).instruction_count -= cut_count;
    recording_add_run(encoder, thread, blocks, count, cut_count);
}

static struct sample make_sample(uint64_t *seed)
{
    struct sample sample = {0};
    FILE *stream = open_memstream(&sample.file, &sample.file_bytes);
    const struct recording_header header = {.architecture = "x86_64", .emulator = "", .cpu = ""};
    struct recording_encoder *encoder = recording_encoder_new(stream, &header);
    add_tables(encoder);
    for (size_t i = 0; i < RUN_COUNT; i++)
        add_run(encoder, &sample, seed);
    ck_assert(recording_finish(encoder, &(struct recording_ending){0}));
    recording_encoder_free(encoder);
    ck_assert_int_eq(fclose(stream), 0);
    return sample;
}

/* How many steps the file's first bytes give. They must be the right ones. */
static size_t count_steps(const struct sample *sample, size_t size, struct recording_damage *damage)
{
    struct input input;
    struct error error = {0};
    input_open_memory(&input, "sample", (struct span){sample->file, size});
    struct recording_decoder *decoder = recording_decoder_open(&input, &error);
    assert_ok(decoder != NULL, &error);
    ck_assert_uint_eq(recording_decoder_tables(decoder)->blocks.items[5].address, 5);
    size_t count = 0;
    bool is_same = true;
    for (const struct recorded_event *event; (event = recording_decoder_next(decoder, &error));) {
        for (size_t i = 0; is_same && i < event->count; i++, count++) {
            const struct step step = {event->thread, event->executions[i].block,
                                      event->executions[i].cycles};
            is_same = count < sample->steps.count &&
                      memcmp(&step, &sample->steps.items[count], sizeof step) == 0;
        }
    }
    ck_assert(is_same);
    *damage = recording_decoder_damage(decoder);
    recording_decoder_free(decoder);
    input_close(&input);
    return count;
}

START_TEST(runs_come_back_as_they_were)
{
    uint64_t seed = (uint64_t)_i + 1;
    struct sample sample = make_sample(&seed);
    struct recording_damage damage;
    ck_assert_uint_eq(count_steps(&sample, sample.file_bytes, &damage), sample.steps.count);
    ck_assert_ptr_null(damage.cause);

    size_t half = sample.file_bytes / 2 + random_below(&seed, 1000);
    size_t kept_count = count_steps(&sample, half, &damage);
    ck_assert(damage.is_cut && kept_count > sample.steps.count / 3);

    sample.file[half] ^= 1;
    ck_assert_uint_eq(count_steps(&sample, sample.file_bytes, &damage), kept_count);
    ck_assert(damage.cause && damage.offset <= half);
    ARRAY_FREE(&sample.steps);
    free(sample.file);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, runs_come_back_as_they_were, 0, 5);
}
