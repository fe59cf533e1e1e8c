/* The view `edges`: what each caller spent in each of its callees. */
#include "aggregate/costs.h"
#include "views/view_options.h"

static void add_columns(struct table *table)
{
    static const struct column caller[] = {
        {.key = "caller", .type = COLUMN_FUNCTION},
        {.key = "caller_signature", .type = COLUMN_SIGNATURE},
        {.key = "caller_module", .type = COLUMN_PATH, .audience = FOR_PROGRAMS},
    };
    static const struct column costs[] = {
        {.key = "calls", .type = COLUMN_COUNT},
        {.key = "total", .type = COLUMN_WEIGHT},
    };
    table_add_columns(table, caller, COUNT_OF(caller));
    table_add_function_columns(table);
    table->columns[table->column_count - 1].audience = FOR_PROGRAMS;
    table_add_columns(table, costs, COUNT_OF(costs));
}

static bool build(const struct view_request *request, struct table *table, struct error *error)
{
    const struct profile *profile = request->profile;
    edge_list edges = {0};
    bool *is_chosen = choose_functions(request);
    bool ok = (is_chosen && sum_edges(profile, request->metric, &edges)) || error_no_memory(error);
    add_columns(table);
    for (size_t i = 0; ok && i < edges.count; i++) {
        const struct edge *edge = &edges.items[i];
        if (cost_is_empty(&edge->cost) || !(is_chosen[edge->caller] || is_chosen[edge->callee]))
            continue;
        struct cell row[TABLE_MAX_COLUMNS];
        struct cell *cell = function_cells(row, profile, edge->caller);
        cell = function_cells(cell, profile, edge->callee);
        *cell++ = optional_cell(edge->cost.calls, profile->calls_metric != NO_METRIC);
        *cell = number_cell(edge->cost.total);
        table_add_row(table, row);
    }
    ARRAY_FREE(&edges);
    free(is_chosen);
    table_sort_by(table, &(size_t){table_find_column(table, "total")}, 1);
    return ok;
}

const struct view edges_view = {
    .name = "edges", .summary = "Calls from one function to another", .build = build};
