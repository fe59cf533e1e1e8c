/* How often each block ran, and the cycles that each of its slots took. */
#ifndef FORMATS_QTRACE_CLASSIC_BLOCK_COSTS_H
#define FORMATS_QTRACE_CLASSIC_BLOCK_COSTS_H

#include "formats/qtrace/classic/pieces.h"
#include "formats/qtrace/slot_times.h"
#include "formats/qtrace/trace.h"

struct block_costs {
    piece_list pieces;           /* the most cycles first */
    ARRAY(uint64_t) slot_cycles; /* see piece.first_slot */
};

/* Reads the trace to its end. Unless `is_exact`, blocks are cut where they overlap, and the last
 * instruction of the trace counts as one cycle. False when memory runs out; free them either way.
 */
bool block_costs_measure(struct block_costs *costs, struct trace *trace, struct slot_times *times,
                         bool is_exact);
void block_costs_free(struct block_costs *costs);

#endif
