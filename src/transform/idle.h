/* Finds and drops the samples of threads that were only waiting. */
#ifndef TRANSFORM_IDLE_H
#define TRANSFORM_IDLE_H

#include "model/profile.h"

enum idle_choice {
    IDLE_KEEP,
    IDLE_DROP,
    IDLE_BY_SAMPLER, /* drop them only if the sampler visits threads that do not run */
};

/* How many samples were left out by default, of how many. */
struct idle_count {
    uint64_t dropped, total;
};

/* Whether the profile, or a stored copy of it, comes from a sampler that also visits threads that
 * do not run. With any other sampler, a sample in a wait is either CPU time or the very thing
 * measured. */
bool idle_is_sampled(const struct profile *profile);

/* Drops the stacks of threads that slept or waited. False with profile->failure set. */
bool idle_drop(struct profile *profile);

/* Drops idle samples for IDLE_BY_SAMPLER, and adds them to `count`. A wall-clock metric keeps its
 * waits. */
bool idle_drop_samples(struct profile *profile, struct idle_count *count);

/* By node: whether its stack is idle. The caller frees it. NULL with profile->failure set. */
bool *idle_find_stacks(struct profile *profile);

/* Notes what was left out, if anything was. */
void idle_note_samples(struct profile *profile, struct idle_count count);

/* How much of a metric idle_drop() would drop. 0, with profile->failure set, if that fails. */
uint64_t idle_weight(struct profile *profile, size_t metric);

#endif
