/* The inner loop of call inference, and the threads that it runs on. */
#include "inference/inference.h"

#define NO_ADDRESS UINT64_MAX

bool inference_open(struct inference *inference, struct profile *profile,
                    struct inference_options options, struct error *error)
{
    *inference = (struct inference){
        .options = options,
        .tracker.counts_part = options.counts_part,
        .tracker.counter = {.profile = profile,
                            .is_user_mode = options.is_user_mode,
                            .hides_native_frames = options.hides_native_frames},
        .contexts = {.wants_lines = options.wants_lines,
                     .wants_blocks = options.wants_blocks,
                     .wants_instructions = options.wants_instructions},
        .link_address = NO_ADDRESS,
    };
    bool has_uniform_lines =
        options.is_user_mode && (options.wants_lines || options.wants_instructions);
    counter_add_metrics(&inference->tracker.counter);
    return (code_map_open(&inference->tracker.code, profile, options.source) &&
            ARRAY_EXTEND(&inference->contexts.all, 1) &&
            (!has_uniform_lines ||
             ARRAY_EXTEND(&inference->uniform_lines.by_block, options.source.block_count)) &&
            (!options.wants_blocks ||
             ARRAY_EXTEND(&inference->counts.by_block, options.source.block_count))) ||
           error_no_memory(error);
}

void inference_close(struct inference *inference)
{
    for (size_t i = 0; i < inference->stacks.count; i++) {
        struct shadow_stack *stack = inference->stacks.items[i];
        if (stack) {
            ARRAY_FREE(&stack->activations);
            ARRAY_FREE(&stack->visible.frames);
        }
        free(stack);
    }
    ARRAY_FREE(&inference->stacks);
    ARRAY_FREE(&inference->tracker.counter.unknown_callers.all);
    ARRAY_FREE(&inference->counts.by_block);
    ARRAY_FREE(&inference->uniform_lines.by_block);
    block_contexts_free(&inference->contexts);
    code_map_close(&inference->tracker.code);
}

struct shadow_stack *inference_thread(struct inference *inference, size_t index, int64_t pid,
                                      int64_t tid)
{
    struct profile *profile = inference->tracker.counter.profile;
    if (!profile_check(profile, ARRAY_EXTEND(&inference->stacks, index + 1)))
        return NULL;
    struct shadow_stack **stack = &inference->stacks.items[index];
    if (!*stack && profile_check(profile, (*stack = calloc(1, sizeof **stack)) != NULL)) {
        (*stack)->visible.thread = profile_add_thread(profile, pid, tid);
        (*stack)->visible.live = stack_begin(profile, (*stack)->visible.thread);
    }
    return *stack;
}

void inference_switch(struct inference *inference, struct shadow_stack *stack)
{
    struct call_tracker *tracker = &inference->tracker;
    if (stack == tracker->stack)
        return;
    if (tracker->stack)
        tracker->stack->pending = inference->departure.transfer;
    tracker->stack = stack;
    counter_switch(&tracker->counter, &stack->visible);
    if (inference->options.is_user_mode)
        inference->departure.transfer = stack->pending;
    else if (inference->departure.transfer.from != 0 && !inference->has_lost_stacks)
        follow_task_switch(tracker, &tracker->code.blocks[inference->departure.transfer.from]);
}

void inference_sigreturn(struct inference *inference)
{
    inference->departure.transfer = follow_sigreturn(&inference->tracker);
}

void inference_exec(struct inference *inference)
{
    shadow_clear(&inference->tracker, inference->tracker.stack, false);
    inference->departure = (struct departure){0};
}

void inference_fork(struct inference *inference, struct shadow_stack *child)
{
    shadow_inherit(&inference->tracker, child, 1, shadow_depth(&inference->tracker));
    child->pending = inference->departure.transfer;
}

void inference_clear_stacks(struct inference *inference, bool only_methods)
{
    for (size_t i = 0; i < inference->stacks.count; i++)
        if (inference->stacks.items[i])
            shadow_clear(&inference->tracker, inference->stacks.items[i], only_methods);
    if (!only_methods)
        inference->departure = (struct departure){0};
}

/* Once switches or exceptions are missing, a stack would mix several tasks and so mislead. What can
 * be trusted is the function that runs, and a call that goes straight to its start. */
static void follow_without_stack(struct call_tracker *tracker, struct transfer transfer,
                                 const struct block_info *to)
{
    struct routine routine = *routine_of(tracker, to->routine);
    bool stays = shadow_depth(tracker) > 1 && shadow_top(tracker)->routine == to->routine;
    bool is_call = to->is_start && transfer.from != 0 && transfer.kind != EXIT_RETURN &&
                   transfer.kind != EXIT_EXCEPTION_RETURN && (!stays || transfer.kind == EXIT_CALL);
    if (shadow_depth(tracker) == 0) {
        frame_id marker = marker_frame(tracker->counter.profile, "(stack unknown)");
        shadow_push(tracker, (struct activation){.frame = marker}, false);
    }
    if (is_call || (!stays && (routine.kind != ROUTINE_STUB || shadow_depth(tracker) == 1))) {
        shadow_pop_to(tracker, MIN_OF(shadow_depth(tracker), 1));
        shadow_push(tracker, (struct activation){.routine = to->routine, .frame = routine.frame},
                    is_call);
    }
    counter_set_mode(&tracker->counter, routine.is_kernel);
}

/* Remembers how a block ends. That takes effect once the next block is known. */
static void depart(struct inference *inference, uint32_t block)
{
    enum exit_kind kind = inference->tracker.code.blocks[block].exit.kind;
    if (UNLIKELY(inference->is_linking) && kind != EXIT_LINK)
        kind = EXIT_CALL;
    inference->is_linking = false;
    inference->departure = (struct departure){.transfer = {block, kind}};
}

/* Brings the stack up to date for a block. Returns the routine in which the next block can run
 * without changing the stack. */
static NOINLINE routine_id arrive(struct inference *inference, uint32_t block)
{
    struct call_tracker *tracker = &inference->tracker;
    struct code_map *code = &tracker->code;
    struct block_info *to = &code->blocks[block];
    struct transfer transfer = inference->departure.transfer;
    if (UNLIKELY(code->summaries[block].routine == 0))
        code->source.locate(code->source.context, block);
    if (UNLIKELY(profile_failed(code->profile)))
        return NO_ROUTINE;
    if (UNLIKELY(inference->has_lost_stacks))
        follow_without_stack(tracker, transfer, to);
    else if (inference->options.is_user_mode)
        follow_in_user_mode(tracker, transfer, to);
    else
        follow_with_kernel(tracker, &inference->departure, to);
    /* The branch after "mov lr, pc" is a block of its own, even if an exception came between. */
    if (UNLIKELY(transfer.kind == EXIT_LINK))
        inference->link_address = code->blocks[transfer.from].exit.next;
    inference->is_linking = to->address == inference->link_address;
    inference->link_address = inference->is_linking ? NO_ADDRESS : inference->link_address;
    return inference->is_linking ? NO_ROUTINE : code->summaries[block].continues_in;
}

struct run_cost {
    uint64_t cycles, slot_count;
};

/* Finds the end of the executions that stay in the routine of the first, and adds up their cost. */
static inline const struct execution *
sum_same_frame(const struct block_summary *summaries, routine_id expected,
               const struct execution *at, const struct execution *end, struct run_cost *cost)
{
    struct run_cost sum = {at->cycles, summaries[at->block].slot_count};
    for (at++; at < end && summaries[at->block].routine == expected; at++) {
        expected = summaries[at->block].continues_in;
        sum.cycles += at->cycles;
        sum.slot_count += summaries[at->block].slot_count;
    }
    *cost = sum;
    return at;
}

/* Charges a run to blocks or lines, for the views that need more than the cost of each function.
 * False if the run's cycles are still to be charged to the innermost frame. */
static NOINLINE bool charge_in_detail(struct inference *inference, struct same_frame_run run)
{
    struct call_tracker *tracker = &inference->tracker;
    const struct inference_options *options = &inference->options;
    if (!shadow_is_counting(tracker))
        return false;
    routine_id routine = tracker->code.summaries[run.first->block].routine;
    bool has_parts = options->wants_instructions || routine_of(tracker, routine)->lines;
    if (has_parts && options->is_user_mode)
        uniform_lines_add(&inference->uniform_lines, tracker, &inference->contexts, run);
    else if (has_parts)
        options->attribute_lines(options->source.context, run);
    if (options->wants_blocks)
        block_counts_add(&inference->counts, &inference->contexts, tracker, run);
    return has_parts;
}

/* Whether follow_usual_transfer() may be used, until arrive() is next needed. */
static bool allows_shortcut(const struct inference *inference)
{
    const struct call_tracker *tracker = &inference->tracker;
    const struct shadow_stack *stack = tracker->stack;
    return !inference->has_lost_stacks && inference->link_address == NO_ADDRESS &&
           !inference->is_linking && !inference->options.hides_native_frames &&
           stack->visible.method_count == 0 && stack->waiting_method.address == 0 &&
           shadow_depth(tracker) > 0 && shadow_is_counting(tracker) &&
           routine_of(tracker, shadow_top(tracker)->routine)->is_kernel ==
               tracker->counter.is_in_kernel;
}

void inference_follow(struct inference *inference, const struct execution *items, size_t count,
                      uint32_t cut_slot_count)
{
    struct call_tracker *tracker = &inference->tracker;
    const struct inference_options *options = &inference->options;
    const struct block_summary *summaries = tracker->code.summaries;
    struct block_info *blocks = tracker->code.blocks;
    bool wants_detail =
        options->wants_lines || options->wants_blocks || options->wants_instructions;
    const struct execution *end = items + count;
    routine_id expected = arrive(inference, items->block);
    bool has_shortcut = allows_shortcut(inference);
    for (const struct execution *at = items; !profile_failed(tracker->counter.profile);) {
        struct run_cost cost;
        struct same_frame_run run = {at, sum_same_frame(summaries, expected, at, end, &cost), 0};
        at = run.end;
        run.cut_slot_count = at == end ? cut_slot_count : 0;
        if (!wants_detail || !charge_in_detail(inference, run)) {
            tracker->counter.now += cost.cycles;
            tracker->counter.instructions += cost.slot_count - run.cut_slot_count;
        }
        if (at < end && has_shortcut && summaries[at->block].routine != 0 &&
            follow_usual_transfer(tracker, &blocks[at[-1].block], &blocks[at->block])) {
            expected = summaries[at->block].continues_in;
            continue;
        }
        depart(inference, at[-1].block);
        if (at == end)
            break;
        expected = arrive(inference, at->block);
        has_shortcut = allows_shortcut(inference);
    }
    if (cut_slot_count > 0 && options->is_user_mode)
        inference->departure.transfer = (struct transfer){0, EXIT_PLAIN};
}

void inference_finish(struct inference *inference)
{
    struct cycle_counter *counter = &inference->tracker.counter;
    struct profile *profile = counter->profile;
    if (counter->stack) {
        counter_settle(counter);
        counter->stack->off_cpu_since = counter->now;
    }
    for (size_t i = 0; i < inference->stacks.count; i++) {
        struct shadow_stack *stack = inference->stacks.items[i];
        if (stack && stack->visible.off_cpu_since != 0)
            stack_finish(profile, &stack->visible.live, stack->visible.off_cpu_since);
    }
    uniform_lines_finish(&inference->uniform_lines, &inference->contexts, profile);
    block_counts_finish(&inference->counts, &inference->contexts, profile);
}
