#include "base/history.h"

#include "tests/unit/support/test.h"

enum { SPACE = 200, LATEST = 20, MOST_TENANCIES = 40 };

/* The values ascend, so among equals the later in the list wins. */
static uint32_t search(const struct tenancy *list, size_t count, uint64_t address, uint64_t time,
                       bool wants_first)
{
    const struct tenancy *best = NULL;
    for (const struct tenancy *next = list; next < list + count; next++)
        if (address >= next->start && address < next->start + next->size && next->since <= time &&
            (!best || (wants_first ? next->since < best->since : next->since >= best->since)))
            best = next;
    return best ? best->value : 0;
}

START_TEST(agrees_with_a_plain_search)
{
    uint64_t state = (uint64_t)_i;
    struct tenancy list[MOST_TENANCIES];
    struct history history = {0};
    size_t count = (size_t)_i % MOST_TENANCIES;
    for (uint32_t i = 0; i < count; i++) {
        list[i] = (struct tenancy){.start = random_below(&state, SPACE), .value = i + 1};
        list[i].size = random_below(&state, i % 4 ? 10 : SPACE);
        list[i].since = random_below(&state, LATEST);
        ck_assert(history_add(&history, list[i]));
    }
    ck_assert(history_seal(&history));
    for (uint64_t address = 0; address < 2 * SPACE; address++) {
        uint64_t time = random_below(&state, LATEST);
        ck_assert_uint_eq(history_at(&history, address, time),
                          search(list, count, address, time, false));
        ck_assert_uint_eq(history_first(&history, address),
                          search(list, count, address, LATEST, true));
    }
    history_free(&history);
}
END_TEST

START_TEST(a_range_may_reach_past_the_last_address)
{
    struct history history = {0};
    ck_assert(history_add(&history, (struct tenancy){UINT64_MAX - 9, 100, 0, 7}));
    ck_assert(history_seal(&history));
    ck_assert_uint_eq(history_at(&history, UINT64_MAX - 1, 0), 7);
    ck_assert_uint_eq(history_at(&history, 3, 0), 0);
    history_free(&history);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, agrees_with_a_plain_search, 0, MOST_TENANCIES);
    tcase_add_test(tests, a_range_may_reach_past_the_last_address);
}
