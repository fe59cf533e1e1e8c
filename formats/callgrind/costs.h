/* A profile as callgrind's format sees it: no stacks, but what each line costs itself, and what its
 * calls to each callee cost.
 *
 * Readers take a function's total to be the sum of the calls to it. So a recursive call has its
 * count but no cost, which the outermost call has already. And a function that is both outermost
 * and called gets a caller named "(root)". */
#ifndef FORMATS_CALLGRIND_COSTS_H
#define FORMATS_CALLGRIND_COSTS_H

#include "model/profile.h"

struct callgrind_cost {
    function_id function, callee; /* `callee` is 0 for the line's own cost */
    const char *file;             /* empty if unknown */
    uint32_t line;
    uint64_t calls;
    size_t first_weight; /* there is one for each metric */
};

/* Starts as {0}. */
struct callgrind_costs {
    ARRAY(struct callgrind_cost) lines; /* by function, then by callee */
    ARRAY(uint64_t) weights;
};

/* Sets profile->failure when memory runs out. Free `costs` either way. */
bool callgrind_costs_sum(struct callgrind_costs *costs, struct profile *profile);
void callgrind_costs_free(struct callgrind_costs *costs);

#endif
