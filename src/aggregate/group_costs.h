/* Self and total costs for any grouping of the call tree's nodes: by function, class, line or edge.
 *
 * A group's total must count a stack once, however many of its frames are in the group. The pass
 * goes through the compressed tree depth first. The first time that it meets a group on a path, it
 * adds the total of that whole subtree, and remembers where the subtree ends. Until then, further
 * nodes of the group are recursive calls, and add nothing. */
#ifndef AGGREGATE_GROUP_COSTS_H
#define AGGREGATE_GROUP_COSTS_H

#include "aggregate/compressed_tree.h"

struct cost {
    uint64_t self;  /* with the group as the innermost frame */
    uint64_t total; /* with it anywhere on the stack, counted once under recursion */
    uint64_t calls;
};

static inline bool cost_is_empty(const struct cost *cost)
{
    return cost->total == 0 && cost->calls == 0;
}

#define GROUP_OUT_OF_MEMORY UINT32_MAX

struct visit {
    chain_id chain;
    node_id node;
    function_id function;
    function_id caller; /* 0 for an outermost frame */
};

/* Gives the group of a node, or 0 to leave it out. It is asked about each node that has a frame,
 * depth first, and may make up groups as it goes. */
typedef uint32_t grouping(void *context, struct visit visit);

struct cost_sum {
    uint64_t self, total;
};

/* Start it as {.profile = profile}. */
struct group_costs {
    const struct profile *profile;
    ARRAY(struct cost_sum) sums;   /* group by group, for each metric */
    ARRAY(chain_id) counted_until; /* by group: its total includes the chains before this one */
};

/* For group_costs_add_chain(): makes room for the group, and counts the chain in its total. */
bool group_costs_open_group(struct group_costs *group_costs,
                            const struct compressed_tree *compressed, chain_id chain,
                            uint32_t group);
/* For group_costs_add_chain(): adds the chain's own weights to the group's self cost. */
void group_costs_add_self(struct group_costs *group_costs, const struct compressed_tree *compressed,
                          chain_id chain, uint32_t group);

/* Chains must come in order. False when memory runs out. Inline, so that `group_of` is too. */
static ALWAYS_INLINE bool group_costs_add_chain(struct group_costs *group_costs,
                                                const struct compressed_tree *compressed,
                                                chain_id id, grouping *group_of, void *context)
{
    const struct profile *profile = compressed->profile;
    const struct chain chain = compressed->items[id];
    node_id parent = node_at(profile, chain.first)->parent;
    if (parent == 0)
        return true;
    struct visit visit = {
        .chain = id, .node = chain.first, .caller = node_function(profile, parent)};
    uint32_t group = 0;
    for (; visit.node <= chain.last; visit.node++, visit.caller = visit.function) {
        visit.function = node_function(profile, visit.node);
        group = group_of(context, visit);
        bool is_counted = group < group_costs->counted_until.count &&
                          group_costs->counted_until.items[group] > id;
        if (!is_counted && !group_costs_open_group(group_costs, compressed, id, group))
            return false;
    }
    group_costs_add_self(group_costs, compressed, id, group);
    return true;
}

/* Starts the sums, and adds all chains. Free the sums even after a failure. */
static ALWAYS_INLINE bool group_costs_fill(struct group_costs *group_costs,
                                           const struct compressed_tree *compressed,
                                           grouping *group_of, void *context)
{
    *group_costs = (struct group_costs){.profile = compressed->profile};
    bool ok = true;
    for (chain_id id = 1; ok && id < compressed->count; id++) {
        compressed_tree_look_ahead(compressed, id);
        ok = group_costs_add_chain(group_costs, compressed, id, group_of, context);
    }
    return ok;
}

/* Calls group_costs_fill() with each function as a group. */
bool group_costs_by_function(struct group_costs *group_costs,
                             const struct compressed_tree *compressed);

/* Adds the costs of `group` to `pool`. No stack may hold both, or it would count twice. False when
 * memory runs out. */
bool group_costs_pool(struct group_costs *group_costs, uint32_t group, uint32_t pool);

/* The cost is empty for group 0, and for a group that no node was in. */
struct cost group_cost(const struct group_costs *group_costs, uint32_t group, size_t metric);

void group_costs_free(struct group_costs *group_costs);

#endif
