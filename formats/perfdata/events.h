/* The events that a perf.data file samples, and the layout that each gives its records. */
#ifndef FORMATS_PERFDATA_EVENTS_H
#define FORMATS_PERFDATA_EVENTS_H

#include "base/cursor.h"
#include "model/profile.h"

struct perf_event {
    uint32_t type;
    uint64_t config, period;
    uint64_t sample_fields, read_fields, branch_fields, user_registers;
    bool is_frequency; /* `period` is a number of samples each second */
    bool times_all_records, is_monotonic;
    bool is_inherited; /* each thread has a counter of its own under one id */
    bool is_read;      /* its count comes with the samples of another event */
    const char *name;  /* as the recorder spelled it, or NULL */
    uint64_t sample_count;
    size_t metric;   /* the metric that adds up its periods, or NO_METRIC */
    bool is_primary; /* the metric `samples` counts it */
};

struct perf_events {
    ARRAY(struct perf_event) list;
    struct map by_id; /* an index plus one */
    /* The latest value of each counter that is read with samples. */
    struct interner counters;
    ARRAY(uint64_t) counter_values; /* by number of counter */
    bool lacks_periods;             /* so a metric can only count its event's samples */
};

/* How often an event happened since the previous sample. */
struct perf_count {
    uint64_t event, amount;
};

struct raw_stack {
    struct span registers; /* 64-bit words, for the bits of `user_registers` */
    struct span bytes;     /* from the stack pointer up */
};

struct perf_sample {
    uint64_t address, time, period;
    uint32_t pid, tid, event;
    struct span chain;    /* 64-bit addresses and marks, the leaf first */
    struct span counters; /* the values that were read, laid out as `read_fields` says */
    size_t counter_count;
    bool has_raw_stack;
    struct raw_stack raw; /* empty if the process is not a 64-bit one */
};

/* `attributes` is a perf_event_attr, and `ids` are the 64-bit ids of its records. Both functions
 * return false when memory runs out. */
bool perf_events_add(struct perf_events *events, struct span attributes, struct span ids);
bool perf_events_add_id(struct perf_events *events, uint64_t id, uint64_t index);
/* The event that perf calls by this name, such as "cycles:u". The name is borrowed. */
struct perf_event perf_event_named(const char *name);
void perf_events_free(struct perf_events *events);

/* False if the record is too short for its event, or belongs to no known event. */
bool perf_parse_sample(const struct perf_events *events, struct span body,
                       struct perf_sample *sample);
/* The growth of one of the sample's counters. Call it once for each, and for samples in the order
 * of the file. The amount is 0 if its event is unknown. False when memory runs out. */
bool perf_take_count(struct perf_events *events, const struct perf_sample *sample, size_t position,
                     struct perf_count *count);
/* The time at the end of a record that is not a sample, or 0. */
uint64_t perf_record_time(const struct perf_events *events, struct span body);
bool perf_times_all_records(const struct perf_events *events);

/* Adds `samples`, then a metric for each event that has samples. */
void perf_add_metrics(struct perf_events *events, struct profile *profile);

#endif
