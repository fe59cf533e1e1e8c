#include "views/cost_columns.h"
#include "views/view_options.h"

/* With this much waiting, the top of the table no longer shows where work is done. */
enum { NOTABLE_IDLE_PERCENT = 20 };

static void footnote_on_waiting(const struct view_request *request, const struct cost *costs,
                                struct table *table)
{
    struct profile *profile = request->profile;
    bool can_show_waiting =
        table->metric.accuracy != ACCURACY_EXACT || request->metric == profile_wall_metric(profile);
    if (!can_show_waiting)
        return;
    double percent = percent_of(idle_weight(profile, request->metric, costs), table->total);
    if (percent >= NOTABLE_IDLE_PERCENT && percent < 100)
        table_footnote(
            table, table_printf(table, "%.0f%% is sleeping or waiting; --idle drop leaves it out.",
                                percent));
}

static bool build(const struct view_request *request, struct table *table, struct error *error)
{
    const struct profile *profile = request->profile;
    struct cost *costs = sum_functions(profile, request->metric);
    bool *is_chosen = choose_functions(request);
    bool ok = (costs && is_chosen) || error_no_memory(error);
    table_add_function_columns(table);
    add_cost_columns(table);
    for (function_id id = 1; ok && id < profile->names.functions.count; id++) {
        if (cost_is_empty(&costs[id]) || !is_chosen[id])
            continue;
        struct cell row[TABLE_MAX_COLUMNS];
        cost_cells(function_cells(row, profile, id), profile, &costs[id]);
        table_add_row(table, row);
    }
    if (ok)
        footnote_on_waiting(request, costs, table);
    free(costs);
    free(is_chosen);
    sort_by_cost(table);
    return ok;
}

const struct view flat_view = {
    .name = "flat", .summary = "Functions, by the cost of their own code", .build = build};
