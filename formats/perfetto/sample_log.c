/* Puts samples into the profile. Each goes at once to the thread with its pid and tid, and into a
 * compact log. The log is sorted and read back only for a timeline, or for those numbers that turn
 * out to have belonged to two threads. */
#include "formats/perfetto/weights.h"
#include "model/builder.h"

/* An entry is varints: a node with these flags, a step in time, and an amount and its target if
 * they are new. For lost samples, the node is a thread's root and the amount is their number. */
enum { ENTRY_IS_LOSS = 1, ENTRY_HAS_WEIGHT = 2, ENTRY_IS_EXTRA = 4, FLAG_BITS = 3 };
enum { ENTRY_MAX_BYTES = 4 * VARINT_MAX_BYTES };
enum { TARGET_SHIFT = FLAG_BITS + 32 };

struct logged_sample {
    uint64_t time;
    uint64_t place; /* from the top: the target, the node and the flags */
    uint64_t amount;
};

static NOINLINE thread_id add_thread(struct perfetto_trace *trace, int64_t pid, int64_t tid,
                                     uint64_t key)
{
    struct session_samples *samples = &trace->session.samples;
    thread_id thread = profile_add_thread(trace->profile, pid, tid);
    if (samples->threads.count == 0) {
        samples->first_thread = thread;
        samples->first_node = thread_at(trace->profile, thread)->root;
    }
    bool ok = thread != 0 && ARRAY_PUSH(&samples->threads, (struct sampled_thread){0}) &&
              map_put(&samples->by_numbers, key, thread);
    return profile_check(trace->profile, ok) ? thread : 0;
}

thread_id sampled_thread(struct perfetto_trace *trace, int64_t pid, int64_t tid)
{
    struct session_samples *samples = &trace->session.samples;
    uint64_t key = map_pair((uint32_t)pid, (uint32_t)tid);
    thread_id thread = map_get(&samples->by_numbers, key);
    thread = thread ? thread : add_thread(trace, pid, tid, key);
    if (thread != 0)
        timed_count_add(&samples->threads.items[thread - samples->first_thread].times,
                        trace->session.time, 1);
    return thread;
}

static inline void append(struct perfetto_trace *trace, node_id node, unsigned flags,
                          struct sample_weight weight)
{
    struct session_samples *samples = &trace->session.samples;
    uint8_t *out = spool_reserve(&samples->log, ENTRY_MAX_BYTES, &trace->profile->failure);
    if (!out)
        return;
    uint64_t step = trace->session.time - samples->logged_time;
    if (weight.amount != samples->logged_amount || weight.target != samples->logged_target)
        flags |= ENTRY_HAS_WEIGHT;
    out = store_varint(out, (uint64_t)node << FLAG_BITS | flags);
    out = store_varint(out, zigzag_encode(step));
    if (flags & ENTRY_HAS_WEIGHT) {
        out = store_varint(store_varint(out, weight.amount), weight.target);
        samples->logged_amount = weight.amount;
        samples->logged_target = weight.target;
    }
    spool_commit(&samples->log, out);
    samples->logged_time = trace->session.time;
}

static inline void add_to_tree_and_log(struct perfetto_trace *trace, node_id node,
                                       struct sample_weight weight)
{
    uint64_t *weights = node_weights(trace->profile, node);
    weights[trace->samples_metric] += !weight.is_extra;
    weights[weight.target] += weight.amount;
    trace->sample_counts[weight.amount > 0 ? weight.target : LIMIT_METRICS] += !weight.is_extra;
    append(trace, node, weight.is_extra ? ENTRY_IS_EXTRA : 0, weight);
}

void log_sample(struct perfetto_trace *trace, node_id node, struct sample_weight weight)
{
    if (weight.target >= LIMIT_METRICS)
        append(trace, node, weight.is_extra ? ENTRY_IS_EXTRA : 0, weight);
    else if (!profile_failed(trace->profile))
        add_to_tree_and_log(trace, node, weight);
}

void log_lost_samples(struct perfetto_trace *trace, thread_id thread, uint64_t count)
{
    bool has_timeline = trace->profile->timeline.is_kept;
    if (!has_timeline && thread == 0)
        trace->session.samples.lost_without_thread += count;
    else if (!has_timeline)
        builder_add_loss(trace->profile, thread, 0, count);
    if (has_timeline || thread != 0)
        append(trace, thread_at(trace->profile, thread)->root, ENTRY_IS_LOSS,
               (struct sample_weight){.amount = count});
}

/* Does what read_perf_sample() would, unless the thread or the stack has yet to be looked up. */
static inline bool take_plain_sample(struct perfetto_trace *trace,
                                     const struct sample_template *sample_template,
                                     const uint8_t *bytes)
{
    struct trace_session *session = &trace->session;
    struct session_samples *samples = &session->samples;
    struct sequence *sequence = session->sequence;
    uint32_t clock = sample_template->clock ? sample_template->clock : sequence->defaults.clock;
    uint64_t time = template_value(sample_template, bytes, TEMPLATE_TIME);
    if (sample_template->sequence != sequence->id ||
        !clocks_convert_as_before(&session->clocks, clock, &time) ||
        template_value(sample_template, bytes, TEMPLATE_CPU) >= samples->cpu_count)
        return false;
    session->time = time;
    if (sample_template->is_out_of_scope) {
        samples->out_of_scope++;
    } else {
        thread_id thread =
            map_get(&samples->by_numbers,
                    map_pair((uint32_t)template_value(sample_template, bytes, TEMPLATE_PID),
                             (uint32_t)template_value(sample_template, bytes, TEMPLATE_TID)));
        uint64_t key =
            stack_key(sequence, thread, template_value(sample_template, bytes, TEMPLATE_CALLSTACK));
        node_id node = map_get(&sequence->interned.nodes, key);
        if (node == 0 || !sequence->defaults.has_weight)
            return false;
        timed_count_add(&samples->threads.items[thread - samples->first_thread].times, time, 1);
        add_to_tree_and_log(trace, node, sequence->defaults.weight);
    }
    timed_count_add(&sequence->used, time, 0);
    session->latest_time = MAX_OF(session->latest_time, time);
    return true;
}

void take_plain_samples(struct perfetto_trace *trace, const struct packet *before,
                        struct input *input)
{
    struct trace_session *session = &trace->session;
    const struct sequence *sequence = session->sequence;
    if (!trace->wants_samples || !sequence || !sequence->is_valid || sequence->is_in_gap ||
        counts_events_by_frequency(current_timebase(session)))
        return;
    if (!trace->sample_templates)
        trace->sample_templates = calloc(1, sizeof *trace->sample_templates);
    if (!profile_check(trace->profile, trace->sample_templates != NULL))
        return;
    struct cursor in = cursor_over(input_peek(input, 0));
    const uint8_t *start = in.at;
    if (!packet_changes_state(before) && cursor_left(&in) >= TEMPLATE_LOOKAHEAD_BYTES)
        templates_learn(trace->sample_templates, before);
    while (cursor_left(&in) >= TEMPLATE_LOOKAHEAD_BYTES) {
        const struct sample_template *sample_template =
            templates_find(trace->sample_templates, in.at);
        if (!sample_template || sample_template->needs_full_read ||
            !take_plain_sample(trace, sample_template, in.at))
            break;
        in.at += sample_template->size;
    }
    input_consume(input, (size_t)(in.at - start));
    session->packet_bytes += (size_t)(in.at - start);
}

void announce_sampled_threads(struct perfetto_trace *trace)
{
    const struct session_samples *samples = &trace->session.samples;
    for (size_t i = 0; i < samples->threads.count; i++) {
        const struct thread *thread =
            thread_at(trace->profile, samples->first_thread + (thread_id)i);
        struct event event = {.tid = (int32_t)thread->tid, .pid = (int32_t)thread->pid};
        event.time = samples->threads.items[i].times.first;
        importer_add(&trace->session.importer, EVENT_THREAD, FROM_PROGRAM, event);
        event.time = samples->threads.items[i].times.last;
        importer_add(&trace->session.importer, EVENT_THREAD, FROM_PROGRAM, event);
    }
}

/* Makes `owner_thread` stand for whoever has the numbers of a sampled thread at that time. */
static void set_owner_thread(struct perfetto_trace *trace, struct sampled_thread *sampled,
                             thread_id owner_thread, uint64_t time)
{
    const struct thread *thread = thread_at(trace->profile, owner_thread);
    sampled->owner_thread = owner_thread;
    struct thread_tracker *threads = &trace->session.importer.threads;
    thread_tracker_bind(threads,
                        thread_tracker_thread_at(threads, (int32_t)thread->tid,
                                                 (int32_t)thread->pid, time, &sampled->until),
                        owner_thread);
}

static thread_id owner_thread_at(struct perfetto_trace *trace, thread_id id, uint64_t time)
{
    struct session_samples *samples = &trace->session.samples;
    struct sampled_thread *sampled = &samples->threads.items[id - samples->first_thread];
    if (time >= sampled->until) {
        const struct thread *thread = thread_at(trace->profile, id);
        set_owner_thread(trace, sampled,
                         profile_add_thread(trace->profile, thread->pid, thread->tid), time);
    }
    return sampled->owner_thread;
}

static node_id same_stack_on(struct perfetto_trace *trace, thread_id thread, node_id node)
{
    struct profile *profile = trace->profile;
    trace->frames.count = 0;
    for (; node_at(profile, node)->depth > 0; node = node_at(profile, node)->parent)
        profile_check(profile, ARRAY_PUSH(&trace->frames, node_at(profile, node)->frame));
    for (node = thread_at(profile, thread)->root; trace->frames.count > 0;)
        node = tree_child(profile, node, trace->frames.items[--trace->frames.count]);
    return node;
}

static void assign_sample(struct perfetto_trace *trace, const struct logged_sample *sample)
{
    node_id node = (node_id)(sample->place >> FLAG_BITS);
    thread_id first = node_at(trace->profile, node)->thread;
    thread_id owner_thread = first ? owner_thread_at(trace, first, sample->time) : 0;
    uint64_t time = timeline_time(trace, sample->time);
    if (sample->place & ENTRY_IS_LOSS) {
        builder_add_loss(trace->profile, owner_thread, time, sample->amount);
        return;
    }
    struct sample_weight weight = {sample->amount, (uint32_t)(sample->place >> TARGET_SHIFT),
                                   sample->place & ENTRY_IS_EXTRA};
    uint64_t weights[LIMIT_METRICS] = {0};
    weight = weight.target >= LIMIT_METRICS ? counter_gain(trace, weight) : weight;
    weights[trace->samples_metric] = !weight.is_extra;
    weights[weight.target] += weight.amount;
    builder_add_sample(trace->profile,
                       owner_thread == first ? node : same_stack_on(trace, owner_thread, node),
                       time, weights);
}

/* Whether a thread's samples must be assigned to their owners in the order of time. */
static bool needs_times(const struct perfetto_trace *trace, thread_id id)
{
    const struct session_samples *samples = &trace->session.samples;
    size_t at = id - samples->first_thread;
    return trace->profile->timeline.is_kept || samples->counters.count > 0 ||
           (at < samples->threads.count &&
            samples->threads.items[at].until <= samples->threads.items[at].times.last);
}

static void sort_log(struct perfetto_trace *trace, struct external_sort *sorter)
{
    struct input log;
    struct logged_sample sample = {0};
    uint64_t target = 0;
    spool_read(&trace->session.samples.log, 0, &log);
    for (struct span ahead; (ahead = input_peek(&log, ENTRY_MAX_BYTES)).size > 0;) {
        struct cursor in = cursor_over(ahead);
        sample.place = cursor_varint(&in);
        sample.time += zigzag_decode(cursor_varint(&in));
        if (sample.place & ENTRY_HAS_WEIGHT) {
            sample.amount = cursor_varint(&in);
            target = cursor_varint(&in);
        }
        sample.place |= target << TARGET_SHIFT;
        input_consume(&log, ahead.size - cursor_left(&in));
        node_id node = (node_id)(sample.place >> FLAG_BITS);
        if (needs_times(trace, node_at(trace->profile, node)->thread))
            external_sort_add(sorter, &sample);
    }
    error_forward(&sorter->failure, &log.failure);
    input_close(&log);
}

static void take_back_samples(struct perfetto_trace *trace)
{
    struct profile *profile = trace->profile;
    for (node_id id = trace->session.samples.first_node; id < profile->tree.nodes.count; id++) {
        thread_id thread = node_at(profile, id)->thread;
        if (needs_times(trace, thread)) {
            thread_at(profile, thread)->lost_samples = 0;
            memset(node_weights(profile, id), 0, profile->metric_count * sizeof(uint64_t));
        }
    }
}

static void replay_samples(struct perfetto_trace *trace)
{
    struct profile *profile = trace->profile;
    if (trace->session.samples.threads.count > 0)
        take_back_samples(trace);
    struct logged_sample sample;
    struct external_sort sorter = {.record_bytes = sizeof sample};
    sort_log(trace, &sorter);
    while (!profile_failed(profile) && external_sort_next(&sorter, &sample))
        assign_sample(trace, &sample);
    external_sort_close(&sorter, &profile->failure);
}

void settle_samples(struct perfetto_trace *trace)
{
    struct session_samples *samples = &trace->session.samples;
    bool is_needed = trace->profile->timeline.is_kept;
    thread_at(trace->profile, 0)->lost_samples += samples->lost_without_thread;
    for (size_t i = 0; i < samples->threads.count; i++) {
        struct sampled_thread *sampled = &samples->threads.items[i];
        set_owner_thread(trace, sampled, samples->first_thread + (thread_id)i,
                         sampled->times.first);
        is_needed |= needs_times(trace, samples->first_thread + (thread_id)i);
    }
    if (is_needed && !profile_failed(trace->profile))
        replay_samples(trace);
}
