/* The columns `calls`, `self` and `total`, and the order of the rows that have them. */
#ifndef VIEWS_COST_COLUMNS_H
#define VIEWS_COST_COLUMNS_H

#include "aggregate/costs.h"
#include "views/view.h"

void add_cost_columns(struct table *table);
/* Fills the cells of those columns, and returns the cell after them. */
struct cell *cost_cells(struct cell *cells, const struct profile *profile, const struct cost *cost);
/* Sorts by self, then by total, then by name. */
void sort_by_cost(struct table *table);

/* The rest is for views that sort themselves. */
enum cost_order { ORDER_SELF, ORDER_TOTAL, ORDER_CALLS, ORDER_NAME };

/* Leaves `order` as it is, unless --sort asks for another. */
bool choose_order(const struct view_request *request, enum cost_order *order, struct error *error);

/* A function's cost, with all that compare_ranked() needs. */
struct ranked {
    function_id id;
    struct cost cost;
    uint64_t key, second_key;
    const struct function *function;
    const char *module;
};

/* Fills in the sort keys, `function` and `module`, from `id` and `cost`. */
void rank(struct ranked *ranked, const struct profile *profile, enum cost_order order);
/* A qsort comparison of struct ranked, or of structs that begin with one. */
int compare_ranked(const void *left, const void *right);

#endif
