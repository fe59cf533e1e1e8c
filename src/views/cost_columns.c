/* Defines the cost columns that the views of functions share, and the orders that --sort can choose
 * for them. Ties are broken by name, so that the output is deterministic. */
#include "views/cost_columns.h"

void add_cost_columns(struct table *table)
{
    static const struct column columns[] = {
        {.key = "calls", .type = COLUMN_COUNT},
        {.key = "self", .type = COLUMN_WEIGHT},
        {.key = "total", .type = COLUMN_WEIGHT},
    };
    table_add_columns(table, columns, COUNT_OF(columns));
}

struct cell *cost_cells(struct cell *cells, const struct profile *profile, const struct cost *cost)
{
    cells[0] = optional_cell(cost->calls, profile->calls_metric != NO_METRIC);
    cells[1] = number_cell(cost->self);
    cells[2] = number_cell(cost->total);
    return cells + 3;
}

void sort_by_cost(struct table *table)
{
    const size_t columns[] = {table_find_column(table, "self"), table_find_column(table, "total")};
    table_sort_by(table, columns, COUNT_OF(columns));
}

bool choose_order(const struct view_request *request, enum cost_order *order, struct error *error)
{
    static const char *const keys[] = {[ORDER_SELF] = "self",
                                       [ORDER_TOTAL] = "total",
                                       [ORDER_CALLS] = "calls",
                                       [ORDER_NAME] = "function"};
    const char *key = request->options->sort;
    for (size_t i = 0; key && i < COUNT_OF(keys); i++) {
        if (strcmp(key, keys[i]) == 0) {
            *order = (enum cost_order)i;
            return true;
        }
    }
    return !key ||
           error_set(error, ERROR_USAGE,
                     "this view cannot be sorted by '%s'; choose from function, calls, self, total",
                     key);
}

void rank(struct ranked *ranked, const struct profile *profile, enum cost_order order)
{
    const struct cost *cost = &ranked->cost;
    const uint64_t keys[] = {[ORDER_SELF] = cost->self,
                             [ORDER_TOTAL] = cost->total,
                             [ORDER_CALLS] = cost->calls,
                             [ORDER_NAME] = 0};
    ranked->key = keys[order];
    ranked->second_key = order == ORDER_NAME ? 0 : cost->total;
    ranked->function = function_at(profile, ranked->id);
    ranked->module = module_at(profile, ranked->function->module)->path;
}

int compare_ranked(const void *left, const void *right)
{
    const struct ranked *a = left;
    const struct ranked *b = right;
    int order = a->key != b->key ? COMPARE(b->key, a->key) : COMPARE(b->second_key, a->second_key);
    order = order ? order : strcmp(a->function->name, b->function->name);
    order = order ? order : strcmp(a->function->signature, b->function->signature);
    order = order ? order : strcmp(a->module, b->module);
    return order ? order : COMPARE(a->id, b->id);
}
