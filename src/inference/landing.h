/* Where longjmp or a C++ exception lands.
 *
 * The address tells the function, but under recursion the stack has several activations of it, and
 * the trace has no stack pointer to tell them apart. These clues do, the best first:
 *
 * - longjmp lands in an activation that has called setjmp.
 * - The unwinders of libgcc and LLVM look up each frame, so their calls tell how far they went.
 * - An exception does not land again in the activation that has just finished its cleanup.
 *
 * Of the activations that remain, the innermost is taken. */
#ifndef INFERENCE_LANDING_H
#define INFERENCE_LANDING_H

#include "inference/shadow_stack.h"

/* Collects the clues. Call this when the innermost activation is about to call `callee`. */
void landing_see_call(struct call_tracker *tracker, const struct block_info *callee);

/* The depth of the activation that resumes at `to`, or 0 if that routine is not among the
 * callers. */
uint32_t landing_depth(struct call_tracker *tracker, const struct block_info *to);

/* The same, but 0 unless the unwinder was seen to stop at an activation of that routine. */
uint32_t landing_unwound_depth(struct call_tracker *tracker, const struct block_info *to);

#endif
