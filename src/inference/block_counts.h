/* How often each block ran and what it cost, for profile->code.blocks. */
#ifndef INFERENCE_BLOCK_COUNTS_H
#define INFERENCE_BLOCK_COUNTS_H

#include "inference/block_contexts.h"

/* Runs of a block in one context, which have not yet been added to the profile. */
struct block_count {
    uint64_t context_key;
    uint64_t runs, cycles;
    uint32_t context, slot_count;
};

struct block_counts {
    ARRAY(struct block_count) by_block;
};

void block_counts_add(struct block_counts *counts, struct block_contexts *contexts,
                      struct call_tracker *tracker, struct same_frame_run run);

/* Adds all that is left to the profile. */
void block_counts_finish(struct block_counts *counts, const struct block_contexts *contexts,
                         struct profile *profile);

#endif
