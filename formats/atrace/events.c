/* Reads the fields of each kind of event, and tells the importer. */
#include "formats/atrace/text.h"
#include "import/atrace_marker.h"
#include "import/kernel_slices.h"

/* An event on its way to the importer. */
struct reading_event {
    struct ftrace_text *text;
    struct importer *importer;
    uint32_t source;
    struct event event; /* with the time, and the thread that was running */
    struct span fields; /* those that are left */
};

/* NULL for the idle thread, or if memory runs out. */
static inline struct ftrace_task *task_of(struct ftrace_text *text, int32_t tid)
{
    uint32_t number = tid ? map_get(&text->task_numbers, (uint32_t)tid) : 0;
    if (UNLIKELY(number == 0 && tid != 0)) {
        number = (uint32_t)text->tasks.count + 1;
        if (!profile_check(text->importer->profile,
                           ARRAY_PUSH(&text->tasks, (struct ftrace_task){.tid = tid}) &&
                               map_put(&text->task_numbers, (uint32_t)tid, number)))
            return NULL;
    }
    return number ? &text->tasks.items[number - 1] : NULL;
}

static void tell_of_task(const struct reading_event *in, const struct ftrace_task *task)
{
    importer_add(in->importer, EVENT_THREAD, in->source,
                 (struct event){.time = in->event.time,
                                .tid = task->tid,
                                .pid = task->pid,
                                .name = task->name,
                                .value = task->name_rank});
}

static inline void name_task(const struct reading_event *in, struct ftrace_task *task,
                             struct span name, enum name_rank rank)
{
    struct profile *profile = in->importer->profile;
    if (!task || (rank == task->name_rank &&
                  span_same(name, interner_get(&profile->names.strings, task->name))))
        return;
    task->name = profile_string_id(profile, name);
    task->name_rank = rank;
    tell_of_task(in, task);
}

/* The kernel looks up the name that starts a line only as it prints it, when the tid may be
 * another thread's. So a name in an event's fields counts for more. */
static inline void describe_running_task(const struct reading_event *in,
                                         const struct ftrace_line *line)
{
    struct ftrace_task *task = task_of(in->text, line->tid);
    if (task && UNLIKELY(line->pid != task->pid) && line->pid != 0) {
        task->pid = line->pid;
        tell_of_task(in, task);
    }
    if (task && task->name_rank == RANK_GUESS) {
        struct span name = span_trim(line->task);
        if (!span_is(name, "<...>"))
            name_task(in, task, name, RANK_GUESS);
    }
}

/* Takes trace-cmd's short form, "name:tid [priority] ". */
static bool take_short_task(struct span *fields, struct span *name, int32_t *tid)
{
    struct span task;
    if (!fields_skip_past(fields, "]", &task))
        return false;
    task = span_first(task, span_find_last(task, '['));
    *name = span_first(task, span_find_last(task, ':'));
    task = span_after(task, name->size + 1);
    span_take_prefix(fields, " ");
    return fields_take_id(&task, tid);
}

/* `trace-cmd report -R` prints the kernel's own bits for a state, with no word of its version. The
 * lowest six bits have never moved. The bit for preemption has, but it is the only high one with
 * which a thread makes way for another. */
static NOINLINE uint16_t translate_raw_state(struct ftrace_text *text, uint32_t bits,
                                             const struct event *event)
{
    enum { FIXED_BITS = 0x3f, FIRST_HIGH_BIT = 0x100, IDLE_BEFORE_4_14 = 0x402 };
    /* The idle thread never sleeps. Early releases of 4.14 to 4.19 write each bit one too high. */
    text->has_shifted_states |= event->tid == 0 && bits == KERNEL_SLEEPING;
    bits >>= text->has_shifted_states;
    if (bits == 0 || ((bits & FIXED_BITS) && bits != IDLE_BEFORE_4_14))
        return bits & FIXED_BITS;
    bool is_preempted = bits % FIRST_HIGH_BIT == 0 && event->pid != 0;
    return is_preempted ? KERNEL_PREEMPTED : kernel_state_parse(span_of("I"));
}

/* A number counts only if the next field follows it, since the file may have been cut there. */
static bool read_switch(struct reading_event *in)
{
    struct span *fields = &in->fields, old_name, new_name, state;
    struct event event = {.time = in->event.time};
    bool is_whole = span_take_prefix(fields, "prev_comm=")
                        ? fields_skip_past(fields, " prev_pid=", &old_name) &&
                              fields_take_id(fields, &event.tid) &&
                              fields_skip_past(fields, " prev_state=", NULL) &&
                              fields_skip_past(fields, " next_comm=", &state) &&
                              fields_skip_past(fields, " next_pid=", &new_name) &&
                              fields_take_id(fields, &event.pid) && span_starts_with(*fields, " ")
                        : take_short_task(fields, &old_name, &event.tid) &&
                              fields_skip_past(fields, " ==> ", &state) &&
                              take_short_task(fields, &new_name, &event.pid);
    if (!is_whole)
        return false;
    name_task(in, task_of(in->text, event.tid), old_name, RANK_KERNEL);
    name_task(in, task_of(in->text, event.pid), new_name, RANK_KERNEL);
    state.size -= span_ends_with(state, " ==>") ? strlen(" ==>") : 0;
    int32_t bits;
    event.value = UNLIKELY(fields_take_id(&state, &bits))
                      ? translate_raw_state(in->text, (uint32_t)bits, &event)
                      : kernel_state_parse(state);
    if (in->importer->wants_scheduling)
        importer_add(in->importer, EVENT_SWITCH, in->source, event);
    return true;
}

/* Takes "comm=name pid=tid ". */
static inline bool take_task(struct span *fields, int32_t *tid)
{
    struct span name;
    if (!span_take_prefix(fields, "comm="))
        return take_short_task(fields, &name, tid);
    return fields_skip_past(fields, " pid=", NULL) && fields_take_id(fields, tid) &&
           span_starts_with(*fields, " ");
}

static bool read_wakeup(struct reading_event *in, enum event_kind kind, bool is_in_interrupt)
{
    struct event event = {.time = in->event.time,
                          .pid = in->event.tid,
                          .value = is_in_interrupt ? WAKEUP_BY_INTERRUPT : 0};
    if (!take_task(&in->fields, &event.tid))
        return false;
    if (in->importer->wants_scheduling)
        importer_add(in->importer, kind, in->source, event);
    return true;
}

static bool take_id_field(struct span *fields, const char *key, int32_t *id)
{
    return fields_skip_past(fields, key, NULL) && fields_take_id(fields, id);
}

static bool take_hex_field(struct span *fields, const char *key, uint64_t *number)
{
    return fields_skip_past(fields, key, NULL) && span_to_hex(span_take_word(fields), number);
}

/* The kernel writes "iowait=", and Perfetto's export "io_wait=". */
static bool read_blocked_reason(struct reading_event *in)
{
    struct event event = {.time = in->event.time};
    int32_t is_io;
    if (!take_id_field(&in->fields, "pid=", &event.tid) ||
        !take_id_field(&in->fields, "wait=", &is_io))
        return false;
    event.value = is_io != 0;
    if (in->importer->states.intervals && fields_skip_past(&in->fields, "caller=", NULL)) {
        struct span caller = span_take_word(&in->fields);
        if (!span_to_hex(caller, &(uint64_t){0}))
            event.name = profile_string_id(in->importer->profile, span_take_field(&caller, '+'));
    }
    importer_add(in->importer, EVENT_BLOCKED_REASON, in->source, event);
    return true;
}

/* Adds an event after which the thread has that name. Unless it is a rename, the tid passes to a
 * new thread. */
static void change_task(struct reading_event *in, enum event_kind kind, int32_t tid,
                        struct span name)
{
    const struct event event = {.time = in->event.time,
                                .tid = tid,
                                .name = profile_string_id(in->importer->profile, name),
                                .value = (uint32_t)in->event.tid};
    struct ftrace_task *task = task_of(in->text, tid);
    if (!task)
        return;
    *task = (struct ftrace_task){tid, kind == EVENT_RENAME ? task->pid : 0, event.name,
                                 event.name ? RANK_KERNEL : RANK_GUESS};
    if (kind != EVENT_RENAME)
        map_remove(&in->importer->attached_pids, (uint32_t)tid);
    importer_add(in->importer, kind, in->source, event);
}

static bool read_new_task(struct reading_event *in)
{
    struct span name;
    int32_t tid;
    uint64_t flags;
    if (!take_id_field(&in->fields, "pid=", &tid) || !span_take_prefix(&in->fields, " comm=") ||
        !fields_skip_past(&in->fields, " clone_flags=", &name) ||
        !span_to_hex(span_take_word(&in->fields), &flags))
        return false;
    change_task(in, new_task_kind(flags), tid, name);
    return true;
}

/* Some kernels leave out the tid, which is then that of the running thread. */
static bool read_rename(struct reading_event *in)
{
    struct span name;
    int32_t tid = in->event.tid;
    if ((span_take_prefix(&in->fields, "pid=") && !fields_take_id(&in->fields, &tid)) ||
        !fields_skip_past(&in->fields, " newcomm=", NULL) ||
        !fields_skip_past(&in->fields, " oom_", &name))
        return false;
    change_task(in, EVENT_RENAME, tid, name);
    return true;
}

static bool read_task_end(struct reading_event *in)
{
    int32_t tid;
    if (!take_task(&in->fields, &tid))
        return false;
    change_task(in, EVENT_THREAD_END, tid, span_of(""));
    return true;
}

static bool take_transaction_id(struct span *fields, uint32_t *id)
{
    if (!span_take_prefix(fields, "transaction="))
        return false;
    bool is_negative = span_take_prefix(fields, "-");
    uint64_t number = 0;
    bool ok = span_to_decimal(span_take_word(fields), &number);
    *id = (uint32_t)(is_negative ? 0 - number : number);
    return ok;
}

static bool read_binder_transaction(struct reading_event *in)
{
    struct binder_fields fields;
    int32_t reply;
    if (!take_transaction_id(&in->fields, &fields.id) ||
        !take_id_field(&in->fields, " dest_proc=", &fields.server_pid) ||
        !take_id_field(&in->fields, " reply=", &reply) ||
        !take_hex_field(&in->fields, " flags=", &fields.flags))
        return false;
    fields.is_reply = reply == 1;
    if (in->importer->wants_slices)
        import_binder_transaction(in->importer, in->source, in->event, fields);
    return true;
}

static bool read_binder_received(struct reading_event *in)
{
    uint32_t id;
    if (!take_transaction_id(&in->fields, &id))
        return false;
    in->event.value = id;
    if (in->importer->wants_slices)
        importer_add(in->importer, EVENT_BINDER_RECEIVED, in->source, in->event);
    return true;
}

/* An event that is not known is no damage. */
static void read_other_slice(struct reading_event *in, struct span name)
{
    static const char *const names[] = {
        [TRACEPOINT_BINDER_LOCK] = "binder_lock",
        [TRACEPOINT_BINDER_LOCKED] = "binder_locked",
        [TRACEPOINT_BINDER_UNLOCK] = "binder_unlock",
        [TRACEPOINT_WORK_END] = "workqueue_execute_end",
        [TRACEPOINT_RECLAIM_BEGIN] = "mm_vmscan_direct_reclaim_begin",
        [TRACEPOINT_RECLAIM_END] = "mm_vmscan_direct_reclaim_end",
        [TRACEPOINT_FENCE_WAIT_START] = "dma_fence_wait_start",
        [TRACEPOINT_FENCE_WAIT_END] = "dma_fence_wait_end",
    };
    uint64_t code;
    if (span_is(name, "workqueue_execute_start")) {
        fields_skip_past(&in->fields, "function ", NULL);
        import_work_start(in->importer, in->source, in->event, in->fields);
    } else if (span_is(name, "binder_return") && take_hex_field(&in->fields, "cmd=", &code)) {
        import_binder_return(in->importer, in->source, in->event, code);
    }
    for (enum tracepoint i = 0; i < COUNT_OF(names); i++)
        if (span_is(name, names[i]))
            import_tracepoint(in->importer, in->source, in->event, i);
}

/* trace-cmd names the kernel's function again before the marker, or gives its address where it has
 * no symbols. With -R it prints the two as fields. */
static bool read_marker(struct reading_event *in)
{
    if (span_starts_with(in->fields, "tracing_mark_write") || span_starts_with(in->fields, "0x")) {
        span_take_field(&in->fields, ':');
        in->fields = span_trim(in->fields);
    } else if (span_starts_with(in->fields, "ip=")) {
        fields_skip_past(&in->fields, " buf=", NULL);
    }
    import_atrace_marker(in->importer, in->source, in->event, in->fields);
    return true;
}

bool ftrace_import_event(struct ftrace_text *text, const struct ftrace_line *line)
{
    struct reading_event in = {text, text->importer, FROM_FIRST_CPU + line->cpu,
                               (struct event){.time = line->time, .tid = line->tid}, line->fields};
    struct span name = line->event;
    describe_running_task(&in, line);
    text->may_be_in_message = false;
    if (span_is(name, "sched_switch"))
        return read_switch(&in);
    if (span_is(name, "sched_waking"))
        return read_wakeup(&in, EVENT_WAKING, line->is_in_interrupt);
    if (span_is(name, "sched_wakeup"))
        return read_wakeup(&in, EVENT_WAKEUP, line->is_in_interrupt);
    if (span_is(name, "tracing_mark_write") || span_is(name, "print") || span_is(name, "0"))
        return read_marker(&in);
    if (span_is(name, "sched_blocked_reason"))
        return read_blocked_reason(&in);
    if (span_is(name, "binder_transaction"))
        return read_binder_transaction(&in);
    if (span_is(name, "binder_transaction_received"))
        return read_binder_received(&in);
    if (span_is(name, "task_newtask"))
        return read_new_task(&in);
    if (span_is(name, "task_rename"))
        return read_rename(&in);
    if (span_is(name, "sched_process_free"))
        return read_task_end(&in);
    text->may_be_in_message = true;
    if (in.importer->wants_slices)
        read_other_slice(&in, name);
    return true;
}
