/* Keeps each thread's stack as its entries and exits arrive, and mends those that do not pair. */
#include "formats/dmtrace/method_log.h"

void log_begin_calls(struct method_log *log, size_t clock_count, uint64_t tick_ns)
{
    struct profile *profile = log->profile;
    log->clock_count = clock_count;
    log->tick_ns = tick_ns;
    log->jump_ticks = tick_ns == NS_PER_US ? 1 << 10 : 1 << 20;
    profile_add_metric(profile, (struct metric){METRIC_CPU, UNIT_NS, ACCURACY_EXACT});
    if (clock_count > 1)
        profile_add_metric(profile, (struct metric){METRIC_WALL, UNIT_NS, ACCURACY_EXACT});
    profile_add_metric(profile, (struct metric){METRIC_CALLS, METRIC_CALLS, ACCURACY_EXACT});
    profile->timeline.kind = TIMELINE_EXACT;
    profile->timeline.length_metric = clock_count - 1;
}

uint32_t log_add_thread(struct method_log *log, uint64_t number)
{
    struct profile *profile = log->profile;
    struct log_thread thread = {.id = profile_add_thread(profile, NO_TASK_ID, (int64_t)number)};
    thread.stack = stack_begin(profile, thread.id);
    thread.indexed = thread.stack.node;
    bool ok = !profile_failed(profile) && ARRAY_PUSH(&log->threads, thread) &&
              id_cache_put(&log->thread_numbers, number, (uint32_t)log->threads.count);
    return profile_check(profile, ok) ? (uint32_t)log->threads.count : 0;
}

static uint64_t thread_time(const struct method_log *log, const struct log_thread *thread)
{
    return thread->clocks[log->clock_count - 1] * log->tick_ns;
}

static void count_open(struct method_log *log, node_id id, int change)
{
    const struct node *node = node_at(log->profile, id);
    uint64_t key = map_pair(node->thread, node->frame);
    uint32_t count = map_get(&log->open_counts, key);
    profile_check(log->profile,
                  map_put(&log->open_counts, key, MAX_OF(count, 1) + (uint32_t)change));
}

/* Searching a deep stack for each stray exit would take quadratic time. So frames are counted, but
 * only once an exit has missed the top, which in most files never happens. */
static bool is_on_stack(struct method_log *log, struct log_thread *thread, frame_id frame)
{
    for (node_id node = thread->stack.node; node != thread->indexed && node != 0;
         node = node_at(log->profile, node)->parent)
        count_open(log, node, 1);
    thread->indexed = thread->stack.node;
    return map_get(&log->open_counts, map_pair(thread->id, frame)) > 1;
}

static frame_id top_frame(const struct method_log *log, const struct log_thread *thread)
{
    return node_at(log->profile, thread->stack.node)->frame;
}

static void pop(struct method_log *log, struct log_thread *thread)
{
    if (UNLIKELY(thread->stack.node == thread->indexed)) {
        count_open(log, thread->indexed, -1);
        thread->indexed = node_at(log->profile, thread->indexed)->parent;
    }
    stack_leave(log->profile, &thread->stack, thread_time(log, thread));
}

static NOINLINE void leave_below_top(struct method_log *log, struct log_thread *thread,
                                     frame_id frame)
{
    if (!is_on_stack(log, thread, frame) || profile_failed(log->profile)) {
        log->orphan_exits++;
        return;
    }
    for (; top_frame(log, thread) != frame; log->skipped_exits++)
        pop(log, thread);
    pop(log, thread);
}

static void advance(struct method_log *log, struct log_thread *thread,
                    const uint64_t clocks[MAX_CLOCKS])
{
    uint64_t since = thread_time(log, thread);
    uint64_t first = MAX_OF(clocks[0], thread->clocks[0]);
    uint64_t second = MAX_OF(clocks[1], thread->clocks[1]);
    const uint64_t weights[MAX_CLOCKS + 1] = {(first - thread->clocks[0]) * log->tick_ns,
                                              (second - thread->clocks[1]) * log->tick_ns};
    thread->clocks[0] = first;
    thread->clocks[1] = second;
    log->latest_tick = MAX_OF(log->latest_tick, log->clock_count > 1 ? second : first);
    if ((weights[0] | weights[1]) != 0)
        stack_spend(log->profile, &thread->stack, since, weights);
}

void log_apply_record(struct method_log *log, struct log_thread *thread,
                      const struct log_record *record)
{
    frame_id frame = record->frame;
    advance(log, thread, record->clocks);
    frame_id top = top_frame(log, thread);
    if (record->action == ACTION_ENTRY)
        stack_call(log->profile, &thread->stack, frame);
    else if (top != 0 && (top == frame || frame == 0))
        pop(log, thread);
    else
        leave_below_top(log, thread, frame);
}

/* Calls are the last metric, and the timeline holds no weights for them. */
static void drop_calls(struct profile *profile)
{
    struct call_tree *tree = &profile->tree;
    size_t width = --profile->metric_count;
    for (size_t node = 0; node < tree->nodes.count; node++)
        memmove(&tree->weights.items[node * width], &tree->weights.items[node * (width + 1)],
                width * sizeof *tree->weights.items);
    tree->weights.count = tree->nodes.count * width;
    profile->calls_metric = NO_METRIC;
}

/* Only the end of a trace shows whether it was sampled, and for some layouts which clock it has. */
static void settle_metrics(struct method_log *log)
{
    struct profile *profile = log->profile;
    if (log->clock_count == 1 && log->options.clock == LOG_CLOCK_WALL)
        profile->metrics[0].name = profile_copy(profile, METRIC_WALL);
    log->is_sampled = log_is_sampled(log);
    for (size_t i = 0; i < profile->metric_count; i++)
        if (log->is_sampled || log->options.is_imprecise)
            profile->metrics[i].accuracy = ACCURACY_ESTIMATED;
    if (log->is_sampled && !profile_failed(profile))
        drop_calls(profile);
}

void log_end_calls(struct method_log *log)
{
    struct profile *profile = log->profile;
    for (size_t i = 0; i < log->threads.count; i++) {
        struct log_thread *thread = &log->threads.items[i];
        if (thread->is_holding)
            log_release_record(log, thread, NULL);
        stack_finish(profile, &thread->stack, thread_time(log, thread));
        if (log->options.pid > 0 && log->options.pid <= INT32_MAX)
            thread_at(profile, thread->id)->pid = (int64_t)log->options.pid;
    }
    settle_metrics(log);
    latest_recording(profile)->end =
        MAX_OF(log->latest_tick * log->tick_ns, log->options.elapsed_ns);
    log_apply_late_names(log);
}
