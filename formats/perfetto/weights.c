/* Chooses the metric and the weight of each sample, from its timebase or its counters. The kernel's
 * counters are cumulative, so their weight is the gain since the previous reading on that CPU. */
#include "formats/perfetto/weights.h"

#include <ctype.h>
#include <stdio.h>

#include "formats/perfetto/perf_sample.h"

enum { COUNTER_NAME = 2, COUNTER_UNIT = 3, COUNTER_UNIT_TEXT = 4, COUNTER_MULTIPLIER = 5 };
enum { DEFAULTS_SOURCE = 1, PERF_DEFAULTS_FOLLOWER = 4 };
enum { METRIC_NAME_BYTES = 64 };

#define UNIT_EVENTS "events"

/* A name that can be typed after --metric. */
static void append_name(char out[METRIC_NAME_BYTES], struct span name)
{
    name = span_first(name, METRIC_NAME_BYTES - 1);
    for (size_t i = 0; i < name.size; i++) {
        unsigned char c = (unsigned char)name.data[i];
        out[i] = (char)(isalnum(c) || c == ':' || c == '_' ? tolower(c) : '-');
    }
    out[name.size] = '\0';
}

/* These names mean something else to the views. */
static bool is_reserved(const char *name)
{
    static const char *const names[] = {METRIC_CALLS, METRIC_SAMPLES, METRIC_KERNEL,
                                        METRIC_ELAPSED};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

void add_samples_metric(struct perfetto_trace *trace)
{
    trace->samples_metric = profile_add_metric(
        trace->profile, (struct metric){METRIC_SAMPLES, UNIT_SAMPLES, ACCURACY_SAMPLED});
}

/* Where samples differ in weight, their number misleads, so the metric of the weights goes first
 * and is the default. */
static uint32_t find_metric(struct perfetto_trace *trace, const char *name, const char *unit,
                            bool is_uneven)
{
    struct profile *profile = trace->profile;
    char longer[2 * METRIC_NAME_BYTES + 1];
    size_t known = profile_find_metric(profile, name);
    if (is_reserved(name) ||
        (known != NO_METRIC && strcmp(profile->metrics[known].unit, unit) != 0)) {
        snprintf(longer, sizeof longer, "%s-%s", name, unit);
        name = longer;
    } else if (known != NO_METRIC) {
        return (uint32_t)known;
    }
    if (!is_uneven)
        add_samples_metric(trace);
    size_t metric = profile_add_metric(profile, (struct metric){name, unit, ACCURACY_ESTIMATED});
    add_samples_metric(trace);
    return (uint32_t)metric;
}

static uint32_t timebase_metric(struct perfetto_trace *trace, const struct timebase *timebase,
                                bool has_count)
{
    const struct trace_config *config = &trace->session.config;
    char name[METRIC_NAME_BYTES];
    if (timebase->interval_ns > 0)
        return find_metric(trace, METRIC_CPU, UNIT_NS, config->has_mixed_rates);
    append_name(name, span_of(*timebase->event ? timebase->event : UNIT_EVENTS));
    return find_metric(trace, strcmp(name, METRIC_CYCLES) == 0 ? "cpu-cycles" : name, UNIT_EVENTS,
                       has_count && timebase->frequency > 0 && config->stack_interval_ns == 0);
}

/* Samples on different events must not be added up, so only those on one count as `samples`: time
 * if the config asks for it, and else the first. */
static bool is_main_timebase(struct trace_session *session, const struct timebase *timebase)
{
    struct session_samples *samples = &session->samples;
    bool is_time = timebase->interval_ns > 0;
    if (!samples->has_main_timebase && (is_time || session->config.stack_interval_ns == 0)) {
        samples->timebase = *timebase;
        samples->has_timebase = samples->has_main_timebase = true;
    }
    bool is_main = samples->has_main_timebase &&
                   (is_time ? samples->timebase.interval_ns > 0
                            : strcmp(timebase->event, samples->timebase.event) == 0);
    samples->has_mixed_events |= !is_main;
    samples->has_mixed_rates |= is_main && (timebase->frequency != samples->timebase.frequency ||
                                            timebase->period != samples->timebase.period);
    return is_main;
}

void weigh_timebase(struct perfetto_trace *trace, const struct proto_message *sample)
{
    const struct timebase *timebase = current_timebase(&trace->session);
    struct packet_defaults *defaults = &trace->session.sequence->defaults;
    bool has_count = message_has(sample, PERF_TIMEBASE_COUNT);
    defaults->has_weight = true;
    defaults->weight = (struct sample_weight){
        .amount =
            timebase->interval_ns ? timebase->interval_ns : MIN_OF(timebase->period, UINT32_MAX),
        .is_extra = !is_main_timebase(&trace->session, timebase)};
    if (defaults->weight.amount > 0 || has_count)
        defaults->weight.target = timebase_metric(trace, timebase, has_count);
    else
        add_samples_metric(trace);
}

/* Counter 0 is the timebase's, and the followers come after it. `metric` is NO_METRIC while
 * unknown. The target is 0 when memory runs out. */
static struct sample_weight take_reading(struct perfetto_trace *trace,
                                         const struct proto_message *sample, size_t index,
                                         size_t metric, struct sample_weight reading)
{
    struct session_samples *samples = &trace->session.samples;
    const struct sequence *sequence = trace->session.sequence;
    /* What a counter gained across a loss is not the next sample's, so there it begins anew. */
    uint64_t losses = sequence->gaps.count + sequence->damaged_ranges_seen +
                      trace->session.losses[LOSS_KERNEL_RING].count;
    const uint64_t key[] = {sequence->id, message_number(sample, PERF_CPU), losses, index};
    uint32_t number = interner_add(&samples->counter_keys, INTERNER_KEY(key));
    if (number > samples->counters.count) {
        struct counter counter = {.metric = NO_METRIC, .has_reading = losses == 0};
        number = ARRAY_PUSH(&samples->counters, counter) ? number : 0;
    }
    if (!profile_check(trace->profile, number != 0))
        return (struct sample_weight){0};
    if (metric != NO_METRIC)
        samples->counters.items[number - 1].metric = metric;
    reading.target = LIMIT_METRICS + number - 1;
    return reading;
}

struct sample_weight read_counter(struct perfetto_trace *trace, const struct proto_message *sample)
{
    const struct sequence *sequence = trace->session.sequence;
    const struct packet_defaults *defaults = &sequence->defaults;
    if (!sequence->is_valid || !message_has(sample, PERF_TIMEBASE_COUNT))
        return (struct sample_weight){0};
    return take_reading(
        trace, sample, 0, defaults->has_weight ? defaults->weight.target : NO_METRIC,
        (struct sample_weight){.amount = message_number(sample, PERF_TIMEBASE_COUNT),
                               .is_extra = defaults->weight.is_extra});
}

/* A follower that counts what the timebase does would count twice in one metric. */
static size_t follower_metric(struct perfetto_trace *trace, struct span follower)
{
    bool is_clock;
    char name[METRIC_NAME_BYTES];
    struct span event = follower_event(follower, &is_clock);
    const struct timebase *timebase = current_timebase(&trace->session);
    if (timebase->interval_ns == 0 && span_is(event, timebase->event))
        return NO_METRIC;
    append_name(name, span_is(event, METRIC_CYCLES) ? span_of("cpu-cycles") : event);
    return find_metric(trace, name, is_clock ? UNIT_NS : UNIT_EVENTS, false);
}

void log_follower_counters(struct perfetto_trace *trace, struct span bytes,
                           const struct proto_message *sample, node_id node)
{
    const struct sequence *sequence = trace->session.sequence;
    struct cursor followers = cursor_over(text_span(&sequence->perf_defaults));
    struct numbers counts = numbers_in(bytes, PERF_FOLLOWER_COUNTS);
    struct sample_weight reading = {.is_extra = true};
    struct span follower;
    for (size_t index = 1; sequence->is_valid && next_number(&counts, &reading.amount) &&
                           next_bytes(&followers, PERF_DEFAULTS_FOLLOWER, &follower);
         index++) {
        size_t metric = node != 0 ? follower_metric(trace, follower) : NO_METRIC;
        struct sample_weight logged = take_reading(trace, sample, index, metric, reading);
        if (logged.target != 0)
            log_sample(trace, node, logged);
    }
}

static bool has_lost_start(const struct trace_session *session)
{
    for (size_t i = 0; i < MAX_BUFFERS; i++)
        if (session->service.buffers[i].overwritten_chunks > 0)
            return true;
    return false;
}

struct sample_weight counter_gain(struct perfetto_trace *trace, struct sample_weight reading)
{
    struct counter *counter =
        &trace->session.samples.counters.items[reading.target - LIMIT_METRICS];
    bool is_known = counter->has_reading && counter->metric != NO_METRIC &&
                    reading.amount >= counter->reading &&
                    (counter->reading > 0 || !has_lost_start(&trace->session));
    struct sample_weight gain = {.is_extra = reading.is_extra};
    if (is_known) {
        gain.amount = MIN_OF(reading.amount - counter->reading, LIMIT_WEIGHT);
        gain.target = (uint32_t)counter->metric;
    }
    counter->has_reading = true;
    counter->reading = reading.amount;
    return gain;
}

/* Time is `wall` or `cpu` only where the counter's name, or else its profiler's, allows that. */
static const char *name_time(const struct sequence *sequence, const char *name)
{
    struct span source = first_bytes(text_span(&sequence->stack_defaults), DEFAULTS_SOURCE);
    if (strstr(name, "wall"))
        return METRIC_WALL;
    if ((strstr(name, "cpu") && !strstr(name, "off")) || strcmp(name, "task-clock") == 0)
        return METRIC_CPU;
    if (*name)
        return name;
    return span_find(source, "wall") != SPAN_ABSENT ? METRIC_WALL : METRIC_CPU;
}

struct sample_weight weigh_counter(struct perfetto_trace *trace, struct span counter,
                                   uint64_t amount)
{
    /* By StackSample.Unit: the unit, and the name of a counter that has none. */
    static const char *const units[][2] = {
        {UNIT_EVENTS, "weight"},
        {UNIT_NS, ""},
        {UNIT_CYCLES, "cpu-cycles"},
        {METRIC_INSTRUCTIONS, METRIC_INSTRUCTIONS},
        {"bytes", "bytes"},
        {UNIT_EVENTS, "page-faults"},
        {UNIT_EVENTS, "cache-misses"},
        {UNIT_EVENTS, "cache-references"},
        {UNIT_EVENTS, "branch-misses"},
    };
    struct proto_message fields;
    message_read(&fields, counter);
    uint64_t stated = message_number(&fields, COUNTER_UNIT);
    const char *const *known = units[stated < COUNT_OF(units) ? stated : 0];
    struct span own_name = message_bytes(&fields, COUNTER_NAME);
    struct span own_unit = message_bytes(&fields, COUNTER_UNIT_TEXT);
    char name[METRIC_NAME_BYTES];
    char unit[METRIC_NAME_BYTES];
    append_name(name, own_name.size > 0 ? own_name : span_of(known[1]));
    append_name(unit, own_unit.size > 0 ? own_unit : span_of(known[0]));
    const char *metric =
        strcmp(unit, UNIT_NS) == 0 ? name_time(trace->session.sequence, name) : name;
    uint64_t scale = MAX_OF(message_number(&fields, COUNTER_MULTIPLIER), 1);
    return (struct sample_weight){
        .amount = amount <= LIMIT_WEIGHT / scale ? amount * scale : 0,
        .target = find_metric(trace, metric, unit, strcmp(metric, METRIC_CPU) != 0)};
}
