/* The measures of an app: its times to display, and its frames.
 *
 * Each recording gives one value, as an iteration of Macrobenchmark does, so a baseline that was
 * merged from five traces counts as five. A side's value is their median, but a percentile of
 * frames is taken over all its frames together. The app is the group's chosen process, or else the
 * one that the runs are about. */
#ifndef COMPARE_APP_MEASURES_H
#define COMPARE_APP_MEASURES_H

#include "compare/measures.h"
#include "compare/verdict.h"

/* An overrun is near zero, so its noise is judged against the frame's whole time. At 60 Hz, that is
 * the overrun plus this period. */
#define FRAME_PERIOD_NS 16666667

/* A measure on one side. */
struct app_values {
    ns_list by_recording; /* sorted; empty if no run has the measure */
    int64_t value;
    uint64_t frame_count;      /* behind a percentile */
    const struct run *lacking; /* a run without the measure, or NULL */
    const struct run *lossy;   /* a run with a loss that may have changed it, or NULL */
    const char *loss_code;
};

/* False when memory runs out. Free `by_recording` either way. */
bool app_values_read(struct app_values *values, const struct measure *measure,
                     const struct run_group *run_group, enum side side);

/* Whether a loss or an unreadable input leaves the side's value open. */
bool app_values_are_doubtful(const struct app_values *values, const struct run_group *run_group,
                             enum side side);
/* Appends why the values are doubtful, as "a.pftrace lost data while it was measured (code)". */
void append_app_loss(const struct app_values *values, enum side side, struct text *out);

/* Both sides must have values. Report those, and not the change's medians. False when memory runs
 * out. */
bool compare_app_values(const struct app_values values[SIDE_COUNT], const struct measure *measure,
                        const struct run_group *run_group, double threshold, struct change *change);

/* An amount that may be negative. */
struct formatted format_signed(int64_t amount, const char *unit);

#endif
