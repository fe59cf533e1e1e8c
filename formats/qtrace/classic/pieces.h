/* Blocks as bb2sym and bbprof list them: in order of address, and each cut off where the next one
 * starts. What is cut off counts as part of the blocks that it ran on into. */
#ifndef FORMATS_QTRACE_CLASSIC_PIECES_H
#define FORMATS_QTRACE_CLASSIC_PIECES_H

#include "formats/qtrace/blocks.h"

struct piece {
    uint32_t block, address, slot_count;
    bool runs_on;      /* into the next piece */
    size_t first_slot; /* when the slots of all pieces are numbered in order */
    uint64_t runs, cycles;
};

typedef ARRAY(struct piece) piece_list;

/* One piece for each block; with `keeps_whole`, none is cut. False when memory runs out. */
bool pieces_cut(piece_list *pieces, const struct block_table *table, bool keeps_whole);

#endif
