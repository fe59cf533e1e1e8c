/* How often each block ran, and the cycles that each of its slots took. */
#ifndef CLASSIC_BLOCK_COSTS_H
#define CLASSIC_BLOCK_COSTS_H

#include "classic/disjoint_blocks.h"
#include "formats/qtrace/slot_times.h"
#include "formats/qtrace/trace.h"

struct block_costs {
    disjoint_block_list blocks;  /* the most cycles first */
    ARRAY(uint64_t) slot_cycles; /* see disjoint_block.first_slot */
};

/* Reads the trace to its end. Unless `is_exact`, blocks are cut where they overlap, and the last
 * instruction of the trace counts as one cycle. False when memory runs out; free `costs` either
 * way. */
bool block_costs_measure(struct block_costs *costs, struct qtrace *trace, struct slot_times *times,
                         bool is_exact);
void block_costs_free(struct block_costs *costs);

#endif
