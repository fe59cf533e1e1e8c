/* Startups. launches.h finds when the system launched a package. This adds the app's side: its
 * process, the type of start, and the times to display as Jetpack Macrobenchmark reports them.
 * startup_breakdown.h then says where the main thread's time went. */
#ifndef ANDROID_STARTUPS_H
#define ANDROID_STARTUPS_H

#include "model/profile.h"

/* The names of a STARTUP_DISPLAY. */
#define TIME_TO_INITIAL_DISPLAY "ttid"
#define TIME_TO_FULL_DISPLAY "ttfd"

/* Adds INTERVAL_STARTUP and INTERVAL_STARTUP_TIME. */
void derive_startups(struct profile *profile);

#endif
