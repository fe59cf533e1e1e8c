/* The cost of single blocks and instructions, for the commands that ask for it. */
#ifndef FORMATS_QTRACE_STACKS_DETAIL_H
#define FORMATS_QTRACE_STACKS_DETAIL_H

#include "formats/qtrace/stacks/itemizer.h"

/* Runs of a block that have not yet been added to its entry in profile->code. */
struct block_count {
    uint64_t owner;
    uint64_t runs, cycles;
    uint32_t use, slot_count;
};

struct detail {
    struct block_uses uses;
    struct itemizer itemizer;         /* with NEED_LINES or NEED_INSTRUCTIONS */
    ARRAY(struct block_count) counts; /* by block, with NEED_BLOCKS */
};

/* Close it either way. */
bool detail_open(struct detail *detail, const struct trace *trace, unsigned needs,
                 struct error *error);

/* Counts the executions of a stay by block. */
void detail_count(struct detail *detail, struct follower *follower, struct stay stay);

/* Hands the blocks and instructions over to the profile. */
void detail_finish(struct detail *detail, struct profile *profile);
void detail_close(struct detail *detail);

#endif
