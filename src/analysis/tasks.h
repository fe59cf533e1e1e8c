/* Narrows a profile to some processes and threads. */
#ifndef ANALYSIS_TASKS_H
#define ANALYSIS_TASKS_H

#include "model/profile.h"

/* Each entry is a number, or a name, which for a process may lack its directories. A thread passes
 * if it matches some entry of each list that has any. */
struct task_choice {
    string_list processes, threads;
};

bool task_choice_is_empty(const struct task_choice *choice);
bool task_is_chosen(const struct task_choice *choice, const struct thread *thread);
/* Whether the choice leaves any thread of the profile. */
bool tasks_any_chosen(const struct task_choice *choice, const struct profile *profile);

/* False with profile->failure set. */
bool tasks_narrow(const struct task_choice *choice, struct profile *profile);

#endif
