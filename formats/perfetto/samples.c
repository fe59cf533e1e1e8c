/* The three kinds of stack sample. */
#include "formats/perfetto/perf_sample.h"
#include "formats/perfetto/trace.h"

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
};
enum { TASK_PID = 2, TASK_TID = 3 };

/* Sessions before this one had no samples, so their slices stood in for them. */
static void forget_slices(struct trace *trace)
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
    trace->unfinished_slices = 0;
}

static NOINLINE void begin_samples(struct trace *trace)
{
    if (trace->profile->metric_count > 0)
        forget_slices(trace);
    profile_add_metric(trace->profile,
                       (struct metric){METRIC_SAMPLES, UNIT_SAMPLES, ACCURACY_SAMPLED});
    trace->has_samples = true;
    trace->wants_slices = trace->reading->options->during.source != NULL;
}

/* Whether the sample in hand is to go into the profile. */
static inline bool accept_sample(struct trace *trace)
{
    if (UNLIKELY(!trace->has_samples && trace->wants_samples))
        begin_samples(trace);
    trace->session.sequence->has_samples = true;
    return trace->wants_samples && !profile_failed(trace->profile);
}

static void lose(struct trace *trace, struct incidents *cause, thread_id thread, uint64_t count)
{
    incidents_add(cause, trace->session.time, count);
    log_lost_samples(trace, thread, count);
}

/* Returns whether it had a stack. */
static inline bool add_sample(struct trace *trace, thread_id thread, node_id node, uint64_t cpu_ns)
{
    struct trace_session *session = &trace->session;
    struct sequence *sequence = session->sequence;
    if (UNLIKELY(node == 0)) {
        lose(trace,
             sequence->is_valid ? &session->mishaps[MISHAP_STACK_UNDEFINED]
                                : &sequence->unusable[sequence->outage],
             thread, 1);
        return false;
    }
    sequence_mark_use(sequence, session->time);
    if (UNLIKELY(node == thread_at(trace->profile, thread)->root)) {
        count_mishap(trace, MISHAP_NO_STACK, 1);
        return false;
    }
    log_sample(trace, node, cpu_ns);
    return true;
}

/* The time that a PerfSample stands for, or 0. */
static inline uint64_t perf_interval_ns(struct trace_session *session)
{
    const struct packet_defaults *defaults = &session->sequence->defaults;
    struct session_samples *samples = &session->samples;
    const struct timebase *timebase =
        defaults->has_timebase ? &defaults->timebase : &session->config.sampler.timebase;
    if (UNLIKELY(!samples->has_timebase)) {
        samples->timebase = *timebase;
        samples->has_timebase = true;
    }
    samples->has_mixed_timebases |= timebase->interval_ns != samples->timebase.interval_ns;
    return samples->interval_ns = timebase->interval_ns;
}

/* The kernel gives a thread that is exiting the highest tid. */
static inline thread_id perf_thread(struct trace *trace, const struct message *fields)
{
    return sampled_thread(trace, (uint32_t)message_number(fields, PERF_PID),
                          (uint32_t)message_number(fields, PERF_TID));
}

static void read_skipped(struct trace *trace, const struct message *fields)
{
    struct trace_session *session = &trace->session;
    uint64_t reason = message_number(fields, PERF_SKIP_REASON);
    enum mishap mishap =
        reason == SKIP_QUEUE_FULL ? MISHAP_UNWINDER_BEHIND : MISHAP_PROCESS_UNREADABLE;
    if (session->sequence->is_valid)
        sequence_mark_use(session->sequence, session->time);
    if (reason == SKIP_NOT_IN_SCOPE)
        session->samples.out_of_scope++;
    else
        lose(trace, &session->mishaps[mishap], perf_thread(trace, fields), 1);
}

static inline void read_perf_stack(struct trace *trace, const struct message *fields,
                                   bool is_usable, uint64_t cpu_ns)
{
    thread_id thread = perf_thread(trace, fields);
    uint64_t callstack = message_number(fields, PERF_CALLSTACK);
    node_id node = is_usable ? interned_stack_node(trace, thread, callstack) : 0;
    if (UNLIKELY(node == 0) &&
        (!message_has(fields, PERF_CALLSTACK) ||
         (callstack == EMPTY_CALLSTACK && trace->session.sequence->is_valid)))
        node = thread_at(trace->profile, thread)->root;
    if (add_sample(trace, thread, node, cpu_ns) && message_has(fields, PERF_UNWIND_ERROR) &&
        message_number(fields, PERF_UNWIND_ERROR) != UNWIND_NO_ERROR)
        count_mishap(trace, MISHAP_UNWIND_FAILED, 1);
}

void read_perf_sample(struct trace *trace, struct span bytes, bool is_usable)
{
    struct trace_session *session = &trace->session;
    struct message fields;
    session->sequence->has_perf_samples = true;
    if (!accept_sample(trace))
        return;
    bool is_whole = message_read(&fields, bytes);
    uint64_t cpu_ns = perf_interval_ns(session);
    uint64_t lost = message_number(&fields, PERF_RECORDS_LOST);
    session->samples.cpu_count =
        MAX_OF(session->samples.cpu_count, message_number(&fields, PERF_CPU) % MAX_CPUS + 1);
    if (UNLIKELY(!is_whole))
        lose(trace, &session->mishaps[MISHAP_STACK_UNDEFINED], 0, 1);
    else if (lost > 0)
        lose(trace, &session->mishaps[MISHAP_KERNEL_RING], 0, MIN_OF(lost, UINT32_MAX));
    else if (message_has(&fields, PERF_SKIP_REASON))
        read_skipped(trace, &fields);
    else if (message_has(&fields, PERF_PRODUCER_EVENT))
        count_mishap(trace, MISHAP_PROFILER_STOPPED, 1);
    else
        read_perf_stack(trace, &fields, is_usable, cpu_ns);
}

/* A message that is either in the sample or interned. */
static struct span own_or_interned(const struct sequence *sequence, const struct message *fields,
                                   unsigned own, unsigned id, enum interned_table table)
{
    if (message_has(fields, own))
        return message_bytes(fields, own);
    return definition_bytes(sequence, sequence_find(sequence, table, message_number(fields, id)));
}

static uint64_t stack_sample_ns(const struct sequence *sequence, const struct message *fields)
{
    struct span counter = own_or_interned(sequence, fields, STACK_COUNTER, STACK_COUNTER_ID,
                                          INTERNED_SAMPLE_COUNTERS);
    uint64_t unit_ns = counter.size > 0 ? counter_unit_ns(counter) : sequence->defaults.unit_ns;
    uint64_t weight = message_number(fields, STACK_WEIGHT);
    return unit_ns > 0 && weight <= LIMIT_WEIGHT / unit_ns ? weight * unit_ns : 0;
}

void read_stack_sample(struct trace *trace, struct span bytes, bool is_usable)
{
    const struct sequence *sequence = trace->session.sequence;
    struct message fields;
    struct message task;
    if (!accept_sample(trace))
        return;
    is_usable &= message_read(&fields, bytes);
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
    if (add_sample(trace, thread, node, stack_sample_ns(sequence, &fields)) &&
        message_has(&fields, STACK_UNWIND_ERROR))
        count_mishap(trace, MISHAP_UNWIND_FAILED, 1);
}

void read_streaming_profile(struct trace *trace, struct span bytes, bool is_usable)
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
        if (!accept_sample(trace))
            continue;
        thread_id thread = sequence->has_thread
                               ? sampled_thread(trace, sequence->pid, sequence->tid)
                               : sampled_thread(trace, NO_TASK_ID, NO_TASK_ID);
        add_sample(trace, thread,
                   is_usable && has_step ? interned_stack_node(trace, thread, callstack) : 0, 0);
    }
}
