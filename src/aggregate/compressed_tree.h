/* The call tree in short. Most nodes of a large tree are mere links, with no weight and one child,
 * which has the next number. A chain is a run of those, and the node that ends it. All of its nodes
 * have the same total, so whatever is summed or kept for each node can be for each chain. */
#ifndef AGGREGATE_COMPRESSED_TREE_H
#define AGGREGATE_COMPRESSED_TREE_H

#include "model/profile.h"

typedef uint32_t chain_id;

/* Only its last node has weights, and children that are in other chains. */
struct chain {
    node_id first, last;
    chain_id end; /* its descendants follow it, up to this one */
};

/* Depth first, as in a tree_walk. Chain 0 is node 0, and its children are the threads' roots. */
struct compressed_tree {
    const struct profile *profile;
    struct chain *items;
    chain_id count;
    chain_id *roots;                             /* by thread */
    size_t metrics[LIMIT_METRICS], metric_count; /* those that count */
    /* By metric and then by chain: its own weight, and that with all above it. */
    uint64_t *weights[LIMIT_METRICS], *totals[LIMIT_METRICS];
};

/* `metric` is the one that counts beside `calls`, or NO_METRIC for all.
 * False when memory runs out. Free the chains either way. */
bool compress_tree(struct compressed_tree *compressed, const struct profile *profile,
                   size_t metric);
void compressed_tree_free(struct compressed_tree *compressed);

/* For a pass through the nodes of all chains. They lie all over memory, and to wait for each in
 * turn would take most of the time. */
static inline void compressed_tree_look_ahead(const struct compressed_tree *compressed,
                                              chain_id present)
{
    enum { CHAINS_AHEAD = 3, NODES_IN_CACHE_LINE = 64 / sizeof(struct node) };
    const struct chain *coming =
        &compressed->items[MIN_OF(present + CHAINS_AHEAD, compressed->count - 1)];
    for (node_id node = coming->first; node < coming->last; node += NODES_IN_CACHE_LINE)
        __builtin_prefetch(node_at(compressed->profile, node));
    __builtin_prefetch(node_at(compressed->profile, coming->last));
}

#endif
