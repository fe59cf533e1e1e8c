/* The call tree with runs of only children collapsed, as in a radix tree. Reports sum over this.
 *
 * Deep stacks make most nodes of a large tree mere links: they have one child, and no weight of
 * their own. A chain is a run of such nodes together with the node that ends it, which is one that
 * has weight, or several children, or none. Here 7 nodes, with weights in brackets, make 3 chains:
 *
 *     main - run - loop -+- parse - lex (5)        chain 2: main run loop    weight 0, total 8
 *                        +- draw - blit (3)        chain 3: parse lex        weight 5, total 5
 *                                                  chain 4: draw blit        weight 3, total 3
 *
 * Every node of a chain has the same total, so a total is worked out once for each chain. Chains
 * are numbered depth first, so the descendants of one are the range up to its `end`: 3 and 4 for
 * chain 2. That turns "is this a recursive call?" into a comparison of two numbers.
 *
 * Chain 0 stands for no node, and its children are the threads' roots, such as chain 1 here. A
 * chain's nodes have consecutive numbers, since the tree adds the rest of a new stack at once. */
#ifndef AGGREGATE_COMPRESSED_TREE_H
#define AGGREGATE_COMPRESSED_TREE_H

#include "model/profile.h"

typedef uint32_t chain_id;

/* Only the last node of a chain has weights, or children in other chains. */
struct chain {
    node_id first, last;
    chain_id end; /* its descendants are the chains after it and before this one */
};

struct compressed_tree {
    const struct profile *profile;
    struct chain *items;
    chain_id count;
    chain_id *roots;                             /* by thread */
    size_t metrics[LIMIT_METRICS], metric_count; /* the metrics that have weights here */
    /* By metric and then by chain: its own weight, and its total with all its callees. */
    uint64_t *weights[LIMIT_METRICS], *totals[LIMIT_METRICS];
};

/* Gives weights to `metric` and `calls`, or with NO_METRIC to every metric.
 * False when memory runs out. Free the compressed tree either way. */
bool compress_tree(struct compressed_tree *compressed, const struct profile *profile,
                   size_t metric);
void compressed_tree_free(struct compressed_tree *compressed);

/* Prefetches for a pass through the nodes of all chains. The chains lie all over memory, and
 * waiting for each in turn would take most of the time. */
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
