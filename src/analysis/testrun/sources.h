/* The inside of a struct testrun: the user's files, which sources.c reads and marks.c applies. */
#ifndef ANALYSIS_TESTRUN_SOURCES_H
#define ANALYSIS_TESTRUN_SOURCES_H

#include "analysis/testrun/align.h"
#include "analysis/testrun/catalog.h"

struct log_set {
    ARRAY(struct test_log) logs;
    struct log_clock clock;
};

struct testrun {
    struct catalog catalog;
    struct log_set logcats, host_logs;
    ARRAY(struct error) damage; /* of files that could be read only in part */
};

#endif
