/* Pushes and pops activations, and keeps the visible stack in step. */
#include "inference/shadow_stack.h"

frame_id shadow_frame_at(struct call_tracker *tracker, struct block_info *block)
{
    bool is_stub = routine_of(tracker, block->routine)->kind == ROUTINE_STUB;
    return is_stub && shadow_depth(tracker) > 0 ? 0 : code_map_entry_frame(&tracker->code, block);
}

void shadow_push(struct call_tracker *tracker, struct activation activation, bool is_call)
{
    struct profile *profile = tracker->counter.profile;
    if (UNLIKELY(shadow_depth(tracker) == LIMIT_STACK_FRAMES))
        error_record(&profile->failure, ERROR_INPUT,
                     "a stack is deeper than %u frames, which is the limit", LIMIT_STACK_FRAMES);
    struct shadow_stack *stack = tracker->stack;
    if (!profile_check(profile, ARRAY_PUSH(&stack->activations, activation)))
        return;
    if (stack->counted_depth == 0 && routine_of(tracker, activation.routine)->is_counted)
        stack->counted_depth = shadow_depth(tracker);
    if (activation.frame != 0 && shadow_is_counting(tracker))
        visible_push_native(&tracker->counter, activation.frame, shadow_depth(tracker), is_call);
}

void shadow_enter(struct call_tracker *tracker, struct block_info *block, enum entry entry,
                  bool is_call)
{
    struct activation activation = {
        .routine = block->routine, .frame = shadow_frame_at(tracker, block), .entry = entry};
    shadow_push(tracker, activation, is_call);
}

void shadow_pop_to(struct call_tracker *tracker, uint32_t depth)
{
    tracker->stack->activations.count = depth;
    if (tracker->stack->counted_depth > depth)
        tracker->stack->counted_depth = 0;
    visible_pop_native(&tracker->counter, depth + 1);
}

void shadow_restart(struct call_tracker *tracker, struct block_info *block, bool is_caller)
{
    bool has_unknown_caller =
        shadow_depth(tracker) > 0 && tracker->stack->activations.items[0].entry == ENTRY_UNKNOWN;
    shadow_pop_to(tracker, 0);
    tracker->stack->visible.is_revealing = is_caller && has_unknown_caller;
    shadow_enter(tracker, block, ENTRY_UNKNOWN, false);
}

void shadow_clear(struct call_tracker *tracker, struct shadow_stack *stack, bool only_methods)
{
    visible_clear(&tracker->counter, &stack->visible, only_methods);
    stack->waiting_method.address = 0;
    if (!only_methods) {
        stack->activations.count = stack->counted_depth = 0;
        stack->has_execed = false;
        stack->pending = (struct transfer){0};
    }
}

void shadow_inherit(struct call_tracker *tracker, struct shadow_stack *child, uint32_t first_depth,
                    uint32_t last_depth)
{
    for (uint32_t depth = first_depth; depth <= last_depth; depth++)
        profile_check(
            tracker->counter.profile,
            ARRAY_PUSH(&child->activations, tracker->stack->activations.items[depth - 1]));
    if (first_depth > 1 && child->activations.count > 0)
        child->activations.items[0].entry = ENTRY_UNKNOWN;
    child->counted_depth = tracker->stack->counted_depth;
    visible_inherit(&tracker->counter, &child->visible, first_depth, last_depth);
}

void shadow_apply_method(struct call_tracker *tracker)
{
    struct waiting_method method = tracker->stack->waiting_method;
    if (method.address == 0)
        return;
    tracker->stack->waiting_method.address = 0;
    if (method.is_entry)
        visible_push_method(&tracker->counter, method.frame, method.address);
    else if (!visible_pop_method(&tracker->counter, method.address))
        tracker->unmatched_method_count++;
}
