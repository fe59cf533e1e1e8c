/* The processes and threads of one recording.
 *
 * The kernel reuses pids and tids, so a number does not name a thread: it finds whichever thread
 * holds it at `now`. Each holder gets an entry of its own here, and entries are never reused.
 * Changes must come in time order. Afterwards, thread_tracker_thread_at() looks back in time. */
#ifndef IMPORT_THREAD_TRACKER_H
#define IMPORT_THREAD_TRACKER_H

#include "import/event.h"
#include "model/profile.h"

/* A thread's name is replaced by a name of the same or a higher rank. */
enum name_rank { RANK_GUESS, RANK_KERNEL, RANK_PROCESS_LIST, RANK_PROGRAM };

struct tracked_process {
    int32_t pid, parent_pid;
    uint32_t main_thread;
    string_id name;
    uint64_t end;
    bool has_track;
};

struct tracked_thread {
    int32_t tid;
    uint32_t process; /* 0 while unknown */
    uint32_t sibling; /* a thread known to be of the same process, if that is unknown */
    uint32_t older;   /* the holder of the tid before it */
    string_id name;
    enum name_rank name_rank;
    thread_id in_profile; /* 0 until something of it goes into the profile */
    uint64_t end;
    bool has_track;
};

/* The answer to a look-up. It holds until a thread or a process starts or ends. */
struct recent_thread {
    int32_t tid, pid; /* the pid is 0 while it is unknown */
    uint32_t thread, generation;
};

enum { RECENT_THREAD_COUNT = 1024 };

/* Processes and threads are numbered from 1. Number 0 comes back when memory runs out, and can be
 * looked up. */
struct thread_tracker {
    struct profile *profile;
    uint64_t now;
    bool names_processes_by_main_thread; /* those that have no name of their own */
    ARRAY(struct tracked_process) processes;
    ARRAY(struct tracked_thread) threads;
    struct map by_pid, by_tid;
    uint32_t generation;                              /* counts starts and ends, from 1 */
    struct recent_thread recent[RECENT_THREAD_COUNT]; /* by the low bits of the tid */
};

bool thread_tracker_init(struct thread_tracker *tracker, struct profile *profile);
void thread_tracker_free(struct thread_tracker *tracker);

static inline struct tracked_thread *tracked_thread(const struct thread_tracker *tracker,
                                                    uint32_t thread)
{
    return &tracker->threads.items[thread];
}

static inline struct tracked_process *tracked_process(const struct thread_tracker *tracker,
                                                      uint32_t process)
{
    return &tracker->processes.items[process];
}

/* Adds the process if it is unknown. */
uint32_t thread_tracker_find_process(struct thread_tracker *tracker, int32_t pid);
uint32_t thread_tracker_search_thread(struct thread_tracker *tracker, int32_t tid, int32_t pid);

/* Adds the thread if it is unknown. A `pid` of 0 or less fits any thread. Nearly every event asks
 * this, so recent answers are kept. */
static inline uint32_t thread_tracker_find_thread(struct thread_tracker *tracker, int32_t tid,
                                                  int32_t pid)
{
    const struct recent_thread *recent = &tracker->recent[(uint32_t)tid % RECENT_THREAD_COUNT];
    if (recent->tid == tid && recent->generation == tracker->generation &&
        (pid <= 0 || pid == recent->pid))
        return recent->thread;
    return thread_tracker_search_thread(tracker, tid, pid);
}

/* Each of these three ends the previous holder of the id. */
uint32_t thread_tracker_start_process(struct thread_tracker *tracker, int32_t pid);
uint32_t thread_tracker_start_thread(struct thread_tracker *tracker, int32_t tid, uint32_t sibling);
void thread_tracker_end_thread(struct thread_tracker *tracker, int32_t tid);

/* Applies an event of a kind before EVENT_TRACK. Returns the thread that it is about, or 0. */
uint32_t thread_tracker_take(struct thread_tracker *tracker, const struct event *event);

/* The remaining functions are for use after the last event. */

/* The thread that held these ids at `time`. `until` gets the end of that period. */
uint32_t thread_tracker_thread_at(const struct thread_tracker *tracker, int32_t tid, int32_t pid,
                                  uint64_t time, uint64_t *until);
const struct tracked_process *thread_tracker_process_of(const struct thread_tracker *tracker,
                                                        uint32_t thread);
/* Gives the profile's thread `id` the names of `thread`, and makes it stand for that one. */
void thread_tracker_bind(struct thread_tracker *tracker, uint32_t thread, thread_id id);
/* The profile's thread that stands for `thread`, which is added if there is none. 0 for 0. */
thread_id thread_tracker_in_profile(struct thread_tracker *tracker, uint32_t thread);
/* Adds a further thread to the profile, with the numbers and the names of `thread`. */
thread_id thread_tracker_add_copy(struct thread_tracker *tracker, uint32_t thread);

#endif
