/* The rules for calls, returns and jumps. follow_transfer(), at the end, picks among them. */
#include "inference/call_rules.h"

#include "inference/landing.h"

/* The index of the activation that the innermost chain of tail calls began with. */
static uint32_t chain_base(const struct call_tracker *tracker)
{
    uint32_t index = shadow_depth(tracker) - 1;
    while (index > 0 && tracker->stack->activations.items[index].entry == ENTRY_JUMP)
        index--;
    return index;
}

/* find_call() and find_routine() search from callee to caller, as far as the latest exception. Each
 * gives the depth of what it found, or 0. */
static uint32_t find_call(const struct call_tracker *tracker, uint64_t return_address)
{
    const struct activation *all = tracker->stack->activations.items;
    for (uint32_t i = shadow_depth(tracker); i-- > 0 && all[i].entry != ENTRY_EXCEPTION;)
        if (all[i].entry == ENTRY_CALL && all[i].return_address == return_address)
            return i + 1;
    return 0;
}

static uint32_t find_routine(const struct call_tracker *tracker, routine_id routine,
                             uint32_t lowest)
{
    const struct activation *all = tracker->stack->activations.items;
    for (uint32_t i = shadow_depth(tracker) - 1;
         i-- > lowest && all[i + 1].entry != ENTRY_EXCEPTION;)
        if (all[i].routine == routine)
            return i + 1;
    return 0;
}

void follow_continuation(struct call_tracker *tracker, struct block_info *to)
{
    if (shadow_top(tracker)->routine == to->routine)
        return;
    /* Coming back by a jump shows that a doubtful call instruction was a jump too. */
    const struct activation *all = tracker->stack->activations.items;
    uint32_t lowest = shadow_depth(tracker) - 1;
    while (lowest > 0 && (all[lowest].entry == ENTRY_JUMP || all[lowest].may_be_jump))
        lowest--;
    uint32_t depth = find_routine(tracker, to->routine, lowest);
    if (depth > 0)
        shadow_pop_to(tracker, depth);
    else
        shadow_enter(tracker, to, ENTRY_JUMP, false);
}

/* A tail call nests under the function that made it. When an edge comes again in one chain, the
 * stack unwinds to it, so that a loop of tail calls does not grow the stack. */
static void tail_call(struct call_tracker *tracker, struct block_info *to)
{
    const struct activation *all = tracker->stack->activations.items;
    routine_id caller = shadow_top(tracker)->routine;
    for (uint32_t i = shadow_depth(tracker) - 1; i > 0 && all[i].entry == ENTRY_JUMP; i--) {
        if (all[i].routine == to->routine && all[i - 1].routine == caller) {
            shadow_pop_to(tracker, i);
            break;
        }
    }
    shadow_enter(tracker, to, ENTRY_JUMP, true);
}

static void jump(struct call_tracker *tracker, struct block_info *to)
{
    if (shadow_top(tracker)->routine == to->routine)
        return;
    bool is_new_unnamed = routine_of(tracker, to->routine)->kind == ROUTINE_UNNAMED &&
                          !find_routine(tracker, to->routine, chain_base(tracker));
    if (to->is_start || is_new_unnamed)
        tail_call(tracker, to);
    else
        follow_continuation(tracker, to);
}

static void call(struct call_tracker *tracker, struct block_info *to, uint64_t return_address)
{
    const struct activation *all = tracker->stack->activations.items;
    enum routine_kind kind = routine_of(tracker, to->routine)->kind;
    bool is_within = shadow_top(tracker)->routine == to->routine;
    bool is_to_middle = kind == ROUTINE_FUNCTION && !to->is_start;
    struct activation callee = {
        .routine = to->routine,
        .frame = is_within && is_to_middle ? 0 : shadow_frame_at(tracker, to),
        .entry = ENTRY_CALL,
        .may_be_jump = is_to_middle || (is_within && kind == ROUTINE_UNNAMED &&
                                        to->may_be_jump_target && !to->is_start),
        .return_address = return_address};
    /* This call never returns, and what follows it is often a landing pad. */
    if (routine_of(tracker, to->routine)->role == ROLE_RESUME)
        callee.return_address = 0;
    /* A call that comes again before its return address was saved is a jump in a loop. */
    for (uint32_t i = shadow_depth(tracker); callee.may_be_jump && i-- > 0 && all[i].may_be_jump;) {
        if (all[i].return_address == return_address) {
            shadow_pop_to(tracker, i);
            break;
        }
    }
    landing_see_call(tracker, to);
    shadow_push(tracker, callee, true);
}

static void return_from(struct call_tracker *tracker, uint32_t depth, struct block_info *to)
{
    /* A landing pad can also follow the call that threw, and yet run in an outer activation. */
    uint32_t unwound = depth <= chain_base(tracker) ? landing_unwound_depth(tracker, to) : 0;
    if (unwound > 0) {
        shadow_pop_to(tracker, unwound);
        return;
    }
    routine_id callee = tracker->stack->activations.items[depth - 1].routine;
    to->follows_setjmp |= routine_of(tracker, callee)->role == ROLE_SETJMP;
    shadow_pop_to(tracker, depth - 1);
    if (depth > 1)
        follow_continuation(tracker, to);
    else
        shadow_restart(tracker, to, false);
}

/* A return to a function that is not on the stack: to a caller from before the trace, or onto
 * another stack. But interpreters also use return instructions to jump. So open calls are given up
 * only when the code that such a return led to also makes an unmatched return. */
static void return_elsewhere(struct call_tracker *tracker, struct block_info *to)
{
    const struct activation *all = tracker->stack->activations.items;
    bool is_repeated = shadow_top(tracker)->is_from_unmatched_return;
    /* In user mode no caller is from before the trace, so this is a coroutine going back up its own
     * stack. */
    if (tracker->counter.is_user_mode && is_repeated)
        shadow_pop_to(tracker, shadow_depth(tracker) - 1);
    uint32_t depth = shadow_depth(tracker);
    if (tracker->counter.is_user_mode ||
        (all[chain_base(tracker)].entry == ENTRY_CALL && !is_repeated &&
         !routine_of(tracker, to->routine)->is_kernel)) {
        follow_continuation(tracker, to);
        shadow_top(tracker)->is_from_unmatched_return = shadow_depth(tracker) > depth;
        return;
    }
    while (depth > 0 && all[depth - 1].entry != ENTRY_EXCEPTION)
        depth--;
    if (depth == 0) {
        /* In the kernel, calls that never return mean a switch of tasks that was not reported. */
        bool is_switch = routine_of(tracker, to->routine)->is_kernel && chain_base(tracker) > 0;
        shadow_restart(tracker, to, !to->is_start && !is_switch);
        return;
    }
    shadow_pop_to(tracker, depth);
    follow_continuation(tracker, to);
}

/* A return that matches no call: longjmp, a C++ exception, or the end of a signal handler. */
static void nonlocal_return(struct call_tracker *tracker, struct block_info *to)
{
    const struct routine *routine = routine_of(tracker, to->routine);
    uint32_t base = chain_base(tracker);
    uint32_t depth = to->is_start ? 0 : landing_depth(tracker, to);
    bool is_named = routine->kind == ROUTINE_FUNCTION;
    if (tracker->stack->activations.items[base].entry == ENTRY_HANDLER && !(depth && is_named)) {
        shadow_pop_to(tracker, base);
        shadow_top(tracker)->routine = to->routine;
    } else if (depth > 0) {
        shadow_pop_to(tracker, depth);
    } else if (to->is_start && !routine->is_kernel) {
        jump(tracker, to);
    } else if (!is_named || shadow_top(tracker)->routine != to->routine) {
        return_elsewhere(tracker, to);
    }
}

/* Unlike a return, a computed jump does not unwind to a function just for being on the stack: an
 * interpreter that has been entered again jumps to the same handlers as its outer instance. It
 * unwinds only if there is also a sign of longjmp or of an unwinder. */
static void computed_jump(struct call_tracker *tracker, const struct block_info *from,
                          struct block_info *to)
{
    uint32_t base = chain_base(tracker);
    const struct activation *first = &tracker->stack->activations.items[base];
    uint32_t depth =
        first->entry == ENTRY_CALL && first->return_address == to->address ? base + 1 : 0;
    bool may_unwind = shadow_top(tracker)->routine != to->routine && !to->is_start;
    if (depth == 0 && may_unwind)
        depth = find_call(tracker, to->address);
    if (depth > 0)
        return_from(tracker, depth, to);
    else if (may_unwind && (from->switches_stack || to->follows_setjmp) &&
             (depth = landing_depth(tracker, to)) > 0)
        shadow_pop_to(tracker, depth);
    else if (to->is_start && from->exit.kind == EXIT_COMPUTED)
        /* even to its own function, since a loop would have a fixed target */
        tail_call(tracker, to);
    else
        jump(tracker, to);
}

/* The call or jump that reached a stub now reaches what the stub stands for. With lazy binding, the
 * first call goes through the dynamic linker's resolver, and the stub waits for it. */
static bool leave_stub(struct call_tracker *tracker, const struct block_info *from,
                       struct block_info *to)
{
    if (shadow_top(tracker)->is_resolver && from->exit.kind == EXIT_COMPUTED)
        shadow_pop_to(tracker, shadow_depth(tracker) - 1);
    struct activation stub = *shadow_top(tracker);
    if (routine_of(tracker, stub.routine)->kind != ROUTINE_STUB || shadow_depth(tracker) == 1)
        return false;
    if (routine_of(tracker, to->routine)->kind == ROUTINE_STUB)
        return true;
    if (from->is_plt_header) {
        shadow_enter(tracker, to, ENTRY_JUMP, true);
        shadow_top(tracker)->is_resolver = shadow_top(tracker)->routine == to->routine;
        return true;
    }
    shadow_pop_to(tracker, shadow_depth(tracker) - 1);
    if (stub.entry == ENTRY_CALL)
        call(tracker, to, stub.return_address);
    else if (stub.entry == ENTRY_JUMP && to->is_start)
        tail_call(tracker, to);
    else if (stub.entry == ENTRY_JUMP)
        computed_jump(tracker, from, to);
    else
        shadow_enter(tracker, to, stub.entry, true);
    return true;
}

static void dispatch(struct call_tracker *tracker, struct transfer transfer, struct block_info *to)
{
    const struct block_info *from = &tracker->code.blocks[transfer.from];
    uint32_t depth;
    if (transfer.kind == EXIT_CALL)
        call(tracker, to, exit_return_address(&from->exit));
    else if (transfer.kind == EXIT_RETURN && (depth = find_call(tracker, to->address)) > 0)
        return_from(tracker, depth, to);
    else if (transfer.kind == EXIT_RETURN)
        nonlocal_return(tracker, to);
    else if (leave_stub(tracker, from, to))
        return;
    else if (transfer.kind == EXIT_COMPUTED)
        computed_jump(tracker, from, to);
    else
        jump(tracker, to);
}

void follow_transfer(struct call_tracker *tracker, struct transfer transfer, struct block_info *to)
{
    /* Falling through means that the condition failed, unless a call's target lies right there. */
    if (to->address == exit_of(tracker, transfer)->next &&
        !(transfer.kind == EXIT_CALL && to->is_start &&
          to->routine != shadow_top(tracker)->routine))
        transfer.kind = EXIT_PLAIN;
    bool has_method = UNLIKELY(tracker->stack->waiting_method.address != 0) &&
                      !routine_of(tracker, to->routine)->is_kernel;
    if (has_method && transfer.kind == EXIT_CALL)
        shadow_apply_method(tracker);
    dispatch(tracker, transfer, to);
    if (has_method && transfer.kind != EXIT_PLAIN)
        shadow_apply_method(tracker);
}
