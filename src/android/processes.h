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

/* The name of a main thread's process, or failing that its own. */
static inline const char *process_name(const struct thread *main_thread)
{
    return *main_thread->process ? main_thread->process : main_thread->name;
}

/* Whether a process of that name runs the package: "PACKAGE", "PACKAGE:part", or as much of the
 * end of the package as the kernel keeps. */
bool process_name_fits(const char *name, const char *package);
/* Like process_name_fits() for a main thread's process, but also true if the recording lists the
 * process as the package's. */
bool is_of_package(const struct profile *profile, thread_id main_thread, const char *package);

/* Whether that process or package is part of Android's own screen, a tracing tool or a test. */
bool is_system_or_harness(const char *name);

#endif
