/* Self and total weights by function, by edge, or by any other grouping of the tree's nodes. */
#ifndef ANALYSIS_TALLY_H
#define ANALYSIS_TALLY_H

#include "model/profile.h"

struct tally {
    uint64_t self;  /* with the group on top of the stack */
    uint64_t total; /* with it anywhere on the stack, counted once under recursion */
    uint64_t calls;
};

static inline bool tally_is_empty(const struct tally *tally)
{
    return tally->total == 0 && tally->calls == 0;
}

/* Each of these returns an array that the caller frees, or NULL when memory runs out. */

/* By node: its weight and that of all above it. */
uint64_t *tally_subtrees(const struct profile *profile, size_t metric);

/* By group. `groups` gives each node's, which is below `group_count`; 0 is for those left out. */
struct tally *tally_groups(const struct profile *profile, size_t metric, const uint32_t *groups,
                           size_t group_count);

/* By node: the nearest node below it with the same function, or 0. */
node_id *tally_recursions(const struct profile *profile);

/* By function. */
struct tally *tally_functions(const struct profile *profile, size_t metric);

struct edge {
    function_id caller, callee;
    struct tally tally;
};

typedef ARRAY(struct edge) edge_list;

/* Every pair of functions that are neighbours in some stack. False when memory runs out. */
bool tally_edges(const struct profile *profile, size_t metric, edge_list *edges);

#endif
