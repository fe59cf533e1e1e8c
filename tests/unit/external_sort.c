/* Tests the external sort on random records, with batches small enough to force many runs. */
#include "base/external_sort.h"

#include "tests/unit/support/test.h"

struct record {
    uint64_t key, serial, check;
};

static uint64_t check_of(const struct record *record)
{
    return record->key * 31 + record->serial;
}

/* With distinct serials, `count` intact records in strict order are exactly those that went in. */
static void sort_and_verify(uint64_t count, uint64_t key_bound, size_t batch_bytes)
{
    struct external_sort sorter = {.record_bytes = sizeof(struct record),
                                   .batch_bytes = batch_bytes};
    struct record record;
    uint64_t seed = count;
    for (uint64_t i = 0; i < count; i++) {
        record = (struct record){random_below(&seed, key_bound) + 1, i, 0};
        record.check = check_of(&record);
        external_sort_add(&sorter, &record);
    }
    uint64_t good = 0;
    uint64_t taken = 0;
    for (struct record before = {0}; external_sort_next(&sorter, &record); before = record, taken++)
        good += record.check == check_of(&record) &&
                (before.key < record.key ||
                 (before.key == record.key && before.serial < record.serial));
    struct error error = {0};
    assert_ok(external_sort_close(&sorter, &error), &error);
    ck_assert_uint_eq(taken, count);
    ck_assert_uint_eq(good, count);
}

START_TEST(sorts_any_number_of_records_in_memory_and_in_runs)
{
    for (uint64_t count = 0; count < 40; count++) {
        sort_and_verify(count, 5, 0);
        sort_and_verify(count, 1000, sizeof(struct record));
        sort_and_verify(count, 5, 4 * sizeof(struct record));
    }
}
END_TEST

START_TEST(sorts_through_a_file)
{
    sort_and_verify(150000, 1000000, 100000);
    sort_and_verify(150000, 1, 100000);
}
END_TEST

START_TEST(tells_when_there_is_no_room_for_the_file)
{
    struct external_sort sorter = {.record_bytes = sizeof(struct record), .batch_bytes = 100000};
    struct record record = {0};
    struct error error = {0};
    setenv("TMPDIR", "/nonexistent", 1);
    for (int i = 0; i < 150000; i++)
        external_sort_add(&sorter, &record);
    unsetenv("TMPDIR");
    ck_assert(!external_sort_next(&sorter, &record));
    ck_assert(!external_sort_close(&sorter, &error));
    ck_assert_int_eq(error.kind, ERROR_OUTPUT);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, sorts_any_number_of_records_in_memory_and_in_runs);
    tcase_add_test(tests, sorts_through_a_file);
    tcase_add_test(tests, tells_when_there_is_no_room_for_the_file);
}
