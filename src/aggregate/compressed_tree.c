/* Builds the compressed tree with linear passes and no recursion. A bit set marks the nodes that
 * end a chain, the sizes of subtrees give the depth-first numbers, and suffix sums give the
 * totals. */
#include "aggregate/compressed_tree.h"

enum { BLOCK_NODES = 64 };

/* Which of BLOCK_NODES nodes end a chain. */
struct block {
    uint64_t ends;
    uint32_t ends_before; /* in the blocks before it */
};

/* A chain before it has its depth-first number. Such chains are in the order of their nodes, so
 * parents come before their children. */
struct unplaced_chain {
    node_id last;
    uint32_t parent;     /* a node at first, and then the index of its chain */
    uint32_t size;       /* in chains, with its descendants */
    chain_id next_child; /* the number for its next child */
};

static void mark_end(struct block *blocks, node_id node)
{
    blocks[node / BLOCK_NODES].ends |= UINT64_C(1) << node % BLOCK_NODES;
}

static void mark_shape(const struct profile *profile, struct block *blocks)
{
    const struct call_tree *tree = &profile->tree;
    mark_end(blocks, (node_id)tree->nodes.count - 1);
    for (thread_id thread = 0; thread < profile->threads.count; thread++) {
        node_id root = thread_at(profile, thread)->root;
        mark_end(blocks, root);
        mark_end(blocks, root - (root > 0));
    }
    for (size_t i = 0; i < tree->forks.count; i++) {
        mark_end(blocks, tree->forks.items[i] - 1);
        mark_end(blocks, node_at(profile, tree->forks.items[i])->parent);
    }
}

static void mark_weights(const struct profile *profile, size_t metric, struct block *blocks)
{
    for (node_id first = 0; first < profile->tree.nodes.count; first += BLOCK_NODES) {
        uint64_t ends = 0;
        for (node_id node = (node_id)MIN_OF(first + BLOCK_NODES, profile->tree.nodes.count);
             node > first; node--)
            ends = ends << 1 | (node_weights(profile, node - 1)[metric] > 0);
        blocks[first / BLOCK_NODES].ends |= ends;
    }
}

static uint32_t count_ends(struct block *blocks, size_t block_count)
{
    uint32_t count = 0;
    for (size_t i = 0; i < block_count; i++) {
        blocks[i].ends_before = count;
        count += (uint32_t)__builtin_popcountll(blocks[i].ends);
    }
    return count;
}

static uint32_t index_of_chain(const struct block *blocks, node_id node)
{
    const struct block *block = &blocks[node / BLOCK_NODES];
    uint64_t earlier = block->ends & ((UINT64_C(1) << node % BLOCK_NODES) - 1);
    return block->ends_before + (uint32_t)__builtin_popcountll(earlier);
}

static void link_chains(const struct compressed_tree *compressed, const struct block *blocks,
                        struct unplaced_chain *unplaced)
{
    uint32_t count = 0;
    for (node_id block = 0; count < compressed->count; block++)
        for (uint64_t ends = blocks[block].ends; ends != 0; ends &= ends - 1)
            unplaced[count++] = (struct unplaced_chain){
                .last = block * BLOCK_NODES + (node_id)__builtin_ctzll(ends), .size = 1};
    for (uint32_t i = 1; i < count; i++)
        unplaced[i].parent = node_at(compressed->profile, unplaced[i - 1].last + 1)->parent;
    for (uint32_t i = count - 1; i > 0; i--) {
        unplaced[i].parent = index_of_chain(blocks, unplaced[i].parent);
        unplaced[unplaced[i].parent].size += unplaced[i].size;
    }
}

static void number_depth_first(struct compressed_tree *compressed, struct unplaced_chain *unplaced)
{
    const struct profile *profile = compressed->profile;
    compressed->items[0].end = compressed->count;
    unplaced[0].next_child = 1;
    for (uint32_t i = 1; i < compressed->count; i++) {
        struct unplaced_chain *chain = &unplaced[i];
        chain_id id = unplaced[chain->parent].next_child;
        unplaced[chain->parent].next_child += chain->size;
        chain->next_child = id + 1;
        compressed->items[id] =
            (struct chain){unplaced[i - 1].last + 1, chain->last, id + chain->size};
        if (chain->parent == 0)
            compressed->roots[node_at(profile, chain->last)->thread] = id;
    }
}

static bool add_weights(struct compressed_tree *compressed, size_t metric)
{
    uint64_t *weights = compressed->weights[metric] = calloc(compressed->count, sizeof *weights);
    uint64_t *totals = compressed->totals[metric] = calloc(compressed->count, sizeof *totals);
    if (!weights || !totals)
        return false;
    const struct chain *items = compressed->items;
    for (chain_id id = 0; id < compressed->count; id++)
        weights[id] = node_weights(compressed->profile, items[id].last)[metric];
    /* A chain's total is the sum from it to the last chain, less the sum from its `end` on. */
    uint64_t sum = 0;
    for (chain_id id = compressed->count; id-- > 0;)
        totals[id] = sum += weights[id];
    for (chain_id id = 0; id < compressed->count; id++)
        totals[id] -= items[id].end < compressed->count ? totals[items[id].end] : 0;
    return true;
}

static bool find_shape(struct compressed_tree *compressed)
{
    const struct profile *profile = compressed->profile;
    size_t block_count = profile->tree.nodes.count / BLOCK_NODES + 1;
    struct block *blocks = calloc(block_count, sizeof *blocks);
    if (!blocks)
        return false;
    mark_shape(profile, blocks);
    for (size_t i = 0; i < compressed->metric_count; i++)
        mark_weights(profile, compressed->metrics[i], blocks);
    compressed->count = count_ends(blocks, block_count);
    compressed->items = calloc(compressed->count, sizeof *compressed->items);
    compressed->roots = calloc(profile->threads.count, sizeof *compressed->roots);
    struct unplaced_chain *unplaced = calloc(compressed->count, sizeof *unplaced);
    bool ok = compressed->items && compressed->roots && unplaced;
    if (ok) {
        link_chains(compressed, blocks, unplaced);
        number_depth_first(compressed, unplaced);
    }
    free(unplaced);
    free(blocks);
    return ok;
}

bool compress_tree(struct compressed_tree *compressed, const struct profile *profile, size_t metric)
{
    *compressed = (struct compressed_tree){.profile = profile};
    for (size_t i = 0; i < profile->metric_count; i++)
        if (metric == NO_METRIC || i == metric || i == profile->calls_metric)
            compressed->metrics[compressed->metric_count++] = i;
    bool ok = find_shape(compressed);
    for (size_t i = 0; ok && i < compressed->metric_count; i++)
        ok = add_weights(compressed, compressed->metrics[i]);
    return ok;
}

void compressed_tree_free(struct compressed_tree *compressed)
{
    free(compressed->items);
    free(compressed->roots);
    for (size_t metric = 0; metric < LIMIT_METRICS; metric++) {
        free(compressed->weights[metric]);
        free(compressed->totals[metric]);
    }
}
