/* The module and the outcome of each test, from files of results and from host logs. */
#ifndef TESTRUN_TEST_RESULTS_H
#define TESTRUN_TEST_RESULTS_H

#include "testrun/test_log.h"

/* The module of a test whose sources disagree, as when it runs in two modules. */
#define SEVERAL_MODULES UINT32_MAX

enum outcome {
    OUTCOME_UNKNOWN,
    OUTCOME_PASSED,
    OUTCOME_FAILED,
    OUTCOME_SKIPPED,
    OUTCOME_INCOMPLETE,
    OUTCOME_MIXED,
};

struct test_results_entry {
    uint32_t module; /* a name, 0 or SEVERAL_MODULES */
    enum outcome outcome;
};

/* Starts as {0}. */
struct test_results {
    struct interner names;                    /* of tests and modules */
    ARRAY(struct test_results_entry) entries; /* by the test's name */
    size_t result_count;
};

/* Reads CTS's test_result.xml or JUnit XML. What comes before an error is kept. */
bool test_results_read_results(struct test_results *test_results, struct input *input,
                               struct error *error);
/* Takes each test to belong to the module that started last before it. False when memory runs
 * out. */
bool test_results_add_host_log(struct test_results *test_results, const struct test_log *log);

struct test_results_entry test_results_find(const struct test_results *test_results, uint32_t test);
void test_results_free(struct test_results *test_results);

/* "" if it is unknown. */
const char *outcome_name(enum outcome outcome);

#endif
