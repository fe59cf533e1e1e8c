/* What a session was asked to record: the parts of its TraceConfig that bear on losses. */
#ifndef FORMATS_PERFETTO_CONFIG_H
#define FORMATS_PERFETTO_CONFIG_H

#include "base/array.h"
#include "base/text.h"

enum {
    CONFIG_BUFFER = 1,
    CONFIG_DATA_SOURCE = 2,
    CONFIG_DURATION_MS = 3,
    CONFIG_WRITE_INTO_FILE = 8,
    CONFIG_WRITE_PERIOD_MS = 9,
    CONFIG_MAX_FILE_BYTES = 10,
    CONFIG_FLUSH_PERIOD_MS = 13,
    CONFIG_STATE = 21,
};
enum { BUFFER_SIZE_KB = 1, BUFFER_POLICY = 4 };
enum { STATE_CLEAR_PERIOD_MS = 1 };
enum { DATA_SOURCE_CONFIG = 1 };
enum { DATA_SOURCE_NAME = 1, DATA_SOURCE_BUFFER = 2, DATA_SOURCE_SAMPLER = 111 };
enum {
    SAMPLER_OLD_FREQUENCY = 2,
    SAMPLER_RING_PAGES = 3,
    SAMPLER_READ_PERIOD_MS = 8,
    SAMPLER_DESCRIPTOR_TIMEOUT_MS = 9,
    SAMPLER_MEMORY_LIMIT_KB = 13,
    SAMPLER_TIMEBASE = 15,
    SAMPLER_CALLSTACKS = 16,
    SAMPLER_QUEUE_LIMIT_KB = 17,
};
enum { TIMEBASE_PERIOD = 1, TIMEBASE_FREQUENCY = 2 };

/* Perfetto's own limit is lower. */
enum { MAX_BUFFERS = 64 };

/* When samples are taken. */
struct timebase {
    uint64_t frequency, period; /* one of them is 0 */
    uint64_t interval_ns;       /* 0 if a sample stands for events, not for time */
    uint32_t clock;
    char event[64];
};

struct timebase timebase_read(struct span bytes);
/* The name of a counter that is read along with the timebase, from its FollowerEvent message. */
struct span follower_event(struct span follower, bool *is_clock);

/* Flags for what a data source writes, and so for what a loss can touch. */
enum {
    CONTENT_SAMPLES = 1,
    CONTENT_KERNEL_SLICES = 2,
    CONTENT_TRACK_EVENTS = 4,
    CONTENT_SLICES = CONTENT_KERNEL_SLICES | CONTENT_TRACK_EVENTS,
    CONTENT_ALL = CONTENT_SAMPLES | CONTENT_SLICES,
};

/* CONTENT_SAMPLES, CONTENT_SLICES, or 0 for a data source that has neither. */
unsigned content_of_source(struct span name);

struct buffer_config {
    uint64_t size_kb;
    bool discards, holds_samples, holds_slices;
};

/* The settings of traced_perf. Settings that were left out hold its defaults, or 0 for no limit. */
struct sampler_config {
    struct timebase timebase;
    uint64_t ring_pages, read_period_ms, descriptor_timeout_ms, queue_limit_kb, memory_limit_kb;
    bool copies_stacks; /* to unwind them later, which is what fills the kernel's ring */
};

struct trace_config {
    struct text bytes; /* empty if the trace has no config */
    struct buffer_config buffers[MAX_BUFFERS];
    size_t buffer_count;
    size_t sampler_count;
    /* The interval of one sampler that takes stacks by time, and whether another's differs. */
    uint64_t stack_interval_ns;
    bool has_mixed_rates;
    struct sampler_config sampler; /* the first */
    uint64_t duration_ms, write_period_ms, max_file_bytes, clear_period_ms, flush_period_ms;
    bool writes_into_file;
};

/* Replaces what `config` held. Empty bytes give the defaults. Check bytes.failed. */
void trace_config_read(struct trace_config *config, struct span bytes);

/* Appends the names of the data sources, with commas between. */
void trace_config_list_sources(const struct trace_config *config, struct text *out);

#endif
