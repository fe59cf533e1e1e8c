/* Decides what it means when control passes from one block to the next in the same processor mode:
 * a call, a return, a tail call, a longjmp, or nothing. The stack is not empty. */
#ifndef INFERENCE_CALL_RULES_H
#define INFERENCE_CALL_RULES_H

#include "inference/shadow_stack.h"

void follow_transfer(struct call_tracker *tracker, struct transfer transfer, struct block_info *to);

/* For a transfer that is known to be neither a call nor a return. If `to` is in another routine,
 * that is either one that jumped here, or is pushed without counting as a call. */
void follow_continuation(struct call_tracker *tracker, struct block_info *to);

#endif
