#include "analysis/views/choice.h"
#include "analysis/views/costs.h"

/* With this much waiting, the top of the table no longer shows where work is done. */
enum { NOTABLE_IDLE_PERCENT = 20 };

static void remark_on_waiting(const struct view_request *request, const struct tally *tallies,
                              struct table *table)
{
    struct profile *profile = request->profile;
    bool can_show_waiting =
        table->metric.accuracy != ACCURACY_EXACT || request->metric == profile_wall_metric(profile);
    if (!can_show_waiting)
        return;
    double percent = percent_of(idle_weight(profile, request->metric, tallies), table->total);
    if (percent >= NOTABLE_IDLE_PERCENT && percent < 100)
        table_remark(
            table, table_printf(table, "%.0f%% is sleeping or waiting; --idle drop leaves it out.",
                                percent));
}

static bool build(const struct view_request *request, struct table *table, struct error *error)
{
    const struct profile *profile = request->profile;
    struct tally *tallies = tally_functions(profile, request->metric);
    bool *is_chosen = choose_functions(request);
    bool ok = (tallies && is_chosen) || error_no_memory(error);
    table_add_function_columns(table);
    add_cost_columns(table);
    for (function_id id = 1; ok && id < profile->names.functions.count; id++) {
        if (tally_is_empty(&tallies[id]) || !is_chosen[id])
            continue;
        struct cell row[TABLE_MAX_COLUMNS];
        cost_cells(function_cells(row, profile, id), profile, &tallies[id]);
        table_add_row(table, row);
    }
    if (ok)
        remark_on_waiting(request, tallies, table);
    free(tallies);
    free(is_chosen);
    sort_by_cost(table);
    return ok;
}

const struct view flat_view = {
    .name = "flat", .summary = "Functions, by the cost of their own code", .build = build};
