/* Sums weights by node, thread, function, edge or any other group. The sums that must count a
 * recursive stack only once are each a pass of group_costs.h over the compressed tree. */
#include "aggregate/costs.h"

uint64_t *sum_subtrees(const struct profile *profile, size_t metric)
{
    uint64_t *sums = calloc(profile->tree.nodes.count, sizeof *sums);
    for (node_id node = (node_id)profile->tree.nodes.count - 1; sums && node > 0; node--) {
        sums[node] += node_weights(profile, node)[metric];
        sums[node_at(profile, node)->parent] += sums[node];
    }
    return sums;
}

uint64_t *sum_threads(const struct profile *profile, size_t metric)
{
    uint64_t *sums = calloc(profile->threads.count, sizeof *sums);
    for (node_id node = 1; sums && node < profile->tree.nodes.count; node++)
        if (node_weights(profile, node)[metric] > 0)
            sums[node_at(profile, node)->thread] += node_weights(profile, node)[metric];
    return sums;
}

node_id *find_recursions(const struct profile *profile)
{
    node_id *recursions = calloc(profile->tree.nodes.count, sizeof *recursions);
    node_id *innermost = calloc(profile->names.functions.count, sizeof *innermost);
    struct tree_walk walk;
    if (!tree_walk_begin(&walk, &profile->tree) || !innermost) {
        free(recursions);
        recursions = NULL;
    }
    while (recursions && tree_walk_next(&walk)) {
        node_id *open = &innermost[node_function(profile, walk.node)];
        if (!walk.is_leaving)
            recursions[walk.node] = *open;
        *open = walk.is_leaving ? recursions[walk.node] : walk.node;
    }
    tree_walk_free(&walk);
    free(innermost);
    return recursions;
}

struct pass {
    struct compressed_tree compressed;
    struct group_costs group_costs;
    const uint32_t *groups;
};

/* Ends the pass, and gives its costs if it went well. */
static struct cost *conclude(struct pass *pass, bool ok, size_t metric, size_t group_count)
{
    compressed_tree_free(&pass->compressed);
    struct cost *costs = ok ? calloc(group_count, sizeof *costs) : NULL;
    for (uint32_t group = 1; costs && group < group_count; group++)
        costs[group] = group_cost(&pass->group_costs, group, metric);
    group_costs_free(&pass->group_costs);
    return costs;
}

static inline struct cost *tally_by(const struct profile *profile, size_t metric,
                                    grouping *group_of, const uint32_t *groups, size_t group_count)
{
    struct pass pass = {.groups = groups};
    bool ok = compress_tree(&pass.compressed, profile, metric) &&
              group_costs_fill(&pass.group_costs, &pass.compressed, group_of, &pass);
    return conclude(&pass, ok, metric, group_count);
}

static uint32_t group_of_node(void *context, struct visit visit)
{
    return ((const struct pass *)context)->groups[visit.node];
}

struct cost *sum_groups(const struct profile *profile, size_t metric, const uint32_t *groups,
                        size_t group_count)
{
    return tally_by(profile, metric, group_of_node, groups, group_count);
}

static uint32_t group_of_frame(void *context, struct visit visit)
{
    const struct pass *pass = context;
    return pass->groups[node_at(pass->compressed.profile, visit.node)->frame];
}

struct cost *sum_frames(const struct profile *profile, size_t metric, const uint32_t *groups,
                        size_t group_count)
{
    return tally_by(profile, metric, group_of_frame, groups, group_count);
}

struct cost *sum_functions(const struct profile *profile, size_t metric)
{
    struct pass pass = {0};
    bool ok = compress_tree(&pass.compressed, profile, metric) &&
              group_costs_by_function(&pass.group_costs, &pass.compressed);
    return conclude(&pass, ok, metric, profile->names.functions.count);
}

struct edge_finder {
    edge_list *edges;
    struct map known;
};

/* An edge's group is its place in the list, from 1. */
static inline uint32_t group_of_edge(void *context, struct visit visit)
{
    struct edge_finder *finder = context;
    uint64_t key = map_pair(visit.caller, visit.function);
    uint32_t group = map_get(&finder->known, key);
    if (group != 0 || visit.caller == 0)
        return group;
    group = (uint32_t)finder->edges->count + 1;
    struct edge edge = {.caller = visit.caller, .callee = visit.function};
    bool ok = ARRAY_PUSH(finder->edges, edge) && map_put(&finder->known, key, group);
    return ok ? group : GROUP_OUT_OF_MEMORY;
}

bool sum_edges(const struct profile *profile, size_t metric, edge_list *edges)
{
    struct edge_finder finder = {.edges = edges};
    struct group_costs group_costs = {0};
    struct compressed_tree compressed;
    bool ok = compress_tree(&compressed, profile, metric) &&
              group_costs_fill(&group_costs, &compressed, group_of_edge, &finder);
    compressed_tree_free(&compressed);
    for (uint32_t i = 0; ok && i < edges->count; i++)
        edges->items[i].cost = group_cost(&group_costs, i + 1, metric);
    group_costs_free(&group_costs);
    map_free(&finder.known);
    return ok;
}
