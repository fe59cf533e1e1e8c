#include "formats/qtrace/stacks/exceptions.h"

enum vector {
    VECTOR_UNDEFINED = 1,
    VECTOR_SYSTEM_CALL,
    VECTOR_PREFETCH_ABORT,
    VECTOR_DATA_ABORT,
    VECTOR_INTERRUPT = 6,
    VECTOR_FAST_INTERRUPT,
    VECTOR_COUNT,
};

/* The kernel may go on a little before or after the place that it interrupted: to restart a system
 * call, or after emulating an instruction. */
enum { RESUME_SLACK_BYTES = 8 };

static bool is_kernel(const struct follower *follower, routine_id routine)
{
    return routine_of(follower, routine)->is_kernel;
}

static uint32_t latest_exception_depth(const struct follower *follower)
{
    uint32_t depth = native_depth(follower);
    while (depth > 0 && follower->stack->activations.items[depth - 1].entry != ENTRY_EXCEPTION)
        depth--;
    return depth;
}

uint32_t kernel_entry_depth(const struct follower *follower)
{
    const struct activation *all = follower->stack->activations.items;
    uint32_t depth = native_depth(follower);
    while (depth > 0 && is_kernel(follower, all[depth - 1].routine))
        depth--;
    bool is_entry =
        depth > 0 && depth < native_depth(follower) && all[depth].entry == ENTRY_EXCEPTION;
    return is_entry ? depth + 1 : 0;
}

static frame_id frame_for_vector(struct follower *follower, uint32_t vector)
{
    static const char *const names[VECTOR_COUNT] = {
        [VECTOR_UNDEFINED] = "(undefined instruction)",
        [VECTOR_SYSTEM_CALL] = "(system call)",
        [VECTOR_PREFETCH_ABORT] = "(prefetch abort)",
        [VECTOR_DATA_ABORT] = "(data abort)",
        [VECTOR_INTERRUPT] = "(interrupt)",
        [VECTOR_FAST_INTERRUPT] = "(interrupt)",
    };
    const char *name = vector < VECTOR_COUNT ? names[vector] : NULL;
    return marker_frame(follower->meter.profile, name ? name : "(exception)");
}

static void enter_exception(struct follower *follower, const struct departure *departure,
                            struct site_details *site)
{
    uint32_t vector = (site->address - VECTORS_START) / 4;
    struct activation exception = {.routine = site->routine,
                                   .frame = frame_for_vector(follower, vector),
                                   .entry = ENTRY_EXCEPTION,
                                   .return_address = departure->target,
                                   .interrupted = departure->exit};
    /* These two strike within a block, whose last instruction has then not taken effect. */
    if (vector == VECTOR_UNDEFINED || vector == VECTOR_DATA_ABORT)
        exception.interrupted = (struct block_exit){EXIT_PLAIN, departure->target, 0};
    /* One exception can follow the return from another with no instruction between. */
    uint32_t depth =
        exception.interrupted.kind == EXIT_EXCEPTION_RETURN ? latest_exception_depth(follower) : 0;
    const struct activation *all = follower->stack->activations.items;
    if (depth > 0 && all[depth - 1].return_address == departure->target) {
        exception.interrupted = all[depth - 1].interrupted;
        native_pop_to(follower, depth - 1);
    }
    native_push(follower, exception, departure->is_exception);
    if (routine_of(follower, site->routine)->kind != ROUTINE_VECTORS)
        native_enter(follower, site, ENTRY_JUMP, site->is_start);
}

/* `interrupted` is the exception that would have gone back to the code beneath. */
static void enter_signal(struct follower *follower, struct activation interrupted,
                         struct site_details *site)
{
    /* With no handler, the kernel comes here to restart a system call. */
    bool has_handler = routine_of(follower, site->routine)->kind != ROUTINE_SIGNAL_RETURN;
    interrupted.entry = ENTRY_SIGNAL;
    interrupted.routine = site->routine;
    interrupted.frame = marker_frame(follower->meter.profile, "(signal)");
    native_push(follower, interrupted, has_handler);
    if (has_handler)
        native_enter(follower, site, ENTRY_HANDLER, true);
}

static void resume_user(struct follower *follower, struct activation interrupted,
                        struct site_details *site)
{
    bool is_same_routine = native_top(follower)->routine == site->routine;
    bool is_near =
        site->address - interrupted.return_address + RESUME_SLACK_BYTES <= 2 * RESUME_SLACK_BYTES;
    bool is_named = routine_of(follower, site->routine)->kind == ROUTINE_FUNCTION;
    /* The kernel restarts its cmpxchg routine from the beginning. */
    bool is_restart = is_same_routine && (is_near || site->address >= VECTORS_START);
    if (site->address == interrupted.return_address)
        native_transfer(follower, interrupted.interrupted, site);
    else if (!is_restart && (site->is_start || !is_named))
        enter_signal(follower, interrupted, site);
    else if (!is_same_routine)
        native_transfer(follower, (struct block_exit){EXIT_RETURN, 0, 0}, site);
}

static void return_to_user(struct follower *follower, struct site_details *site)
{
    struct native_stack *stack = follower->stack;
    uint32_t depth = kernel_entry_depth(follower);
    if (stack->has_execed) {
        stack->has_execed = stack->has_waiting_method = false;
        stack->activations.count = 0;
        shown_clear(&follower->meter, &stack->shown, false);
        native_enter(follower, site, ENTRY_CALL, true);
        return;
    }
    if (depth == 0) {
        native_restart(follower, site, true);
        return;
    }
    struct activation interrupted = stack->activations.items[depth - 1];
    /* With its handler gone, a system call from a signal's frame is sigreturn. Any other exception
     * there goes back to where it struck. */
    if (stack->activations.items[depth - 2].entry == ENTRY_SIGNAL && depth > 2 &&
        site->address != interrupted.return_address)
        interrupted = stack->activations.items[--depth - 1];
    native_pop_to(follower, depth - 1);
    resume_user(follower, interrupted, site);
}

static void return_within_kernel(struct follower *follower, struct site_details *site)
{
    uint32_t depth = latest_exception_depth(follower);
    if (depth <= 1) {
        native_restart(follower, site, depth == 0 && !site->is_start);
        return;
    }
    struct activation exception = follower->stack->activations.items[depth - 1];
    if (depth == kernel_entry_depth(follower)) {
        native_transfer(follower, (struct block_exit){EXIT_COMPUTED, 0, 0}, site);
        return;
    }
    native_pop_to(follower, depth - 1);
    if (site->address == exception.return_address)
        native_transfer(follower, exception.interrupted, site);
    else
        native_drift(follower, site);
}

void follow(struct follower *follower, const struct departure *departure, struct site_details *site)
{
    const struct routine *to = routine_of(follower, site->routine);
    bool is_to_kernel = to->is_kernel;
    const struct routine *from =
        native_depth(follower) > 0 ? routine_of(follower, native_top(follower)->routine) : NULL;
    struct block_exit exit = departure->exit;
    if (is_to_kernel && (departure->is_exception || (from && !from->is_kernel)))
        enter_exception(follower, departure, site);
    else if (!is_to_kernel && (!from || from->is_kernel))
        return_to_user(follower, site);
    else if (!from)
        native_restart(follower, site, false);
    else if (exit.kind != EXIT_EXCEPTION_RETURN || site->address == exit.next ||
             from->kind == ROUTINE_VECTORS)
        native_transfer(follower, exit, site);
    else if (is_to_kernel)
        return_within_kernel(follower, site);
    else
        native_transfer(follower, (struct block_exit){EXIT_RETURN, exit.next, 0}, site);
    meter_set_mode(&follower->meter, is_to_kernel);
}
