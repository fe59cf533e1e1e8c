/* The table of `tracemill diff`: a verdict for each function of each benchmark. */
#ifndef COMPARE_DIFF_H
#define COMPARE_DIFF_H

#include "compare/measure_changes.h"

struct diff_request {
    const struct runs *runs;
    const char *metric; /* NULL for the default */
    const struct pattern *benchmark;
    struct comparison_options options;
    bool is_brief; /* leaves out the functions that cost nothing on either side */
};

/* Starts as {0}. */
struct diff {
    struct table table; /* its total is that of the median new run of each benchmark */
    uint64_t base_total;
    size_t verdict_counts[VERDICT_SAME + 1];
    measure_change_list measures;
};

/* Free the diff whether or not this succeeds. */
bool diff_build(const struct diff_request *request, struct diff *diff, struct error *error);
void diff_free(struct diff *diff);

#endif
