#include "analysis/tally.h"
#include "analysis/views/view.h"

static bool build(const struct view_request *request, struct table *table, struct error *error)
{
    static const struct column columns[] = {
        {.key = "calls", .type = COLUMN_COUNT},
        {.key = "self", .type = COLUMN_WEIGHT},
        {.key = "total", .type = COLUMN_WEIGHT},
    };
    const struct profile *profile = request->profile;
    struct tally *tallies = tally_functions(profile, request->metric);
    if (!tallies)
        return error_no_memory(error);
    table_add_function_columns(table);
    table_add_columns(table, columns, COUNT_OF(columns));
    for (function_id id = 1; id < profile->names.functions.count; id++) {
        if (tally_is_empty(&tallies[id]))
            continue;
        struct cell row[TABLE_MAX_COLUMNS];
        struct cell *cell = function_cells(row, profile, id);
        *cell++ = optional_cell(tallies[id].calls, profile->calls_metric != NO_METRIC);
        *cell++ = number_cell(tallies[id].self);
        *cell = number_cell(tallies[id].total);
        table_add_row(table, row);
    }
    free(tallies);
    table_sort_by_text(table);
    table_sort(table, table_find_column(table, "total"));
    table_sort(table, table_find_column(table, "self"));
    return true;
}

const struct view flat_view = {
    .name = "flat", .summary = "Functions, by the cost of their own code", .build = build};
