/* Sums the running and the waiting time of each group of nodes. Waiting is the sum of the runnable,
 * sleeping and uninterruptible time where those are known, and else wall time less CPU time. */
#include "views/waiting_columns.h"

bool shows_waiting(const struct view_request *request)
{
    return request->metric == 0 && profile_find_metric(request->profile, METRIC_WALL) == 0 &&
           profile_find_metric(request->profile, METRIC_CPU) != NO_METRIC;
}

void add_waiting_columns(struct table *table)
{
    static const struct column columns[] = {
        {.key = "running", .type = COLUMN_AMOUNT},
        {.key = "waiting",
         .type = COLUMN_AMOUNT,
         .legend = "running and waiting are parts of self. --metric cpu ranks by running."},
    };
    table_add_columns(table, columns, COUNT_OF(columns));
}

/* Where the kinds of waiting are known, they are added up, so that time whose state is unknown does
 * not pass for waiting. */
struct waiting_split *split_waiting(const struct profile *profile, node_grouping *group_of,
                                    size_t group_count)
{
    size_t cpu = profile_find_metric(profile, METRIC_CPU);
    size_t runnable = profile_find_metric(profile, METRIC_RUNNABLE);
    size_t sleeping = profile_find_metric(profile, METRIC_SLEEPING);
    size_t uninterruptible = profile_find_metric(profile, METRIC_UNINTERRUPTIBLE);
    bool has_kinds = runnable != NO_METRIC && sleeping != NO_METRIC && uninterruptible != NO_METRIC;
    struct waiting_split *splits = calloc(group_count, sizeof *splits);
    for (node_id node = 1; splits && node < profile->tree.nodes.count; node++) {
        const uint64_t *weights = node_weights(profile, node);
        struct waiting_split *split = &splits[group_of(profile, node)];
        split->running_ns += weights[cpu];
        split->waiting_ns += has_kinds
                                 ? weights[runnable] + weights[sleeping] + weights[uninterruptible]
                                 : weights[0] - MIN_OF(weights[0], weights[cpu]);
    }
    return splits;
}

void waiting_cells(struct cell *cells, struct waiting_split split)
{
    cells[0] = number_cell(split.running_ns);
    cells[1] = number_cell(split.waiting_ns);
}
