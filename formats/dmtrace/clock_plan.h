/* Which metrics become the times of a dmtrace file, and how they are made to fit it. */
#ifndef FORMATS_DMTRACE_CLOCK_PLAN_H
#define FORMATS_DMTRACE_CLOCK_PLAN_H

#include "formats/format.h"
#include "model/playback.h"

struct clock_plan {
    size_t metric;     /* the wall clock, or the only one */
    size_t cpu_metric; /* NO_METRIC in a file with one clock */
    uint64_t scale;    /* the power of ten by which times are shrunk to fit */
    uint64_t divisor;  /* from the metric's unit to the file's microseconds, scale included */
    uint64_t length;   /* in the metric's unit; no record is later */
    uint64_t max_depth;
    uint64_t event_count; /* entries and exits down to that depth; 0 if they were not counted */
};

/* Chooses the clocks and their scale, and notes what a reader of the file has to know about
 * them. */
bool plan_clocks(struct profile *profile, const struct write_options *options,
                 struct clock_plan *plan, struct error *error);

/* Plays the profile so that an event's time is the wall clock, and spent[0] the CPU clock if any.
 */
bool play_clocks(const struct profile *profile, const struct clock_plan *plan,
                 call_visitor *on_event, void *context, struct error *error);

#endif
