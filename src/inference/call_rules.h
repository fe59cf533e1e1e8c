/* Decides what it means when control passes from one block to the next in the same processor mode:
 * a call, a return, a tail call, a longjmp, or nothing. The stack must not be empty. */
#ifndef INFERENCE_CALL_RULES_H
#define INFERENCE_CALL_RULES_H

#include "inference/shadow_stack.h"

void follow_transfer(struct call_tracker *tracker, struct transfer transfer, struct block_info *to);

/* Follows a transfer that is known to be neither a call nor a return. If `to` is in another
 * routine, the stack returns to that routine if it jumped here. Otherwise the routine is pushed,
 * without counting as a call. */
void follow_continuation(struct call_tracker *tracker, struct block_info *to);

/* The fast path of follow_transfer(), for the two commonest transfers: a call of a function's
 * start, and a return to the caller. Returns false for any other. The thread must be counted and
 * have its native frames shown, with no Java method on its stack or waiting. */
static inline bool follow_usual_transfer(struct call_tracker *tracker,
                                         const struct block_info *from, struct block_info *to)
{
    struct shadow_stack *stack = tracker->stack;
    size_t depth = stack->activations.count;
    struct activation *top = &stack->activations.items[depth - 1];
    if (UNLIKELY(to->address == from->exit.next || to->is_kernel != from->is_kernel))
        return false;
    if (from->exit.kind == EXIT_CALL && to->is_ordinary_callee && to->entry_frame != 0 &&
        depth < stack->activations.capacity && depth < LIMIT_STACK_FRAMES) {
        top[1] = (struct activation){.return_address = exit_return_address(&from->exit),
                                     .routine = to->routine,
                                     .frame = to->entry_frame,
                                     .entry = ENTRY_CALL};
        stack->activations.count++;
        visible_call(&tracker->counter, to->entry_frame, (uint32_t)depth + 1);
        return true;
    }
    if (from->exit.kind == EXIT_RETURN && top->return_address == to->address &&
        top->entry == ENTRY_CALL && depth > 1 && top[-1].routine == to->routine &&
        !top[-1].has_called_setjmp && depth != stack->counted_depth) {
        stack->activations.count--;
        visible_return(&tracker->counter, (uint32_t)depth);
        return true;
    }
    return false;
}

#endif
