/* Self and total weights in one metric, for the usual groupings of the tree's nodes.
 *
 * This is the entry to src/aggregate, which computes the numbers that views and pictures show. Most
 * sums are one pass (group_costs.h) over a compressed copy of the call tree (compressed_tree.h).
 * merged_paths.h, flame.h and call_graph.h build the models of trees and pictures. */
#ifndef AGGREGATE_COSTS_H
#define AGGREGATE_COSTS_H

#include "aggregate/group_costs.h"

/* The functions that return an array return NULL when memory runs out. The caller frees it. */

/* By node: its weight and that of all its callees. */
uint64_t *sum_subtrees(const struct profile *profile, size_t metric);

/* By thread. */
uint64_t *sum_threads(const struct profile *profile, size_t metric);

/* By node: its nearest caller with the same function, or 0. */
node_id *find_recursions(const struct profile *profile);

/* By group. `groups` gives each node's group, less than `group_count`; 0 leaves the node out. */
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
