/* What a thread did during a span of time: in which slices it was, and in which states. */
#ifndef ANDROID_THREAD_TIME_H
#define ANDROID_THREAD_TIME_H

#include "android/interval_list.h"
#include "android/wait_chains.h"

/* The time in which a slice of this name was the innermost. */
struct slice_time {
    string_id name; /* 0 for the time outside any slice */
    uint64_t wall_ns, state_ns[STATE_COUNT];
    struct interval longest_wait; /* its state, cut to the slice; empty if it never slept */
    thread_id waker;              /* the thread that this wait was for, or 0 */
};

/* Set the first three members, and leave the rest zero. */
struct thread_time {
    thread_id thread;
    uint64_t start, end;
    ARRAY(struct slice_time) slices; /* the longest first */
};

/* Reads the intervals of WAIT_TREE_NEEDS once, and is meant for a few spans. Free each `slices`. */
void thread_times_find(struct thread_time *spans, size_t count, struct profile *profile);

/* Replaces nested slices by a sorted list of the parts in which each is the innermost. */
void keep_innermost_parts(interval_list *slices, struct profile *profile);

/* Removes and returns the start of `rest`, up to the next edge of any of `parts`. The piece has the
 * name of the part that it lies in, or 0. */
struct interval take_piece(struct interval *rest, const interval_list *parts);

/* The part of `interval` that lies between those times. It may be empty. */
static inline struct interval interval_within(struct interval interval, uint64_t start,
                                              uint64_t end)
{
    interval.start = MAX_OF(interval.start, start);
    interval.end = MAX_OF(MIN_OF(interval.end, end), interval.start);
    return interval;
}

#endif
