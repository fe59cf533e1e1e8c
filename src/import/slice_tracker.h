/* Nests slices. Each thread has a stack of them, and so has each further track.
 *
 * A slice is a named span of time, such as "Choreographer#doFrame". It arrives as a begin and an
 * end, or whole with its length. Only when all events are in is it known which slices never end,
 * and which kind of stack the user will see. So the tracker writes a log of edges, which
 * slice_tree.h then turns into the call tree. Changes of a thread's state go into the same log
 * while it has a slice open, so that each slice's time can be split into running and waiting. */
#ifndef IMPORT_SLICE_TRACKER_H
#define IMPORT_SLICE_TRACKER_H

#include "import/event.h"
#include "model/profile.h"

#define NO_CPU_TIME UINT64_MAX

struct slice {
    uint64_t start, end; /* the end is NEVER while it is open */
    string_id name, category;
    int64_t number;
    uint32_t peer;        /* for a binder call, the process that serves it */
    uint32_t binder_call; /* see binder_tracker.h */
    uint64_t cpu_ns;      /* from an EVENT_CPU_TIME, or NO_CPU_TIME */

    /* The tracker sets the rest. */
    bool is_cut; /* by a gap, so that it lasted at least until its end */
    uint64_t callee_cpu_ns;
    uint64_t entry_edge;  /* its place in the log */
    uint32_t bound_depth; /* of the innermost slice, it or a caller, whose end is known; else 0 */
};

enum stack_kind {
    STACK_OF_THREAD,
    STACK_OF_METHODS, /* a method trace that Jetpack has embedded as slices */
    STACK_ASYNC,
    STACK_KIND_COUNT,
};

struct slice_stack {
    enum stack_kind kind;
    uint32_t thread; /* of the thread tracker; for an async stack, the process's main thread */
    string_id name;  /* of its track; 0 for a thread's own stack */
    ARRAY(struct slice) slices;
    uint64_t last_time; /* of its latest entry or exit */
    size_t gaps_seen;
    uint32_t next; /* the thread's next stack, or for an async one, the next that is unused */
};

enum edge_kind { EDGE_ENTRY, EDGE_EXIT, EDGE_STATE };

struct slice_edge {
    uint64_t time;
    uint32_t owner; /* a stack, or for EDGE_STATE a thread */
    uint32_t kind;  /* an enum edge_kind */
    union {
        struct {
            string_id name;
            uint32_t peer;
        } entry;
        uint64_t own_cpu_ns; /* of the slice that ends, less its callees' */
        uint64_t state;      /* an enum thread_state */
    };
};

struct thread_stacks {
    uint32_t own, first;
};

/* Called for each slice as it leaves its stack, where it is still on top. For one that never ends,
 * `end` is NEVER. */
typedef void slice_listener(void *context, const struct slice_stack *stack, uint64_t end);

/* Set the first four members, and leave the rest zero. */
struct slice_tracker {
    struct profile *profile;
    unsigned logged_kinds;    /* a bit for each stack_kind that may become the call tree */
    slice_listener *listener; /* may be NULL */
    void *context;

    ARRAY(struct slice_stack) stacks; /* number n is at n - 1 */
    ARRAY(struct thread_stacks) by_thread;
    struct spool log;
    uint64_t edge_count;
    uint64_t slice_counts[STACK_KIND_COUNT];
    bool has_cpu_times;
    ARRAY(uint64_t) gap_starts;
    uint64_t missing_end_count;         /* of slices that a caller's known end has closed */
    uint64_t overlap_count, overlap_ns; /* of whole slices that outlast their callers */
    uint64_t impossible_length_count;
};

static inline struct slice_stack *slice_stack_at(const struct slice_tracker *tracker,
                                                 uint32_t stack)
{
    return &tracker->stacks.items[stack - 1];
}

/* The first stack in the list of a thread's stacks, or 0. */
static inline uint32_t slice_tracker_first_stack(const struct slice_tracker *tracker,
                                                 uint32_t thread)
{
    return thread < tracker->by_thread.count ? tracker->by_thread.items[thread].first : 0;
}

/* Stacks are numbered from 1. Both functions return 0 when memory runs out. */
uint32_t slice_tracker_add_stack(struct slice_tracker *tracker, enum stack_kind kind,
                                 uint32_t thread, string_id name);
uint32_t slice_tracker_own_stack(struct slice_tracker *tracker, uint32_t thread);

/* Events of any thread may be missing since that time, so every stack is to be cut there. */
void slice_tracker_add_gap(struct slice_tracker *tracker, uint64_t start);

/* For the next four, `stack` is not 0. */
void slice_tracker_begin(struct slice_tracker *tracker, uint32_t stack_number,
                         const struct slice *slice);
/* Takes an EVENT_END or an EVENT_END_TOP. Any slices that are open inside it end with it. */
void slice_tracker_end(struct slice_tracker *tracker, uint32_t stack_number,
                       const struct event *event, uint64_t cpu_ns);
/* Ends the open slices at `time`, or at the stack's latest edge if that is later. After a loss, an
 * end may belong to a slice whose begin is missing, and would make these too long. */
void slice_tracker_cut(struct slice_tracker *tracker, uint32_t stack_number, uint64_t time);
/* The innermost slice that is open at `time`, or NULL. */
const struct slice *slice_tracker_top(struct slice_tracker *tracker, uint32_t stack_number,
                                      uint64_t time);

/* Whether the thread has a slice open at `time`, and so whether its state belongs in the log. */
bool slice_tracker_is_in_slice(struct slice_tracker *tracker, uint32_t thread, uint64_t time);
/* Logs the thread's state from `time` on, and returns the edge for slice_tracker_correct_state().
 */
uint64_t slice_tracker_log_state(struct slice_tracker *tracker, uint32_t thread, uint64_t time,
                                 enum thread_state state);
void slice_tracker_correct_state(struct slice_tracker *tracker, uint64_t edge,
                                 enum thread_state state);

/* Call this after the last event. The slices that are then left on the stacks never end. */
void slice_tracker_finish(struct slice_tracker *tracker);
void slice_tracker_free(struct slice_tracker *tracker);

#endif
