/* The kernel's events: the lives and names of threads, and the slices that are made of them. */
#include <inttypes.h>

#include "formats/perfetto/slices.h"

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
enum { COMPACT_STEPS = 1, COMPACT_TIDS = 3, COMPACT_NAMES = 5, COMPACT_NAME_INDICES = 6 };
enum {
    FTRACE_TIME = 1,
    FTRACE_TID = 2,
    FTRACE_PRINT = 3,
    FTRACE_SWITCH = 4,
    FTRACE_BINDER_TRANSACTION = 50,
    FTRACE_BINDER_RECEIVED = 51,
    FTRACE_BINDER_LOCK = 53,
    FTRACE_BINDER_LOCKED = 54,
    FTRACE_BINDER_UNLOCK = 55,
    FTRACE_WORK_END = 57,
    FTRACE_WORK_START = 58,
    FTRACE_NEW_TASK = 235,
    FTRACE_RENAME = 236,
    FTRACE_FREE = 240,
    FTRACE_ZERO = 331,
    FTRACE_FENCE_WAIT_START = 417,
    FTRACE_FENCE_WAIT_END = 418,
    FTRACE_BINDER_RETURN = 486,
};
enum { PRINT_TEXT = 2, WORK_FUNCTION = 2, RETURN_CODE = 1 };
enum { SWITCH_OLD_NAME = 1, SWITCH_OLD_TID = 2, SWITCH_NEW_NAME = 5, SWITCH_NEW_TID = 6 };
enum { TASK_TID = 1, TASK_NAME = 2, TASK_FLAGS = 3, RENAME_NAME = 3, FREE_TID = 2 };
enum { BINDER_ID = 1, BINDER_SERVER = 3, BINDER_IS_REPLY = 5, BINDER_FLAGS = 7 };
enum { REPLY_DEAD = 0x7205, REPLY_FAILED = 0x7211, REPLY_FROZEN = 0x7212, REPLY_PENDING = 0x7214 };
enum { CLONE_THREAD_FLAG = 0x10000, BINDER_ONE_WAY_FLAG = 1, ZERO_BEGINS = 1, ZERO_ENDS = 2 };
enum { BUNDLE_CLOCK_RAW = 4 };
/* How far out of order the events of one CPU can be. */
enum { MAX_DISORDER_NS = 1000000 };
/* Ids for the kernel's own clocks, which no snapshot uses. */
#define KERNEL_CLOCKS 0xF0000000U

/* A driver's event that acts like atrace, and the numbers of its fields. */
static const struct marker {
    uint16_t event;
    uint8_t letter, pid, name, begins;
} markers[] = {
    {FTRACE_ZERO, 1, 3, 2, 0},       {333, 3, 1, 2, 5} /* sde */,  {348, 5, 1, 4, 0} /* dpu */,
    {349, 5, 1, 4, 0} /* g2d */,     {350, 3, 2, 1, 0} /* mali */, {467, 2, 3, 4, 0} /* lwis */,
    {484, 4, 1, 2, 0} /* samsung */,
};

/* Every switch names its threads. Of a spell with one name, only the first and the last matter. */
struct name_spell {
    struct event latest;
    bool is_added;
};

struct bundle {
    struct perfetto_trace *trace;
    uint32_t source, clock;
    struct event event; /* the time and thread of the one in hand */
    bool is_damaged;
};

/* An event as the bundle has it. */
struct kernel_event {
    uint64_t time;
    int32_t tid;
    struct payload body;
    bool follows_damage;
};

static void end_spell(struct perfetto_trace *trace, struct name_spell *spell)
{
    if (!spell->is_added)
        add_event(trace, EVENT_THREAD, FROM_FIRST_CPU, spell->latest);
    spell->is_added = true;
}

static void name_thread(const struct bundle *bundle, int32_t tid, struct span text)
{
    struct perfetto_trace *trace = bundle->trace;
    struct session_ftrace *ftrace = &trace->session.ftrace;
    uint32_t number = map_get(&ftrace->name_numbers, (uint32_t)tid);
    if (number == 0) {
        number = (uint32_t)ftrace->names.count + 1;
        if (tid == 0 ||
            !profile_check(trace->profile,
                           ARRAY_PUSH(&ftrace->names, (struct name_spell){.is_added = true}) &&
                               map_put(&ftrace->name_numbers, (uint32_t)tid, number)))
            return;
    }
    struct name_spell *spell = &ftrace->names.items[number - 1];
    if (!span_same(text, interner_get(&trace->labels.names, spell->latest.name))) {
        end_spell(trace, spell);
        spell->latest = (struct event){.time = bundle->event.time,
                                       .tid = tid,
                                       .name = label_of(&trace->labels, text),
                                       .value = RANK_FTRACE};
        add_event(trace, EVENT_THREAD, bundle->source, spell->latest);
    } else if (bundle->event.time > spell->latest.time) {
        spell->latest.time = bundle->event.time;
        spell->is_added = false;
    }
}

void flush_ftrace_names(struct perfetto_trace *trace)
{
    for (size_t i = 0; i < trace->session.ftrace.names.count; i++)
        end_spell(trace, &trace->session.ftrace.names.items[i]);
}

static uint32_t label_in(const struct bundle *bundle, const struct proto_message *fields,
                         unsigned field)
{
    return label_of(&bundle->trace->labels, message_bytes(fields, field));
}

static void read_task_event(const struct bundle *bundle, uint32_t kind, struct span bytes)
{
    struct proto_message fields;
    message_read(&fields, bytes);
    struct event event = {.time = bundle->event.time, .tid = message_id(&fields, TASK_TID)};
    if (kind == FTRACE_SWITCH) {
        name_thread(bundle, message_id(&fields, SWITCH_OLD_TID),
                    message_bytes(&fields, SWITCH_OLD_NAME));
        name_thread(bundle, message_id(&fields, SWITCH_NEW_TID),
                    message_bytes(&fields, SWITCH_NEW_NAME));
    } else if (kind == FTRACE_NEW_TASK) {
        bool is_thread = message_number(&fields, TASK_FLAGS) & CLONE_THREAD_FLAG;
        event.name = label_in(bundle, &fields, TASK_NAME);
        event.value = (uint32_t)bundle->event.tid;
        add_event(bundle->trace, is_thread ? EVENT_NEW_THREAD : EVENT_NEW_PROCESS, bundle->source,
                  event);
    } else if (kind == FTRACE_RENAME) {
        event.name = label_in(bundle, &fields, RENAME_NAME);
        event.tid = event.tid ? event.tid : bundle->event.tid;
        add_event(bundle->trace, EVENT_RENAME, bundle->source, event);
    } else {
        event.tid = message_id(&fields, FREE_TID);
        add_event(bundle->trace, EVENT_THREAD_END, bundle->source, event);
    }
}

static void add_slice(const struct bundle *bundle, enum event_kind kind, const char *name,
                      const char *category)
{
    struct event event = bundle->event;
    event.name = label_of(&bundle->trace->labels, span_of(name));
    event.category = label_of(&bundle->trace->labels, span_of(category));
    add_event(bundle->trace, kind, bundle->source, event);
}

static void read_marker(const struct bundle *bundle, const struct marker *marker, struct span bytes)
{
    struct proto_message fields;
    message_read(&fields, bytes);
    uint64_t letter = message_number(&fields, marker->letter);
    if (marker->event == FTRACE_ZERO && (letter & (ZERO_BEGINS | ZERO_ENDS)))
        letter = letter & ZERO_BEGINS ? 'B' : 'E';
    else if (letter == 0 && marker->begins != 0)
        letter = message_number(&fields, marker->begins) ? 'B' : 'E';
    struct event event = bundle->event;
    event.pid = MAX_OF(message_id(&fields, marker->pid), 0);
    if (letter == 'B')
        event.name = slice_label(&bundle->trace->labels, message_bytes(&fields, marker->name));
    if (letter == 'B' || letter == 'E')
        add_event(bundle->trace, letter == 'B' ? EVENT_BEGIN : EVENT_END, bundle->source, event);
}

static void read_binder(const struct bundle *bundle, uint32_t kind, struct span bytes)
{
    struct proto_message fields;
    message_read(&fields, bytes);
    struct event event = bundle->event;
    enum event_kind event_kind = EVENT_BINDER_CALL;
    event.value = (uint32_t)message_number(&fields, BINDER_ID);
    if (kind == FTRACE_BINDER_RECEIVED)
        event_kind = EVENT_BINDER_RECEIVED;
    else if (message_number(&fields, BINDER_IS_REPLY) == 1)
        event_kind = EVENT_BINDER_REPLY;
    else if (message_number(&fields, BINDER_FLAGS) & BINDER_ONE_WAY_FLAG)
        event_kind = EVENT_BINDER_ONE_WAY;
    if (event_kind == EVENT_BINDER_CALL || event_kind == EVENT_BINDER_ONE_WAY)
        event.value |= (uint64_t)(uint32_t)message_id(&fields, BINDER_SERVER) << 32;
    add_event(bundle->trace, event_kind, bundle->source, event);
}

static void read_binder_return(const struct bundle *bundle, uint64_t code)
{
    if (code == REPLY_DEAD || code == REPLY_FAILED || code == REPLY_FROZEN || code == REPLY_PENDING)
        add_slice(bundle, EVENT_END_TOP, BINDER_CALL_NAME, BINDER_CATEGORY);
}

static void begin_work(const struct bundle *bundle, uint64_t function)
{
    struct perfetto_trace *trace = bundle->trace;
    struct span name;
    text_clear(&trace->scratch);
    if (sequence_string(trace->session.sequence, INTERNED_KERNEL_SYMBOLS, function, &name))
        text_append(&trace->scratch, name);
    else
        text_printf(&trace->scratch, "%#" PRIx64, function);
    add_slice(bundle, EVENT_BEGIN, text_string(&trace->scratch), "workqueue");
}

/* Marks both ends of a stretch in which damage may have taken events of this CPU. */
static void add_gap(const struct bundle *bundle, uint64_t start, uint64_t end)
{
    struct event gap = {.time = start, .value = start};
    add_event(bundle->trace, EVENT_KERNEL_GAP, bundle->source, gap);
    gap.time = end;
    add_event(bundle->trace, EVENT_KERNEL_GAP, bundle->source, gap);
}

/* The kernel's text ends at its first zero, so text that holds a run of them is damaged. */
static void read_print(struct bundle *bundle, struct span text)
{
    const char *zero = memchr(text.data, 0, text.size);
    if (UNLIKELY(zero && zero + 1 < text.data + text.size && zero[1] == 0)) {
        bundle->is_damaged = true;
        add_gap(bundle, bundle->event.time, bundle->event.time);
    } else {
        add_atrace_text(bundle->trace, bundle->source, bundle->event, text);
    }
}

static void read_slice_event(struct bundle *bundle, uint32_t kind, struct span bytes)
{
    switch (kind) {
    case FTRACE_PRINT:
        read_print(bundle, first_bytes(bytes, PRINT_TEXT));
        break;
    case FTRACE_BINDER_TRANSACTION:
    case FTRACE_BINDER_RECEIVED:
        read_binder(bundle, kind, bytes);
        break;
    case FTRACE_BINDER_RETURN:
        read_binder_return(bundle, first_number(bytes, RETURN_CODE));
        break;
    case FTRACE_BINDER_LOCK:
        add_slice(bundle, EVENT_BEGIN, "binder lock waiting", BINDER_CATEGORY);
        break;
    case FTRACE_BINDER_LOCKED:
        add_slice(bundle, EVENT_END, "binder lock waiting", BINDER_CATEGORY);
        add_slice(bundle, EVENT_BEGIN, "binder lock held", BINDER_CATEGORY);
        break;
    case FTRACE_BINDER_UNLOCK:
        add_slice(bundle, EVENT_END, "binder lock held", BINDER_CATEGORY);
        break;
    case FTRACE_WORK_START:
        begin_work(bundle, first_number(bytes, WORK_FUNCTION));
        break;
    case FTRACE_WORK_END:
        add_slice(bundle, EVENT_END, "", "workqueue");
        break;
    case FTRACE_FENCE_WAIT_START:
        add_slice(bundle, EVENT_BEGIN, "dma_fence_wait", "");
        break;
    case FTRACE_FENCE_WAIT_END:
        add_slice(bundle, EVENT_END, "", "");
        break;
    default:
        for (size_t i = 0; i < COUNT_OF(markers); i++)
            if (markers[i].event == kind)
                read_marker(bundle, &markers[i], bytes);
    }
}

static inline uint64_t convert_time(const struct bundle *bundle, uint64_t time)
{
    struct trace_session *session = &bundle->trace->session;
    clocks_convert(&session->clocks, 0, bundle->clock, &time);
    return time;
}

static inline void set_time(struct bundle *bundle, uint64_t time)
{
    bundle->event.time = convert_time(bundle, time);
    timed_count_add(&bundle->trace->session.ftrace.times, bundle->event.time, 1);
}

static ALWAYS_INLINE bool parse_event(struct span bytes, struct kernel_event *event)
{
    struct cursor in = cursor_over(bytes);
    event->time = 0;
    event->tid = 0;
    event->body = (struct payload){0, {"", 0}};
    for (struct proto_field field; proto_next(&in, &field);) {
        if (field.type == WIRE_BYTES)
            event->body = (struct payload){field.number, field.bytes};
        else if (field.number == FTRACE_TIME)
            event->time = field.value;
        else if (field.number == FTRACE_TID)
            event->tid = (int32_t)field.value;
        else if (UNLIKELY(field.number == 0))
            return false;
    }
    return !in.overrun;
}

static ALWAYS_INLINE void read_event(struct bundle *bundle, const struct kernel_event *event)
{
    struct payload body = event->body;
    bundle->event.tid = event->tid;
    set_time(bundle, event->time);
    if (body.kind == FTRACE_SWITCH || body.kind == FTRACE_NEW_TASK || body.kind == FTRACE_RENAME ||
        body.kind == FTRACE_FREE)
        read_task_event(bundle, body.kind, body.bytes);
    else if (bundle->trace->wants_slices)
        read_slice_event(bundle, body.kind, body.bytes);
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

static bool is_astray(uint64_t before, uint64_t time, uint64_t after)
{
    if (time < before)
        return before - time > MAX_DISORDER_NS;
    return before <= after && time - after > MAX_DISORDER_NS;
}

/* The kernel writes a CPU's events in order, so a time that is far from both of its neighbours'
 * is damaged. Traces that the service did not write need not be in order. */
static void read_events(struct bundle *bundle, struct span bytes, struct ftrace_cpu *cpu)
{
    struct trace_session *session = &bundle->trace->session;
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
            /* It was the event before that came too late, and no slice must wait for it. */
            add_gap(bundle, 0, convert_time(bundle, event.time));
        }
        if (UNLIKELY(event.follows_damage)) {
            bundle->is_damaged = true;
            add_gap(bundle, convert_time(bundle, before), convert_time(bundle, event.time));
        }
        before = event.time;
        read_event(bundle, &event);
    }
    bundle->is_damaged |= next.follows_damage;
    cpu->last_reading = before;
    cpu->sequence = session->sequence->id;
}

static void read_compact_switches(struct bundle *bundle, struct span bytes)
{
    struct perfetto_trace *trace = bundle->trace;
    ARRAY(struct span) names = {0};
    struct cursor in = cursor_over(bytes);
    for (struct span name; next_bytes(&in, COMPACT_NAMES, &name);)
        profile_check(trace->profile, ARRAY_PUSH(&names, name));
    struct numbers steps = numbers_in(bytes, COMPACT_STEPS);
    struct numbers tids = numbers_in(bytes, COMPACT_TIDS);
    struct numbers indices = numbers_in(bytes, COMPACT_NAME_INDICES);
    for (uint64_t time = 0, step, tid, index;
         next_number(&steps, &step) && next_number(&tids, &tid) && next_number(&indices, &index);) {
        set_time(bundle, time += step);
        if (index < names.count)
            name_thread(bundle, (int32_t)tid, names.items[index]);
    }
    ARRAY_FREE(&names);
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

/* Slices are made only from the time at which every CPU's events are there. */
static void meet_cpu(const struct bundle *bundle, const struct proto_message *fields)
{
    struct session_ftrace *ftrace = &bundle->trace->session.ftrace;
    uint64_t time = message_number(fields, message_has(fields, BUNDLE_COMPLETE_FROM)
                                               ? BUNDLE_COMPLETE_FROM
                                               : BUNDLE_OLD_COMPLETE_FROM);
    time = time ? convert_time(bundle, time) : 0;
    ftrace->complete_from = MAX_OF(ftrace->complete_from, time);
}

/* Finds the gaps between this bundle and the one before it. */
static void follow_cpu(const struct bundle *bundle, const struct proto_message *fields,
                       struct ftrace_cpu *cpu)
{
    struct trace_session *session = &bundle->trace->session;
    const struct timed_count *times = &session->ftrace.times;
    uint64_t joins_at = message_number(fields, BUNDLE_COMPLETE_FROM);
    bool is_torn = cpu->damaged_ranges_seen != session->damaged_range_count &&
                   (joins_at == 0 || convert_time(bundle, joins_at) > cpu->last_time);
    if (!times->has_time) {
        cpu->is_damaged |= bundle->is_damaged;
        return;
    }
    if (is_torn || cpu->is_damaged)
        add_gap(bundle, cpu->last_time, times->first - (times->first > 0));
    cpu->is_damaged = bundle->is_damaged;
    cpu->last_time = times->last;
    cpu->damaged_ranges_seen = session->damaged_range_count;
}

void read_ftrace_bundle(struct perfetto_trace *trace, struct span bytes)
{
    struct trace_session *session = &trace->session;
    struct proto_message fields;
    bool is_whole = message_read_whole(&fields, bytes);
    struct bundle bundle = {.trace = trace,
                            .is_damaged = !is_whole,
                            .source = FROM_FIRST_CPU +
                                      (uint32_t)(message_number(&fields, BUNDLE_CPU) % MAX_CPUS),
                            .clock = find_clock(trace, &fields)};
    if (!profile_check(trace->profile, ARRAY_EXTEND(&session->ftrace.cpus, bundle.source + 1)))
        return;
    struct ftrace_cpu *cpu = &session->ftrace.cpus.items[bundle.source];
    if (!cpu->is_met)
        meet_cpu(&bundle, &fields);
    cpu->is_met = true;
    struct timed_count before = session->ftrace.times;
    session->ftrace.times = (struct timed_count){0};
    read_compact_switches(&bundle, message_bytes(&fields, BUNDLE_COMPACT_SCHED));
    read_events(&bundle, bytes, cpu);
    follow_cpu(&bundle, &fields, cpu);
    session->sequence->malformed_count += bundle.is_damaged;
    session->service.has_ftrace_parse_errors |= message_has(&fields, BUNDLE_ERROR);
    session->sequence->has_slices = true;
    if (session->ftrace.times.has_time) {
        session->time = session->ftrace.times.first;
        sequence_mark_use(session->sequence, session->ftrace.times.first);
        sequence_mark_use(session->sequence, session->ftrace.times.last);
    }
    if (message_number(&fields, BUNDLE_LOST_EVENTS))
        count_loss(trace, LOSS_FTRACE_GAP, 1);
    timed_count_merge(&session->ftrace.times, &before);
}

void session_ftrace_free(struct session_ftrace *ftrace)
{
    ARRAY_FREE(&ftrace->cpus);
    map_free(&ftrace->name_numbers);
    ARRAY_FREE(&ftrace->names);
}
