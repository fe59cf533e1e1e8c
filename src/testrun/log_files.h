/* The inside of a struct testrun: the user's files, which log_files.c reads and test_intervals.c
 * applies. */
#ifndef TESTRUN_LOG_FILES_H
#define TESTRUN_LOG_FILES_H

#include "testrun/align.h"
#include "testrun/test_results.h"

struct log_set {
    ARRAY(struct test_log) logs;
    struct log_clock clock;
};

struct testrun {
    struct test_results test_results;
    struct log_set logcats, host_logs;
    ARRAY(struct error) damage; /* of files that could be read only in part */
};

#endif
