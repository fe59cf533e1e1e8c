/* perf.data files that are built here, word by word. */
#include <zstd.h>

#include "base/protobuf.h"
#include "tests/unit/support/profiles.h"
#include "tests/unit/support/test.h"

enum { LOST = 2, COMM, FORK = 7, SAMPLE = 9, MMAP2, LOST_SAMPLES = 13, COMPRESSED = 81 };
enum { KERNEL_SYMBOLS = 32769, SPLIT = 32772, SPLIT_END };
enum { KERNEL = 1, USER = 2, EXEC = 1 << 13 };
enum { FILES = 128, META_INFO = 129, PROTOBUF_FILES = 132 };
enum { CLOCK_ID = 11, SWITCH_ID = 12, PERIOD = 250 };
/* An id, an address, a task, a time, a period and a call chain; then a copy of the stack. */
enum { FIELDS = 0x10127, STACK_FIELD = 0x2000, SAMPLE_ID_ALL = 1 << 18 };
#define IN_KERNEL ((uint64_t)-128)
#define IN_USER ((uint64_t)-512)

static struct text body, records, file, stacks;
static struct text features[PROTOBUF_FILES + 1];
static struct profile *profile;
static struct error error;

static void tear_down(void)
{
    for (size_t i = 0; i < COUNT_OF(features); i++)
        text_free(&features[i]);
    text_free(&body);
    text_free(&records);
    text_free(&file);
    text_free(&stacks);
    profile_free(profile);
    profile = NULL;
}

static void put_number(struct text *out, uint64_t value, size_t size)
{
    uint8_t bytes[sizeof value];
    store_le(bytes, value, size);
    text_append(out, (struct span){(const char *)bytes, size});
}

static void put_words(struct text *out, const uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        put_number(out, words[i], sizeof *words);
}

#define WORDS(...) (const uint64_t[]){__VA_ARGS__}, COUNT_OF(((uint64_t[]){__VA_ARGS__}))

static void put_string(struct text *out, const char *string)
{
    text_append(out, (struct span){string, strlen(string) + 1});
}

static void end_record(uint32_t type, uint32_t flags)
{
    put_number(&records, map_pair((uint32_t)(body.size + 8) << 16 | flags, type), 8);
    text_append(&records, text_span(&body));
    text_clear(&body);
}

static void end_timed_record(uint32_t type, uint32_t flags, uint64_t time)
{
    put_words(&body, WORDS(0, time, CLOCK_ID));
    end_record(type, flags);
}

static void map(uint64_t time, uint32_t pid, uint64_t start, uint32_t permissions, const char *path)
{
    put_words(&body, WORDS(map_pair(pid, pid), start, 0x1000, 0x100, 0, 0, 0, permissions));
    put_string(&body, path);
    end_timed_record(MMAP2, USER, time);
}

static void rename_task(uint64_t time, uint32_t pid, uint32_t tid, uint32_t flags, const char *name)
{
    put_words(&body, WORDS(map_pair(tid, pid)));
    put_string(&body, name);
    end_timed_record(COMM, flags, time);
}

static void fork_task(uint64_t time, uint32_t pid, uint32_t tid, uint32_t parent)
{
    put_words(&body, WORDS(map_pair(parent, pid), map_pair(parent, tid), time));
    end_timed_record(FORK, 0, time);
}

/* The chain begins with a mark. */
static void sample(uint64_t time, uint32_t pid, uint32_t tid, const uint64_t *chain, size_t count)
{
    put_words(&body, WORDS(CLOCK_ID, chain[1], map_pair(tid, pid), time, PERIOD, count));
    put_words(&body, chain, count);
    end_record(SAMPLE, chain[0] == IN_KERNEL ? KERNEL : USER);
}

static void put_event(uint64_t type, uint64_t fields, uint64_t id_offset)
{
    put_words(&file, WORDS(type, 0, PERIOD, fields, 0, SAMPLE_ID_ALL, 0, 0, id_offset, 8));
}

/* It has two events: cpu-clock, and a tracepoint whose samples copy the stack. */
static void assemble(void)
{
    uint64_t present = 0, offset = 280 + records.size;
    for (size_t i = FILES; i < COUNT_OF(features); i++) {
        present |= (uint64_t)(features[i].size > 0) << (i - FILES);
        offset += features[i].size > 0 ? 16 : 0;
    }
    text_add(&file, "PERFILE2");
    put_words(&file, WORDS(104, 80, 120, 160, 280, records.size, 0, 0, 0, 0, present, 0));
    put_words(&file, WORDS(CLOCK_ID, SWITCH_ID));
    put_event(1, FIELDS, 104);
    put_event(2, FIELDS | STACK_FIELD, 112);
    text_append(&file, text_span(&records));
    for (size_t i = FILES; i < COUNT_OF(features); offset += features[i++].size)
        if (features[i].size > 0)
            put_words(&file, WORDS(offset, features[i].size));
    for (size_t i = FILES; i < COUNT_OF(features); i++)
        text_append(&file, text_span(&features[i]));
}

static bool read_start(size_t size)
{
    profile_free(profile);
    error = (struct error){0};
    profile = read_bytes(span_first(text_span(&file), size),
                         &(struct read_options){.needs = NEED_TIMELINE}, &error);
    return profile != NULL;
}

static void expect_stacks(const char *expected)
{
    assemble();
    assert_ok(read_start(file.size), &error);
    list_stacks(profile, METRIC_SAMPLES, &stacks);
    ck_assert_str_eq(text_string(&stacks), expected);
}

static uint64_t note_count(const char *code)
{
    const struct note *note = profile_find_note(profile, code);
    ck_assert_msg(note, "no note %s", code);
    return note->count;
}

static uint64_t total_of(const char *metric)
{
    size_t index;
    assert_ok(profile_choose_metric(profile, metric, &index, &error), &error);
    return profile_total(profile, index);
}

START_TEST(puts_records_in_order_of_time)
{
    sample(50, 7, 7, WORDS(IN_USER, 0x1010, 0x1020));
    sample(20, 7, 7, WORDS(IN_KERNEL, 0xF000, 0xF100, IN_USER, 0x1010, 0x9000));
    map(40, 7, 0x1000, 0, "/new.so");
    map(10, 7, 0x1000, 0, "/old.so");
    expect_stacks("[unknown]+0x8fff;old.so+0x110;[kernel.kallsyms]+0xf0ff;"
                  "[kernel.kallsyms]+0xf000 1\nnew.so+0x11f;new.so+0x110 1\n");
    ck_assert_uint_eq(total_of(METRIC_CPU), 2 * PERIOD);
    ck_assert(profile_start(profile) == 20 && profile_end(profile) == 50);
    struct replay replay;
    struct step step;
    replay_open(&replay, profile);
    ck_assert(replay_next(&replay, &step) && step.time == 20);
    ck_assert(replay_next(&replay, &step) && step.time == 50);
    assert_ok(replay_close(&replay, &error), &error);
}
END_TEST

/* Each CPU has a buffer of its own, which perf may empty only when the recording ends. */
START_TEST(keeps_the_rare_samples_of_each_cpu)
{
    const uint64_t second = 1000000000, seconds[] = {90010, 90011, 90050, 990000, 90000, 90030};
    for (size_t i = 0; i < COUNT_OF(seconds); i++)
        sample(seconds[i] * second, 7, 7, WORDS(IN_USER, 0x1000));
    expect_stacks("[unknown]+0x1000 5\n");
    ck_assert_uint_eq(note_count("perf-impossible-times"), 1);
    ck_assert_uint_eq(profile_end(profile) - profile_start(profile), 50 * second);
}
END_TEST

START_TEST(starts_at_a_lone_sample)
{
    const uint64_t time = 90000000000000;
    sample(time, 7, 7, WORDS(IN_USER, 0x1000));
    expect_stacks("[unknown]+0x1000 1\n");
    ck_assert(profile_start(profile) == time && profile_end(profile) == time);
}
END_TEST

START_TEST(gives_nothing_to_a_module_whose_address_is_hidden)
{
    put_words(&body, WORDS(UINT32_MAX, 0, UINT64_MAX, 0, 0, 0, 0, 0));
    put_string(&body, "/last.ko");
    end_timed_record(MMAP2, KERNEL, 0);
    sample(1, 7, 7, WORDS(IN_KERNEL, 0xF000));
    expect_stacks("[kernel.kallsyms]+0xf000 1\n");
}
END_TEST

START_TEST(follows_forks_execs_and_reused_numbers)
{
    rename_task(1, 7, 7, EXEC, "shell");
    map(2, 7, 0x1000, 0, "/sh");
    fork_task(10, 8, 8, 7);
    map(11, 7, 0x1000, 0, "/later");
    sample(12, 8, 8, WORDS(IN_USER, 0x1001));
    rename_task(20, 8, 8, EXEC, "tool");
    sample(21, 8, 8, WORDS(IN_USER, 0x1002));
    fork_task(30, 7, 8, 7);
    sample(31, 7, 8, WORDS(IN_USER, 0x1003));
    expect_stacks("[unknown]+0x1002 1\nlater+0x103 1\nsh+0x101 1\n");
    ck_assert_uint_eq(profile->threads.count, 3);
    ck_assert_str_eq(thread_at(profile, 1)->process, "tool");
    ck_assert_str_eq(thread_at(profile, 2)->name, "shell");
}
END_TEST

static void add_file(const char *path, uint32_t type, uint64_t address, const char *name)
{
    put_string(&body, path);
    put_number(&body, type, 4);
    put_number(&body, 0x5000, 8);
    put_number(&body, 1, 4);
    put_number(&body, address, 8);
    put_number(&body, 0x10, 4);
    put_string(&body, name);
    if (type == 3)
        put_number(&body, 1, 4);
    put_number(&body, 0x100, 8);
    put_number(&features[FILES], body.size, 4);
    text_append(&features[FILES], text_span(&body));
    text_clear(&body);
}

static void add_protobuf_file(const char *path, uint64_t address, const char *name)
{
    struct text part = {0};
    proto_put_bytes(&body, 1, span_of(path));
    proto_put_number(&body, 2, 2);
    proto_put_number(&body, 3, 0x5000);
    proto_put_number(&part, 1, address);
    proto_put_number(&part, 2, 0x10);
    proto_put_bytes(&part, 3, span_of(name));
    proto_put_bytes(&body, 4, text_span(&part));
    text_clear(&part);
    proto_put_number(&part, 1, 0x80);
    proto_put_bytes(&body, 6, text_span(&part));
    put_number(&features[PROTOBUF_FILES], body.size, 4);
    text_append(&features[PROTOBUF_FILES], text_span(&body));
    text_clear(&body);
    text_free(&part);
}

static void add_split_kernel_symbols(const char *list)
{
    put_number(&body, map_pair((uint32_t)(12 + strlen(list)) << 16, KERNEL_SYMBOLS), 8);
    end_record(SPLIT, 0);
    put_number(&body, strlen(list), 4);
    text_add(&body, list);
    end_record(SPLIT, 0);
    end_record(SPLIT_END, 0);
}

static void record_with_simpleperf(void)
{
    add_split_kernel_symbols("f000 T schedule\nf008 d data\nf100 t idle\n");
    map(0, 7, 0x1000, 0, "/libc.so");
    map(0, 7, 0x2000, 0, "/app.jar");
    map(0, 7, 0x3000, 0x4000, "perf.data_jit_app_cache:0-9");
    map(0, 7, 0x4000, 0, "/libm.so");
    for (uint64_t time = 1; time <= 3; time++)
        sample(time, 7, 7,
               WORDS(IN_KERNEL, 0xF010, IN_USER, 0x7000, 0x4000, 0x3000, 0x2000, 0x1010, 0x1000));
    add_file("/libc.so", 2, 0x5000, "start");
    add_file("/app.jar", 3, 0x100, "a.B.slow");
    add_file("perf.data_jit_app_cache:0-9", 2, 0x3000, "void a.B.fast()");
    add_file("perf-7.map", 4, 0x7000, "generated");
    add_protobuf_file("/libm.so", 0x5080, "sqrt");
}

#define NAMED_STACK "start;libc.so+0x5010;a.B.slow;a.B.fast;sqrt;generated;schedule 3\n"

START_TEST(takes_names_from_simpleperf)
{
    record_with_simpleperf();
    expect_stacks(NAMED_STACK);
    ck_assert_uint_eq(profile->notes.count, 0);
}
END_TEST

START_TEST(reads_compressed_records)
{
    record_with_simpleperf();
    char packed[1024];
    size_t size = ZSTD_compress(packed, sizeof packed, records.data, records.size, 1);
    ck_assert(!ZSTD_isError(size));
    text_clear(&records);
    for (size_t at = 0; at < size; at += 50) {
        text_append(&body, (struct span){packed + at, MIN_OF(size - at, 50)});
        end_record(COMPRESSED, 0);
    }
    expect_stacks(NAMED_STACK);
}
END_TEST

START_TEST(tells_of_every_cut)
{
    record_with_simpleperf();
    assemble();
    size_t sample_bytes = 8 + 15 * 8, first_sample = 280 + records.size - 3 * sample_bytes;
    for (size_t size = 0; size < file.size; size++) {
        size_t whole = size < first_sample ? 0 : MIN_OF((size - first_sample) / sample_bytes, 3);
        ck_assert_int_eq(read_start(size), whole > 0);
        if (whole == 0)
            continue;
        ck_assert_uint_eq(total_of(METRIC_SAMPLES), whole);
        ck_assert_ptr_nonnull(profile_find_note(profile, "perf-names-missing"));
        ck_assert_int_eq(profile_find_note(profile, "perf-data-cut") != NULL, whole < 3);
    }
}
END_TEST

START_TEST(reads_a_file_whose_recorder_was_killed)
{
    sample(1, 7, 7, WORDS(IN_USER, 0x1000));
    assemble();
    memset(file.data + 48, 0, 8);
    assert_ok(read_start(file.size), &error);
    ck_assert_uint_eq(total_of(METRIC_SAMPLES), 1);
    ck_assert_ptr_nonnull(profile_find_note(profile, "perf-data-cut"));
}
END_TEST

START_TEST(counts_each_loss_once_and_events_apart)
{
    sample(1, 7, 7, WORDS(IN_USER, 0x1000));
    put_words(&body, WORDS(CLOCK_ID, 5));
    end_timed_record(LOST, 0, 2);
    put_words(&body, WORDS(6));
    end_timed_record(LOST_SAMPLES, 0, 0);
    put_words(&body, WORDS(SWITCH_ID, 0x2000, map_pair(7, 7), 3, 1, 0, 8, 0, 8));
    end_record(SAMPLE, USER);
    put_words(&body, WORDS(CLOCK_ID, 0x3000, map_pair(7, 7), 4, PERIOD, 99));
    end_record(SAMPLE, USER);
    put_string(&features[META_INFO], "event_type_info");
    put_string(&features[META_INFO], "cpu-clock,1,0\nsched:sched_switch,2,0");
    put_string(&features[META_INFO], "record_stat");
    put_string(&features[META_INFO], "kernelspace_lost_records=5,userspace_lost_samples=10");
    expect_stacks("[unknown]+0x1000 1\n");
    ck_assert_uint_eq(total_of("switches"), 1);
    ck_assert_uint_eq(note_count("perf-samples-lost"), 16);
    ck_assert_uint_eq(thread_at(profile, 0)->lost_samples, 16);
    ck_assert_uint_eq(note_count("perf-stacks-not-unwound"), 1);
    ck_assert_uint_eq(note_count("perf-bad-records"), 1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, tear_down);
    tcase_add_test(tests, puts_records_in_order_of_time);
    tcase_add_test(tests, keeps_the_rare_samples_of_each_cpu);
    tcase_add_test(tests, starts_at_a_lone_sample);
    tcase_add_test(tests, gives_nothing_to_a_module_whose_address_is_hidden);
    tcase_add_test(tests, follows_forks_execs_and_reused_numbers);
    tcase_add_test(tests, takes_names_from_simpleperf);
    tcase_add_test(tests, reads_compressed_records);
    tcase_add_test(tests, tells_of_every_cut);
    tcase_add_test(tests, reads_a_file_whose_recorder_was_killed);
    tcase_add_test(tests, counts_each_loss_once_and_events_apart);
}
