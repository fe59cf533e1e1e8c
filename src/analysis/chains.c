#include "analysis/chains.h"

enum { BLOCK_NODES = 64 };

/* Which of BLOCK_NODES nodes end a chain. */
struct block {
    uint64_t ends;
    uint32_t ends_before; /* in the blocks before it */
};

/* A chain, among others in the order of their nodes, where parents come first too. */
struct draft {
    node_id last;
    uint32_t parent;     /* a node at first, and then its draft */
    uint32_t size;       /* in chains, with its descendants */
    chain_id next_child; /* where that one goes */
};

static void mark_end(struct block *blocks, node_id node)
{
    blocks[node / BLOCK_NODES].ends |= UINT64_C(1) << node % BLOCK_NODES;
}

static void mark_ends(const struct profile *profile, struct block *blocks)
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
    const uint64_t *weights = node_weights(profile, 0);
    for (size_t i = 0, count = tree->nodes.count * profile->metric_count; i < count; i++)
        if (UNLIKELY(weights[i] > 0))
            mark_end(blocks, (node_id)(i / profile->metric_count));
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

static uint32_t draft_of(const struct block *blocks, node_id node)
{
    const struct block *block = &blocks[node / BLOCK_NODES];
    uint64_t earlier = block->ends & ((UINT64_C(1) << node % BLOCK_NODES) - 1);
    return block->ends_before + (uint32_t)__builtin_popcountll(earlier);
}

static void fill_drafts(const struct chains *chains, const struct block *blocks,
                        struct draft *drafts)
{
    uint32_t count = 0;
    for (node_id block = 0; count < chains->count; block++)
        for (uint64_t ends = blocks[block].ends; ends != 0; ends &= ends - 1)
            drafts[count++] = (struct draft){
                .last = block * BLOCK_NODES + (node_id)__builtin_ctzll(ends), .size = 1};
    for (uint32_t i = 1; i < count; i++)
        drafts[i].parent = node_at(chains->profile, drafts[i - 1].last + 1)->parent;
    for (uint32_t i = count - 1; i > 0; i--) {
        drafts[i].parent = draft_of(blocks, drafts[i].parent);
        drafts[drafts[i].parent].size += drafts[i].size;
    }
}

static void place_drafts(struct chains *chains, struct draft *drafts)
{
    const struct profile *profile = chains->profile;
    chains->items[0].end = chains->count;
    drafts[0].next_child = 1;
    for (uint32_t i = 1; i < chains->count; i++) {
        struct draft *draft = &drafts[i];
        chain_id id = drafts[draft->parent].next_child;
        drafts[draft->parent].next_child += draft->size;
        draft->next_child = id + 1;
        chains->items[id] = (struct chain){drafts[i - 1].last + 1, draft->last, id + draft->size};
        if (draft->parent == 0)
            chains->roots[node_at(profile, draft->last)->thread] = id;
    }
}

static bool add_weights(struct chains *chains)
{
    size_t metric_count = chains->profile->metric_count;
    chains->weights = calloc(chains->count, metric_count * sizeof *chains->weights);
    chains->totals = calloc(chains->count, metric_count * sizeof *chains->totals);
    if (!chains->weights || !chains->totals)
        return false;
    for (size_t metric = 0; metric < metric_count; metric++)
        for (chain_id id = 0; id < chains->count; id++)
            chains->weights[id * metric_count + metric] =
                node_weights(chains->profile, chains->items[id].last)[metric];
    memcpy(chains->totals, chains->weights, chains->count * metric_count * sizeof *chains->totals);
    for (chain_id id = chains->count; id-- > 0;)
        for (chain_id child = id + 1; child < chains->items[id].end;
             child = chains->items[child].end)
            for (size_t metric = 0; metric < metric_count; metric++)
                chains->totals[id * metric_count + metric] += chain_totals(chains, child)[metric];
    return true;
}

bool chains_find(struct chains *chains, const struct profile *profile)
{
    *chains = (struct chains){.profile = profile};
    size_t block_count = profile->tree.nodes.count / BLOCK_NODES + 1;
    struct block *blocks = calloc(block_count, sizeof *blocks);
    if (!blocks)
        return false;
    mark_ends(profile, blocks);
    chains->count = count_ends(blocks, block_count);
    chains->items = calloc(chains->count, sizeof *chains->items);
    chains->roots = calloc(profile->threads.count, sizeof *chains->roots);
    struct draft *drafts = calloc(chains->count, sizeof *drafts);
    bool ok = chains->items && chains->roots && drafts;
    if (ok) {
        fill_drafts(chains, blocks, drafts);
        place_drafts(chains, drafts);
    }
    free(drafts);
    free(blocks);
    return ok && add_weights(chains);
}

void chains_free(struct chains *chains)
{
    free(chains->items);
    free(chains->weights);
    free(chains->totals);
    free(chains->roots);
}
