/* The three kinds of stack sample. */
#include "formats/perfetto/perf_sample.h"
#include "formats/perfetto/weights.h"

enum { UNWIND_NO_ERROR = 1 };
/* Old producers use this id for the empty stack, and never define it. */
enum { EMPTY_CALLSTACK = 1 };
enum { STREAMING_CALLSTACKS = 1, STREAMING_STEPS_US = 2 };
enum {
    STACK_TASK = 1,
    STACK_TASK_ID = 2,
    STACK_INLINE = 5,
    STACK_CALLSTACK = 6,
    STACK_UNWIND_ERROR = 7,
    STACK_COUNTER = 9,
    STACK_COUNTER_ID = 10,
    STACK_WEIGHT = 11,
    STACK_FOLLOWER = 12,
    STACK_FOLLOWER_IDS = 13,
    STACK_FOLLOWER_WEIGHTS = 14,
};
enum { DEFAULT_COUNTER = 2, DEFAULT_FOLLOWER = 3 };
enum { CALLSTACK_FRAMES = 2 };
enum { TASK_PID = 2, TASK_TID = 3 };

/* Sessions before this one had no samples, so their slices or heaps stood in for them. */
static void forget_stand_ins(struct perfetto_trace *trace)
{
    struct profile *profile = trace->profile;
    bool is_kept = profile->timeline.is_kept;
    timeline_free(&profile->timeline);
    profile->timeline = (struct timeline){.unit = UNIT_NS, .is_kept = is_kept};
    tree_free(&profile->tree);
    profile->threads.count = 1;
    profile->metric_count = 0;
    profile->calls_metric = NO_METRIC;
    tree_restart(profile);
    interval_store_free(&profile->intervals);
    trace->counts = (struct import_counts){0};
}

static NOINLINE void begin_samples(struct perfetto_trace *trace)
{
    if (trace->profile->metric_count > 0)
        forget_stand_ins(trace);
    trace->has_samples = true;
    trace->shows_heap = false;
    importer_leave_tree_alone(&trace->session.importer);
}

/* Whether the current sample is to be read. Only one that has a stack, or that has lost it, makes
 * samples the source of the profile. */
static inline bool accept_sample(struct perfetto_trace *trace, bool had_stack)
{
    if (UNLIKELY(!trace->has_samples && trace->wants_samples && had_stack))
        begin_samples(trace);
    trace->session.sequence->has_samples |= had_stack;
    return trace->wants_samples && !profile_failed(trace->profile);
}

static void lose(struct perfetto_trace *trace, struct timed_count *cause, thread_id thread,
                 uint64_t count)
{
    timed_count_add(cause, trace->session.time, count);
    log_lost_samples(trace, thread, count);
}

static void add_stackless(struct perfetto_trace *trace)
{
    sequence_mark_use(trace->session.sequence, trace->session.time);
    count_loss(trace, LOSS_NO_STACK, 1);
}

/* Returns whether the sample has a stack, and is for the caller to log. */
static inline bool check_stack(struct perfetto_trace *trace, thread_id thread, node_id node)
{
    struct trace_session *session = &trace->session;
    struct sequence *sequence = session->sequence;
    if (UNLIKELY(node == 0)) {
        lose(trace,
             sequence->is_valid ? &session->losses[LOSS_STACK_UNDEFINED]
                                : &sequence->unusable[sequence->outage],
             thread, 1);
        return false;
    }
    sequence_mark_use(sequence, session->time);
    if (UNLIKELY(node == thread_at(trace->profile, thread)->root)) {
        count_loss(trace, LOSS_NO_STACK, 1);
        return false;
    }
    return true;
}

/* The kernel gives a thread that is exiting the highest tid. */
static inline thread_id perf_thread(struct perfetto_trace *trace,
                                    const struct proto_message *fields)
{
    return sampled_thread(trace, (uint32_t)message_number(fields, PERF_PID),
                          (uint32_t)message_number(fields, PERF_TID));
}

static void read_skipped(struct perfetto_trace *trace, const struct proto_message *fields)
{
    struct trace_session *session = &trace->session;
    uint64_t reason = message_number(fields, PERF_SKIP_REASON);
    enum loss_kind loss_kind =
        reason == SKIP_QUEUE_FULL ? LOSS_UNWINDER_BEHIND : LOSS_PROCESS_UNREADABLE;
    if (session->sequence->is_valid)
        sequence_mark_use(session->sequence, session->time);
    if (reason == SKIP_NOT_IN_SCOPE)
        session->samples.out_of_scope++;
    else
        lose(trace, &session->losses[loss_kind], perf_thread(trace, fields), 1);
}

static bool is_empty_stack(const struct sequence *sequence, const struct proto_message *fields)
{
    uint64_t id = message_number(fields, PERF_CALLSTACK);
    const struct definition *callstack = sequence_find(sequence, INTERNED_CALLSTACKS, id);
    struct numbers frames = numbers_in(definition_bytes(sequence, callstack), CALLSTACK_FRAMES);
    if (!message_has(fields, PERF_CALLSTACK))
        return true;
    return sequence->is_valid && (callstack ? !next_number(&frames, &id) : id == EMPTY_CALLSTACK);
}

/* Returns the node that the sample goes to, or 0. */
static inline node_id read_perf_stack(struct perfetto_trace *trace,
                                      const struct proto_message *fields, bool is_usable)
{
    const struct sequence *sequence = trace->session.sequence;
    if (UNLIKELY(!trace->has_samples)) {
        add_stackless(trace);
        return 0;
    }
    thread_id thread = perf_thread(trace, fields);
    uint64_t callstack = message_number(fields, PERF_CALLSTACK);
    node_id node = is_usable ? interned_stack_node(trace, thread, callstack) : 0;
    if (UNLIKELY(node == 0) && (!message_has(fields, PERF_CALLSTACK) ||
                                (callstack == EMPTY_CALLSTACK && sequence->is_valid)))
        node = thread_at(trace->profile, thread)->root;
    if (!check_stack(trace, thread, node))
        return 0;
    if (message_has(fields, PERF_UNWIND_ERROR) &&
        message_number(fields, PERF_UNWIND_ERROR) != UNWIND_NO_ERROR)
        count_loss(trace, LOSS_UNWIND_FAILED, 1);
    return node;
}

/* A sample without a stack still tells how far its counter has got. */
static inline void log_perf_sample(struct perfetto_trace *trace, const struct proto_message *fields,
                                   node_id node)
{
    const struct packet_defaults *defaults = &trace->session.sequence->defaults;
    if (UNLIKELY(!defaults->has_weight) && node != 0)
        weigh_timebase(trace, fields);
    struct sample_weight weight = defaults->weight;
    if (UNLIKELY(counts_events_by_frequency(current_timebase(&trace->session)))) {
        struct sample_weight reading = read_counter(trace, fields);
        weight = reading.target != 0 ? reading : weight;
    }
    if (node != 0 || weight.target >= LIMIT_METRICS)
        log_sample(trace, node, weight);
}

static bool had_stack(const struct sequence *sequence, const struct proto_message *fields)
{
    if (message_has(fields, PERF_SKIP_REASON))
        return message_number(fields, PERF_SKIP_REASON) != SKIP_NOT_IN_SCOPE;
    return !is_empty_stack(sequence, fields);
}

void read_perf_sample(struct perfetto_trace *trace, struct span bytes, bool is_usable)
{
    struct trace_session *session = &trace->session;
    struct sequence *sequence = session->sequence;
    struct proto_message fields;
    sequence->has_perf_samples = true;
    if (!trace->wants_samples)
        return;
    bool is_whole = message_read_whole(&fields, bytes);
    if (!accept_sample(trace, sequence->has_samples || (is_whole && had_stack(sequence, &fields))))
        return;
    if (UNLIKELY(!session->samples.has_timebase)) {
        session->samples.timebase = *current_timebase(session);
        session->samples.has_timebase = true;
    }
    uint64_t lost = message_number(&fields, PERF_RECORDS_LOST);
    node_id node = 0;
    session->samples.cpu_count =
        MAX_OF(session->samples.cpu_count, message_number(&fields, PERF_CPU) % MAX_CPUS + 1);
    if (UNLIKELY(!is_whole))
        sequence->malformed_count++;
    else if (lost > 0)
        lose(trace, &session->losses[LOSS_KERNEL_RING], 0, MIN_OF(lost, UINT32_MAX));
    else if (message_has(&fields, PERF_SKIP_REASON))
        read_skipped(trace, &fields);
    else if (message_has(&fields, PERF_PRODUCER_EVENT))
        count_loss(trace, LOSS_PROFILER_STOPPED, 1);
    else
        node = read_perf_stack(trace, &fields, is_usable);
    if (is_whole)
        log_perf_sample(trace, &fields, node);
    if (UNLIKELY(message_has(&fields, PERF_FOLLOWER_COUNTS)) && is_whole)
        log_follower_counters(trace, bytes, &fields, node);
}

/* A message that is either in the sample or interned. */
static struct span own_or_interned(const struct sequence *sequence,
                                   const struct proto_message *fields, unsigned own, unsigned id,
                                   enum interned_table table)
{
    if (message_has(fields, own))
        return message_bytes(fields, own);
    return definition_bytes(sequence, sequence_find(sequence, table, message_number(fields, id)));
}

/* The counters that were read along with a StackSample's own. */
static void log_followers(struct perfetto_trace *trace, struct span bytes,
                          const struct proto_message *fields, node_id node)
{
    const struct sequence *sequence = trace->session.sequence;
    bool are_own = message_has(fields, STACK_FOLLOWER);
    struct cursor counters = cursor_over(are_own ? bytes : text_span(&sequence->stack_defaults));
    struct numbers ids = numbers_in(bytes, STACK_FOLLOWER_IDS);
    struct numbers amounts = numbers_in(bytes, STACK_FOLLOWER_WEIGHTS);
    for (uint64_t amount, id; next_number(&amounts, &amount);) {
        struct span counter = span_of("");
        if (next_number(&ids, &id))
            counter =
                definition_bytes(sequence, sequence_find(sequence, INTERNED_SAMPLE_COUNTERS, id));
        else if (!next_bytes(&counters, are_own ? STACK_FOLLOWER : DEFAULT_FOLLOWER, &counter))
            return;
        struct sample_weight weight = weigh_counter(trace, counter, amount);
        weight.is_extra = true;
        log_sample(trace, node, weight);
    }
}

static void log_stack_sample(struct perfetto_trace *trace, struct span bytes,
                             const struct proto_message *fields, node_id node)
{
    const struct sequence *sequence = trace->session.sequence;
    struct span counter = own_or_interned(sequence, fields, STACK_COUNTER, STACK_COUNTER_ID,
                                          INTERNED_SAMPLE_COUNTERS);
    struct sample_weight weight = {0};
    if (counter.size == 0)
        counter = first_bytes(text_span(&sequence->stack_defaults), DEFAULT_COUNTER);
    if (message_has(fields, STACK_WEIGHT))
        weight = weigh_counter(trace, counter, message_number(fields, STACK_WEIGHT));
    else
        add_samples_metric(trace);
    log_sample(trace, node, weight);
    if (message_has(fields, STACK_FOLLOWER_WEIGHTS))
        log_followers(trace, bytes, fields, node);
}

void read_stack_sample(struct perfetto_trace *trace, struct span bytes, bool is_usable)
{
    const struct sequence *sequence = trace->session.sequence;
    struct proto_message fields;
    struct proto_message task;
    is_usable &= message_read_whole(&fields, bytes);
    if (!accept_sample(trace, message_has(&fields, STACK_CALLSTACK) ||
                                  message_bytes(&fields, STACK_INLINE).size > 0))
        return;
    if (!trace->has_samples) {
        add_stackless(trace);
        return;
    }
    message_read(&task, own_or_interned(sequence, &fields, STACK_TASK, STACK_TASK_ID,
                                        INTERNED_SAMPLE_TASKS));
    thread_id thread = sampled_thread(
        trace, message_has(&task, TASK_PID) ? message_id(&task, TASK_PID) : NO_TASK_ID,
        message_has(&task, TASK_TID) ? message_id(&task, TASK_TID) : NO_TASK_ID);
    node_id node = 0;
    if (is_usable && message_has(&fields, STACK_CALLSTACK))
        node = interned_stack_node(trace, thread, message_number(&fields, STACK_CALLSTACK));
    else if (is_usable)
        node = inline_stack_node(trace, thread, message_bytes(&fields, STACK_INLINE));
    if (!check_stack(trace, thread, node))
        return;
    log_stack_sample(trace, bytes, &fields, node);
    if (message_has(&fields, STACK_UNWIND_ERROR))
        count_loss(trace, LOSS_UNWIND_FAILED, 1);
}

void read_streaming_profile(struct perfetto_trace *trace, struct span bytes, bool is_usable)
{
    struct trace_session *session = &trace->session;
    struct sequence *sequence = session->sequence;
    struct numbers callstacks = numbers_in(bytes, STREAMING_CALLSTACKS);
    struct numbers steps = numbers_in(bytes, STREAMING_STEPS_US);
    uint64_t start = sequence->reference_ns;
    clocks_convert(&session->clocks, sequence->id, MONOTONIC_CLOCK, &start);
    uint64_t offset = start - sequence->reference_ns;
    for (uint64_t callstack, step_us; next_number(&callstacks, &callstack);) {
        bool has_step = next_number(&steps, &step_us);
        sequence->reference_ns += has_step ? step_us * NS_PER_US : 0;
        if (sequence->has_reference_time)
            session->time = bounded_time(sequence->reference_ns + offset);
        if (!accept_sample(trace, true))
            continue;
        thread_id thread = sequence->has_thread
                               ? sampled_thread(trace, sequence->pid, sequence->tid)
                               : sampled_thread(trace, NO_TASK_ID, NO_TASK_ID);
        node_id node = is_usable && has_step ? interned_stack_node(trace, thread, callstack) : 0;
        if (check_stack(trace, thread, node)) {
            add_samples_metric(trace);
            log_sample(trace, node, (struct sample_weight){0});
        }
    }
}
