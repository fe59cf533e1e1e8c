#include "analysis/tally.h"

uint64_t *tally_subtrees(const struct profile *profile, size_t metric)
{
    uint64_t *sums = calloc(profile->tree.nodes.count, sizeof *sums);
    for (node_id node = (node_id)profile->tree.nodes.count - 1; sums && node > 0; node--) {
        sums[node] += node_weights(profile, node)[metric];
        sums[node_at(profile, node)->parent] += sums[node];
    }
    return sums;
}

node_id *tally_recursions(const struct profile *profile)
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

/* A group's total grows by all that is spent between its outermost entry and exit. */
static void walk_groups(const struct profile *profile, size_t metric, const uint32_t *groups,
                        struct tree_walk *walk, uint32_t *open_counts, struct tally *tallies)
{
    uint64_t spent = 0;
    while (tree_walk_next(walk)) {
        uint32_t group = groups[walk->node];
        struct tally *tally = &tallies[group];
        if (walk->is_leaving) {
            tally->total += --open_counts[group] == 0 ? spent : 0;
            continue;
        }
        const uint64_t *weights = node_weights(profile, walk->node);
        tally->total -= open_counts[group]++ == 0 ? spent : 0;
        tally->self += weights[metric];
        tally->calls += profile->calls_metric != NO_METRIC ? weights[profile->calls_metric] : 0;
        spent += weights[metric];
    }
    tallies[0] = (struct tally){0};
}

struct tally *tally_groups(const struct profile *profile, size_t metric, const uint32_t *groups,
                           size_t group_count)
{
    struct tally *tallies = calloc(group_count, sizeof *tallies);
    uint32_t *open_counts = calloc(group_count, sizeof *open_counts);
    struct tree_walk walk;
    if (tree_walk_begin(&walk, &profile->tree) && tallies && open_counts) {
        walk_groups(profile, metric, groups, &walk, open_counts, tallies);
    } else {
        free(tallies);
        tallies = NULL;
    }
    tree_walk_free(&walk);
    free(open_counts);
    return tallies;
}

struct tally *tally_functions(const struct profile *profile, size_t metric)
{
    uint32_t *groups = calloc(profile->tree.nodes.count, sizeof *groups);
    if (!groups)
        return NULL;
    for (node_id node = 1; node < profile->tree.nodes.count; node++)
        groups[node] = node_function(profile, node);
    struct tally *tallies = tally_groups(profile, metric, groups, profile->names.functions.count);
    free(groups);
    return tallies;
}

/* An edge's group is its place in the list, from 1. */
static bool group_by_edge(const struct profile *profile, uint32_t *groups, edge_list *edges)
{
    struct map known = {0};
    bool ok = true;
    for (node_id node = 1; ok && node < profile->tree.nodes.count; node++) {
        if (node_at(profile, node)->depth < 2)
            continue;
        struct edge edge = {.caller = node_function(profile, node_at(profile, node)->parent),
                            .callee = node_function(profile, node)};
        uint64_t key = map_pair(edge.caller, edge.callee);
        groups[node] = map_get(&known, key);
        if (groups[node] == 0) {
            groups[node] = (uint32_t)edges->count + 1;
            ok = ARRAY_PUSH(edges, edge) && map_put(&known, key, groups[node]);
        }
    }
    map_free(&known);
    return ok;
}

bool tally_edges(const struct profile *profile, size_t metric, edge_list *edges)
{
    uint32_t *groups = calloc(profile->tree.nodes.count, sizeof *groups);
    struct tally *tallies = groups && group_by_edge(profile, groups, edges)
                                ? tally_groups(profile, metric, groups, edges->count + 1)
                                : NULL;
    for (size_t i = 0; tallies && i < edges->count; i++)
        edges->items[i].tally = tallies[i + 1];
    bool ok = tallies != NULL;
    free(tallies);
    free(groups);
    return ok;
}
