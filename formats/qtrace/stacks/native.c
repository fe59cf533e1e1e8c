#include "formats/qtrace/stacks/native.h"

void native_push(struct follower *follower, struct activation activation, bool is_call)
{
    struct profile *profile = follower->meter.profile;
    if (UNLIKELY(native_depth(follower) == LIMIT_STACK_FRAMES))
        error_record(&profile->failure, ERROR_INPUT,
                     "a stack is deeper than %u frames, which is the limit", LIMIT_STACK_FRAMES);
    if (profile_check(profile, ARRAY_PUSH(&follower->stack->activations, activation)) &&
        activation.frame != 0)
        show_native(&follower->meter, activation.frame, native_depth(follower), is_call);
}

static frame_id frame_of(struct follower *follower, struct site_details *site)
{
    bool is_stub = routine_of(follower, site->routine)->kind == ROUTINE_STUB;
    return is_stub && native_depth(follower) > 0 ? 0
                                                 : routines_entry_frame(&follower->routines, site);
}

void native_enter(struct follower *follower, struct site_details *site, enum entry entry,
                  bool is_call)
{
    struct activation activation = {
        .routine = site->routine, .frame = frame_of(follower, site), .entry = entry};
    native_push(follower, activation, is_call);
}

void native_pop_to(struct follower *follower, uint32_t depth)
{
    follower->stack->activations.count = depth;
    unshow_native(&follower->meter, depth + 1);
}

void native_restart(struct follower *follower, struct site_details *site, bool is_caller)
{
    bool has_unknown_caller =
        native_depth(follower) > 0 && follower->stack->activations.items[0].entry == ENTRY_OLDER;
    native_pop_to(follower, 0);
    follower->stack->shown.is_revealing = is_caller && has_unknown_caller;
    native_enter(follower, site, ENTRY_OLDER, false);
}

/* The index of the activation that the top chain of jumps began with. */
static uint32_t chain_base(const struct follower *follower)
{
    uint32_t index = native_depth(follower) - 1;
    while (index > 0 && follower->stack->activations.items[index].entry == ENTRY_JUMP)
        index--;
    return index;
}

/* Searches down from `above`, as far as the latest exception. Each gives the depth of what it
 * found, which is its index + 1, or 0. */
static uint32_t find_call(const struct follower *follower, uint32_t return_address)
{
    const struct activation *all = follower->stack->activations.items;
    for (uint32_t i = native_depth(follower); i-- > 0 && all[i].entry != ENTRY_EXCEPTION;)
        if (all[i].entry == ENTRY_CALL && all[i].return_address == return_address)
            return i + 1;
    return 0;
}

static uint32_t find_routine(const struct follower *follower, routine_id routine, uint32_t lowest)
{
    const struct activation *all = follower->stack->activations.items;
    for (uint32_t i = native_depth(follower) - 1;
         i-- > lowest && all[i + 1].entry != ENTRY_EXCEPTION;)
        if (all[i].routine == routine)
            return i + 1;
    return 0;
}

void native_drift(struct follower *follower, struct site_details *site)
{
    if (native_top(follower)->routine == site->routine)
        return;
    /* Coming back by a jump shows that a doubtful BL was one too. */
    const struct activation *all = follower->stack->activations.items;
    uint32_t lowest = native_depth(follower) - 1;
    while (lowest > 0 && (all[lowest].entry == ENTRY_JUMP || all[lowest].may_be_jump))
        lowest--;
    uint32_t depth = find_routine(follower, site->routine, lowest);
    if (depth > 0)
        native_pop_to(follower, depth);
    else
        native_enter(follower, site, ENTRY_JUMP, false);
}

/* It nests under the function that made it. When an edge comes again in one chain, the stack
 * unwinds to it, so that a loop of tail calls does not grow the stack. */
static void tail_call(struct follower *follower, struct site_details *site)
{
    const struct activation *all = follower->stack->activations.items;
    routine_id caller = native_top(follower)->routine;
    for (uint32_t i = native_depth(follower) - 1; i > 0 && all[i].entry == ENTRY_JUMP; i--) {
        if (all[i].routine == site->routine && all[i - 1].routine == caller) {
            native_pop_to(follower, i);
            break;
        }
    }
    native_enter(follower, site, ENTRY_JUMP, true);
}

static void jump(struct follower *follower, struct site_details *site)
{
    if (native_top(follower)->routine == site->routine)
        return;
    bool is_new_unnamed = routine_of(follower, site->routine)->kind == ROUTINE_UNNAMED &&
                          !find_routine(follower, site->routine, chain_base(follower));
    if (site->is_start || is_new_unnamed)
        tail_call(follower, site);
    else
        native_drift(follower, site);
}

static void call(struct follower *follower, struct site_details *site, uint32_t return_address)
{
    const struct activation *all = follower->stack->activations.items;
    enum routine_kind kind = routine_of(follower, site->routine)->kind;
    bool is_within = native_top(follower)->routine == site->routine;
    bool is_to_middle = kind == ROUTINE_FUNCTION && !site->is_start;
    struct activation callee = {
        .routine = site->routine,
        .frame = is_within && is_to_middle ? 0 : frame_of(follower, site),
        .entry = ENTRY_CALL,
        .may_be_jump =
            is_to_middle || (is_within && kind == ROUTINE_UNNAMED && site->may_be_jump_target),
        .return_address = return_address};
    /* A BL that comes again before anything has saved its return address is a jump in a loop. */
    for (uint32_t i = native_depth(follower);
         callee.may_be_jump && i-- > 0 && all[i].may_be_jump;) {
        if (all[i].return_address == return_address) {
            native_pop_to(follower, i);
            break;
        }
    }
    native_push(follower, callee, true);
}

static void return_from(struct follower *follower, uint32_t depth, struct site_details *site)
{
    native_pop_to(follower, depth - 1);
    if (depth > 1)
        native_drift(follower, site);
    else
        native_restart(follower, site, false);
}

/* A return to nowhere that is on the stack: to an older frame, or onto another stack. But
 * interpreters also use return instructions to jump, so calls that are open are given up only when
 * the code that it led to returns to nowhere as well. */
static void return_elsewhere(struct follower *follower, struct site_details *site)
{
    const struct activation *all = follower->stack->activations.items;
    uint32_t depth = native_depth(follower);
    if (all[chain_base(follower)].entry == ENTRY_CALL && !native_top(follower)->is_stray &&
        !routine_of(follower, site->routine)->is_kernel) {
        native_drift(follower, site);
        native_top(follower)->is_stray = native_depth(follower) > depth;
        return;
    }
    while (depth > 0 && all[depth - 1].entry != ENTRY_EXCEPTION)
        depth--;
    if (depth == 0) {
        /* In the kernel, calls that never return mean a switch of tasks that was not reported. */
        bool is_switch = routine_of(follower, site->routine)->is_kernel && chain_base(follower) > 0;
        native_restart(follower, site, !site->is_start && !is_switch);
        return;
    }
    native_pop_to(follower, depth);
    native_drift(follower, site);
}

/* A return that matches no call: longjmp, a C++ exception, or the end of a signal handler. */
static void leap(struct follower *follower, struct site_details *site)
{
    const struct routine *routine = routine_of(follower, site->routine);
    uint32_t base = chain_base(follower);
    uint32_t depth = site->is_start ? 0 : find_routine(follower, site->routine, 0);
    bool is_named = routine->kind == ROUTINE_FUNCTION;
    if (follower->stack->activations.items[base].entry == ENTRY_HANDLER && !(depth && is_named)) {
        native_pop_to(follower, base);
        native_top(follower)->routine = site->routine;
    } else if (depth > 0) {
        native_pop_to(follower, depth);
    } else if (site->is_start && !routine->is_kernel) {
        jump(follower, site);
    } else if (!is_named || native_top(follower)->routine != site->routine) {
        return_elsewhere(follower, site);
    }
}

/* Unlike a return, it never unwinds to a function just for being on the stack: an interpreter that
 * has been entered again jumps to the same handlers as the one beneath. */
static void computed_jump(struct follower *follower, struct site_details *site)
{
    uint32_t base = chain_base(follower);
    const struct activation *first = &follower->stack->activations.items[base];
    uint32_t depth =
        first->entry == ENTRY_CALL && first->return_address == site->address ? base + 1 : 0;
    if (depth == 0 && native_top(follower)->routine != site->routine && !site->is_start)
        depth = find_call(follower, site->address);
    if (depth > 0)
        return_from(follower, depth, site);
    else
        jump(follower, site);
}

/* The call or jump that reached a stub now reaches what the stub stands for. */
static bool leave_stub(struct follower *follower, struct site_details *site)
{
    struct activation stub = *native_top(follower);
    if (routine_of(follower, stub.routine)->kind != ROUTINE_STUB || native_depth(follower) == 1)
        return false;
    if (routine_of(follower, site->routine)->kind == ROUTINE_STUB)
        return true;
    native_pop_to(follower, native_depth(follower) - 1);
    if (stub.entry == ENTRY_CALL)
        call(follower, site, stub.return_address);
    else if (stub.entry == ENTRY_JUMP && site->is_start)
        jump(follower, site);
    else if (stub.entry == ENTRY_JUMP)
        computed_jump(follower, site);
    else
        native_enter(follower, site, stub.entry, true);
    return true;
}

static void transfer(struct follower *follower, struct block_exit exit, struct site_details *site)
{
    uint32_t depth;
    if (exit.kind == EXIT_CALL)
        call(follower, site, exit.return_address);
    else if (exit.kind == EXIT_RETURN && (depth = find_call(follower, site->address)) > 0)
        return_from(follower, depth, site);
    else if (exit.kind == EXIT_RETURN)
        leap(follower, site);
    else if (leave_stub(follower, site))
        return;
    else if (exit.kind == EXIT_COMPUTED)
        computed_jump(follower, site);
    else
        jump(follower, site);
}

void native_apply_method(struct follower *follower)
{
    struct native_stack *stack = follower->stack;
    if (!stack->has_waiting_method)
        return;
    stack->has_waiting_method = false;
    if (stack->waiting_method.action == METHOD_ENTER)
        show_method(&follower->meter, stack->waiting_frame, stack->waiting_method.address);
    else if (!unshow_method(&follower->meter, stack->waiting_method.address))
        follower->unmatched_method_count++;
}

void native_transfer(struct follower *follower, struct block_exit exit, struct site_details *site)
{
    /* Falling through means that the condition failed, unless a call's target lies right there. */
    if (site->address == exit.next && !(exit.kind == EXIT_CALL && site->is_start &&
                                        site->routine != native_top(follower)->routine))
        exit.kind = EXIT_PLAIN;
    bool has_method = UNLIKELY(follower->stack->has_waiting_method) &&
                      !routine_of(follower, site->routine)->is_kernel;
    if (has_method && exit.kind == EXIT_CALL)
        native_apply_method(follower);
    transfer(follower, exit, site);
    if (has_method && exit.kind != EXIT_PLAIN)
        native_apply_method(follower);
}
