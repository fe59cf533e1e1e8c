/* From the events of an aligned log to the spans of time in which tests and modules ran. */
#ifndef TESTRUN_SPANS_H
#define TESTRUN_SPANS_H

#include "testrun/test_results.h"

/* Half-open, from the start of a recording, and within it. */
struct test_span {
    uint32_t name;
    int64_t start_ns, end_ns;
    enum outcome outcome;
    bool is_cut_off; /* it was still running when the recording ended */
};

typedef ARRAY(struct test_span) span_list;

/* Both functions append the spans that overlap a recording of that length. False when memory runs
 * out. */
bool spans_add_tests(span_list *spans, const struct test_log *log, int64_t length_ns);
bool spans_add_modules(span_list *spans, const struct test_log *log, int64_t length_ns);

/* Sorts by start, and removes what a second log has repeated. */
void spans_settle(span_list *spans);

#endif
