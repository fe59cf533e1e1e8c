/* Intervals of the rarer kinds in memory, sorted so that those of a thread can be looked up. */
#ifndef ANDROID_INTERVAL_LIST_H
#define ANDROID_INTERVAL_LIST_H

#include "model/profile.h"

typedef ARRAY(struct interval) interval_list;

/* Appends all intervals of a kind. Failures are recorded in the profile. */
void interval_list_read(interval_list *list, struct profile *profile, enum interval_kind kind);
/* Sorts by thread, then by start, then by end. */
void interval_list_sort(interval_list *list);
/* In a sorted list: how many come before the thread's first that starts at or after `time`. */
size_t interval_list_seek(const interval_list *list, thread_id thread, uint64_t time);
/* The thread's first interval that starts at or after `time`, or NULL. */
const struct interval *interval_list_first(const interval_list *list, thread_id thread,
                                           uint64_t time);
/* The thread's intervals that start in that half-open span. The result borrows the list's items. */
interval_list interval_list_between(const interval_list *list, thread_id thread, uint64_t start,
                                    uint64_t end);

static inline bool interval_is_finished(const struct interval *interval)
{
    return !(interval->flags & INTERVAL_IS_UNFINISHED);
}

#endif
