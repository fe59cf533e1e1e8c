/* Samples of threads that were only waiting. */
#ifndef ANALYSIS_IDLE_H
#define ANALYSIS_IDLE_H

#include "analysis/tally.h"

enum idle_choice { IDLE_KEEP, IDLE_DROP };

/* Drops the stacks of threads that slept or waited. False with profile->failure set. */
bool idle_drop(struct profile *profile);

/* How much of a metric idle_drop() would drop, given tally_functions() of that metric.
 * 0, with profile->failure set, if that fails. */
uint64_t idle_weight(struct profile *profile, size_t metric, const struct tally *functions);

#endif
