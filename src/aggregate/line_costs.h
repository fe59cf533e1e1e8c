/* The lines and instructions that have a cost, in the order of a listing. */
#ifndef AGGREGATE_LINE_COSTS_H
#define AGGREGATE_LINE_COSTS_H

#include "aggregate/costs.h"

/* A line of one function, or one of the instructions of that line. */
struct line_cost {
    function_id function;
    const char *file;
    uint32_t line; /* 0 for the code that has no line */
    struct cost cost;
    bool is_instruction;
    struct instruction instruction; /* the sum over threads and recordings */
};

typedef ARRAY(struct line_cost) line_cost_list;

/* Sorted by function, file and line; a line comes before its instructions, and those by address.
 * False when memory runs out. */
bool line_costs_gather(const struct profile *profile, size_t metric, line_cost_list *line_costs);

#endif
