/* What Android's own slices mean. The framework marks each launch, frame and contended monitor with
 * slices of well-known names. This folder finds those among a profile's intervals, and adds
 * intervals of the kinds that views and budgets ask for:
 *
 *     slices, frame timeline        --> INTERVAL_FRAME
 *     slices, async slices, states  --> INTERVAL_STARTUP, INTERVAL_STARTUP_TIME
 *     slices                        --> INTERVAL_LOCK_WAIT
 *
 * The loader does so for each input before it narrows it, since a launch's slices are in
 * system_server and a frame's are on two threads. A baseline has no slices, and brings the derived
 * kinds itself. */
#ifndef ANDROID_ANDROID_H
#define ANDROID_ANDROID_H

#include "model/profile.h"

/* What a reader must give so that the kinds in `needs` can be derived. */
unsigned android_source_needs(unsigned needs);
/* Adds the kinds in `needs`. */
bool android_derive(struct profile *profile, unsigned needs, struct error *error);

#endif
