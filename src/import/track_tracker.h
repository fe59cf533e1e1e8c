/* Finds the stack for a slice that is not simply on its thread's own: one on a track that the
 * program has described, or an async slice, whose begin and end are paired by a key.
 *
 * A trace can have a new key for each async slice. So a key has a stack only while something is
 * open on it, and the stack then serves the next key of the same process and track. */
#ifndef IMPORT_TRACK_TRACKER_H
#define IMPORT_TRACK_TRACKER_H

#include "import/slice_tracker.h"
#include "import/thread_tracker.h"

struct track {
    uint64_t parent_uuid;
    int32_t pid, tid;
    string_id name;
    bool is_described, is_thread, is_process;
    bool is_apart;   /* its slices do not nest with its thread's own */
    bool is_methods; /* a method trace that Jetpack has embedded */
    /* For a counter of a thread's CPU time: the ns in its unit, and whether it is given in steps.
     */
    uint64_t cpu_unit_ns;
    bool is_incremental;

    /* The tracker sets the rest. */
    bool is_resolved;
    uint32_t owner; /* the thread, or for a process's track the main thread */
    uint32_t stack; /* once it is known to belong to a thread */
};

/* Set the first two members, and leave the rest zero. */
struct track_tracker {
    struct thread_tracker *threads;
    struct slice_tracker *slices;

    ARRAY(struct track) tracks; /* number n is at n - 1 */
    struct map numbers;         /* by uuid */
    struct map open_stacks;     /* by key */
    struct map unused_stacks;   /* the first of a list, by owner and name */
};

/* The number of the track with that uuid, from 1, or 0 when memory runs out. */
uint32_t track_tracker_number(struct track_tracker *tracker, uint64_t uuid);

static inline struct track *track_at(const struct track_tracker *tracker, uint32_t number)
{
    return &tracker->tracks.items[number - 1];
}

/* Takes an EVENT_TRACK. */
void track_tracker_describe(struct track_tracker *tracker, uint32_t number);

/* Where an async slice lies. */
struct async_place {
    uint64_t key;
    uint32_t owner; /* the main thread of its process, or 0 */
    string_id track_name;
};

/* The stack of a track that belongs to a thread. For any other, gives 0 and fills in `place`. */
uint32_t track_tracker_thread_stack(struct track_tracker *tracker, uint32_t number,
                                    struct async_place *place);

/* The stack that has slices open for that key, or 0. */
static inline uint32_t track_tracker_open_stack(const struct track_tracker *tracker, uint64_t key)
{
    return map_get(&tracker->open_stacks, key);
}

/* Like track_tracker_open_stack(), but takes an unused stack if there is none. 0 when memory runs
 * out. */
uint32_t track_tracker_acquire(struct track_tracker *tracker, struct async_place place);
/* Lets the key's stack serve others, if nothing is open on it at `time`. */
void track_tracker_release(struct track_tracker *tracker, uint64_t key, uint64_t time);

void track_tracker_free(struct track_tracker *tracker);

#endif
