/* The state of the reader of ART and Dalvik method traces, which all its files share. key_reader.c
 * takes the text that names things. records.c and packets.c decode the entries and exits from the
 * layouts, times.c checks their times, and calls.c makes stacks of them. */
#ifndef FORMATS_DMTRACE_METHOD_LOG_H
#define FORMATS_DMTRACE_METHOD_LOG_H

#include "base/time_units.h"
#include "formats/dmtrace/id_cache.h"
#include "formats/format.h"
#include "model/builder.h"

enum method_clock { LOG_CLOCK_UNSTATED, LOG_CLOCK_CPU, LOG_CLOCK_WALL, LOG_CLOCK_DUAL };
enum log_action { ACTION_ENTRY, ACTION_EXIT, ACTION_UNWIND, ACTION_INVALID, ACTION_MASK = 3 };
enum { MAX_CLOCKS = 2 };

/* The options of the key. Numbers are 0 where it has none. */
struct log_options {
    enum method_clock clock;
    bool has_overflowed;
    bool is_imprecise; /* ART's low-overhead tracing, which leaves calls out */
    uint64_t elapsed_ns, record_count, overhead_ns, pid;
    /* From our writer: what a microsecond stands for, or NULL, and what times were divided by. */
    const char *stand_in_unit;
    uint64_t time_scale;
    bool is_converted, lacks_calls; /* tracemill wrote the file; its entries are not real calls */
};

struct log_record {
    enum log_action action;
    frame_id frame;              /* an exit with no frame closes the top call */
    uint64_t clocks[MAX_CLOCKS]; /* in ticks */
};

/* Statistics of the gaps between the first records of each thread, which tell a sampled trace from
 * an instrumented one. */
struct time_statistics {
    uint64_t records, shared, short_gaps, instant_calls;
};

struct log_thread {
    thread_id id;
    struct live_stack stack;
    bool has_begun;
    uint64_t clocks[MAX_CLOCKS]; /* at its latest record, in ticks */
    node_id indexed;             /* the frames up to this one are counted in `open_counts` */
    node_id last_callee;         /* the node that its latest record entered or left */
    bool has_left;
    bool has_records, has_entered; /* the latter is about its latest record, during the survey */
    bool is_holding;
    uint64_t unchecked_ticks; /* a record nearer than this to the last can skip log_event() */
    struct log_record held;
};

/* What earlier records did at a node, which predicts the next record and saves its look-ups. */
struct prediction {
    uint32_t method;
    node_id caller;
    node_id next[2]; /* the call that last came right after its entry, and after its exit */
};

struct method_log {
    struct profile *profile;
    const struct read_options *read;
    struct log_options options;
    size_t clock_count;   /* CPU time comes first, and the last clock drives the timeline */
    uint64_t thread_mask; /* the bits of a thread's number that a record holds */

    ARRAY(struct log_thread) threads;
    struct id_cache thread_numbers; /* give a place in `threads`, from 1 */
    struct id_cache methods;        /* give the frame for a method's id */
    struct map named_functions, late_names;
    struct map open_counts; /* by thread and frame: how often it is on the stack, plus one */
    ARRAY(struct prediction) predictions; /* by node */
    bool has_java;
    bool has_reused_ids; /* some method's id has come to mean another frame */

    struct time_statistics statistics;
    bool is_sampled; /* known at the end */

    uint64_t tick_ns, latest_tick;
    bool has_relative_times; /* times are deltas, so damage affects all later ones */
    uint64_t longest_lead;   /* the furthest that an accepted time lay past all earlier ones */
    uint64_t jump_ticks;     /* a power of two, about a millisecond; longer steps are checked */
    uint64_t records, bad_records, bad_key_lines, unlisted_methods;
    uint64_t orphan_exits, skipped_exits, backward_times, impossible_times;
    uint64_t stray_bytes;
    bool is_cut;
    uint64_t end_offset; /* where reading stopped */
};

/* Reads text from *version to *end. False if it has no end. */
bool log_read_key(struct method_log *log, struct input *input);
void log_read_closing_key(struct method_log *log, struct span key);
/* A line of the key's list of methods. */
void log_read_method_line(struct method_log *log, struct span line);
/* `fields` is such a line without the id. */
void log_name_method(struct method_log *log, uint64_t id, struct span fields);
void log_name_thread(struct method_log *log, uint64_t number, struct span name);
frame_id log_unlisted_method(struct method_log *log, uint64_t id);
/* Gives their names to methods that were listed only after they had run. */
void log_apply_late_names(struct method_log *log);

static inline frame_id log_method(struct method_log *log, uint64_t id)
{
    frame_id frame = id_cache_get(&log->methods, id);
    return frame ? frame : log_unlisted_method(log, id);
}

/* Adds the metrics. */
void log_begin_calls(struct method_log *log, size_t clock_count, uint64_t tick_ns);
/* Adds a thread, and returns its place in `threads`, from 1, or 0 when memory runs out. */
uint32_t log_add_thread(struct method_log *log, uint64_t number);

/* The thread with that number, added if it is new, and valid until the next call. NULL when memory
 * runs out. */
static inline struct log_thread *log_thread(struct method_log *log, uint64_t number)
{
    uint32_t place = id_cache_get(&log->thread_numbers, number);
    place = place ? place : log_add_thread(log, number);
    return place ? &log->threads.items[place - 1] : NULL;
}

/* Takes a decoded record, from any layout of the file. */
void log_event(struct method_log *log, struct log_thread *thread, const struct log_record *record);
/* Applies the record that the thread has held back. `next` has the clocks of the following record,
 * or is NULL. */
void log_release_record(struct method_log *log, struct log_thread *thread, const uint64_t *next);
/* UINT64_MAX if the file has not said how long it lasts. */
uint64_t log_latest_possible_tick(const struct method_log *log);

void log_count_record(struct method_log *log, const struct log_thread *thread,
                      const struct log_record *record);
bool log_has_open_calls(const struct method_log *log);
bool log_is_sampled(const struct method_log *log);

/* Moves the thread's clocks and its stack. */
void log_apply_record(struct method_log *log, struct log_thread *thread,
                      const struct log_record *record);
void log_end_calls(struct method_log *log);

struct record_layout {
    size_t thread_bytes, size;
    bool is_streaming;
};

/* Both functions read to the end of the input. */
void log_read_records(struct method_log *log, struct input *input, struct record_layout layout);
/* `header` is what follows the version. */
void log_read_packets(struct method_log *log, struct input *input, struct span header);

void log_add_notes(const struct method_log *log);

#endif
