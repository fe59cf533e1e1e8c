/* Which threads make up a process. The model has no processes, so a main thread stands for one. */
#ifndef ANDROID_PROCESSES_H
#define ANDROID_PROCESSES_H

#include "model/profile.h"

static inline bool is_main_thread(const struct thread *thread)
{
    return thread->pid > 0 && thread->pid == thread->tid;
}

/* By thread: the main thread of its process, or 0. Free it. NULL when memory runs out. */
thread_id *find_main_threads(const struct profile *profile);

#endif
