/* What a reader of a system trace tells the importer: one thing that happened at one time. */
#ifndef IMPORT_EVENT_H
#define IMPORT_EVENT_H

#include "model/names.h"

/* The end time of whatever is still open. */
#define NEVER UINT64_MAX
/* Readers cut later times to this, so that a time and a length can always be added. */
#define LATEST_TIME (UINT64_C(1) << 62)

/* Where an event comes from: from a program, or from the kernel's buffer of one CPU. */
enum { FROM_PROGRAM = 0, FROM_FIRST_CPU = 1, MAX_CPUS = 4096 };

/* Unless a comment says otherwise, an event happens on the thread `tid` of the process `pid`,
 * where a `pid` of 0 is unknown. The kinds come in groups, which the importer tells apart by the
 * constants that follow them. */
enum event_kind {
    EVENT_PROCESS,      /* `pid` has `name`, and the parent in `value` */
    EVENT_PROCESS_HINT, /* `pid` has `name`, unless it has another */
    EVENT_THREAD,       /* the thread exists, and has any `name`, of the name_rank in `value` */
    EVENT_NEW_PROCESS,
    EVENT_NEW_THREAD, /* made by the thread in `value` */
    EVENT_RENAME,
    EVENT_THREAD_END,
    EVENT_TRACK, /* the track with the number in `tid` has been described */

    EVENT_SWITCH, /* `tid` stops, in the kernel_state `value`, and the thread in `pid` runs */
    EVENT_WAKING, /* `tid` is woken by the thread in `pid`, with the wakeup_flags `value` */
    EVENT_WAKEUP, /* a later stage of a wakeup; it counts only if there is no EVENT_WAKING */
    EVENT_BLOCKED_REASON, /* it waited in the kernel function `name`; for I/O if `value` is 1 */

    /* See importer_add_gap(). */
    EVENT_GAP,     /* the events of its CPU are lost from now until `value` */
    EVENT_GAP_END, /* they have been lost from `value` until now */

    EVENT_BEGIN,    /* the slice `name`, with the number of slice_name_number() in `value` */
    EVENT_END,      /* the innermost open slice that has any `name` and `category` given */
    EVENT_END_TOP,  /* like EVENT_END, but only if that slice is the innermost of all */
    EVENT_COMPLETE, /* a slice whose length is `value`; 0 for an instant */
    EVENT_CUT,      /* ends may have been lost since the thread's last slice event */
    /* CPU time in `value`, for the event that comes right after it: the reading of the thread's
     * clock for a begin or an end, and how long it ran for a complete slice. */
    EVENT_CPU_TIME,

    /* Slices of the process `pid`, on a track named `category`. `value` pairs begin and end. */
    EVENT_ASYNC_BEGIN,
    EVENT_ASYNC_BEGIN_ONCE, /* is ignored while a slice with that `value` is open */
    EVENT_ASYNC_END,
    EVENT_ASYNC_INSTANT,

    /* `value` has the id of the transaction, and in its upper half the pid of the server. */
    EVENT_BINDER_CALL,
    EVENT_BINDER_ONE_WAY,
    EVENT_BINDER_REPLY,
    EVENT_BINDER_RECEIVED,

    FIRST_SCHEDULING_EVENT = EVENT_SWITCH,
    FIRST_GAP_EVENT = EVENT_GAP,
    FIRST_SLICE_EVENT = EVENT_BEGIN,
    FIRST_ASYNC_EVENT = EVENT_ASYNC_BEGIN,
    FIRST_BINDER_EVENT = EVENT_BINDER_CALL,
};

/* The kind of event for a task that was made with these flags of clone(2). */
static inline enum event_kind new_task_kind(uint64_t clone_flags)
{
    enum { CLONE_THREAD_FLAG = 0x10000 };
    return clone_flags & CLONE_THREAD_FLAG ? EVENT_NEW_THREAD : EVENT_NEW_PROCESS;
}

/* The state in which a thread stops running: a bit for each of the kernel's letters, or none for
 * "R". Kernels number their own bits differently, so readers translate them. */
#define KERNEL_STATE_LETTERS "SDTtXZxIKWPN"
enum kernel_state {
    KERNEL_SLEEPING = 1 << 0,
    KERNEL_UNINTERRUPTIBLE = 1 << 1,
    KERNEL_PREEMPTED = 1 << (sizeof KERNEL_STATE_LETTERS - 1),
};

enum wakeup_flags {
    WAKEUP_BY_INTERRUPT = 1 << 0, /* the thread in `pid` was only interrupted, and is no cause */
    WAKEUP_MARKED_IRQ = 1 << 1,   /* Perfetto's own reader also marks it "irq" */
};

/* As the `pid` of a slice event: its `tid` is the number of a track. */
#define ON_TRACK INT32_MIN

struct event {
    uint64_t time; /* in ns, on the trace's own clock */
    uint64_t value;
    int32_t tid, pid;
    string_id name, category;
    uint16_t source; /* FROM_PROGRAM, or FROM_FIRST_CPU plus the number of the CPU */
    uint8_t kind;    /* an enum event_kind */
};

#endif
