/* Pushes and pops the slices of each stack, and logs every entry and exit. A stack is brought up to
 * date only when it is next used: then its complete slices end, and gaps cut the open ones. */
#include "import/slice_tracker.h"

#include "base/time_units.h"

/* How many slices an end looks through for its own, which keeps the work linear. */
enum { MAX_SEARCH_DEPTH = 512 };

/* A start and a length that are each rounded to microseconds can move an end this far. */
enum { MAX_ROUNDING_NS = 2000 };

/* No recording lasts for a year. */
#define MAX_SLICE_NS (NS_PER_SECOND * 3600 * 24 * 365)

uint32_t slice_tracker_add_stack(struct slice_tracker *tracker, enum stack_kind kind,
                                 uint32_t thread, string_id name)
{
    struct slice_stack stack = {
        .kind = kind, .thread = thread, .name = name, .gaps_seen = tracker->gap_starts.count};
    if (!profile_check(tracker->profile, ARRAY_EXTEND(&tracker->by_thread, (size_t)thread + 1) &&
                                             ARRAY_PUSH(&tracker->stacks, stack)))
        return 0;
    uint32_t number = (uint32_t)tracker->stacks.count;
    if (kind != STACK_ASYNC) {
        slice_stack_at(tracker, number)->next = tracker->by_thread.items[thread].first;
        tracker->by_thread.items[thread].first = number;
    }
    return number;
}

uint32_t slice_tracker_own_stack(struct slice_tracker *tracker, uint32_t thread)
{
    if (thread < tracker->by_thread.count && tracker->by_thread.items[thread].own != 0)
        return tracker->by_thread.items[thread].own;
    uint32_t stack = slice_tracker_add_stack(tracker, STACK_OF_THREAD, thread, 0);
    if (stack != 0)
        tracker->by_thread.items[thread].own = stack;
    return stack;
}

static inline bool is_logged(const struct slice_tracker *tracker, const struct slice_stack *stack)
{
    return tracker->logged_kinds >> stack->kind & 1;
}

static inline void log_edge(struct slice_tracker *tracker, struct slice_edge edge)
{
    uint8_t *out = spool_reserve(&tracker->log, sizeof edge, &tracker->profile->failure);
    if (!out)
        return;
    memcpy(out, &edge, sizeof edge);
    spool_commit(&tracker->log, out + sizeof edge);
    tracker->edge_count++;
}

/* Pops the innermost slice. If it has no CPU time of its own, it gets that of its callees. */
static void pop(struct slice_tracker *tracker, uint32_t number, uint64_t time, uint64_t cpu_ns)
{
    struct slice_stack *stack = slice_stack_at(tracker, number);
    uint64_t callee_cpu_ns = ARRAY_LAST(&stack->slices).callee_cpu_ns;
    cpu_ns = cpu_ns == NO_CPU_TIME ? callee_cpu_ns : MAX_OF(cpu_ns, callee_cpu_ns);
    if (tracker->listener)
        tracker->listener(tracker->context, stack, time);
    stack->last_time = time;
    if (--stack->slices.count > 0)
        ARRAY_LAST(&stack->slices).callee_cpu_ns += cpu_ns;
    if (is_logged(tracker, stack))
        log_edge(tracker, (struct slice_edge){time, number, EDGE_EXIT,
                                              .own_cpu_ns = cpu_ns - callee_cpu_ns});
}

/* Pops the slice at `index`, and before it any that are open inside it. */
static void pop_through(struct slice_tracker *tracker, uint32_t number, size_t index, uint64_t time,
                        uint64_t cpu_ns)
{
    const struct slice_stack *stack = slice_stack_at(tracker, number);
    while (stack->slices.count > index + 1)
        pop(tracker, number, time, NO_CPU_TIME);
    pop(tracker, number, time, cpu_ns);
}

static inline uint32_t bound_depth(const struct slice_stack *stack)
{
    return stack->slices.count > 0 ? ARRAY_LAST(&stack->slices).bound_depth : 0;
}

/* Pops the slices that came whole, and whose end has come by `time`. */
static inline void pop_complete(struct slice_tracker *tracker, uint32_t number, uint64_t time)
{
    const struct slice_stack *stack = slice_stack_at(tracker, number);
    for (uint32_t depth; (depth = bound_depth(stack)) > 0;) {
        const struct slice *slice = &stack->slices.items[depth - 1];
        if (slice->end > time || (slice->end == time && depth < stack->slices.count))
            return;
        if (stack->kind != STACK_ASYNC)
            tracker->missing_end_count += stack->slices.count - depth;
        pop_through(tracker, number, depth - 1, slice->end, slice->cpu_ns);
    }
}

void slice_tracker_add_gap(struct slice_tracker *tracker, uint64_t start)
{
    profile_check(tracker->profile, ARRAY_PUSH(&tracker->gap_starts, start));
}

void slice_tracker_cut(struct slice_tracker *tracker, uint32_t number, uint64_t time)
{
    const struct slice_stack *stack = slice_stack_at(tracker, number);
    time = MAX_OF(time, stack->last_time);
    pop_complete(tracker, number, time);
    /* A slice whose length is given needs no end, so it stays, with its callers. */
    while (stack->slices.count > bound_depth(stack)) {
        ARRAY_LAST(&stack->slices).is_cut = true;
        pop(tracker, number, time, NO_CPU_TIME);
    }
}

/* Brings a stack up to `time`. It learns of gaps only here, which keeps the work linear. */
static inline void catch_up(struct slice_tracker *tracker, uint32_t number, uint64_t time)
{
    struct slice_stack *stack = slice_stack_at(tracker, number);
    if (UNLIKELY(stack->gaps_seen < tracker->gap_starts.count)) {
        slice_tracker_cut(tracker, number, tracker->gap_starts.items[stack->gaps_seen]);
        stack->gaps_seen = tracker->gap_starts.count;
    }
    pop_complete(tracker, number, time);
}

void slice_tracker_begin(struct slice_tracker *tracker, uint32_t number, const struct slice *slice)
{
    struct profile *profile = tracker->profile;
    struct slice_stack *stack = slice_stack_at(tracker, number);
    catch_up(tracker, number, slice->start);
    if (stack->slices.count == LIMIT_STACK_FRAMES) {
        error_record(&profile->failure, ERROR_INPUT,
                     "slices nest more than %u deep, which is the limit", LIMIT_STACK_FRAMES);
        return;
    }
    uint32_t bound = bound_depth(stack);
    if (!profile_check(profile, ARRAY_PUSH(&stack->slices, *slice)))
        return;
    struct slice *pushed = &ARRAY_LAST(&stack->slices);
    stack->last_time = slice->start;
    pushed->entry_edge = tracker->edge_count;
    pushed->bound_depth = slice->end == NEVER ? bound : (uint32_t)stack->slices.count;
    if (slice->end != NEVER && bound > 0)
        pushed->end = MIN_OF(slice->end, stack->slices.items[bound - 1].end);
    if (UNLIKELY(slice->end - pushed->end > MAX_ROUNDING_NS)) {
        tracker->overlap_count++;
        tracker->overlap_ns += slice->end - pushed->end;
    }
    tracker->slice_counts[stack->kind]++;
    tracker->has_cpu_times |= slice->cpu_ns != NO_CPU_TIME && stack->kind != STACK_ASYNC;
    if (is_logged(tracker, stack))
        log_edge(tracker, (struct slice_edge){slice->start, number, EDGE_ENTRY,
                                              .entry = {slice->name, slice->peer}});
}

static bool is_ended_by(const struct slice *slice, const struct event *event)
{
    return slice->end == NEVER && (event->category == 0 || event->category == slice->category) &&
           (event->name == 0 || slice->name == 0 || event->name == slice->name);
}

void slice_tracker_end(struct slice_tracker *tracker, uint32_t number, const struct event *event,
                       uint64_t cpu_ns)
{
    const struct slice_stack *stack = slice_stack_at(tracker, number);
    catch_up(tracker, number, event->time);
    if (UNLIKELY(event->time - stack->last_time > MAX_SLICE_NS) && stack->slices.count > 0) {
        tracker->impossible_length_count++;
        slice_tracker_cut(tracker, number, 0);
    }
    size_t reach =
        MIN_OF(stack->slices.count, event->kind == EVENT_END_TOP ? 1U : MAX_SEARCH_DEPTH);
    for (size_t index = stack->slices.count; reach > 0; reach--) {
        const struct slice *slice = &stack->slices.items[--index];
        if (!is_ended_by(slice, event))
            continue;
        bool has_cpu_time = cpu_ns != NO_CPU_TIME && slice->cpu_ns <= cpu_ns;
        pop_through(tracker, number, index, event->time,
                    has_cpu_time ? cpu_ns - slice->cpu_ns : NO_CPU_TIME);
        return;
    }
}

const struct slice *slice_tracker_top(struct slice_tracker *tracker, uint32_t number, uint64_t time)
{
    const struct slice_stack *stack = slice_stack_at(tracker, number);
    catch_up(tracker, number, time);
    return stack->slices.count > 0 ? &ARRAY_LAST(&stack->slices) : NULL;
}

bool slice_tracker_is_in_slice(struct slice_tracker *tracker, uint32_t thread, uint64_t time)
{
    bool is_in_slice = false;
    for (uint32_t number = slice_tracker_first_stack(tracker, thread); number != 0;) {
        const struct slice_stack *stack = slice_stack_at(tracker, number);
        catch_up(tracker, number, time);
        is_in_slice |= stack->slices.count > 0 && is_logged(tracker, stack);
        number = stack->next;
    }
    return is_in_slice;
}

uint64_t slice_tracker_log_state(struct slice_tracker *tracker, uint32_t thread, uint64_t time,
                                 enum thread_state state)
{
    log_edge(tracker, (struct slice_edge){time, thread, EDGE_STATE, .state = state});
    return tracker->edge_count - 1;
}

void slice_tracker_correct_state(struct slice_tracker *tracker, uint64_t edge,
                                 enum thread_state state)
{
    uint64_t offset = edge * sizeof(struct slice_edge) + offsetof(struct slice_edge, state);
    if (!profile_failed(tracker->profile))
        spool_overwrite(&tracker->log, offset, &(uint64_t){state}, sizeof(uint64_t),
                        &tracker->profile->failure);
}

void slice_tracker_finish(struct slice_tracker *tracker)
{
    for (uint32_t number = 1; number <= tracker->stacks.count; number++) {
        pop_complete(tracker, number, NEVER);
        struct slice_stack rest = *slice_stack_at(tracker, number);
        for (; tracker->listener && rest.slices.count > 0; rest.slices.count--)
            tracker->listener(tracker->context, &rest, NEVER);
    }
}

void slice_tracker_free(struct slice_tracker *tracker)
{
    for (size_t i = 0; i < tracker->stacks.count; i++)
        ARRAY_FREE(&tracker->stacks.items[i].slices);
    ARRAY_FREE(&tracker->stacks);
    ARRAY_FREE(&tracker->by_thread);
    ARRAY_FREE(&tracker->gap_starts);
    spool_free(&tracker->log);
}
