/* Costs are kept for each (block, thread, function), since one block can run in several. Such a
 * triple is a context. Its parts are the ranges of the block whose costs have to be told apart: its
 * instructions, or else its source lines. */
#ifndef INFERENCE_BLOCK_CONTEXTS_H
#define INFERENCE_BLOCK_CONTEXTS_H

#include "inference/shadow_stack.h"

/* The executions in [first, end), during which the stack does not change. */
struct same_frame_run {
    const struct execution *first, *end;
    uint32_t cut_slot_count; /* how many slots of the last execution did not run */
};

struct block_part {
    frame_id frame;
    node_id node; /* of that frame under the block's latest caller: see line_attribution.h */
    uint32_t slot_count;
};

struct block_context {
    uint32_t block_index; /* in profile->code, with `wants_blocks` */
    uint32_t first_part, part_count;
};

struct block_contexts {
    bool wants_lines, wants_blocks, wants_instructions;
    ARRAY(struct block_context) all; /* from 1 */
    struct interner keys;
    /* With `wants_instructions`, each part is the instruction at its index in profile->code. */
    ARRAY(struct block_part) parts;
};

/* A key for the thread and the function in which a block runs now. It is never 0. While it is
 * unchanged, callers can reuse the context that they looked up for any block of the routine. */
uint64_t context_key(const struct call_tracker *tracker, uint32_t block);

/* The number of the context in which a block runs now, or 0 after a failure. */
uint32_t block_contexts_find(struct block_contexts *contexts, struct call_tracker *tracker,
                             uint32_t block);

void block_contexts_free(struct block_contexts *contexts);

#endif
