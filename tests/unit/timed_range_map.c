/* Tests the timed range map against a linear search over random ranges. */
#include "base/timed_range_map.h"

#include "tests/unit/support/test.h"

enum { SPACE = 200, LATEST = 20, MOST_RANGES = 40 };

/* The values ascend, so among equals the later in the list wins. */
static uint32_t search(const struct timed_range *list, size_t count, uint64_t address,
                       uint64_t time, bool wants_first)
{
    const struct timed_range *best = NULL;
    for (const struct timed_range *next = list; next < list + count; next++)
        if (address >= next->start && address < next->start + next->size && next->since <= time &&
            (!best || (wants_first ? next->since < best->since : next->since >= best->since)))
            best = next;
    return best ? best->value : 0;
}

START_TEST(agrees_with_a_plain_search)
{
    uint64_t state = (uint64_t)_i;
    struct timed_range list[MOST_RANGES];
    struct timed_range_map history = {0};
    size_t count = (size_t)_i % MOST_RANGES;
    for (uint32_t i = 0; i < count; i++) {
        list[i] = (struct timed_range){.start = random_below(&state, SPACE), .value = i + 1};
        list[i].size = random_below(&state, i % 4 ? 10 : SPACE);
        list[i].since = random_below(&state, LATEST);
        ck_assert(timed_range_map_add(&history, list[i]));
    }
    ck_assert(timed_range_map_seal(&history));
    for (uint64_t address = 0; address < 2 * SPACE; address++) {
        uint64_t time = random_below(&state, LATEST);
        ck_assert_uint_eq(timed_range_map_at(&history, address, time),
                          search(list, count, address, time, false));
        ck_assert_uint_eq(timed_range_map_first(&history, address),
                          search(list, count, address, LATEST, true));
    }
    timed_range_map_free(&history);
}
END_TEST

START_TEST(a_range_may_reach_past_the_last_address)
{
    struct timed_range_map history = {0};
    ck_assert(timed_range_map_add(&history, (struct timed_range){UINT64_MAX - 9, 100, 0, 7}));
    ck_assert(timed_range_map_seal(&history));
    ck_assert_uint_eq(timed_range_map_at(&history, UINT64_MAX - 1, 0), 7);
    ck_assert_uint_eq(timed_range_map_at(&history, 3, 0), 0);
    timed_range_map_free(&history);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, agrees_with_a_plain_search, 0, MOST_RANGES);
    tcase_add_test(tests, a_range_may_reach_past_the_last_address);
}
