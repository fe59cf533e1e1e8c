/* The view `flat`: each function's calls, its own cost, and its cost with its callees. */
#include "views/cost_columns.h"
#include "views/view_options.h"
#include "views/waiting_columns.h"

/* With this much waiting, the top of the table no longer shows where work is done. */
enum { NOTABLE_IDLE_PERCENT = 20 };

static void footnote_on_waiting(const struct view_request *request, struct table *table)
{
    struct profile *profile = request->profile;
    bool can_show_waiting =
        table->metric.accuracy != ACCURACY_EXACT || request->metric == profile_wall_metric(profile);
    if (!can_show_waiting || shows_waiting(request))
        return;
    double percent = percent_of(idle_weight(profile, request->metric), table->total);
    if (percent >= NOTABLE_IDLE_PERCENT && percent < 100)
        table_footnote(
            table, table_printf(table, "%.0f%% is sleeping or waiting; --idle drop leaves it out.",
                                percent));
}

/* A slice is no code, and time on the clock is more than a cost of code. */
static void choose_title(const struct view_request *request, struct table *table)
{
    const struct profile *profile = request->profile;
    bool has_slices = false;
    for (function_id id = 1; id < profile->names.functions.count; id++)
        has_slices |= function_at(profile, id)->kind == FUNCTION_SLICE;
    has_slices &= profile->calls_metric != NO_METRIC;
    const char *rows = has_slices ? "Slices" : "Functions";
    if (request->metric == profile_find_metric(profile, METRIC_WALL))
        table->title = table_printf(table, "%s, by their own wall time, waiting included", rows);
    else if (has_slices && request->metric != profile->calls_metric)
        table->title = table_printf(table, "Slices, by their own %s time", table->metric.name);
}

static bool build(const struct view_request *request, struct table *table, struct error *error)
{
    const struct profile *profile = request->profile;
    struct cost *costs = sum_functions(profile, request->metric);
    bool *is_chosen = choose_functions(request);
    struct waiting_split *splits =
        shows_waiting(request)
            ? split_waiting(profile, node_function, profile->names.functions.count)
            : NULL;
    bool ok = (costs && is_chosen && (splits || !shows_waiting(request))) || error_no_memory(error);
    table_add_function_columns(table);
    add_cost_columns(table);
    if (splits)
        add_waiting_columns(table);
    choose_title(request, table);
    for (function_id id = 1; ok && id < profile->names.functions.count; id++) {
        if (cost_is_empty(&costs[id]) || !is_chosen[id])
            continue;
        struct cell row[TABLE_MAX_COLUMNS];
        struct cell *rest = cost_cells(function_cells(row, profile, id), profile, &costs[id]);
        if (splits)
            waiting_cells(rest, splits[id]);
        table_add_row(table, row);
    }
    if (ok)
        footnote_on_waiting(request, table);
    free(costs);
    free(splits);
    free(is_chosen);
    sort_by_cost(table);
    return ok;
}

const struct view flat_view = {
    .name = "flat", .summary = "Functions, by the cost of their own code", .build = build};
