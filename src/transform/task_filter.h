/* Narrows a profile to some processes and threads. */
#ifndef TRANSFORM_TASK_FILTER_H
#define TRANSFORM_TASK_FILTER_H

#include "model/profile.h"

/* Each entry is a number, or a name, which for a process may lack its directories. A thread passes
 * if it matches some entry of each list that has any. */
struct task_filter {
    string_list processes, threads;
};

bool task_filter_is_empty(const struct task_filter *choice);
bool task_is_chosen(const struct task_filter *choice, const struct thread *thread);
/* Whether the filter keeps any thread of the profile. */
bool task_filter_matches_any(const struct task_filter *choice, const struct profile *profile);

enum { NEAR_NAME_COUNT = 3, NEAR_NAME_BYTES = 128 };

/* The names of processes or threads that come closest to one that was not found. Starts as {0}. */
struct near_names {
    struct near_name {
        char text[NEAR_NAME_BYTES];
        size_t distance;
    } nearest[NEAR_NAME_COUNT];
    size_t count;
};

/* Adds the nearest names from a profile that the filter does not match. They are names of processes
 * or, if a process does match, of its threads. */
void task_filter_find_near(const struct task_filter *choice, const struct profile *profile,
                           struct near_names *near);

/* Returns false, with profile->failure set, if it fails. */
bool task_filter_apply(const struct task_filter *choice, struct profile *profile);

#endif
