/* Runs the tests that a unit test program registers in add_tests(), and reports them as TAP. It
 * also gives them the path of the test data and reproducible random numbers. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/unit/support/test.h"

enum { TIMEOUT_SECONDS = 300 };

const char *testdata_path(const char *name)
{
    static char path[PATH_MAX];
    const char *directory = getenv("TRACEMILL_TESTDATA");
    snprintf(path, sizeof path, "%s/%s", directory ? directory : "testdata", name);
    return path;
}

/* SplitMix64. */
uint64_t random_below(uint64_t *state, uint64_t bound)
{
    uint64_t mixed = *state += UINT64_C(0x9E3779B97F4A7C15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94D049BB133111EB);
    return (mixed ^ mixed >> 31) % bound;
}

int main(void)
{
    Suite *suite = suite_create("unit");
    TCase *tests = tcase_create("tests");
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    add_tests(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_set_tap(runner, "-");
    srunner_run_all(runner, CK_SILENT);
    int failed_count = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed_count == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
