/* Decodes each event's perf_event_attr, parses samples by the fields that it selects, and turns the
 * events into metrics. A sample of an impossible size or period is refused as damaged. */
#include "formats/perfdata/events.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/time_units.h"

/* The fields of a sample, in the order in which they are stored, except for the identifier. */
enum {
    SAMPLE_IP = 1 << 0,
    SAMPLE_TID = 1 << 1,
    SAMPLE_TIME = 1 << 2,
    SAMPLE_ADDRESS = 1 << 3,
    SAMPLE_ID = 1 << 6,
    SAMPLE_STREAM_ID = 1 << 9,
    SAMPLE_CPU = 1 << 7,
    SAMPLE_PERIOD = 1 << 8,
    SAMPLE_READ = 1 << 4,
    SAMPLE_CHAIN = 1 << 5,
    SAMPLE_RAW = 1 << 10,
    SAMPLE_BRANCHES = 1 << 11,
    SAMPLE_USER_REGISTERS = 1 << 12,
    SAMPLE_USER_STACK = 1 << 13,
    SAMPLE_IDENTIFIER = 1 << 16,
};

enum { READ_TIMES = 1 << 0 | 1 << 1, READ_ID = 1 << 2, READ_GROUP = 1 << 3, READ_LOST = 1 << 4 };
enum { BRANCH_HARDWARE_INDEX = 1 << 17, WORDS_PER_BRANCH = 3, WORD_BYTES = 8 };
enum { REGISTERS_OF_64_BITS = 2, FLAG_INHERIT = 1 << 1 };
enum { FLAG_FREQUENCY = 1 << 10, FLAG_SAMPLE_ID_ALL = 1 << 18, FLAG_USE_CLOCK_ID = 1 << 25 };
enum { ATTRIBUTES_BRANCH_FIELDS = 72, MONOTONIC_CLOCK_ID = 1 };
enum { TYPE_HARDWARE, TYPE_SOFTWARE };
enum { SOFTWARE_TASK_CLOCK = 1 };

#define METRIC_SWITCHES "switches"

bool perf_events_add_id(struct perf_events *events, uint64_t id, uint64_t index)
{
    return index >= events->list.count || map_put(&events->by_id, id, (uint32_t)index + 1);
}

bool perf_events_add(struct perf_events *events, struct span attributes, struct span ids)
{
    struct cursor in = cursor_over(attributes);
    struct perf_event event = {.type = cursor_le32(&in), .metric = NO_METRIC};
    cursor_le32(&in); /* its size */
    event.config = cursor_le(&in, 8);
    event.period = cursor_le(&in, 8);
    event.sample_fields = cursor_le(&in, 8);
    event.read_fields = cursor_le(&in, 8);
    uint64_t flags = cursor_le(&in, 8);
    event.is_frequency = flags & FLAG_FREQUENCY;
    event.is_inherited = flags & FLAG_INHERIT;
    event.times_all_records = (flags & FLAG_SAMPLE_ID_ALL) && (event.sample_fields & SAMPLE_TIME);
    /* Older kernels end the struct before these, which then read as 0. */
    in = cursor_over(span_after(attributes, ATTRIBUTES_BRANCH_FIELDS));
    event.branch_fields = cursor_le(&in, 8);
    event.user_registers = cursor_le(&in, 8);
    cursor_le32(&in); /* how much of the stack is copied */
    event.is_monotonic = (flags & FLAG_USE_CLOCK_ID) && cursor_le32(&in) == MONOTONIC_CLOCK_ID;
    bool ok = ARRAY_PUSH(&events->list, event);
    for (in = cursor_over(ids); ok && cursor_left(&in) >= WORD_BYTES;)
        ok = perf_events_add_id(events, cursor_le(&in, 8), events->list.count - 1);
    return ok;
}

void perf_events_free(struct perf_events *events)
{
    ARRAY_FREE(&events->list);
    map_free(&events->by_id);
    interner_free(&events->counters);
    ARRAY_FREE(&events->counter_values);
}

static size_t count_bits(uint64_t bits)
{
    size_t count = 0;
    for (; bits; bits &= bits - 1)
        count++;
    return count;
}

static struct span take_words(struct cursor *in, uint64_t count, size_t words_each)
{
    return cursor_take(in, MIN_OF(count, UINT32_MAX) * words_each * WORD_BYTES);
}

static uint64_t word_at(struct span body, size_t offset)
{
    struct cursor in = cursor_over(span_after(body, offset));
    return cursor_le(&in, 8);
}

/* All events keep their id in one place. Gives an index plus one, or 0. */
static uint32_t event_of_sample(const struct perf_events *events, struct span body)
{
    if (events->list.count <= 1)
        return (uint32_t)events->list.count;
    uint64_t fields = events->list.items[0].sample_fields;
    if (!(fields & (SAMPLE_IDENTIFIER | SAMPLE_ID)))
        return 1;
    uint64_t before = fields & SAMPLE_IDENTIFIER
                          ? 0
                          : fields & (SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_ADDRESS);
    uint64_t id = word_at(body, count_bits(before) * WORD_BYTES);
    return id ? map_get(&events->by_id, id) : 1;
}

/* A lone counter has the times between its value and its id; a group has them before all values. */
static size_t words_per_counter(uint64_t fields)
{
    return 1 + count_bits(fields & (READ_ID | READ_LOST | (fields & READ_GROUP ? 0 : READ_TIMES)));
}

static void take_counters(struct cursor *in, uint64_t fields, struct perf_sample *sample)
{
    uint64_t count = fields & READ_GROUP ? cursor_le(in, 8) : 1;
    take_words(in, fields & READ_GROUP ? count_bits(fields & READ_TIMES) : 0, 1);
    sample->counters = take_words(in, count, words_per_counter(fields));
    sample->counter_count = sample->counters.size / WORD_BYTES / words_per_counter(fields);
}

bool perf_take_count(struct perf_events *events, const struct perf_sample *sample, size_t position,
                     struct perf_count *count)
{
    const struct perf_event *leader = &events->list.items[sample->event];
    uint64_t fields = leader->read_fields;
    size_t at = position * words_per_counter(fields) * WORD_BYTES;
    size_t id_word = 1 + (fields & READ_GROUP ? 0 : count_bits(fields & READ_TIMES));
    uint64_t value = word_at(sample->counters, at);
    uint64_t id = word_at(sample->counters, at + id_word * WORD_BYTES);
    uint32_t event_number = fields & READ_ID ? map_get(&events->by_id, id) : 0;
    *count = (struct perf_count){0};
    if (event_number == 0)
        return true;
    const uint64_t key[] = {id, leader->is_inherited ? sample->tid : 0};
    uint32_t number = interner_add(&events->counters, INTERNER_KEY(key));
    if (number == 0 || !ARRAY_EXTEND(&events->counter_values, (size_t)number + 1))
        return false;
    uint64_t *latest = &events->counter_values.items[number];
    /* A counter that has gone back is that of a new thread with an old one's number. */
    *count = (struct perf_count){event_number - 1, value >= *latest ? value - *latest : value};
    *latest = value;
    events->list.items[count->event].is_read = true;
    return true;
}

/* `in` is positioned after the call chain. */
static void take_raw_stack(const struct perf_event *event, struct cursor in,
                           struct perf_sample *sample)
{
    if (!(event->sample_fields & SAMPLE_USER_STACK))
        return;
    if (event->sample_fields & SAMPLE_RAW)
        cursor_take(&in, cursor_le32(&in));
    if (event->sample_fields & SAMPLE_BRANCHES) {
        take_words(&in, cursor_le(&in, 8), WORDS_PER_BRANCH);
        take_words(&in, count_bits(event->branch_fields & BRANCH_HARDWARE_INDEX), 1);
    }
    uint64_t width = event->sample_fields & SAMPLE_USER_REGISTERS ? cursor_le(&in, 8) : 0;
    struct span registers = take_words(&in, width ? count_bits(event->user_registers) : 0, 1);
    struct span room = cursor_take(&in, cursor_le(&in, 8));
    uint64_t used_bytes = cursor_le(&in, 8);
    sample->has_raw_stack = room.size > 0;
    if (width == REGISTERS_OF_64_BITS && sample->has_raw_stack)
        sample->raw =
            (struct raw_stack){registers, span_first(room, MIN_OF(used_bytes, room.size))};
}

static bool is_clock(const struct perf_event *event)
{
    return event->type == TYPE_SOFTWARE && event->config <= SOFTWARE_TASK_CLOCK;
}

/* The kernel keeps to a fixed period, and to a clock's. It adjusts that of a hardware counter to
 * meet the frequency, but no counter advances a hundred times in a nanosecond. */
static bool is_possible_period(const struct perf_event *event, uint64_t period)
{
    enum { SLACK = 16, MOST_EVENTS_PER_NS = 100 };
    if (event->period == 0 || (!is_clock(event) && event->type != TYPE_HARDWARE))
        return true;
    if (!event->is_frequency)
        return period / SLACK <= event->period;
    return period / (is_clock(event) ? SLACK : MOST_EVENTS_PER_NS) <= NS_PER_SECOND / event->period;
}

/* A size that is too large would swallow the records that follow. */
static bool has_surplus(const struct perf_event *event, const struct cursor *after_chain)
{
    uint64_t later_fields =
        event->sample_fields & ~(uint64_t)SAMPLE_IDENTIFIER & ~((uint64_t)SAMPLE_RAW - 1);
    return later_fields == 0 && cursor_left(after_chain) > 2 * WORD_BYTES;
}

bool perf_parse_sample(const struct perf_events *events, struct span body,
                       struct perf_sample *sample)
{
    uint32_t number = event_of_sample(events, body);
    if (number == 0)
        return false;
    const struct perf_event *event = &events->list.items[number - 1];
    uint64_t fields = event->sample_fields;
    struct cursor in = cursor_over(body);
    *sample = (struct perf_sample){.event = number - 1};
    take_words(&in, count_bits(fields & SAMPLE_IDENTIFIER), 1);
    sample->address = fields & SAMPLE_IP ? cursor_le(&in, 8) : 0;
    sample->pid = fields & SAMPLE_TID ? cursor_le32(&in) : UINT32_MAX;
    sample->tid = fields & SAMPLE_TID ? cursor_le32(&in) : UINT32_MAX;
    sample->time = fields & SAMPLE_TIME ? cursor_le(&in, 8) : 0;
    take_words(
        &in, count_bits(fields & (SAMPLE_ADDRESS | SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU)), 1);
    sample->period = event->is_frequency ? 1 : event->period;
    if (fields & SAMPLE_PERIOD)
        sample->period = cursor_le(&in, 8);
    if (fields & SAMPLE_READ)
        take_counters(&in, event->read_fields, sample);
    if (fields & SAMPLE_CHAIN)
        sample->chain = take_words(&in, cursor_le(&in, 8), 1);
    take_raw_stack(event, in, sample);
    return !in.overrun && !has_surplus(event, &in) && is_possible_period(event, sample->period);
}

uint64_t perf_record_time(const struct perf_events *events, struct span body)
{
    const struct perf_event *event = events->list.items;
    if (events->list.count == 0)
        return 0;
    if (event->sample_fields & SAMPLE_IDENTIFIER) {
        uint32_t number = map_get(&events->by_id, word_at(body, body.size - WORD_BYTES));
        event += number ? number - 1 : 0;
    }
    size_t words = count_bits(event->sample_fields & (SAMPLE_TIME | SAMPLE_ID | SAMPLE_STREAM_ID |
                                                      SAMPLE_CPU | SAMPLE_IDENTIFIER));
    return event->times_all_records ? word_at(body, body.size - words * WORD_BYTES) : 0;
}

bool perf_times_all_records(const struct perf_events *events)
{
    return events->list.count > 0 && events->list.items[0].times_all_records;
}

static bool is_switch(const struct perf_event *event)
{
    return event->name && span_starts_with(span_of(event->name), "sched:sched_switch");
}

/* The kernel's own events are named alike whatever the recorder, the modifiers and the core. */
static const char *const standard[][7] = {
    [TYPE_HARDWARE] = {METRIC_CYCLES, METRIC_INSTRUCTIONS, "cache-references", "cache-misses",
                       "branches", "branch-misses", "bus-cycles"},
    [TYPE_SOFTWARE] = {"cpu-clock", "task-clock", "page-faults", "context-switches",
                       "cpu-migrations", "minor-faults", "major-faults"},
};

struct perf_event perf_event_named(const char *name)
{
    struct perf_event event = {.type = UINT32_MAX, .name = name, .metric = NO_METRIC};
    struct span rest = span_of(name);
    struct span word = span_take_field(&rest, ':');
    /* Both "cpu_core/cycles/u" and "cycles/period=1000/" are cycles. */
    for (struct span parts = word; parts.size > 0 && event.type == UINT32_MAX;) {
        word = span_take_field(&parts, '/');
        word = span_is(word, "cpu-cycles") ? span_of(METRIC_CYCLES) : word;
        for (uint32_t type = 0; type < COUNT_OF(standard); type++)
            for (uint32_t config = 0; config < COUNT_OF(standard[0]); config++)
                if (span_is(word, standard[type][config]))
                    event = (struct perf_event){type, config, .name = name, .metric = NO_METRIC};
    }
    return event;
}

static void append_event(const struct perf_event *event, struct text *name)
{
    uint32_t config = (uint32_t)event->config;
    if (event->type < COUNT_OF(standard) && config < COUNT_OF(standard[0]))
        text_add(name, standard[event->type][config]);
    else if (event->name)
        text_add(name, event->name);
    else
        text_printf(name, "event-%" PRIu32 "-%" PRIx64, event->type, event->config);
}

/* `clock` is the event that stands for CPU time, or NULL. */
static void add_metric(struct profile *profile, struct perf_event *event,
                       const struct perf_event *clock, bool lacks_periods)
{
    struct text name = {0};
    append_event(event, &name);
    profile_check(profile, !name.failed);
    struct metric metric = {text_string(&name), "events", ACCURACY_ESTIMATED};
    if (event->sample_count > 0)
        profile_add_fact(profile, "Event", "%s, %s", metric.name,
                         format_amount(event->sample_count, UNIT_SAMPLES).text);
    else
        profile_add_fact(profile, "Event", "%s, read at each sample", metric.name);
    if (is_switch(event))
        metric = (struct metric){METRIC_SWITCHES, METRIC_SWITCHES, ACCURACY_SAMPLED};
    if (event->type == TYPE_HARDWARE && (uint32_t)event->config <= 1)
        metric.unit = metric.name;
    if (is_clock(event))
        metric.unit = UNIT_NS;
    if (is_clock(event) && clock && event->config == clock->config)
        metric.name = METRIC_CPU;
    if (lacks_periods && !is_switch(event))
        metric = (struct metric){text_string(&name), UNIT_SAMPLES, ACCURACY_SAMPLED};
    event->metric = profile_find_metric(profile, metric.name);
    /* One place is left for --interval. */
    if (event->metric == NO_METRIC && profile->metric_count + 1 < LIMIT_METRICS)
        event->metric = profile_add_metric(profile, metric);
    if (event->metric == NO_METRIC)
        profile_note(profile,
                     (struct note){.kind = NOTE_LOSS,
                                   .code = "perf-too-many-events",
                                   .count = event->sample_count,
                                   .advice = "Record fewer events at a time."},
                     "The samples of %s are left out: there is no room for another metric.",
                     metric.name);
    text_free(&name);
}

void perf_add_metrics(struct perf_events *events, struct profile *profile)
{
    const struct perf_event *primary = NULL, *clock = NULL;
    profile_add_metric(profile, (struct metric){METRIC_SAMPLES, UNIT_SAMPLES, ACCURACY_SAMPLED});
    for (size_t i = 0; i < events->list.count; i++) {
        struct perf_event *event = &events->list.items[i];
        if (event->sample_count == 0 && !event->is_read)
            continue;
        clock = !clock && is_clock(event) ? event : clock;
        if (event->sample_count > 0 && (!primary || (is_switch(primary) && !is_switch(event))))
            primary = event;
        add_metric(profile, event, clock, events->lacks_periods);
    }
    for (size_t i = 0; primary && i < events->list.count; i++)
        events->list.items[i].is_primary = events->list.items[i].metric == primary->metric;
    for (size_t i = 0; i < events->list.count; i++)
        if (!events->list.items[i].is_primary)
            profile->narrowed_sample_count += events->list.items[i].sample_count;
    if (primary && is_clock(primary) && primary->period > 0)
        latest_recording(profile)->sample_interval_ns =
            primary->is_frequency ? NS_PER_SECOND / primary->period : primary->period;
}
