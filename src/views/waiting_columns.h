/* Wall time includes waiting, so a row can be large though its thread did little. Where the profile
 * also knows CPU time, these two columns split `self` into running and waiting. */
#ifndef VIEWS_WAITING_COLUMNS_H
#define VIEWS_WAITING_COLUMNS_H

#include "views/view.h"

/* Whether the request is for the wall time of slices, and their CPU time is known too. */
bool shows_waiting(const struct view_request *request);

void add_waiting_columns(struct table *table);

/* Gives the group of a node, such as its function. */
typedef uint32_t node_grouping(const struct profile *profile, node_id node);

struct waiting_split {
    uint64_t running_ns, waiting_ns;
};

/* The split of each group's own time. The caller frees it. NULL when memory runs out. */
struct waiting_split *split_waiting(const struct profile *profile, node_grouping *group_of,
                                    size_t group_count);

/* Fills the cells of the two columns. */
void waiting_cells(struct cell *cells, struct waiting_split split);

#endif
