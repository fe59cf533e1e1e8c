/* What happens to threads and slices, as records of one size that can be sorted by time. */
#ifndef FORMATS_PERFETTO_EVENTS_H
#define FORMATS_PERFETTO_EVENTS_H

#include <stdbool.h>
#include <stdint.h>

enum event_kind {
    EVENT_PROCESS,      /* `pid` has `name`, and its parent in `value` */
    EVENT_PROCESS_HINT, /* `pid` has `name`, unless it has another */
    EVENT_THREAD,       /* the thread exists, and has any `name`, of the rank in `value` */
    EVENT_NEW_PROCESS,
    EVENT_NEW_THREAD, /* made by the thread in `value` */
    EVENT_RENAME,
    EVENT_THREAD_END,
    EVENT_TRACK, /* its descriptor was seen */

    /* Damage has taken events since the time in `value`: of any thread, or of this one track. */
    EVENT_KERNEL_GAP,
    EVENT_TRACK_GAP,
    EVENT_BEGIN,
    EVENT_BEGIN_ONCE, /* unless a slice is open on its track */
    EVENT_END,
    EVENT_END_TOP,  /* only if the slice on top matches */
    EVENT_COMPLETE, /* with its length in `value` */
    /* These have in `value` the id of the transaction and, above it, the pid of the server. */
    EVENT_BINDER_CALL,
    EVENT_BINDER_ONE_WAY,
    EVENT_BINDER_REPLY,
    EVENT_BINDER_RECEIVED,
};

/* As an event's `pid`: its `tid` is the number of a track. */
#define ON_TRACK INT32_MIN

/* Where an event comes from, which orders those of one instant: packets, then ftrace by CPU. */
enum { FROM_PACKET = 0, FROM_FIRST_CPU = 1 };

struct event {
    uint64_t time;
    uint64_t order; /* its source, its place in the file, and its kind */
    uint64_t value;
    int32_t tid, pid;
    uint32_t name, category; /* labels */
};

struct track {
    uint64_t parent_uuid;
    int32_t pid, tid;
    uint32_t name;
    bool is_described, is_thread, is_process;
    bool is_apart;   /* from its thread's own slices */
    bool is_methods; /* a method trace that Jetpack has embedded */
    /* Found while events are played. */
    bool is_resolved;
    uint32_t thread, lane;
};

#endif
