/* qtrace.insn, on files that are built here. */
#include "formats/qtrace/slot_times.h"

#include "tests/unit/support/test.h"

enum { NOP = 0xBF00, ITE_EQ = 0xBF0C, ITT_NE = 0xBF1C, WIDE = 0xF04F, PAIR_COUNT = 3000 };

static void add_varint(struct text *bytes, uint64_t value)
{
    unsigned more = 0;
    while (value >> 7 * (more + 1))
        more++;
    text_add_char(bytes, (char)(0xFF00U >> more | value >> 8 * more));
    while (more-- > 0)
        text_add_char(bytes, (char)(value >> 8 * more));
}

static void add_pair(struct text *bytes, uint64_t period, uint64_t entry_count)
{
    add_varint(bytes, period);
    add_varint(bytes, entry_count - 1);
}

static void open_times(struct slot_times *times, struct text *bytes)
{
    *times = (struct slot_times){0};
    input_open_memory(&times->file.input, "qtrace.insn", text_span(bytes));
    text_free(bytes);
}

/* Mostly small, as in a real file, but now and then past a byte or past the buffer. */
static uint64_t random_size(uint64_t *seed)
{
    static const uint64_t bounds[] = {3, 3, 3, 3, 3, 3, 20, 20, 300, 2 * GAP_CAPACITY};
    return 1 + random_below(seed, bounds[random_below(seed, COUNT_OF(bounds))]);
}

START_TEST(any_range_of_time_gives_its_entries)
{
    uint64_t seed = (uint64_t)_i + 1;
    struct text bytes = {0};
    ARRAY(uint64_t) entries = {0};
    uint64_t last = 0;
    bool is_right = true;
    for (size_t pair = 0; pair < PAIR_COUNT; pair++) {
        uint64_t period = random_size(&seed);
        uint64_t count = random_size(&seed);
        add_pair(&bytes, period, count);
        while (count-- > 0)
            is_right &= ARRAY_PUSH(&entries, last += period);
    }
    struct slot_times times;
    open_times(&times, &bytes);
    for (uint64_t at = 0, end = 0; is_right && at < entries.count;) {
        uint64_t start = end + random_below(&seed, 2) * random_size(&seed);
        end = start + random_size(&seed) * random_size(&seed);
        uint64_t starts[8];
        size_t count = slot_times_take(&times, start, end, starts, COUNT_OF(starts));
        while (at < entries.count && entries.items[at] < start)
            at++;
        size_t wanted = 0;
        for (; at < entries.count && entries.items[at] < end; at++, wanted++)
            is_right &=
                wanted >= MIN_OF(count, COUNT_OF(starts)) || starts[wanted] == entries.items[at];
        is_right &= count == wanted;
    }
    ARRAY_FREE(&entries);
    ck_assert(is_right);
    ck_assert_int_eq(times.file.state, FILE_COMPLETE);
    ck_assert_uint_eq(times.file.time, last);
    qtrace_file_close(&times.file);
}
END_TEST

START_TEST(billions_of_entries_are_counted_at_once)
{
    struct text bytes = {0};
    for (int i = 0; i < 100; i++)
        add_pair(&bytes, 1, UINT32_MAX);
    struct slot_times times;
    open_times(&times, &bytes);
    ck_assert_uint_eq(slot_times_take(&times, 11, UINT64_MAX, NULL, 0), 100ULL * UINT32_MAX - 10);
    qtrace_file_close(&times.file);
}
END_TEST

/* Each entry takes one cycle. */
static const struct {
    uint32_t slots[6];
    uint32_t entry_count;
    bool agrees;
    const char *cycles; /* a digit for each slot that is reached */
} thumb_cases[] = {
    {{ITE_EQ, NOP, WIDE, NOP, NOP, NOP}, 4, true, "110011"},
    {{ITE_EQ, NOP, WIDE, NOP, NOP, NOP}, 5, true, "101111"},
    {{ITT_NE, NOP, NOP, NOP, NOP, NOP}, 4, true, "100111"},
    {{ITT_NE, NOP, NOP, ITE_EQ, NOP, NOP}, 5, true, "111110"},
    {{ITT_NE, NOP, NOP, ITE_EQ, NOP, NOP}, 3, true, "100110"},
    /* The second half of a pair is no IT, whatever it looks like. */
    {{WIDE, ITT_NE, NOP, NOP, NOP, NOP}, 4, false, "1111"},
};

START_TEST(slots_that_it_skips_take_no_time)
{
    uint32_t slots[COUNT_OF(thumb_cases->slots)];
    memcpy(slots, thumb_cases[_i].slots, sizeof slots);
    const struct block_table table = {.slots = {slots, COUNT_OF(slots), COUNT_OF(slots)}};
    const struct block block = {.slot_count = COUNT_OF(slots), .is_thumb = true};
    struct text bytes = {0};
    add_pair(&bytes, 1, thumb_cases[_i].entry_count);
    struct slot_times times;
    struct slot_schedule schedule;
    open_times(&times, &bytes);
    slot_times_schedule(&times, &table, &block, block.slot_count, 1,
                        1 + thumb_cases[_i].entry_count, &schedule);
    char cycles[COUNT_OF(slots) + 1] = "";
    for (uint32_t i = 0; i < schedule.count; i++)
        cycles[i] = (char)('0' + schedule.starts[i + 1] - schedule.starts[i]);
    ck_assert_str_eq(cycles, thumb_cases[_i].cycles);
    ck_assert(schedule.agrees == thumb_cases[_i].agrees);
    qtrace_file_close(&times.file);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, any_range_of_time_gives_its_entries, 0, 4);
    tcase_add_test(tests, billions_of_entries_are_counted_at_once);
    tcase_add_loop_test(tests, slots_that_it_skips_take_no_time, 0, COUNT_OF(thumb_cases));
}
