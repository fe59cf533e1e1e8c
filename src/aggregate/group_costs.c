/* Stores the self and total sums of each group, in arrays that grow as new groups appear. The loop
 * over the nodes is in the header, so that a caller's grouping function can be inlined. */
#include "aggregate/group_costs.h"

static struct cost_sum *sums_of(const struct group_costs *group_costs, uint32_t group)
{
    return &group_costs->sums.items[group * group_costs->profile->metric_count];
}

static bool make_room(struct group_costs *group_costs, uint32_t group)
{
    size_t count = (size_t)group + 1;
    return group < group_costs->counted_until.count ||
           (group != GROUP_OUT_OF_MEMORY &&
            ARRAY_EXTEND(&group_costs->sums, count * group_costs->profile->metric_count) &&
            ARRAY_EXTEND(&group_costs->counted_until, count));
}

bool group_costs_open_group(struct group_costs *group_costs,
                            const struct compressed_tree *compressed, chain_id chain,
                            uint32_t group)
{
    if (!make_room(group_costs, group))
        return false;
    group_costs->counted_until.items[group] = compressed->items[chain].end;
    struct cost_sum *sums = sums_of(group_costs, group);
    for (size_t i = 0; i < compressed->metric_count; i++)
        sums[compressed->metrics[i]].total += compressed->totals[compressed->metrics[i]][chain];
    return true;
}

void group_costs_add_self(struct group_costs *group_costs, const struct compressed_tree *compressed,
                          chain_id chain, uint32_t group)
{
    struct cost_sum *sums = sums_of(group_costs, group);
    for (size_t i = 0; i < compressed->metric_count; i++)
        sums[compressed->metrics[i]].self += compressed->weights[compressed->metrics[i]][chain];
}

static uint32_t group_of_function(void *context, struct visit visit)
{
    (void)context;
    return visit.function;
}

bool group_costs_by_function(struct group_costs *group_costs,
                             const struct compressed_tree *compressed)
{
    return group_costs_fill(group_costs, compressed, group_of_function, NULL);
}

bool group_costs_pool(struct group_costs *group_costs, uint32_t group, uint32_t pool)
{
    if (!make_room(group_costs, MAX_OF(group, pool)))
        return false;
    for (size_t metric = 0; metric < group_costs->profile->metric_count; metric++) {
        sums_of(group_costs, pool)[metric].self += sums_of(group_costs, group)[metric].self;
        sums_of(group_costs, pool)[metric].total += sums_of(group_costs, group)[metric].total;
    }
    return true;
}

struct cost group_cost(const struct group_costs *group_costs, uint32_t group, size_t metric)
{
    if (group == 0 || group >= group_costs->counted_until.count)
        return (struct cost){0};
    const struct cost_sum *sums = sums_of(group_costs, group);
    size_t calls = group_costs->profile->calls_metric;
    return (struct cost){sums[metric].self, sums[metric].total,
                         calls == NO_METRIC ? 0 : sums[calls].self};
}

void group_costs_free(struct group_costs *group_costs)
{
    ARRAY_FREE(&group_costs->sums);
    ARRAY_FREE(&group_costs->counted_until);
}
