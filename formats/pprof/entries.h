/* What pprof has no field for travels in comments, which Go's pprof hides as they start with '#':
 *
 *     #function name=a.B.c signature=(I)V kind=java
 *
 * Each holds one struct of the model. Stored baselines rely on these words for ever: add keys and
 * kinds of entry freely, since readers pass over what they do not know, but never change one. */
#ifndef FORMATS_PPROF_ENTRIES_H
#define FORMATS_PPROF_ENTRIES_H

#include "base/text.h"
#include "model/profile.h"

/* The string table's second string, at the very start of the file. A tool that writes the file
 * anew renumbers what the entries refer to, but it also moves this mark. */
#define OWN_MARK "#tracemill version="
enum { OWN_VERSION = 1 };

/* The label that holds the number of a sample's thread entry. */
#define THREAD_ENTRY_LABEL "tracemill.thread"

/* What a file keeps of a system trace. Single states and slices would be a copy of the trace. */
#define STORED_INTERVALS \
    (NEED_INTERVALS(INTERVAL_BINDER_CALL) | NEED_INTERVALS(INTERVAL_ACTUAL_FRAME) | \
     NEED_INTERVALS(INTERVAL_FRAME) | NEED_INTERVALS(INTERVAL_STARTUP) | \
     NEED_INTERVALS(INTERVAL_STARTUP_TIME) | NEED_INTERVALS(INTERVAL_LOCK_WAIT))

enum entry_kind {
    ENTRY_PROFILE,
    ENTRY_METRIC,
    ENTRY_RECORDING,
    ENTRY_THREAD,
    ENTRY_MODULE,
    ENTRY_FUNCTION,
    ENTRY_FRAME,
    ENTRY_INLINED,
    ENTRY_NOTE,
    ENTRY_FACT,
    ENTRY_INTERVAL,
    ENTRY_UNKNOWN,
};

struct profile_entry {
    const char *time_unit;
    uint64_t sample_count; /* of pprof samples, to tell a whole file from a cut one */
    uint64_t lost_samples; /* on no known thread */
    uint64_t narrowed_sample_count;
};

/* A location with an inlined frame on top, which shows only where lines are asked for. Their ids
 * follow those of the frames. */
struct inlined_entry {
    uint32_t into; /* a location with a lower id */
    uint32_t frame;
};

/* An interval, with words in place of its kind and of the numbers of its strings. */
struct interval_entry {
    struct interval rest;
    const char *kind, *name, *detail;
};

/* Threads, modules, functions and frames are numbered from 1 and recordings from 0, in the order
 * of their entries. A frame's number is also its location's id. */
union entry {
    struct profile_entry profile;
    struct metric metric;
    struct recording recording;
    struct thread thread;
    struct module module;
    struct function function;
    struct frame frame;
    struct inlined_entry inlined;
    struct note note;
    struct fact fact;
    struct interval_entry interval;
};

/* Appends the comment. `value` points to the struct for that kind. */
void entry_append_name(struct text *out, enum entry_kind kind, const void *value);

/* Strings are stored in the profile. False if a value makes no sense. */
bool entry_parse(struct profile *profile, struct span comment, enum entry_kind *kind,
                 union entry *entry);

#endif
