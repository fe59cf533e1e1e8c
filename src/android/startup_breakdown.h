/* Where the main thread's time went during a startup, by the reasons that Perfetto names.
 *
 * Each moment at which the thread's state is known gets the first of these that fits: "io" if it
 * waits for I/O; the label of the innermost slice that has one, such as "binder"; "irq" if an
 * interrupt made it runnable; the state's own name. The time before is "launch_delay". */
#ifndef ANDROID_STARTUP_BREAKDOWN_H
#define ANDROID_STARTUP_BREAKDOWN_H

#include "android/interval_list.h"

/* Adds each STARTUP_REASON and STARTUP_STATE. The list is sorted. */
void add_startup_breakdowns(struct profile *profile, const interval_list *startups);

/* An INTERVAL_STARTUP_TIME of that startup, with no name or amount yet. */
static inline struct interval startup_time(const struct interval *startup, enum startup_part part)
{
    return (struct interval){.kind = INTERVAL_STARTUP_TIME,
                             .start = startup->start,
                             .end = startup->end,
                             .thread = startup->thread,
                             .startup_part = part};
}

#endif
