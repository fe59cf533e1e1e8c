/* The rules for exceptions, for returns from them, and for the signals that the kernel delivers. */
#include "inference/kernel_rules.h"

#include "arch/arm_linux.h"

/* The kernel may go on a little before or after the place that it interrupted: to restart a system
 * call, or after emulating an instruction. */
enum { RESUME_SLACK_BYTES = 8 };

static bool is_kernel(const struct call_tracker *tracker, routine_id routine)
{
    return routine_of(tracker, routine)->is_kernel;
}

static uint32_t latest_exception_depth(const struct call_tracker *tracker)
{
    uint32_t depth = shadow_depth(tracker);
    while (depth > 0 && tracker->stack->activations.items[depth - 1].entry != ENTRY_EXCEPTION)
        depth--;
    return depth;
}

uint32_t kernel_entry_depth(const struct call_tracker *tracker)
{
    const struct activation *all = tracker->stack->activations.items;
    uint32_t depth = shadow_depth(tracker);
    while (depth > 0 && is_kernel(tracker, all[depth - 1].routine))
        depth--;
    bool is_entry =
        depth > 0 && depth < shadow_depth(tracker) && all[depth].entry == ENTRY_EXCEPTION;
    return is_entry ? depth + 1 : 0;
}

static void enter_exception(struct call_tracker *tracker, const struct departure *departure,
                            struct block_info *to)
{
    struct exception_vector vector = arm_exception_vector(to->address);
    struct activation exception = {.routine = to->routine,
                                   .frame = marker_frame(tracker->counter.profile, vector.name),
                                   .entry = ENTRY_EXCEPTION,
                                   .return_address = departure->target,
                                   .interrupted = departure->transfer};
    if (vector.cuts_block)
        exception.interrupted.kind = EXIT_PLAIN;
    /* One exception can follow the return from another with no instruction between. */
    uint32_t depth =
        exception.interrupted.kind == EXIT_EXCEPTION_RETURN ? latest_exception_depth(tracker) : 0;
    const struct activation *all = tracker->stack->activations.items;
    if (depth > 0 && all[depth - 1].return_address == departure->target) {
        exception.interrupted = all[depth - 1].interrupted;
        shadow_pop_to(tracker, depth - 1);
    }
    shadow_push(tracker, exception, departure->is_exception);
    if (routine_of(tracker, to->routine)->kind != ROUTINE_VECTORS)
        shadow_enter(tracker, to, ENTRY_JUMP, to->is_start);
}

/* `interrupted` is the exception that would have gone back to the interrupted code. */
static void enter_signal(struct call_tracker *tracker, struct activation interrupted,
                         struct block_info *to)
{
    /* With no handler, the kernel comes here to restart a system call. */
    bool has_handler = routine_of(tracker, to->routine)->kind != ROUTINE_SIGNAL_RETURN;
    interrupted.entry = ENTRY_SIGNAL;
    interrupted.routine = to->routine;
    interrupted.frame = marker_frame(tracker->counter.profile, "(signal)");
    shadow_push(tracker, interrupted, has_handler);
    if (has_handler)
        shadow_enter(tracker, to, ENTRY_HANDLER, true);
}

static void resume_user(struct call_tracker *tracker, struct activation interrupted,
                        struct block_info *to)
{
    bool is_same_routine = shadow_top(tracker)->routine == to->routine;
    bool is_near =
        to->address - interrupted.return_address + RESUME_SLACK_BYTES <= 2 * RESUME_SLACK_BYTES;
    bool is_named = routine_of(tracker, to->routine)->kind == ROUTINE_FUNCTION;
    /* The kernel restarts its cmpxchg routine from the beginning. */
    bool is_restart = is_same_routine && (is_near || to->address >= ARM_VECTOR_PAGE);
    if (to->address == interrupted.return_address)
        follow_transfer(tracker, interrupted.interrupted, to);
    else if (!is_restart && (to->is_start || !is_named))
        enter_signal(tracker, interrupted, to);
    else if (!is_same_routine)
        follow_transfer(tracker, (struct transfer){0, EXIT_RETURN}, to);
}

static void return_to_user(struct call_tracker *tracker, struct block_info *to)
{
    struct shadow_stack *stack = tracker->stack;
    uint32_t depth = kernel_entry_depth(tracker);
    if (stack->has_execed) {
        shadow_clear(tracker, stack, false);
        shadow_enter(tracker, to, ENTRY_CALL, true);
        return;
    }
    if (depth == 0) {
        shadow_restart(tracker, to, true);
        return;
    }
    struct activation interrupted = stack->activations.items[depth - 1];
    /* With its handler gone, a system call from a signal's frame is sigreturn. Any other exception
     * there goes back to where it struck. */
    if (stack->activations.items[depth - 2].entry == ENTRY_SIGNAL && depth > 2 &&
        to->address != interrupted.return_address)
        interrupted = stack->activations.items[--depth - 1];
    shadow_pop_to(tracker, depth - 1);
    resume_user(tracker, interrupted, to);
}

static void return_within_kernel(struct call_tracker *tracker, struct block_info *to)
{
    uint32_t depth = latest_exception_depth(tracker);
    if (depth <= 1) {
        shadow_restart(tracker, to, depth == 0 && !to->is_start);
        return;
    }
    struct activation exception = tracker->stack->activations.items[depth - 1];
    if (depth == kernel_entry_depth(tracker)) {
        follow_transfer(tracker, (struct transfer){0, EXIT_COMPUTED}, to);
        return;
    }
    shadow_pop_to(tracker, depth - 1);
    if (to->address == exception.return_address)
        follow_transfer(tracker, exception.interrupted, to);
    else
        follow_continuation(tracker, to);
}

void follow_with_kernel(struct call_tracker *tracker, const struct departure *departure,
                        struct block_info *to)
{
    bool is_to_kernel = routine_of(tracker, to->routine)->is_kernel;
    const struct routine *from =
        shadow_depth(tracker) > 0 ? routine_of(tracker, shadow_top(tracker)->routine) : NULL;
    struct transfer transfer = departure->transfer;
    if (is_to_kernel && (departure->is_exception || (from && !from->is_kernel)))
        enter_exception(tracker, departure, to);
    else if (!is_to_kernel && (!from || from->is_kernel))
        return_to_user(tracker, to);
    else if (!from)
        shadow_restart(tracker, to, false);
    else if (transfer.kind != EXIT_EXCEPTION_RETURN ||
             to->address == exit_of(tracker, transfer)->next || from->kind == ROUTINE_VECTORS)
        follow_transfer(tracker, transfer, to);
    else if (is_to_kernel)
        return_within_kernel(tracker, to);
    else
        follow_transfer(tracker, (struct transfer){transfer.from, EXIT_RETURN}, to);
    counter_set_mode(&tracker->counter, is_to_kernel);
}

/* The new task goes on from the same place in the scheduler. Usually its stack says so too. */
void follow_task_switch(struct call_tracker *tracker, struct block_info *at)
{
    if (!is_kernel(tracker, at->routine))
        return;
    if (shadow_depth(tracker) > 0 && is_kernel(tracker, shadow_top(tracker)->routine))
        follow_continuation(tracker, at);
    else
        follow_with_kernel(tracker, &(struct departure){0}, at);
}
