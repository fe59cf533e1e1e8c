/* Samples of threads that were only waiting. */
#ifndef ANALYSIS_IDLE_H
#define ANALYSIS_IDLE_H

#include "model/profile.h"

enum idle_choice { IDLE_KEEP, IDLE_DROP };

/* Drops the stacks of threads that slept or waited. False with profile->failure set. */
bool idle_drop(struct profile *profile);

#endif
