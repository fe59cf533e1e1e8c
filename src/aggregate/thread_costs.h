/* The cost of every function, or of every edge, in every metric: for each thread and for all. */
#ifndef AGGREGATE_THREAD_COSTS_H
#define AGGREGATE_THREAD_COSTS_H

#include "aggregate/group_costs.h"

enum thread_cost_kind { BY_FUNCTION, BY_EDGE, THREAD_COST_KINDS };

struct thread_cost_row {
    function_id caller; /* 0 unless it is an edge */
    function_id function;
    uint32_t next;   /* of the same thread; 0 after the last */
    uint32_t pooled; /* the same row for all threads; 0 if this is that row */
};

/* Starts as {0}. */
struct thread_costs {
    enum thread_cost_kind kind;
    ARRAY(struct thread_cost_row) rows; /* from 1; they are the groups of `group_costs` */
    uint32_t *first_rows;               /* by thread, where 0 is all of them */
    uint32_t *row_counts;               /* by thread, where 0 is all of them */
    struct group_costs group_costs;
};

/* Builds the costs by function and by edge, in one pass. False when memory runs out. Free them
 * either way. */
bool thread_costs_build(struct thread_costs thread_costs[THREAD_COST_KINDS],
                        const struct compressed_tree *compressed);
void thread_costs_free(struct thread_costs *thread_costs);

#endif
