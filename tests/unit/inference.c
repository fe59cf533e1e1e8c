/* Runs random programs on a toy ARM machine that writes a qtrace, and compares the calls that the
 * reader infers with those that the machine made. Functions are named by add-symbol events. */
#include "base/cursor.h"
#include "formats/qtrace/blocks.h"
#include "formats/qtrace/records.h"
#include "tests/unit/support/profiles.h"
#include "tests/unit/support/scratch_trace.h"
#include "tests/unit/support/test.h"

enum {
    FUNCTION_COUNT = 6,
    STEP_COUNT = 3000,
    DEEPEST = 40,
    CODE_START = 0x8000,
    FUNCTION_BYTES = 0x100
};

/* Every function has these one-instruction blocks. Each branch among them leads back to `LOOP`. */
enum place {
    START,
    LOOP,
    CALL,
    AFTER_CALL,
    FAILED_CALL,
    AFTER_FAILED_CALL,
    LINK,
    LINKED_JUMP,
    AFTER_LINK,
    TAIL,
    RETURN,
    POP,
    PLACE_COUNT
};

static const uint32_t code[PLACE_COUNT] = {
    [START] = 0xEA000000,      [LOOP] = 0xEA000000,        [CALL] = 0xEB000000,
    [AFTER_CALL] = 0xEA000000, [FAILED_CALL] = 0x1B000000, [AFTER_FAILED_CALL] = 0xEA000000,
    [LINK] = 0xE1A0E00F,       [LINKED_JUMP] = 0xE12FFF12, [AFTER_LINK] = 0xEA000000,
    [TAIL] = 0xE12FFF13,       [RETURN] = 0xE12FFF1E,      [POP] = 0xE49DF004,
};

enum { VECTOR_BLOCK = 1 + FUNCTION_COUNT * PLACE_COUNT, KERNEL_BLOCK };
enum file { STATIC, BB, EXC, PID, FILE_COUNT };

struct toy {
    uint64_t seed;
    struct text files[FILE_COUNT];
    uint64_t time, record_time, ordinal, exception_time, exception_ordinal;
    uint32_t block;
    uint64_t self[FUNCTION_COUNT], calls[FUNCTION_COUNT][FUNCTION_COUNT];
};

static void put_fixed(struct text *file, uint64_t value, size_t size)
{
    uint8_t bytes[sizeof value];
    store_le(bytes, value, size);
    text_append(file, (struct span){(const char *)bytes, size});
}

/* Always the five-byte form, which serves signed numbers too. */
static void put(struct text *file, uint64_t value)
{
    text_add_char(file, (char)0xF0);
    for (int shift = 24; shift >= 0; shift -= 8)
        text_add_char(file, (char)(value >> shift));
}

static uint32_t address_of(uint32_t function, enum place place)
{
    return CODE_START + function * FUNCTION_BYTES + 4 * place;
}

static void put_block(struct toy *toy, uint64_t number, uint32_t address, uint32_t word)
{
    put_fixed(&toy->files[STATIC], number, 8);
    put_fixed(&toy->files[STATIC], address, 4);
    put_fixed(&toy->files[STATIC], 1, 4);
    put_fixed(&toy->files[STATIC], word, 4);
}

static void load_program(struct toy *toy)
{
    static const char head[QTRACE_HEADER_BYTES + 16] = {[16] = QTRACE_VERSION};
    text_append(&toy->files[STATIC], (struct span){head, sizeof head});
    for (uint32_t i = 0; i < FUNCTION_COUNT * PLACE_COUNT; i++)
        put_block(toy, i + 1, address_of(i / PLACE_COUNT, (enum place)(i % PLACE_COUNT)),
                  code[i % PLACE_COUNT]);
    put_block(toy, VECTOR_BLOCK, 0xFFFF0018, 0xEA000000);
    put_block(toy, KERNEL_BLOCK, 0xC0008000, 0xE25EF004);
    const uint64_t switch_event[] = {1, EVENT_SWITCH, 7};
    for (size_t i = 0; i < COUNT_OF(switch_event); i++)
        put(&toy->files[PID], switch_event[i]);
    for (uint32_t function = 0; function < FUNCTION_COUNT; function++) {
        const uint64_t event[] = {0, EVENT_ADD_SYMBOL, address_of(function, START), 1};
        for (size_t i = 0; i < COUNT_OF(event); i++)
            put(&toy->files[PID], event[i]);
        text_add_char(&toy->files[PID], (char)('a' + function));
    }
}

static uint64_t run_block(struct toy *toy, uint32_t block)
{
    put(&toy->files[BB], block - toy->block);
    put(&toy->files[BB], toy->time - toy->record_time);
    put(&toy->files[BB], 0);
    toy->block = block;
    toy->record_time = toy->time;
    toy->ordinal++;
    toy->time += 1 + random_below(&toy->seed, random_below(&toy->seed, 100) ? 5 : 100000);
    return toy->time - toy->record_time;
}

static void interrupt(struct toy *toy, uint32_t target)
{
    const uint64_t record[] = {toy->time - toy->exception_time,
                               1,
                               toy->ordinal - toy->exception_ordinal,
                               target,
                               toy->block,
                               toy->record_time,
                               1};
    for (size_t i = 0; i < COUNT_OF(record); i++)
        put(&toy->files[EXC], record[i]);
    toy->exception_time = toy->time;
    toy->exception_ordinal = toy->ordinal;
    run_block(toy, VECTOR_BLOCK);
    run_block(toy, KERNEL_BLOCK);
}

/* Any block may be reached only after one interrupt, or several in a row. */
static void run(struct toy *toy, uint32_t function, enum place place)
{
    while (toy->ordinal > 0 && random_below(&toy->seed, 8) == 0)
        interrupt(toy, address_of(function, place));
    toy->self[function] += run_block(toy, 1 + function * PLACE_COUNT + place);
}

static void enter(struct toy *toy, uint32_t caller, uint32_t callee)
{
    toy->calls[caller][callee]++;
    run(toy, callee, START);
}

static void run_program(struct toy *toy)
{
    struct {
        uint32_t function;
        enum place place;
    } returns[DEEPEST];
    size_t depth = 0;
    uint32_t function = 0;
    for (int step = 0; step < STEP_COUNT; step++) {
        uint32_t callee = (uint32_t)random_below(&toy->seed, FUNCTION_COUNT);
        uint64_t choice = random_below(&toy->seed, 6);
        run(toy, function, LOOP);
        if (choice < 2 && depth < DEEPEST) {
            run(toy, function, choice ? CALL : LINK);
            if (!choice)
                run(toy, function, LINKED_JUMP);
            returns[depth].function = function;
            returns[depth++].place = choice ? AFTER_CALL : AFTER_LINK;
            enter(toy, function, callee);
            function = callee;
        } else if (choice == 2 && callee != function) {
            run(toy, function, TAIL);
            enter(toy, function, callee);
            function = callee;
        } else if (choice > 3 && depth > 0) {
            run(toy, function, choice == 4 ? RETURN : POP);
            function = returns[--depth].function;
            run(toy, function, returns[depth].place);
        } else {
            run(toy, function, FAILED_CALL);
            run(toy, function, AFTER_FAILED_CALL);
        }
    }
    run_block(toy, 0);
}

static struct profile *read_toy(struct toy *toy)
{
    static const char *const names[FILE_COUNT] = {"qtrace.static", "qtrace.bb", "qtrace.exc",
                                                  "qtrace.pid"};
    struct scratch_trace trace;
    scratch_trace_begin(&trace);
    for (size_t i = 0; i < FILE_COUNT; i++) {
        put_fixed(&toy->files[i], 0, i == STATIC ? 0 : 7);
        scratch_trace_put(&trace, names[i], text_span(&toy->files[i]));
        text_free(&toy->files[i]);
    }
    struct error error = {0};
    struct profile *profile = scratch_trace_read(&trace, &error);
    assert_ok(profile, &error);
    scratch_trace_end(&trace);
    return profile;
}

START_TEST(inferred_calls_are_the_true_ones)
{
    struct toy toy = {.seed = (uint64_t)_i, .time = 1};
    load_program(&toy);
    run_program(&toy);
    struct profile *profile = read_toy(&toy);
    edge_list edges = {0};
    uint64_t inferred[FUNCTION_COUNT][FUNCTION_COUNT] = {{0}};
    ck_assert(sum_edges(profile, 0, &edges));
    for (size_t i = 0; i < edges.count; i++) {
        unsigned caller = (unsigned)(*function_at(profile, edges.items[i].caller)->name - 'a');
        unsigned callee = (unsigned)(*function_at(profile, edges.items[i].callee)->name - 'a');
        if (caller < FUNCTION_COUNT && callee < FUNCTION_COUNT)
            inferred[caller][callee] += edges.items[i].cost.calls;
    }
    ck_assert_mem_eq(inferred, toy.calls, sizeof inferred);
    for (int function = 0; function < FUNCTION_COUNT; function++)
        ck_assert_uint_eq(tally_of(profile, "cycles", (char[]){(char)('a' + function), 0}).self,
                          toy.self[function]);
    ck_assert_uint_eq(profile->notes.count, 0);
    ARRAY_FREE(&edges);
    profile_free(profile);
}
END_TEST

/* The numbers are the bytes of qtrace.bb: blocks 5 and 6 take turns, and block 0 closes. */
START_TEST(repeats_interleave)
{
    static const char executions[] = "\x05\x0A\x02\x07"
                                     "\x01\x03\x01\x07"
                                     "\x7A\x11\x00";
    struct toy toy = {0};
    load_program(&toy);
    text_append(&toy.files[BB], (struct span){executions, sizeof executions - 1});
    struct profile *profile = read_toy(&toy);
    ck_assert_uint_eq(profile_total(profile, profile_find_metric(profile, "instructions")), 5);
    ck_assert_uint_eq(tally_of(profile, "cycles", "a").self, 30 - 10);
    profile_free(profile);
}
END_TEST

/* Function a calls b through a lone "bx r6" that lies before every symbol. */
START_TEST(a_thumb_call_by_way_of_bx_has_no_frame_between)
{
    enum { THUMB_STUB_BLOCK = KERNEL_BLOCK + 1 };
    struct toy toy = {.seed = 1, .time = 1};
    load_program(&toy);
    put_block(&toy, THUMB_STUB_BLOCK, CODE_START - 1, 0xF7F473F0);
    const uint32_t blocks[] = {1 + CALL,
                               THUMB_STUB_BLOCK,
                               1 + PLACE_COUNT + START,
                               1 + PLACE_COUNT + RETURN,
                               1 + AFTER_CALL,
                               0};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        run_block(&toy, blocks[i]);
    struct profile *profile = read_toy(&toy);
    ck_assert_uint_eq(tally_of(profile, "cycles", "b").calls, 1);
    ck_assert_uint_eq(profile_total(profile, profile->calls_metric), 1);
    profile_free(profile);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, inferred_calls_are_the_true_ones, 0, 20);
    tcase_add_test(tests, repeats_interleave);
    tcase_add_test(tests, a_thumb_call_by_way_of_bx_has_no_frame_between);
}
