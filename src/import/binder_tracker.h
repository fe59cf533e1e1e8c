/* Turns the events of binder, Android's IPC, into slices, and pairs each call with its reply.
 *
 *     client   [------------- binder transaction -------------]
 *              call 17                                        received 18
 *     server            [-------- binder reply --------]
 *                       received 17                    reply 18
 *
 * The kernel gives the reply a new id, so its two events just end the binder slice that is open.
 * A one-way call is an instant on each side.
 *
 * Old kernels hold a global lock as a call begins, and let go of it long before the reply. The
 * lock's slice then takes the call's slice with it, so such a call is paired without its slices. */
#ifndef IMPORT_BINDER_TRACKER_H
#define IMPORT_BINDER_TRACKER_H

#include "import/slice_tracker.h"
#include "import/thread_tracker.h"

#define BINDER_CATEGORY "binder"
#define BINDER_CALL_NAME "binder transaction"
#define BINDER_LOCK_HELD "binder lock held"

enum { BINDER_NAME_COUNT = 5 };

/* Set the first four members, and leave the rest zero. */
struct binder_tracker {
    struct thread_tracker *threads;
    struct slice_tracker *slices;
    struct interval_store *intervals; /* for each call, by the tracker's threads; may be NULL */
    bool keeps_peers;

    struct binder_transaction *transactions; /* those not yet received; NULL until there is one */
    string_id names[BINDER_NAME_COUNT];
    /* Calls that are under way. A slice of one has in `binder_call` its place here, from 1. */
    ARRAY(struct binder_call) calls;
    ARRAY(uint32_t) unused_calls;
    struct map sides_by_stack; /* the innermost open side of a call that began under the lock */
};

/* Takes a binder event, which happened on the thread that has `stack`. */
void binder_tracker_take(struct binder_tracker *tracker, uint32_t stack, const struct event *event);
/* Call this from the slice_listener, for each slice that ends. */
void binder_tracker_end_slice(struct binder_tracker *tracker, const struct slice_stack *stack,
                              uint64_t end);
void binder_tracker_free(struct binder_tracker *tracker);

#endif
