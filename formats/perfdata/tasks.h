/* The threads of a perf.data file, and what their processes had mapped at each moment.
 *
 * Each CPU writes its own records, so they come out of order. Add them all, seal, then look them
 * up. A moment is any number that puts records in order. Start it as {.profile = profile}. */
#ifndef FORMATS_PERFDATA_TASKS_H
#define FORMATS_PERFDATA_TASKS_H

#include "base/timed_range_map.h"
#include "import/thread_tracker.h"

#define KERNEL_PID UINT32_MAX

enum task_change_kind { TASK_FORKED, TASK_RENAMED };

struct task_change {
    enum task_change_kind kind;
    uint64_t moment;
    size_t position; /* among the changes as they were read */
    uint32_t pid, tid, parent_pid, parent_tid;
    const char *name;
    bool starts_empty; /* by exec, or because its mappings are told one by one */
};

struct perf_region {
    uint64_t start, size, file_offset, moment;
    uint32_t pid;      /* or KERNEL_PID */
    size_t binary;     /* an index */
    bool is_data;      /* it cannot be executed */
    bool is_absolute;  /* its symbols have the addresses of the process */
    struct map frames; /* those made so far, by address */
};

struct perf_address_space {
    struct timed_range_map regions;
    bool is_forked; /* it began as a copy of its parent's */
    uint32_t parent_pid;
    uint64_t since;
};

struct perf_tasks {
    struct profile *profile;
    ARRAY(struct task_change) changes;
    ARRAY(struct perf_region) regions;

    struct thread_tracker threads;
    ARRAY(struct perf_address_space) spaces;
    struct timed_range_map spaces_by_pid;
    struct map first_spaces; /* by pid: from before any fork or exec that was recorded */
};

/* False, with the profile's failure set, when memory runs out. */
bool perf_tasks_seal(struct perf_tasks *tasks);
void perf_tasks_free(struct perf_tasks *tasks);

/* Adds the thread to the profile if it is new. */
thread_id perf_thread_at(struct perf_tasks *tasks, uint32_t pid, uint32_t tid, uint64_t moment);

/* Both lookups return NULL if there is none. perf_region_at() accepts a NULL space. */
const struct perf_address_space *perf_space_at(const struct perf_tasks *tasks, uint32_t pid,
                                               uint64_t moment);
struct perf_region *perf_region_at(const struct perf_tasks *tasks,
                                   const struct perf_address_space *space, uint64_t address,
                                   uint64_t moment);

#endif
