/* A use is one block, as part of one function in one thread. Its parts are the stretches of its
 * slots whose costs have to be told apart: its instructions, or else its source lines. */
#ifndef FORMATS_QTRACE_STACKS_USES_H
#define FORMATS_QTRACE_STACKS_USES_H

#include "formats/qtrace/stacks/native.h"

/* Executions in [first, end) that are all in the top activation. */
struct stay {
    const struct execution *first, *end;
    uint32_t cut_slot_count; /* which the last of them lacks */
};

struct block_part {
    frame_id frame;
    node_id node; /* for the itemizer */
    uint32_t slot_count;
};

struct block_use {
    uint32_t block_index; /* in profile->code, with NEED_BLOCKS */
    uint32_t first_part, part_count;
};

/* Start it with `needs`, and the rest zero. */
struct block_uses {
    unsigned needs;
    ARRAY(struct block_use) all; /* from 1 */
    struct interner keys;
    ARRAY(struct block_part) parts;
    ARRAY(struct instruction) instructions; /* by part, with NEED_INSTRUCTIONS */
};

/* The thread and the frame in which the top activation runs a block. It is never 0, and settles the
 * use of that block and of all others of the routine. */
uint64_t use_owner(const struct follower *follower, uint32_t block);

/* The number of a block's use by its owner, or 0 after a failure. */
uint32_t uses_find(struct block_uses *uses, struct follower *follower, uint32_t block);

void uses_free(struct block_uses *uses);

#endif
