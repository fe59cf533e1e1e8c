/* A sample that is taken at a context switch always ends in the same frames: the scheduler's and
 * the tracepoint's. They would have 100% of the samples, and say nothing. Without them, a stack
 * ends in the function that blocked, as in the kernel's "wchan":
 *
 *     ... futex_wait > schedule > __schedule > __traceiter_sched_switch   -->   ... futex_wait
 *
 * A thread that did not block, but lost its CPU, ends in "(preempted)". */
#ifndef TRANSFORM_SWITCH_FRAMES_H
#define TRANSFORM_SWITCH_FRAMES_H

#include "model/profile.h"

/* Changes only a profile whose samples are all from context switches. False with profile->failure
 * set. */
bool hide_switch_frames(struct profile *profile);

#endif
