/* Shares the cost of executions among their source lines and instructions.
 *
 * With lines, a frame of the profile is one line of a function, so the top frame changes every few
 * instructions. It would be slow to move the stack each time. So a block's executions are only
 * counted while they have one caller, and their cost later goes straight to the nodes of its lines.
 * Only when a timeline has to show every move does the stack move with each part of each block. */
#ifndef INFERENCE_LINE_ATTRIBUTION_H
#define INFERENCE_LINE_ATTRIBUTION_H

#include "inference/block_contexts.h"

/* Where the parts of a block were charged when it last ran. */
struct block_lines {
    uint64_t context_key;
    node_id caller; /* the parent of its parts' nodes, or 0 if they have none */
    node_id last_node;
    uint32_t first_part, part_count;
};

/* The state while one same_frame_run is shared among its lines. */
struct line_pass {
    struct call_tracker *tracker;
    struct block_contexts *contexts;
    uint64_t context_key;
    node_id caller;   /* the parent of its lines' nodes; 0 if it has none, or they are not shown */
    node_id reached;  /* the latest line, if the stack has yet to move there */
    bool shows_moves; /* a timeline is kept, so every execution goes through line_pass_step() */
};

struct line_pass line_pass_begin(struct call_tracker *tracker, struct block_contexts *contexts,
                                 uint32_t first_block);
/* Moves the stack to the latest line, from which the function may now call another. */
void line_pass_end(struct line_pass *pass);

/* These bring a block's `lines` up to date. Find its parts first, and then their nodes. */
void line_pass_find_parts(struct line_pass *pass, uint32_t block, struct block_lines *lines);
void line_pass_find_nodes(struct line_pass *pass, struct block_lines *lines);

/* Moves the stack to a part, and spends its cycles there. */
void line_pass_step(struct line_pass *pass, uint32_t part, uint64_t cycles, uint32_t slot_count);

/* Moves the clock past executions that are charged straight to their nodes, now or later. */
static inline void line_pass_skip(struct line_pass *pass, uint64_t cycles, uint64_t slot_count,
                                  node_id last_node)
{
    struct cycle_counter *counter = &pass->tracker->counter;
    counter->now += cycles;
    if (pass->caller != 0) {
        counter->since += cycles;
        pass->reached = last_node;
    } else {
        counter->instructions += slot_count;
    }
}

/* Adds to an instruction's counts, if those are wanted. */
static inline void charge_instruction(struct profile *profile, uint32_t part, uint64_t runs,
                                      uint64_t cycles)
{
    if (part < profile->code.instructions.count) {
        profile->code.instructions.items[part].runs += runs;
        profile->code.instructions.items[part].cycles += cycles;
    }
}

/* The uniform_* types and functions do the attribution for a trace in which every instruction costs
 * 1. */
struct uniform_backlog {
    struct block_lines lines;
    uint64_t runs; /* that have not been charged */
};

struct uniform_lines {
    ARRAY(struct uniform_backlog) by_block;
};

void uniform_lines_add(struct uniform_lines *uniform, struct call_tracker *tracker,
                       struct block_contexts *contexts, struct same_frame_run run);
/* Charges all that is left. */
void uniform_lines_finish(struct uniform_lines *uniform, struct block_contexts *contexts,
                          struct profile *profile);

#endif
