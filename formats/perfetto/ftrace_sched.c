/* The scheduler's events: switches, wakeups, and the lives and names of threads. */
#include "formats/perfetto/ftrace.h"

enum {
    FTRACE_SWITCH = 4,
    FTRACE_WAKEUP = 17,
    FTRACE_BLOCKED_REASON = 18,
    FTRACE_WAKING = 20,
    FTRACE_NEW_TASK = 235,
    FTRACE_RENAME = 236,
    FTRACE_FREE = 240,
};
enum {
    SWITCH_OLD_NAME = 1,
    SWITCH_OLD_TID = 2,
    SWITCH_STATE = 4,
    SWITCH_NEW_NAME = 5,
    SWITCH_NEW_TID = 6
};
enum { WAKEUP_TID = 2, BLOCKED_FUNCTION = 2, BLOCKED_ON_IO = 3 };
enum { TASK_TID = 1, TASK_NAME = 2, TASK_FLAGS = 3, RENAME_NAME = 3, FREE_TID = 2 };
enum {
    COMPACT_SWITCH_STEPS = 1,
    COMPACT_SWITCH_STATES = 2,
    COMPACT_SWITCH_TIDS = 3,
    COMPACT_NAMES = 5,
    COMPACT_SWITCH_NAME_INDICES = 6,
    COMPACT_WAKING_STEPS = 7,
    COMPACT_WAKING_TIDS = 8,
    COMPACT_WAKING_FLAGS = 12,
};
enum { IN_INTERRUPT_FLAGS = 0x08 | 0x10 };

/* Every switch names its threads. Of a period with one name, only the first and the last switch
 * need an event: they tell which holders of the tid had it. */
struct name_period {
    uint64_t last_time;
    int32_t tid;
    string_id name;
    bool is_last_added;
};

struct compact_name {
    struct span text;
    string_id id; /* 0 until it is needed */
};

static void end_period(struct importer *importer, struct name_period *period)
{
    const struct event event = {.kind = EVENT_THREAD,
                                .source = FROM_FIRST_CPU,
                                .time = period->last_time,
                                .tid = period->tid,
                                .name = period->name,
                                .value = RANK_KERNEL};
    if (!period->is_last_added)
        event_queue_add(&importer->queue, &event);
    period->is_last_added = true;
}

void flush_ftrace_names(struct perfetto_trace *trace)
{
    for (size_t i = 0; i < trace->session.ftrace.name_periods.count; i++)
        end_period(&trace->session.importer, &trace->session.ftrace.name_periods.items[i]);
}

/* NULL for the idle thread, or if memory runs out. */
static inline struct name_period *period_of(const struct bundle *bundle, int32_t tid)
{
    struct session_ftrace *ftrace = &bundle->trace->session.ftrace;
    uint32_t number = tid ? map_get(&ftrace->period_numbers, (uint32_t)tid) : 0;
    if (UNLIKELY(number == 0 && tid != 0)) {
        const struct name_period first = {.tid = tid, .is_last_added = true};
        number = (uint32_t)ftrace->name_periods.count + 1;
        if (!profile_check(bundle->trace->profile,
                           ARRAY_PUSH(&ftrace->name_periods, first) &&
                               map_put(&ftrace->period_numbers, (uint32_t)tid, number)))
            return NULL;
    }
    return number ? &ftrace->name_periods.items[number - 1] : NULL;
}

static inline void name_thread(const struct bundle *bundle, struct name_period *period,
                               string_id name)
{
    if (UNLIKELY(name != period->name)) {
        end_period(bundle->importer, period);
        period->name = name;
        period->last_time = bundle->event.time;
        importer_add(bundle->importer, EVENT_THREAD, bundle->source,
                     (struct event){.time = bundle->event.time,
                                    .tid = period->tid,
                                    .name = name,
                                    .value = RANK_KERNEL});
    } else if (bundle->event.time > period->last_time) {
        period->last_time = bundle->event.time;
        period->is_last_added = false;
    }
}

static void name_thread_by_text(const struct bundle *bundle, int32_t tid, struct span text)
{
    struct profile *profile = bundle->trace->profile;
    struct name_period *period = period_of(bundle, tid);
    if (period)
        name_thread(bundle, period,
                    span_same(text, interner_get(&profile->names.strings, period->name))
                        ? period->name
                        : profile_string_id(profile, text));
}

/* Turns the kernel's own bits for a state into a kernel_state. The lowest six have never moved. */
static NOINLINE uint16_t translate_rare_state(uint64_t bits, uint32_t version)
{
    enum { FIXED_BITS = 6, IDLE_BEFORE_4_14 = 0x402 };
    bool is_new = version >= KERNEL_VERSION(4, 14);
    const char *letters = is_new ? "PI+" : version >= KERNEL_VERSION(4, 8) ? "xKWPN +" : "xKWPN+";
    if (!is_new && bits == IDLE_BEFORE_4_14)
        return kernel_state_parse(span_of("I"));
    uint16_t state = bits & ((1U << FIXED_BITS) - 1);
    for (size_t i = 0; letters[i] != '\0'; i++)
        if (bits >> (FIXED_BITS + i) & 1)
            state |= kernel_state_parse((struct span){letters + i, 1});
    return state;
}

static inline void add_switch(const struct bundle *bundle, int32_t old_tid, uint64_t bits,
                              int32_t new_tid)
{
    if (!bundle->importer->wants_scheduling)
        return;
    struct event event = {
        .time = bundle->event.time, .tid = old_tid, .pid = new_tid, .value = bits};
    if (bits > KERNEL_UNINTERRUPTIBLE)
        event.value = translate_rare_state(bits, bundle->trace->session.ftrace.kernel_version);
    importer_add(bundle->importer, EVENT_SWITCH, bundle->source, event);
}

static void read_switch(const struct bundle *bundle, const struct proto_message *fields)
{
    int32_t old_tid = message_id(fields, SWITCH_OLD_TID),
            new_tid = message_id(fields, SWITCH_NEW_TID);
    name_thread_by_text(bundle, old_tid, message_bytes(fields, SWITCH_OLD_NAME));
    name_thread_by_text(bundle, new_tid, message_bytes(fields, SWITCH_NEW_NAME));
    add_switch(bundle, old_tid, message_number(fields, SWITCH_STATE), new_tid);
    bundle->cpu->knows_running = true;
    bundle->cpu->running_tid = new_tid;
}

static void read_wakeup(const struct bundle *bundle, enum event_kind kind, struct span bytes)
{
    const struct event event = {.time = bundle->event.time,
                                .tid = (int32_t)first_number(bytes, WAKEUP_TID),
                                .pid = bundle->event.tid,
                                .value =
                                    bundle->flags & IN_INTERRUPT_FLAGS ? WAKEUP_BY_INTERRUPT : 0};
    importer_add(bundle->importer, kind, bundle->source, event);
}

/* A bare address would be a new string for little gain, so only a symbol is kept. */
static string_id blocked_function(const struct bundle *bundle, uint64_t id)
{
    struct span name;
    bool is_known =
        bundle->importer->states.intervals &&
        sequence_string(bundle->trace->session.sequence, INTERNED_KERNEL_SYMBOLS, id, &name);
    return is_known ? profile_string_id(bundle->trace->profile, name) : 0;
}

static void read_task_event(const struct bundle *bundle, uint32_t kind,
                            const struct proto_message *fields)
{
    struct profile *profile = bundle->trace->profile;
    struct event event = {.time = bundle->event.time, .tid = message_id(fields, TASK_TID)};
    enum event_kind event_kind = EVENT_THREAD_END;
    if (kind == FTRACE_NEW_TASK) {
        event_kind = new_task_kind(message_number(fields, TASK_FLAGS));
        event.name = profile_string_id(profile, message_bytes(fields, TASK_NAME));
        event.value = (uint32_t)bundle->event.tid;
    } else if (kind == FTRACE_RENAME) {
        event_kind = EVENT_RENAME;
        event.name = profile_string_id(profile, message_bytes(fields, RENAME_NAME));
        event.tid = event.tid ? event.tid : bundle->event.tid;
    } else if (kind == FTRACE_BLOCKED_REASON) {
        event_kind = EVENT_BLOCKED_REASON;
        event.name = blocked_function(bundle, message_number(fields, BLOCKED_FUNCTION));
        event.value = message_number(fields, BLOCKED_ON_IO) != 0;
    } else {
        event.tid = message_id(fields, FREE_TID);
    }
    importer_add(bundle->importer, event_kind, bundle->source, event);
}

bool read_sched_event(struct bundle *bundle, uint32_t kind, struct span bytes)
{
    struct proto_message fields;
    switch (kind) {
    case FTRACE_WAKING:
    case FTRACE_WAKEUP:
        if (bundle->importer->wants_scheduling)
            read_wakeup(bundle, kind == FTRACE_WAKING ? EVENT_WAKING : EVENT_WAKEUP, bytes);
        return true;
    case FTRACE_SWITCH:
        message_read(&fields, bytes);
        read_switch(bundle, &fields);
        return true;
    case FTRACE_BLOCKED_REASON:
    case FTRACE_NEW_TASK:
    case FTRACE_RENAME:
    case FTRACE_FREE:
        message_read(&fields, bytes);
        read_task_event(bundle, kind, &fields);
        return true;
    default:
        return false;
    }
}

static inline void advance(struct compact_events *events, const struct bundle *bundle)
{
    uint64_t step = 0;
    bool has_more = next_number(&events->steps, &step);
    events->reading += step;
    events->time = has_more ? bundle_convert_time(bundle, events->reading) : NEVER;
}

void compact_sched_open(struct compact_sched *compact, struct bundle *bundle, struct span bytes)
{
    *compact = (struct compact_sched){
        .switches = {numbers_in(bytes, COMPACT_SWITCH_STEPS),
                     numbers_in(bytes, COMPACT_SWITCH_TIDS),
                     numbers_in(bytes, COMPACT_SWITCH_STATES),
                     numbers_in(bytes, COMPACT_SWITCH_NAME_INDICES), .time = NEVER},
        .wakings = {numbers_in(bytes, COMPACT_WAKING_STEPS), numbers_in(bytes, COMPACT_WAKING_TIDS),
                    numbers_in(bytes, COMPACT_WAKING_FLAGS), .time = NEVER}};
    struct cursor in = cursor_over(bytes);
    for (struct span name; next_bytes(&in, COMPACT_NAMES, &name);)
        profile_check(bundle->trace->profile,
                      ARRAY_PUSH(&compact->names, (struct compact_name){name, 0}));
    advance(&compact->switches, bundle);
    if (bundle->importer->wants_scheduling)
        advance(&compact->wakings, bundle);
}

/* A compact switch does not say who stops, so a CPU's first one only tells who runs. */
static inline void read_compact_switch(struct compact_sched *compact, struct bundle *bundle)
{
    struct compact_events *switches = &compact->switches;
    uint64_t tid, index, state = 0;
    if (!next_number(&switches->tids, &tid) || !next_number(&switches->name_indices, &index)) {
        switches->time = NEVER;
        return;
    }
    next_number(&switches->states_or_flags, &state);
    bundle_set_time(bundle, switches->time);
    struct name_period *period =
        index < compact->names.count ? period_of(bundle, (int32_t)tid) : NULL;
    if (period) {
        struct compact_name *name = &compact->names.items[index];
        bool is_as_before =
            name->id == 0 &&
            span_same(name->text,
                      interner_get(&bundle->trace->profile->names.strings, period->name));
        if (name->id == 0)
            name->id =
                is_as_before ? period->name : profile_string_id(bundle->trace->profile, name->text);
        name_thread(bundle, period, name->id);
    }
    if (bundle->cpu->knows_running)
        add_switch(bundle, bundle->cpu->running_tid, state, (int32_t)tid);
    bundle->cpu->knows_running = true;
    bundle->cpu->running_tid = (int32_t)tid;
    advance(switches, bundle);
}

static inline void read_compact_waking(struct compact_events *wakings, struct bundle *bundle)
{
    uint64_t tid, flags = 0;
    if (!next_number(&wakings->tids, &tid)) {
        wakings->time = NEVER;
        return;
    }
    next_number(&wakings->states_or_flags, &flags);
    bundle_set_time(bundle, wakings->time);
    const struct event event = {
        .time = wakings->time,
        .tid = (int32_t)tid,
        .pid = bundle->cpu->running_tid,
        .value = flags & IN_INTERRUPT_FLAGS ? WAKEUP_BY_INTERRUPT | WAKEUP_MARKED_IRQ : 0};
    if (bundle->cpu->knows_running)
        importer_add(bundle->importer, EVENT_WAKING, bundle->source, event);
    advance(wakings, bundle);
}

void compact_sched_read(struct compact_sched *compact, struct bundle *bundle, uint64_t until)
{
    while (MIN_OF(compact->switches.time, compact->wakings.time) <= until) {
        if (compact->switches.time <= compact->wakings.time)
            read_compact_switch(compact, bundle);
        else
            read_compact_waking(&compact->wakings, bundle);
    }
}

void compact_sched_close(struct compact_sched *compact)
{
    ARRAY_FREE(&compact->names);
}
