/* Follows a thread's waits to their causes.
 *
 * A wait ends when another thread, the waker, makes the sleeper runnable. So while a thread sleeps,
 * what its waker does is what it waits for. The waker may be asleep too, and so on:
 *
 *     main           [Running][---------- S, woken by RenderThread ----------][Running]
 *     RenderThread            [Running][---- S, woken by binder:600 ---][Running]
 *     binder:600                       [R][--------- Running ----------]
 *
 * Every moment thus has a chain of threads. The chains are added up into a tree, much as stacks
 * are. States and slices are sorted by time on disk and played once, so memory grows only with the
 * threads and the tree. */
#ifndef ANDROID_WAIT_CHAINS_H
#define ANDROID_WAIT_CHAINS_H

#include "model/profile.h"

/* A thread, and the span in which its waits are to be explained. */
struct wait_target {
    thread_id thread;
    uint64_t start, end;
};

typedef ARRAY(struct wait_target) wait_target_list;

enum activity {
    ACTIVITY_TARGET, /* a root: all the time in which the target's state is known */
    ACTIVITY_RUNNING,
    ACTIVITY_RUNNING_IN_SLICE, /* a part of its parent, which is ACTIVITY_RUNNING */
    ACTIVITY_WAITING_FOR_CPU,
    ACTIVITY_WAITING_FOR_IO,
    ACTIVITY_WAITING_FOR_THREAD, /* its children are what the waker did meanwhile */
    ACTIVITY_WAITING_FOR_INTERRUPT,
    ACTIVITY_WAITING_FOR_UNKNOWN, /* the trace has no wakeup for it */
    ACTIVITY_UNKNOWN,
};

/* All members are 32 bits wide, so that the struct has no padding and can be a key. */
struct wait_step {
    uint32_t parent; /* nodes are numbered from 1, and each after its parent; 0 for none */
    thread_id thread, waker;
    uint32_t activity;
    uint32_t is_uninterruptible;
    string_id outer_slice, inner_slice; /* 0 outside slices; the same if there is only one */
    string_id blocked_in;               /* the kernel's function */
};

struct wait_node {
    struct wait_step step;
    uint64_t total_ns, count;
    uint64_t last_start; /* of the state that was counted last */
};

/* Starts as {0}. */
struct wait_tree {
    struct interner steps;
    ARRAY(struct wait_node) nodes; /* number n is at n - 1 */
    /* Wakeups on idle CPUs mostly lack the mark of an interrupt. So the trace has no such marks,
     * and an interrupt on a busy CPU looks like the work of the thread that was running there. */
    bool lacks_interrupt_marks;
};

static inline const struct wait_node *wait_node_at(const struct wait_tree *tree, uint32_t number)
{
    return &tree->nodes.items[number - 1];
}

/* What an INTERVAL_STATE tells by itself, without binder calls and waits for locks. */
enum activity activity_of(const struct profile *profile, const struct interval *state);

#define WAIT_TREE_NEEDS \
    (NEED_INTERVALS(INTERVAL_STATE) | NEED_INTERVALS(INTERVAL_SLICE) | \
     NEED_INTERVALS(INTERVAL_BINDER_CALL) | NEED_INTERVALS(INTERVAL_LOCK_WAIT))

/* Failures are recorded in the profile. */
void wait_tree_build(struct wait_tree *tree, struct profile *profile,
                     const wait_target_list *targets);
void wait_tree_free(struct wait_tree *tree);

#endif
