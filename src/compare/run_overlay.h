/* The stacks of runs that have been compared or checked, as the data of a flame graph. */
#ifndef COMPARE_RUN_OVERLAY_H
#define COMPARE_RUN_OVERLAY_H

#include "aggregate/overlay.h"
#include "compare/runs.h"

struct run_overlay_request {
    const struct runs *runs;
    struct metric metric;
    const struct pattern *benchmark; /* NULL for all */
    bool normalizes;
};

/* With a base, each side is the mean of its runs; with none, the new runs are summed. Where there
 * are several benchmarks, each stack starts with a frame that names its own. A benchmark that lacks
 * a side or the metric is left out. The caller frees picture_data->profile, even after a
 * failure. */
bool run_overlay_build(const struct run_overlay_request *request, struct picture_data *picture_data,
                       struct error *error);

#endif
