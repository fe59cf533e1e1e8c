/* Self and total weights in one metric, for the usual groupings of the tree's nodes. */
#ifndef AGGREGATE_COSTS_H
#define AGGREGATE_COSTS_H

#include "aggregate/group_costs.h"

/* Each of these returns an array that the caller frees, or NULL when memory runs out. */

/* By node: its weight and that of all its callees. */
uint64_t *sum_subtrees(const struct profile *profile, size_t metric);

/* By thread. */
uint64_t *sum_threads(const struct profile *profile, size_t metric);

/* By node: its nearest caller with the same function, or 0. */
node_id *find_recursions(const struct profile *profile);

/* By group. `groups` gives each node's, which is below `group_count`; 0 is for those left out. */
struct cost *sum_groups(const struct profile *profile, size_t metric, const uint32_t *groups,
                        size_t group_count);

/* By group, where `groups` gives the group of each frame, and not of each node. */
struct cost *sum_frames(const struct profile *profile, size_t metric, const uint32_t *groups,
                        size_t group_count);

/* By function. */
struct cost *sum_functions(const struct profile *profile, size_t metric);

struct edge {
    function_id caller, callee;
    struct cost cost;
};

typedef ARRAY(struct edge) edge_list;

/* Every pair of functions that are neighbours in some stack. False when memory runs out. */
bool sum_edges(const struct profile *profile, size_t metric, edge_list *edges);

#endif
