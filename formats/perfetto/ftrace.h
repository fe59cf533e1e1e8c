/* The kernel's events in a Perfetto trace. They come in bundles, each from one CPU.
 *
 * ftrace.c takes a bundle apart, ftrace_sched.c reads what the scheduler did, and ftrace_slices.c
 * reads the events that make slices. */
#ifndef FORMATS_PERFETTO_FTRACE_H
#define FORMATS_PERFETTO_FTRACE_H

#include "formats/perfetto/trace.h"

enum { FTRACE_PRINT = 3 };

struct ftrace_cpu {
    bool is_seen;
    bool has_gap;      /* events are missing after `last_time` */
    bool may_have_gap; /* packets have been lost since its last bundle */
    bool knows_running;
    int32_t running_tid; /* as its last switch has told */
    uint64_t last_time, damaged_ranges_seen;
    uint64_t last_reading; /* of the kernel's clock */
    uint32_t sequence;     /* the packet sequence that gave `last_reading` */
};

struct bundle {
    struct perfetto_trace *trace;
    struct importer *importer;
    struct ftrace_cpu *cpu;
    uint32_t source, clock;
    struct event event; /* the time and thread of the current event */
    uint64_t flags;     /* of the current event */
    bool is_damaged;
    struct timed_count times;
};

/* Recorders store switches and wakings apart from other events, as a table by columns. */
struct compact_sched {
    ARRAY(struct compact_name) names;
    struct compact_events {
        struct numbers steps, tids, states_or_flags, name_indices;
        uint64_t reading; /* of the bundle's clock, at the next event */
        uint64_t time;    /* of the next event, or NEVER */
    } switches, wakings;
};

static inline uint64_t bundle_convert_time(const struct bundle *bundle, uint64_t reading)
{
    clocks_convert(&bundle->trace->session.clocks, 0, bundle->clock, &reading);
    return reading;
}

/* ftrace.c: tells the importer of a gap, which ends at `time`. */
void bundle_end_gap(struct bundle *bundle, uint64_t time);

/* Sets the time of the current event. */
static inline void bundle_set_time(struct bundle *bundle, uint64_t time)
{
    if (UNLIKELY(bundle->cpu->has_gap))
        bundle_end_gap(bundle, time);
    bundle->event.time = bundle->cpu->last_time = time;
    timed_count_add(&bundle->times, time, 1);
}

/* ftrace_sched.c: false if `kind` is not an event about threads. */
bool read_sched_event(struct bundle *bundle, uint32_t kind, struct span bytes);
void compact_sched_open(struct compact_sched *compact, struct bundle *bundle, struct span bytes);
/* Reads the compact events up to and including the time `until`. */
void compact_sched_read(struct compact_sched *compact, struct bundle *bundle, uint64_t until);
void compact_sched_close(struct compact_sched *compact);

/* ftrace_slices.c */
void read_slice_event(struct bundle *bundle, uint32_t kind, struct span bytes);
/* The name of a kernel function, or else its address. It lasts until trace->scratch changes. */
struct span kernel_function_name(const struct bundle *bundle, uint64_t id_or_address);

#endif
