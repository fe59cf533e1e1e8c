/* The cost of single blocks and instructions, for the commands that ask for it. */
#ifndef FORMATS_QTRACE_STACKS_DETAIL_H
#define FORMATS_QTRACE_STACKS_DETAIL_H

#include "formats/qtrace/slot_times.h"
#include "formats/qtrace/stacks/native.h"

enum { NEEDS_DETAIL = NEED_LINES | NEED_BLOCKS | NEED_INSTRUCTIONS };

/* One block, as part of one function in one thread. */
struct block_use {
    routine_id routine; /* or 0 if that does not settle the function, as in unnamed code */
    function_id function;
    thread_id thread;
    uint32_t block_index;       /* in profile->code, with NEED_BLOCKS */
    uint32_t first_instruction; /* in `instructions` */
    bool has_lines;
    bool is_timed; /* its instructions have to be told apart */
};

/* Runs of a block that have not yet been added to its entry in profile->code. */
struct block_count {
    uint64_t owner; /* the thread and the frame that they were in */
    uint64_t runs, cycles;
    uint32_t use, slot_count;
};

struct detail {
    unsigned needs;
    struct slot_times times;
    struct slot_schedule *schedule;
    uint64_t untimed_count; /* executions that qtrace.insn does not account for */
    ARRAY(struct block_use) uses;
    struct interner use_keys;
    uint32_t *latest_use;             /* by block */
    ARRAY(struct block_count) counts; /* by block, with NEED_BLOCKS */
    ARRAY(struct instruction) instructions;
};

/* Close it either way. */
bool detail_open(struct detail *detail, const struct trace *trace, unsigned needs,
                 struct error *error);

/* Accounts for one execution, of which `slot_count` slots were begun, and moves the meter past it.
 */
void detail_observe(struct detail *detail, struct follower *follower, struct execution execution,
                    uint32_t slot_count);

/* Counts the executions in [first, end), which are all in the top activation. The last of them
 * lacks `cut_slot_count` slots. */
void detail_count(struct detail *detail, struct follower *follower, const struct execution *first,
                  const struct execution *end, uint32_t cut_slot_count);

/* Hands the blocks and instructions over to the profile, and notes what is only estimated. */
void detail_finish(struct detail *detail, struct profile *profile);
void detail_close(struct detail *detail);

#endif
