/* Self and total weights in one metric, for the usual groupings of the tree's nodes. */
#ifndef ANALYSIS_TALLY_H
#define ANALYSIS_TALLY_H

#include "analysis/ledger.h"

/* Each of these returns an array that the caller frees, or NULL when memory runs out. */

/* By node: its weight and that of all above it. */
uint64_t *tally_subtrees(const struct profile *profile, size_t metric);

/* By thread. */
uint64_t *tally_threads(const struct profile *profile, size_t metric);

/* By node: the nearest node below it with the same function, or 0. */
node_id *tally_recursions(const struct profile *profile);

/* By group. `groups` gives each node's, which is below `group_count`; 0 is for those left out. */
struct tally *tally_groups(const struct profile *profile, size_t metric, const uint32_t *groups,
                           size_t group_count);

/* The same, where `groups` gives each frame's. */
struct tally *tally_frames(const struct profile *profile, size_t metric, const uint32_t *groups,
                           size_t group_count);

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
