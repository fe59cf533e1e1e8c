/* What a thread is doing at a moment, as the kernel's scheduler sees it. */
#ifndef MODEL_THREAD_STATES_H
#define MODEL_THREAD_STATES_H

#include <stdbool.h>
#include <stdint.h>

/* A thread is in exactly one of these. The kernel's letters are in the comments. */
enum thread_state {
    STATE_RUNNING,
    STATE_RUNNABLE,        /* R: waits for a CPU, after it was woken or has yielded */
    STATE_PREEMPTED,       /* R+: waits for a CPU, which was taken from it */
    STATE_SLEEPING,        /* S: waits for a lock, a message, a timer or another thread */
    STATE_UNINTERRUPTIBLE, /* D: waits inside the kernel, and is not known to wait for I/O */
    STATE_IO,              /* D, where the kernel says that it waits for I/O */
    STATE_OTHER,           /* stopped, dying, or an idle worker of the kernel */
    STATE_COUNT,
    STATE_UNKNOWN = STATE_COUNT,
};

/* Which of the scheduler's events a recording has. */
struct scheduling_data {
    bool has_switches;        /* without these, no state is known */
    bool has_wakeups;         /* without these, sleeping cannot be told from runnable */
    bool has_blocked_reasons; /* without these, I/O cannot be told from other kernel waits */
};

/* Folds one more recording into `all`, which keeps only what is true of each. A recording without
 * switches adds no states to any sum, so it is ignored. */
static inline void scheduling_data_join(struct scheduling_data *all, struct scheduling_data one)
{
    if (!all->has_switches) {
        *all = one;
    } else if (one.has_switches) {
        all->has_wakeups &= one.has_wakeups;
        all->has_blocked_reasons &= one.has_blocked_reasons;
    }
}

/* Reports count preempted time as runnable, and I/O as a part of uninterruptible time. */
static inline uint64_t runnable_ns(const uint64_t state_ns[STATE_COUNT])
{
    return state_ns[STATE_RUNNABLE] + state_ns[STATE_PREEMPTED];
}

static inline uint64_t uninterruptible_ns(const uint64_t state_ns[STATE_COUNT])
{
    return state_ns[STATE_UNINTERRUPTIBLE] + state_ns[STATE_IO];
}

#endif
