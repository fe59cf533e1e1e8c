/* Takes a bundle of the kernel's events apart, and puts them on the trace's clock. */
#include "formats/perfetto/ftrace.h"

enum {
    BUNDLE_CPU = 1,
    BUNDLE_EVENT = 2,
    BUNDLE_LOST_EVENTS = 3,
    BUNDLE_COMPACT_SCHED = 4,
    BUNDLE_CLOCK = 5,
    BUNDLE_CLOCK_READING = 6,
    BUNDLE_BOOTTIME = 7,
    BUNDLE_ERROR = 8,
    BUNDLE_OLD_COMPLETE_FROM = 9,
    BUNDLE_COMPLETE_FROM = 10,
};
enum { FTRACE_TIME = 1, FTRACE_TID = 2, FTRACE_FLAGS = 5 };
enum { BUNDLE_CLOCK_RAW = 4 };
/* Ids for the kernel's own clocks, which no snapshot uses. */
#define KERNEL_CLOCKS 0xF0000000U

/* How far out of order the events of one CPU can be. */
enum { MAX_DISORDER_NS = 1000000 };

/* An event as the bundle has it. */
struct kernel_event {
    uint64_t time, flags;
    int32_t tid;
    struct payload body;
    bool follows_damage;
};

void bundle_end_gap(struct bundle *bundle, uint64_t time)
{
    struct ftrace_cpu *cpu = bundle->cpu;
    importer_add_gap(bundle->importer, bundle->source, cpu->last_time, time);
    cpu->has_gap = cpu->knows_running = false;
}

static ALWAYS_INLINE bool parse_event(struct span bytes, struct kernel_event *event)
{
    struct cursor in = cursor_over(bytes);
    event->time = event->flags = 0;
    event->tid = 0;
    event->body = (struct payload){0, {"", 0}};
    for (struct proto_field field; proto_next(&in, &field);) {
        if (field.type == WIRE_BYTES)
            event->body = (struct payload){field.number, field.bytes};
        else if (field.number == FTRACE_TIME)
            event->time = field.value;
        else if (field.number == FTRACE_TID)
            event->tid = (int32_t)field.value;
        else if (field.number == FTRACE_FLAGS)
            event->flags = field.value;
        else if (UNLIKELY(field.number == 0))
            return false;
    }
    return !in.overrun;
}

static ALWAYS_INLINE bool next_event(struct cursor *in, struct kernel_event *event)
{
    event->follows_damage = false;
    for (struct proto_field field; proto_next(in, &field);) {
        if (field.number == BUNDLE_EVENT && field.type == WIRE_BYTES &&
            parse_event(field.bytes, event))
            return true;
        event->follows_damage |= field.number == BUNDLE_EVENT || field.number == 0;
    }
    return false;
}

/* Compact events go first where they are no later, so that the CPU's events stay in order. */
static ALWAYS_INLINE void read_event(struct bundle *bundle, struct compact_sched *compact,
                                     const struct kernel_event *event)
{
    const struct importer *importer = bundle->importer;
    struct payload body = event->body;
    uint64_t time = bundle_convert_time(bundle, event->time);
    if (UNLIKELY(event->follows_damage))
        bundle->is_damaged = bundle->cpu->has_gap = true;
    if (MIN_OF(compact->switches.time, compact->wakings.time) <= time)
        compact_sched_read(compact, bundle, time);
    bundle_set_time(bundle, time);
    bundle->event.tid = event->tid;
    bundle->flags = event->flags;
    /* Even where no slice is wanted, markers tell which process a scheduled thread belongs to. */
    if (body.kind == FTRACE_PRINT
            ? importer->wants_slices || importer->wants_scheduling
            : !read_sched_event(bundle, body.kind, body.bytes) && importer->wants_slices)
        read_slice_event(bundle, body.kind, body.bytes);
}

static bool is_astray(uint64_t before, uint64_t time, uint64_t after)
{
    if (time < before)
        return before - time > MAX_DISORDER_NS;
    return before <= after && time - after > MAX_DISORDER_NS;
}

/* The kernel writes a CPU's events in order, so a time that is far from both of its neighbours'
 * is damaged. Traces that the service did not write need not be in order. */
static void read_events(struct bundle *bundle, struct compact_sched *compact, struct span bytes)
{
    struct trace_session *session = &bundle->trace->session;
    struct ftrace_cpu *cpu = bundle->cpu;
    struct cursor in = cursor_over(bytes);
    struct kernel_event next = {0};
    uint64_t before = cpu->sequence == session->sequence->id ? cpu->last_reading : 0;
    for (bool has_next = next_event(&in, &next); has_next;) {
        const struct kernel_event event = next;
        has_next = next_event(&in, &next);
        uint64_t after = has_next ? next.time : NEVER;
        if (UNLIKELY(event.time > after || event.time < before) && session->service.has_marker &&
            is_astray(before, event.time, after)) {
            session->losses[LOSS_TIME_IMPOSSIBLE].count++;
            if (before <= after)
                continue;
            /* The previous event's time was the one that was too late, and no slice must wait for
             * it. */
            importer_add(bundle->importer, EVENT_GAP_END, bundle->source,
                         (struct event){.time = bundle_convert_time(bundle, event.time)});
        }
        before = event.time;
        read_event(bundle, compact, &event);
    }
    bundle->is_damaged |= next.follows_damage;
    cpu->last_reading = before;
    cpu->sequence = session->sequence->id;
}

static uint32_t find_clock(struct perfetto_trace *trace, const struct proto_message *fields)
{
    uint8_t stated = (uint8_t)message_number(fields, BUNDLE_CLOCK);
    if (stated == 0)
        return BOOTTIME_CLOCK;
    uint32_t clock = stated == BUNDLE_CLOCK_RAW ? MONOTONIC_RAW_CLOCK : KERNEL_CLOCKS + stated;
    if (message_has(fields, BUNDLE_CLOCK_READING))
        profile_check(trace->profile, clocks_add_pair(&trace->session.clocks, clock,
                                                      message_number(fields, BUNDLE_CLOCK_READING),
                                                      message_number(fields, BUNDLE_BOOTTIME)));
    return clock;
}

/* Slices and states are made only from the time at which every CPU's events are there. */
static void meet_cpu(const struct bundle *bundle, const struct proto_message *fields)
{
    uint64_t time = message_number(fields, message_has(fields, BUNDLE_COMPLETE_FROM)
                                               ? BUNDLE_COMPLETE_FROM
                                               : BUNDLE_OLD_COMPLETE_FROM);
    time = time ? bundle_convert_time(bundle, time) : 0;
    bundle->importer->slices_from = MAX_OF(bundle->importer->slices_from, time);
    bundle->cpu->is_seen = true;
}

/* Packets that are lost or damaged may have held any CPU's events, unless the CPU's next bundle
 * says that it joins the one before. What is lost before a CPU's first bundle is no gap. */
static void find_gap(const struct bundle *bundle, const struct proto_message *fields)
{
    struct trace_session *session = &bundle->trace->session;
    struct ftrace_cpu *cpu = bundle->cpu;
    for (size_t i = 0; session->sequence->is_in_gap && i < session->ftrace.cpus.count; i++)
        session->ftrace.cpus.items[i].may_have_gap = session->ftrace.cpus.items[i].last_time > 0;
    uint64_t joins_at = message_number(fields, BUNDLE_COMPLETE_FROM);
    if (cpu->may_have_gap || cpu->damaged_ranges_seen != session->damaged_range_count)
        cpu->has_gap |= joins_at == 0 || bundle_convert_time(bundle, joins_at) > cpu->last_time;
    cpu->has_gap |= message_number(fields, BUNDLE_LOST_EVENTS) && cpu->last_time > 0;
    cpu->may_have_gap = false;
    cpu->damaged_ranges_seen = session->damaged_range_count;
}

void read_ftrace_bundle(struct perfetto_trace *trace, struct span bytes)
{
    struct trace_session *session = &trace->session;
    struct proto_message fields;
    bool is_whole = message_read_whole(&fields, bytes);
    uint32_t cpu = (uint32_t)(message_number(&fields, BUNDLE_CPU) % MAX_CPUS);
    if (!profile_check(trace->profile, ARRAY_EXTEND(&session->ftrace.cpus, (size_t)cpu + 1)))
        return;
    struct bundle bundle = {.trace = trace,
                            .importer = &session->importer,
                            .cpu = &session->ftrace.cpus.items[cpu],
                            .source = FROM_FIRST_CPU + cpu,
                            .is_damaged = !is_whole,
                            .clock = find_clock(trace, &fields)};
    if (!bundle.cpu->is_seen)
        meet_cpu(&bundle, &fields);
    find_gap(&bundle, &fields);
    struct compact_sched compact;
    compact_sched_open(&compact, &bundle, message_bytes(&fields, BUNDLE_COMPACT_SCHED));
    read_events(&bundle, &compact, bytes);
    compact_sched_read(&compact, &bundle, LATEST_TIME);
    compact_sched_close(&compact);
    bundle.cpu->has_gap |= bundle.is_damaged;
    session->sequence->malformed_count += bundle.is_damaged;
    session->service.has_ftrace_parse_errors |= message_has(&fields, BUNDLE_ERROR);
    session->sequence->has_slices = true;
    if (bundle.times.has_time) {
        session->time = bundle.times.first;
        sequence_mark_use(session->sequence, bundle.times.first);
        sequence_mark_use(session->sequence, bundle.times.last);
    }
    if (message_number(&fields, BUNDLE_LOST_EVENTS))
        count_loss(trace, LOSS_FTRACE_GAP, 1);
    timed_count_merge(&session->ftrace.times, &bundle.times);
}

void session_ftrace_free(struct session_ftrace *ftrace)
{
    ARRAY_FREE(&ftrace->cpus);
    map_free(&ftrace->period_numbers);
    free(ftrace->name_periods.items);
}
