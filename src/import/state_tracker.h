/* Follows each thread through the scheduler's states.
 *
 *        switched in            switched out as S or D            woken
 *     --------------> Running --------------------------> waiting ------> R --+
 *     ^                  | switched out as R or R+                            |
 *     +------------------+----------------------------------------------------+
 *
 * A state counts only once an event has ended it. So these are unknown, and count as nothing: the
 * time before a thread's first event and after its last, a state that the next event contradicts,
 * and whatever follows a gap in a CPU's events, since the thread may have run there. */
#ifndef IMPORT_STATE_TRACKER_H
#define IMPORT_STATE_TRACKER_H

#include "import/slice_tracker.h"
#include "import/thread_tracker.h"

/* Set the first three members, and leave the rest zero. */
struct state_tracker {
    struct thread_tracker *threads;
    struct slice_tracker *slices;
    struct interval_store *intervals; /* for each state, by the tracker's threads; may be NULL */

    ARRAY(struct tracked_states) by_thread;
    ARRAY(struct tracked_cpu) cpus; /* by the source of events */
    ARRAY(struct time_range) gaps;  /* in time order, and apart */
    struct map names;               /* of kernel states */
    uint64_t lost_switch_count;
};

/* Takes an event of the scheduler. */
void state_tracker_take(struct state_tracker *tracker, const struct event *event);
/* A thread that has just been made waits for a CPU. */
void state_tracker_start_thread(struct state_tracker *tracker, uint32_t thread,
                                const struct event *event);
/* Puts the thread's state into the log of slices, before one begins. */
void state_tracker_log(struct state_tracker *tracker, uint32_t thread, uint64_t time);

/* After the last event. */
void state_tracker_finish(struct state_tracker *tracker);
/* Adds each thread's totals to its thread in the profile. */
void state_tracker_add_totals(const struct state_tracker *tracker);
void state_tracker_free(struct state_tracker *tracker);

/* The kernel_state that text such as "S", "R+" or "D|K" stands for. */
uint16_t kernel_state_parse(struct span letters);

#endif
