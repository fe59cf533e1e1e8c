/* The module and the outcome of each test, from files of results and from host logs. */
#ifndef ANALYSIS_TESTRUN_CATALOG_H
#define ANALYSIS_TESTRUN_CATALOG_H

#include "analysis/testrun/test_log.h"

/* Sources disagree, as when a test runs in two modules. */
#define SEVERAL_MODULES UINT32_MAX

enum outcome {
    OUTCOME_UNKNOWN,
    OUTCOME_PASSED,
    OUTCOME_FAILED,
    OUTCOME_SKIPPED,
    OUTCOME_INCOMPLETE,
    OUTCOME_MIXED,
};

struct catalog_entry {
    uint32_t module; /* a name, 0 or SEVERAL_MODULES */
    enum outcome outcome;
};

/* Starts as {0}. */
struct catalog {
    struct interner names;               /* of tests and modules */
    ARRAY(struct catalog_entry) entries; /* by the test's name */
    size_t result_count;
};

/* Reads CTS's test_result.xml or JUnit XML. What comes before an error is kept. */
bool catalog_read_results(struct catalog *catalog, struct input *input, struct error *error);
/* Takes each test to belong to the module that started last before it. False without memory. */
bool catalog_add_host_log(struct catalog *catalog, const struct test_log *log);

struct catalog_entry catalog_find(const struct catalog *catalog, uint32_t test);
void catalog_free(struct catalog *catalog);

/* "" if it is unknown. */
const char *outcome_name(enum outcome outcome);

#endif
