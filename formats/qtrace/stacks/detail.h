/* The cost of single blocks and instructions, for the commands that ask for it. */
#ifndef FORMATS_QTRACE_STACKS_DETAIL_H
#define FORMATS_QTRACE_STACKS_DETAIL_H

#include "formats/qtrace/slot_times.h"
#include "formats/qtrace/stacks/uses.h"

enum { NEEDS_DETAIL = NEED_LINES | NEED_BLOCKS | NEED_INSTRUCTIONS };

/* A block's use by its latest owner. */
struct owned_use {
    uint64_t owner;
    uint32_t first_part, part_count;
};

/* Runs of a block that have not yet been added to its entry in profile->code. */
struct block_count {
    uint64_t owner;
    uint64_t runs, cycles;
    uint32_t use, slot_count;
};

struct detail {
    struct block_uses uses;
    struct slot_times times;
    struct slot_schedule *schedule;
    uint64_t untimed_count;           /* executions that qtrace.insn does not account for */
    ARRAY(struct owned_use) owned;    /* by block, with NEED_LINES or NEED_INSTRUCTIONS */
    ARRAY(struct block_count) counts; /* by block, with NEED_BLOCKS */
};

/* Close it either way. */
bool detail_open(struct detail *detail, const struct trace *trace, unsigned needs,
                 struct error *error);

/* These two take executions in [first, end) that are all in the top activation. The last of them
 * lacks `cut_slot_count` slots. One moves the meter past them, line by line; the other counts. */
void detail_itemize(struct detail *detail, struct follower *follower, const struct execution *first,
                    const struct execution *end, uint32_t cut_slot_count);
void detail_count(struct detail *detail, struct follower *follower, const struct execution *first,
                  const struct execution *end, uint32_t cut_slot_count);

/* Hands the blocks and instructions over to the profile, and notes what is only estimated. */
void detail_finish(struct detail *detail, struct profile *profile);
void detail_close(struct detail *detail);

#endif
