/* Shares the cycles of executions among their lines and instructions, by qtrace.insn.
 *
 * Lines change every few instructions, so it would be slow to move the stack each time. Unless a
 * timeline has to show every move, a block's executions are only counted while they have one caller
 * and one pattern of times, and their cycles then go straight to the nodes of its lines. */
#ifndef FORMATS_QTRACE_STACKS_ITEMIZER_H
#define FORMATS_QTRACE_STACKS_ITEMIZER_H

#include "formats/qtrace/slot_times.h"
#include "formats/qtrace/stacks/uses.h"

/* A block's latest use, and the executions that have not yet been shared among its parts. */
struct block_backlog {
    uint64_t owner;
    node_id caller; /* the parent of its parts' nodes, or 0 if they have none */
    node_id last_node;
    struct gap_pattern pattern;
    uint32_t first_part, part_count;
    bool is_in_kernel;
};

struct itemizer {
    struct block_uses *uses;
    struct slot_times times;
    struct slot_schedule *schedule;
    ARRAY(struct block_backlog) backlogs; /* by block */
    uint64_t untimed_count;               /* executions that qtrace.insn does not account for */
};

/* Close it either way. One that is {0} can be finished and closed too. */
bool itemizer_open(struct itemizer *itemizer, struct block_uses *uses, const struct trace *trace,
                   struct error *error);

/* Moves the meter past a stay. */
void itemize(struct itemizer *itemizer, struct follower *follower, struct stay stay);

/* Puts all that is left in the profile, and notes what is only estimated. */
void itemizer_finish(struct itemizer *itemizer, struct profile *profile);
void itemizer_close(struct itemizer *itemizer);

#endif
