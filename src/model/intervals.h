/* Intervals: timed facts that are not stacks, such as thread states, frames and binder calls.
 *
 * The call tree says what ran, and the timeline in which order. Intervals hold the rest of a
 * system trace. Each has a kind, a span of time, a thread, and a few fields whose meaning the kind
 * gives. A main thread that makes a binder call and sleeps until it is answered leaves these:
 *
 *     SLICE    main      [------- binder transaction -------]
 *     BINDER   main      [------- link = Binder:612_3 ------]
 *     STATE    main      [Running][-- S, link = Binder:612_3 --][R][Running]
 *
 * A trace can have many millions, so each kind is a spool, which is read back in the order of
 * adding. That is mostly the order of their ends, so a callee's slice comes before its caller's.
 * A kind is present only if the command has asked for it with NEED_INTERVALS(). */
#ifndef MODEL_INTERVALS_H
#define MODEL_INTERVALS_H

#include "base/spool.h"
#include "model/tree.h"

enum interval_kind {
    /* A thread's scheduling state. `name` is the kernel's letters or "Running", and `state` its
     * class. For a wait, `link` is the thread that ended it, and `detail` the kernel function that
     * it blocked in. Each thread's states are in time order, with gaps where they are unknown. */
    INTERVAL_STATE,
    /* A slice of a thread, at `depth` in its stack. Where `name` has been folded, `number` is the
     * frame number or the like that it ended with, and `detail` may be the whole name. */
    INTERVAL_SLICE,
    /* A slice that belongs to a process and not to a thread. `thread` is the main thread, or 0 if
     * there is no process either. `detail` is the name of its track. */
    INTERVAL_ASYNC_SLICE,
    /* A synchronous binder call, for as long as the client `thread` waited. `link` served it for
     * `amount` ns. `name` is the method of the interface, if that is known. */
    INTERVAL_BINDER_CALL,
    /* The frame timeline of Android 12 and later. `thread` is the main thread of the process,
     * `number` the token, and `name` the layer, or "" for a frame of the whole display. An actual
     * frame also has SurfaceFlinger's `jank_types`, and its present type in `detail`. */
    INTERVAL_EXPECTED_FRAME,
    INTERVAL_ACTUAL_FRAME,

    /* src/android derives the next four kinds from the kinds that readers add. */

    /* A frame of an app, from the start of its slice on the main `thread` to the end of its slice
     * on the render thread, `link`. `number` is its token. With INTERVAL_HAS_DEADLINE, `amount` is
     * by how many ns it was late, or early if negative, and `jank_types` and `detail` are those of
     * its actual frame. */
    INTERVAL_FRAME,
    /* The launch of the package `name`, as the system timed it. `detail` is "cold", "warm", "hot"
     * or "". `thread` is the app's main thread, or 0 if the app's process is unknown. */
    INTERVAL_STARTUP,
    /* A part of the startup that has the same span and thread, `amount` ns long. `startup_part`
     * says which part, and so what `name` means. */
    INTERVAL_STARTUP_TIME,
    /* `thread` waited for a Java monitor in the method `name`. `link` held it, if that thread can
     * be told. `detail` is the whole name of the slice, which contention_parse() takes apart. */
    INTERVAL_LOCK_WAIT,

    /* The test `name` of the module `detail`, with its `outcome`. With no name, it is the span of
     * the module itself. */
    INTERVAL_TEST,
    INTERVAL_KIND_COUNT,
};

/* Baselines store these bits, so their values never change. */
enum interval_flag {
    INTERVAL_IS_UNFINISHED =
        1 << 0, /* its length is unknown: it ends with the recording or at a loss */
    INTERVAL_IS_RESUMED = 1 << 1, /* a time window has cut off its start, so it is no call */
    INTERVAL_WAITS_FOR_IO = 1 << 2,
    INTERVAL_ENDS_BY_INTERRUPT = 1 << 3,   /* an interrupt, not a thread, ended the wait */
    INTERVAL_STARTS_BY_INTERRUPT = 1 << 4, /* a runnable state that Perfetto marks "irq" */
    INTERVAL_HAS_DEADLINE = 1 << 5,        /* a frame that the frame timeline knows */
    /* A wait that was ended on an idle CPU, and so by an interrupt that the trace does not mark. */
    INTERVAL_ENDS_ON_IDLE_CPU = 1 << 8,
};

/* The present type of a frame that was never shown. */
#define PRESENT_TYPE_DROPPED "Dropped Frame"

/* Baselines store these values, so they never change. */
enum startup_part {
    STARTUP_DISPLAY, /* the time to display "ttid" or "ttfd", which ends `number` ns after `start`
                      */
    STARTUP_REASON,  /* the main thread's time for a reason, such as "bind_application" */
    STARTUP_STATE,   /* the main thread's time in the thread_state `number` */
};

struct interval {
    enum interval_kind kind;
    unsigned flags;
    uint64_t start, end; /* half-open, on the timeline's clock */
    thread_id thread, link;
    string_id name, detail;
    int64_t number, amount; /* 0 where there is none */
    union {
        uint32_t code; /* whichever of the following the kind has */
        uint32_t depth, state, jank_types, startup_part, outcome;
    };
};

static inline uint64_t interval_length(const struct interval *interval)
{
    return interval->end - interval->start;
}

/* Starts as {0}. */
struct interval_store {
    struct interval_spool {
        struct spool bytes;
        uint64_t count, last_start;
    } kinds[INTERVAL_KIND_COUNT];
};

void interval_store_add(struct interval_store *store, const struct interval *interval,
                        struct error *failure);
/* Forgets the intervals of one kind. */
void interval_store_drop(struct interval_store *store, enum interval_kind kind);
void interval_store_free(struct interval_store *store);

/* Reads the intervals of one kind. Other kinds may be added to meanwhile. */
struct interval_reader {
    struct input stored;
    enum interval_kind kind;
    uint64_t last_start;
};

void intervals_open(struct interval_reader *reader, const struct interval_store *store,
                    enum interval_kind kind);
bool intervals_next(struct interval_reader *reader, struct interval *interval);
/* False if the intervals ended early. */
bool intervals_close(struct interval_reader *reader, struct error *error);

/* Adds whatever is to take the place of `interval`, with profile_add_interval(). */
typedef void interval_rule(struct profile *profile, struct interval interval, void *context);

/* Asks `rule` about every interval of `store`, which is not the profile's own. */
void intervals_copy(struct profile *profile, const struct interval_store *store,
                    interval_rule *rule, void *context);
/* Takes all intervals out of the profile, and asks `rule` about each. */
void intervals_rewrite(struct profile *profile, interval_rule *rule, void *context);

/* The name of a kind in files and JSON, such as "binder-call". It never changes. */
const char *interval_kind_name(enum interval_kind kind);

#endif
