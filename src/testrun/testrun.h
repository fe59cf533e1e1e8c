/* Works out which test was running when, so that costs can be reported by test.
 *
 * Logcat and host logs say when tests start and end (test_log.h), and result files give their
 * modules and outcomes (test_results.h). Each log is put on the recording's clock (align.h), and
 * its events are paired into spans (spans.h). Those become the profile's INTERVAL_TEST
 * intervals. */
#ifndef TESTRUN_TESTRUN_H
#define TESTRUN_TESTRUN_H

#include "base/pattern.h"
#include "model/profile.h"

/* What the user knows about the clock of some logs, as typed, or NULL. */
struct clock_hint {
    const char *zone;
    const char *start; /* what the clock showed when the recording began */
};

struct testrun_options {
    struct pattern test; /* narrows the profile to the tests that match */
    string_list logcats, results, host_logs;
    struct clock_hint logcat_clock, host_clock;
};

/* The user's logs and results, read once for all inputs. */
struct testrun;

/* Borrows `options`. */
struct testrun *testrun_open(const struct testrun_options *options, struct error *error);
void testrun_free(struct testrun *testrun);

/* Adds an interval to the profile for each test that ran during it, and one with no name for each
 * module that a host log places there. Notes tell how the clocks were aligned, or why not. */
bool testrun_mark(struct testrun *testrun, struct profile *profile, struct error *error);

#endif
