/* The slices that programs write with Perfetto's own library. */
#include <xxhash.h>

#include "formats/perfetto/trace.h"

enum {
    TRACK_EVENT_STEP_US = 1,
    TRACK_EVENT_CPU_STEP_US = 2,
    TRACK_EVENT_CATEGORY_IDS = 3,
    TRACK_EVENT_LEGACY = 6,
    TRACK_EVENT_TYPE = 9,
    TRACK_EVENT_NAME_ID = 10,
    TRACK_EVENT_TRACK = 11,
    TRACK_EVENT_COUNTER_VALUES = 12,
    TRACK_EVENT_TIME_US = 16,
    TRACK_EVENT_CPU_TIME_US = 17,
    TRACK_EVENT_CATEGORIES = 22,
    TRACK_EVENT_NAME = 23,
    TRACK_EVENT_COUNTER_TRACKS = 31, /* in the defaults too */
};
enum { TYPE_BEGIN = 1, TYPE_END = 2, TYPE_INSTANT = 3 };
enum {
    LEGACY_NAME_ID = 1,
    LEGACY_PHASE = 2,
    LEGACY_LENGTH_US = 3,
    LEGACY_CPU_LENGTH_US = 4,
    LEGACY_UNSCOPED_ID = 6,
    LEGACY_LOCAL_ID = 10,
    LEGACY_GLOBAL_ID = 11,
    LEGACY_SCOPE = 14,
    LEGACY_PID = 18,
    LEGACY_TID = 19,
};
enum { SCOPE_GLOBAL = 1, SCOPE_PROCESS = 2 };

struct track_event {
    struct span bytes;
    struct proto_message fields, legacy;
    enum event_kind kind;
    bool is_async;
};

/* False if the event has no time. */
static bool find_time(struct trace_session *session, const struct proto_message *fields,
                      bool has_time)
{
    struct sequence *sequence = session->sequence;
    if (message_has(fields, TRACK_EVENT_STEP_US)) {
        if (!sequence->has_reference_time)
            return false;
        sequence->reference_ns += message_number(fields, TRACK_EVENT_STEP_US) * NS_PER_US;
        session->time = sequence->reference_ns;
    } else if (message_number(fields, TRACK_EVENT_TIME_US) != 0) {
        session->time = message_number(fields, TRACK_EVENT_TIME_US) * NS_PER_US;
    } else {
        return has_time;
    }
    clocks_convert(&session->clocks, sequence->id, MONOTONIC_CLOCK, &session->time);
    return true;
}

/* The reading of the counter, among those that come with the event, of its thread's CPU time. */
static uint64_t read_cpu_counter(struct trace_session *session, const struct track_event *event)
{
    struct sequence *sequence = session->sequence;
    struct track_tracker *tracks = &session->importer.tracks;
    bool has_tracks = message_has(&event->fields, TRACK_EVENT_COUNTER_TRACKS);
    struct numbers uuids =
        numbers_in(has_tracks ? event->bytes : text_span(&sequence->event_defaults),
                   TRACK_EVENT_COUNTER_TRACKS);
    struct numbers values = numbers_in(event->bytes, TRACK_EVENT_COUNTER_VALUES);
    for (uint64_t uuid, value; next_number(&uuids, &uuid) && next_number(&values, &value);) {
        uint32_t number = map_get(&tracks->numbers, uuid);
        const struct track *track = number ? track_at(tracks, number) : NULL;
        if (!track || track->cpu_unit_ns == 0)
            continue;
        if (!track->is_incremental)
            return value * track->cpu_unit_ns;
        sequence->counted_cpu_ns += value * track->cpu_unit_ns;
        return sequence->is_valid ? sequence->counted_cpu_ns : NO_CPU_TIME;
    }
    return NO_CPU_TIME;
}

/* The reading of the thread's clock, or NO_CPU_TIME. Every event's step counts, slice or not. */
static uint64_t read_cpu_clock(struct trace_session *session, const struct track_event *event)
{
    struct sequence *sequence = session->sequence;
    if (message_has(&event->fields, TRACK_EVENT_COUNTER_VALUES))
        return read_cpu_counter(session, event);
    if (message_has(&event->fields, TRACK_EVENT_CPU_TIME_US))
        return message_number(&event->fields, TRACK_EVENT_CPU_TIME_US) * NS_PER_US;
    if (!message_has(&event->fields, TRACK_EVENT_CPU_STEP_US) || !sequence->has_reference_time)
        return NO_CPU_TIME;
    sequence->reference_cpu_ns +=
        message_number(&event->fields, TRACK_EVENT_CPU_STEP_US) * NS_PER_US;
    return sequence->reference_cpu_ns;
}

/* A complete slice gives how long it ran, and a begin or an end the reading of the clock. */
static void add_cpu_time(struct trace_session *session, const struct track_event *event,
                         uint64_t clock_ns)
{
    uint64_t ns = clock_ns;
    if (event->kind == EVENT_COMPLETE)
        ns = message_has(&event->legacy, LEGACY_CPU_LENGTH_US)
                 ? message_number(&event->legacy, LEGACY_CPU_LENGTH_US) * NS_PER_US
                 : NO_CPU_TIME;
    if (ns <= LIMIT_WEIGHT)
        importer_add(&session->importer, EVENT_CPU_TIME, FROM_PROGRAM,
                     (struct event){.time = session->time, .value = ns});
}

/* False if the event makes no slice. */
static bool find_kind(struct track_event *event)
{
    static const char phases[] = {[TYPE_BEGIN] = 'B', [TYPE_END] = 'E', [TYPE_INSTANT] = 'I'};
    uint64_t type = message_number(&event->fields, TRACK_EVENT_TYPE);
    uint64_t phase = message_number(&event->legacy, LEGACY_PHASE);
    uint64_t scope = message_number(&event->legacy, LEGACY_SCOPE);
    if (phase == 0 && type < COUNT_OF(phases))
        phase = (uint64_t)phases[type];
    bool begins_async = phase == 'b' || phase == 'S';
    bool ends_async = phase == 'e' || phase == 'F';
    bool is_instant = phase == 'i' || phase == 'I' || phase == 'R';
    /* The steps of an async slice are instants inside it. */
    event->is_async = begins_async || ends_async || phase == 'n' || phase == 'T' || phase == 'p' ||
                      (is_instant && (scope == SCOPE_GLOBAL || scope == SCOPE_PROCESS));
    event->kind = phase == 'B' || begins_async ? EVENT_BEGIN : EVENT_COMPLETE;
    event->kind = phase == 'E' || ends_async ? EVENT_END : event->kind;
    return event->kind != EVENT_COMPLETE || event->is_async || is_instant || phase == 'X';
}

static uint32_t find_name(struct perfetto_trace *trace, const struct track_event *event)
{
    const struct sequence *sequence = trace->session.sequence;
    uint64_t id = message_number(&event->fields, TRACK_EVENT_NAME_ID);
    id = id ? id : message_number(&event->legacy, LEGACY_NAME_ID);
    if (id == 0)
        return slice_name(&trace->session.importer.names,
                          message_bytes(&event->fields, TRACK_EVENT_NAME));
    struct definition *name = sequence_find(sequence, INTERNED_EVENT_NAMES, id);
    if (name && name->meaning == 0)
        name->meaning =
            slice_name(&trace->session.importer.names, definition_string(sequence, name));
    return name ? name->meaning : 0;
}

static void add_category(struct text *list, struct span category)
{
    if (list->size > 0)
        text_add_char(list, ',');
    text_append(list, category);
}

static uint32_t find_category(struct perfetto_trace *trace, const struct track_event *event)
{
    struct text *list = &trace->scratch;
    struct span category;
    if (!message_has(&event->fields, TRACK_EVENT_CATEGORY_IDS) &&
        !message_has(&event->fields, TRACK_EVENT_CATEGORIES))
        return 0;
    text_clear(list);
    struct numbers ids = numbers_in(event->bytes, TRACK_EVENT_CATEGORY_IDS);
    for (uint64_t id; list->size <= LIMIT_NAME_BYTES && next_number(&ids, &id);)
        if (sequence_string(trace->session.sequence, INTERNED_CATEGORIES, id, &category))
            add_category(list, category);
    struct cursor in = cursor_over(event->bytes);
    while (next_bytes(&in, TRACK_EVENT_CATEGORIES, &category))
        add_category(list, category);
    return profile_string_id(trace->profile, text_span(list));
}

static void put_on_track(struct perfetto_trace *trace, uint64_t uuid, struct event *out)
{
    out->pid = ON_TRACK;
    out->tid = (int32_t)track_tracker_number(&trace->session.importer.tracks, uuid);
}

static void add_async(struct perfetto_trace *trace, const struct track_event *event,
                      struct event out)
{
    struct importer *importer = &trace->session.importer;
    const struct proto_message *legacy = &event->legacy;
    enum event_kind kind = event->kind == EVENT_BEGIN ? EVENT_ASYNC_BEGIN
                           : event->kind == EVENT_END ? EVENT_ASYNC_END
                                                      : EVENT_ASYNC_INSTANT;
    bool is_global =
        message_has(legacy, LEGACY_GLOBAL_ID) || message_has(legacy, LEGACY_UNSCOPED_ID);
    out.pid = MAX_OF(trace->session.sequence->pid, 0);
    const uint64_t key[] = {out.category, message_number(legacy, LEGACY_UNSCOPED_ID),
                            message_number(legacy, LEGACY_LOCAL_ID),
                            message_number(legacy, LEGACY_GLOBAL_ID),
                            is_global ? 0 : (uint64_t)out.pid};
    out.value = XXH3_64bits(key, sizeof key);
    out.category = 0;
    if (importer_accepts_async(importer, kind))
        importer_add(importer, kind, FROM_PROGRAM, out);
}

/* Finds the event's thread or track. False if it has none that is wanted. */
static bool find_place(struct perfetto_trace *trace, const struct track_event *event,
                       struct event *out)
{
    const struct sequence *sequence = trace->session.sequence;
    const struct proto_message *legacy = &event->legacy;
    bool has_track = message_has(&event->fields, TRACK_EVENT_TRACK);
    uint64_t uuid =
        has_track ? message_number(&event->fields, TRACK_EVENT_TRACK) : sequence->defaults.track;
    if (uuid != 0 || (has_track && message_has(&event->fields, TRACK_EVENT_TYPE)) ||
        (!sequence->has_thread && !message_has(legacy, LEGACY_TID))) {
        put_on_track(trace, uuid, out);
        return true;
    }
    bool has_pid = message_has(legacy, LEGACY_PID);
    out->pid = MAX_OF(has_pid ? message_id(legacy, LEGACY_PID) : sequence->pid, 0);
    out->tid = message_has(legacy, LEGACY_TID) ? message_id(legacy, LEGACY_TID) : sequence->tid;
    return !has_pid || message_has(legacy, LEGACY_TID);
}

/* Marks a gap before a track's first event after damage. */
static void mark_gap(struct perfetto_trace *trace, struct event event)
{
    struct trace_session *session = &trace->session;
    uint64_t key = map_pair((uint32_t)event.pid, (uint32_t)event.tid);
    if (map_get(&session->damage_seen, key) == session->damage_count)
        return;
    profile_check(trace->profile, map_put(&session->damage_seen, key, session->damage_count));
    importer_add(&session->importer, EVENT_CUT, FROM_PROGRAM, event);
}

void read_track_event(struct perfetto_trace *trace, struct span bytes, bool has_time)
{
    struct trace_session *session = &trace->session;
    struct track_event event;
    event.bytes = bytes;
    if (!message_read_whole(&event.fields, bytes) || !find_time(session, &event.fields, has_time)) {
        session->losses[LOSS_EVENT_UNUSABLE].count++;
        session->damage_count++;
        return;
    }
    sequence_mark_use(session->sequence, session->time);
    timed_count_add(&session->track_times, session->time, 1);
    message_read(&event.legacy, message_bytes(&event.fields, TRACK_EVENT_LEGACY));
    uint64_t cpu_clock_ns = read_cpu_clock(session, &event);
    if (!trace->session.importer.wants_slices || !find_kind(&event))
        return;
    struct event out = {.time = session->time,
                        .name = find_name(trace, &event),
                        .category = find_category(trace, &event)};
    if (message_number(&event.legacy, LEGACY_PHASE) == 'X') {
        out.value = bounded_time(message_number(&event.legacy, LEGACY_LENGTH_US) * NS_PER_US);
        timed_count_add(&session->track_times, bounded_time(out.time + out.value), 0);
    }
    if (event.is_async) {
        add_async(trace, &event, out);
        return;
    }
    if (!find_place(trace, &event, &out))
        return;
    if (UNLIKELY(session->damage_count > 0))
        mark_gap(trace, out);
    if (event.kind == EVENT_BEGIN)
        out.value = (uint64_t)slice_name_number(message_bytes(&event.fields, TRACK_EVENT_NAME));
    add_cpu_time(session, &event, cpu_clock_ns);
    importer_add(&session->importer, event.kind, FROM_PROGRAM, out);
}
