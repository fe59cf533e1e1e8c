/* Blocks as bb2sym and bbprof list them: in order of address, and each cut off where the next one
 * starts. What is cut off counts as part of the blocks that it ran on into. */
#ifndef CLASSIC_DISJOINT_BLOCKS_H
#define CLASSIC_DISJOINT_BLOCKS_H

#include "formats/qtrace/blocks.h"

struct disjoint_block {
    uint32_t block, address, slot_count;
    bool runs_on;      /* execution continues into the next block */
    size_t first_slot; /* its first slot's number among the slots of all disjoint blocks */
    uint64_t runs, cycles;
};

typedef ARRAY(struct disjoint_block) disjoint_block_list;

/* One entry for each block; with `keeps_whole`, none is cut. False when memory runs out. */
bool disjoint_blocks_cut(disjoint_block_list *blocks, const struct block_table *table,
                         bool keeps_whole);

#endif
