/* Slices that never end, in diff and check.
 *
 * Such a slice has no time of its own, so a run that hung in it looks cheap. Its cost counts toward
 * the finished slices of its name, and their time is then in doubt, as after a loss
 * (losses.h). Only slices that never end enclose one, so no other time is affected. */
#ifndef COMPARE_UNFINISHED_H
#define COMPARE_UNFINISHED_H

#include "base/text.h"
#include "compare/run_group.h"

/* The first slice of the run that never ends and whose node is in `group`, or 0. Slices count only
 * on the chosen threads, in a metric that is a time, and unless any loss is allowed. */
function_id find_unfinished(const struct run_group *run_group, const struct run *run,
                            const uint32_t *groups, uint32_t group);

/* The time for which those slices were seen open, which a limit must leave room for. Any trace ends
 * in the middle of some slices, so more is not asked. But it is INFINITY if no slice of the group
 * ends at all, since nothing then tells how long they take. */
double find_open_time(const struct run_group *run_group, const struct run *run,
                      const uint32_t *groups, uint32_t group);

/* The first new run that has such a slice, or NULL. */
const struct run *find_unfinished_run(const struct run_group *run_group, const uint32_t *groups,
                                      uint32_t group);

/* Appends "'draw' never ends in a.pftrace, so its time is unknown". There must be such a run. */
void append_unfinished(const struct run_group *run_group, const uint32_t *groups, uint32_t group,
                       struct text *out);

/* Says by function whether the new runs leave more of its slices unfinished than the base does, or
 * one for far longer. A wait that is open at the end of every trace is no change. The caller frees
 * the result, which is NULL when memory runs out. */
bool *find_newly_unfinished(const struct run_group *run_group);

struct hang {
    function_id slice; /* 0 if no slice is newly unfinished */
    uint64_t seen_ns;  /* for how long it was open before its trace ended, less its callees */
};

/* Of the newly unfinished slices of the new runs, finds the one that was open for longest. That
 * tells a hang from a slice that the end of the trace merely cut. False when memory runs out. */
bool find_longest_hang(const struct run_group *run_group, struct hang *hang);

#endif
