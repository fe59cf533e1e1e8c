/* Columns that say how long a thread was in a slice, and whether it ran or waited there. */
#ifndef VIEWS_SLICE_TIME_COLUMNS_H
#define VIEWS_SLICE_TIME_COLUMNS_H

#include "android/thread_time.h"
#include "views/table.h"

#define NEED_SLICE_TIMES WAIT_TREE_NEEDS

/* Adds columns from `self`, whose type the caller chooses, to `woken_by`. */
void table_add_slice_time_columns(struct table *table, enum column_type self_type);
/* Fills the cells of those columns, and returns the cell after them. */
struct cell *slice_time_cells(struct cell *cells, const struct profile *profile, thread_id thread,
                              const struct slice_time *time);

/* The name of the slice, or a label for the time outside any slice. */
const char *slice_time_name(const struct profile *profile, const struct slice_time *time);

#endif
