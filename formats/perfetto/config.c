/* Decodes the buffers, data sources and sampler settings of a TraceConfig. Where the config leaves
 * a setting out, Perfetto's default is filled in, since that is what the session ran with. */
#include "formats/perfetto/config.h"

#include <stdio.h>

#include "base/proto_message.h"
#include "base/time_units.h"
#include "formats/perfetto/clocks.h"

enum {
    TIMEBASE_TRACEPOINT = 3,
    TIMEBASE_COUNTER = 4,
    TIMEBASE_RAW_EVENT = 5,
    TIMEBASE_NAME = 10,
    TIMEBASE_CLOCK = 11,
};
enum { FOLLOWER_COUNTER = 1, FOLLOWER_TRACEPOINT = 2, FOLLOWER_NAME = 4, TRACEPOINT_NAME = 1 };
enum {
    COUNTER_CPU_CLOCK = 1,
    COUNTER_TASK_CLOCK = 3,
    COUNTER_CYCLES = 10,
    COUNTER_REF_CYCLES = 19
};
enum { CALLSTACKS_USER_FRAMES = 3, USER_FRAMES_NONE = 1, USER_FRAMES_BY_KERNEL = 4 };
enum { POLICY_DISCARD = 2 };
enum {
    DEFAULT_FREQUENCY = 10,
    DEFAULT_RING_PAGES = 256,
    DEFAULT_READ_PERIOD_MS = 100,
    DEFAULT_DESCRIPTOR_TIMEOUT_MS = 100,
    DEFAULT_WRITE_PERIOD_MS = 5000,
};

static uint64_t setting(const struct proto_message *fields, unsigned field, uint64_t fallback)
{
    uint32_t value = (uint32_t)message_number(fields, field);
    return value ? value : fallback;
}

/* An event is a tracepoint, a counter, or for 0 a raw one. The user may have given it a name. */
static struct span name_event(struct span name, struct span tracepoint, uint64_t counter)
{
    static const char *const counters[] = {
        "a raw event",
        "cpu-clock",
        "page-faults",
        "task-clock",
        "context-switches",
        "cpu-migrations",
        "minor-faults",
        "major-faults",
        "alignment-faults",
        "emulation-faults",
        "cycles",
        "instructions",
        "cache-references",
        "cache-misses",
        "branches",
        "branch-misses",
        "bus-cycles",
        "stalled-cycles-frontend",
        "stalled-cycles-backend",
        "ref-cycles",
    };
    if (name.size > 0)
        return name;
    if (tracepoint.size > 0)
        return first_bytes(tracepoint, TRACEPOINT_NAME);
    return span_of(counter < COUNT_OF(counters) ? counters[counter] : "a counter");
}

struct span follower_event(struct span follower, bool *is_clock)
{
    uint64_t counter = first_number(follower, FOLLOWER_COUNTER);
    *is_clock = counter == COUNTER_CPU_CLOCK || counter == COUNTER_TASK_CLOCK;
    return name_event(first_bytes(follower, FOLLOWER_NAME),
                      first_bytes(follower, FOLLOWER_TRACEPOINT), counter);
}

static void set_frequency(struct timebase *timebase, uint64_t frequency)
{
    timebase->frequency = frequency;
    timebase->interval_ns = (NS_PER_SECOND + frequency / 2) / frequency;
}

struct timebase timebase_read(struct span bytes)
{
    static const uint32_t clocks[] = {MONOTONIC_RAW_CLOCK, REALTIME_CLOCK, MONOTONIC_CLOCK,
                                      MONOTONIC_RAW_CLOCK, BOOTTIME_CLOCK};
    struct proto_message fields;
    message_read(&fields, bytes);
    bool is_counter =
        !message_has(&fields, TIMEBASE_TRACEPOINT) && !message_has(&fields, TIMEBASE_RAW_EVENT);
    uint64_t counter = is_counter ? setting(&fields, TIMEBASE_COUNTER, COUNTER_CPU_CLOCK) : 0;
    uint64_t clock = message_number(&fields, TIMEBASE_CLOCK);
    struct timebase timebase = {.clock = clocks[clock < COUNT_OF(clocks) ? clock : 0],
                                .period = message_number(&fields, TIMEBASE_PERIOD)};
    snprintf(timebase.event, sizeof timebase.event, "%.*s",
             SPAN_ARGS(name_event(message_bytes(&fields, TIMEBASE_NAME),
                                  message_bytes(&fields, TIMEBASE_TRACEPOINT), counter)));
    bool is_clock = counter == COUNTER_CPU_CLOCK || counter == COUNTER_TASK_CLOCK;
    uint64_t frequency = setting(&fields, TIMEBASE_FREQUENCY, DEFAULT_FREQUENCY);
    /* Cycles pass whenever a CPU runs, so a frequency on them spreads samples evenly over time. */
    if (timebase.period > 0)
        timebase.interval_ns = is_clock ? MIN_OF(timebase.period, 3600 * NS_PER_SECOND) : 0;
    else if (is_clock || counter == COUNTER_CYCLES || counter == COUNTER_REF_CYCLES)
        set_frequency(&timebase, frequency);
    else
        timebase.frequency = frequency;
    return timebase;
}

static struct sampler_config read_sampler(struct span bytes)
{
    struct proto_message fields;
    struct proto_message callstacks;
    message_read(&fields, bytes);
    message_read(&callstacks, message_bytes(&fields, SAMPLER_CALLSTACKS));
    uint64_t user_frames = message_number(&callstacks, CALLSTACKS_USER_FRAMES);
    struct sampler_config sampler = {
        .timebase = timebase_read(message_bytes(&fields, SAMPLER_TIMEBASE)),
        .ring_pages = setting(&fields, SAMPLER_RING_PAGES, DEFAULT_RING_PAGES),
        .read_period_ms = setting(&fields, SAMPLER_READ_PERIOD_MS, DEFAULT_READ_PERIOD_MS),
        .descriptor_timeout_ms =
            setting(&fields, SAMPLER_DESCRIPTOR_TIMEOUT_MS, DEFAULT_DESCRIPTOR_TIMEOUT_MS),
        .queue_limit_kb = setting(&fields, SAMPLER_QUEUE_LIMIT_KB, 0),
        .memory_limit_kb = setting(&fields, SAMPLER_MEMORY_LIMIT_KB, 0),
        .copies_stacks = user_frames != USER_FRAMES_NONE && user_frames != USER_FRAMES_BY_KERNEL,
    };
    if (!message_has(&fields, SAMPLER_TIMEBASE))
        set_frequency(&sampler.timebase,
                      setting(&fields, SAMPLER_OLD_FREQUENCY, DEFAULT_FREQUENCY));
    return sampler;
}

static void add_sampler(struct trace_config *config, struct span bytes)
{
    struct sampler_config sampler = read_sampler(bytes);
    uint64_t interval_ns = sampler.timebase.interval_ns;
    struct proto_message fields;
    message_read(&fields, bytes);
    if (config->sampler_count++ == 0)
        config->sampler = sampler;
    if (interval_ns == 0 || !message_has(&fields, SAMPLER_CALLSTACKS))
        return;
    config->has_mixed_rates |=
        config->stack_interval_ns != 0 && config->stack_interval_ns != interval_ns;
    config->stack_interval_ns = interval_ns;
}

unsigned content_of_source(struct span name)
{
    if (span_is(name, "linux.perf") || span_ends_with(name, "sampler_profiler"))
        return CONTENT_SAMPLES;
    bool has_slices = span_is(name, "linux.ftrace") || span_is(name, "track_event") ||
                      span_is(name, "org.chromium.trace_event") ||
                      span_is(name, "android.surfaceflinger.frametimeline");
    return has_slices ? CONTENT_SLICES : 0;
}

static void read_source(struct trace_config *config, struct span bytes)
{
    struct proto_message fields;
    message_read(&fields, bytes);
    struct span name = message_bytes(&fields, DATA_SOURCE_NAME);
    struct buffer_config *buffer =
        &config->buffers[MIN_OF(message_number(&fields, DATA_SOURCE_BUFFER), MAX_BUFFERS - 1)];
    buffer->holds_slices |= content_of_source(name) == CONTENT_SLICES;
    buffer->holds_samples |= content_of_source(name) == CONTENT_SAMPLES;
    if (span_is(name, "linux.perf"))
        add_sampler(config, first_bytes(bytes, DATA_SOURCE_SAMPLER));
}

void trace_config_read(struct trace_config *config, struct span bytes)
{
    struct proto_message fields;
    message_read(&fields, bytes);
    text_free(&config->bytes);
    *config = (struct trace_config){
        .sampler = read_sampler(span_of("")),
        .duration_ms = setting(&fields, CONFIG_DURATION_MS, 0),
        .write_period_ms = setting(&fields, CONFIG_WRITE_PERIOD_MS, DEFAULT_WRITE_PERIOD_MS),
        .flush_period_ms = setting(&fields, CONFIG_FLUSH_PERIOD_MS, 0),
        .max_file_bytes = message_number(&fields, CONFIG_MAX_FILE_BYTES),
        .writes_into_file = message_number(&fields, CONFIG_WRITE_INTO_FILE),
    };
    text_append(&config->bytes, bytes);
    message_read(&fields, message_bytes(&fields, CONFIG_STATE));
    config->clear_period_ms = setting(&fields, STATE_CLEAR_PERIOD_MS, 0);
    struct cursor in = cursor_over(bytes);
    for (struct proto_field field; proto_next(&in, &field);) {
        if (field.number == CONFIG_DATA_SOURCE) {
            read_source(config, first_bytes(field.bytes, DATA_SOURCE_CONFIG));
        } else if (field.number == CONFIG_BUFFER && config->buffer_count < MAX_BUFFERS) {
            struct buffer_config *buffer = &config->buffers[config->buffer_count++];
            message_read(&fields, field.bytes);
            buffer->size_kb = setting(&fields, BUFFER_SIZE_KB, 0);
            buffer->discards = message_number(&fields, BUFFER_POLICY) == POLICY_DISCARD;
        }
    }
}

void trace_config_list_sources(const struct trace_config *config, struct text *out)
{
    struct cursor in = cursor_over(text_span(&config->bytes));
    const char *separator = "";
    for (struct span source; next_bytes(&in, CONFIG_DATA_SOURCE, &source); separator = ", ") {
        text_add(out, separator);
        text_append(out, first_bytes(first_bytes(source, DATA_SOURCE_CONFIG), DATA_SOURCE_NAME));
    }
}
