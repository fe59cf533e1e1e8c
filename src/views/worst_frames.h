/* The table of the view `jank` that lists the worst frames, each with its largest slices. */
#ifndef VIEWS_WORST_FRAMES_H
#define VIEWS_WORST_FRAMES_H

#include "android/summary.h"
#include "views/slice_time_columns.h"

#define NEED_WORST_FRAMES (NEED_FRAMES | NEED_INTERVALS(INTERVAL_EXPECTED_FRAME) | NEED_SLICE_TIMES)

/* What stands for a process that has no name: its layer, or NULL. */
const char *name_layer(struct table *table, const struct profile *profile,
                       const struct process_frames *frames);

/* Adds the table of worst frames to the details of `table`. */
void add_worst_frames(struct table *table, struct profile *profile,
                      const struct android_summary *summary);

#endif
