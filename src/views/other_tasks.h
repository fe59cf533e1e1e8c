/* The latency view with --by-task: which tasks ran during the calls of each function. */
#ifndef VIEWS_OTHER_TASKS_H
#define VIEWS_OTHER_TASKS_H

#include "views/view.h"

/* For a profile that has_cycle_split(). */
bool build_other_tasks(const struct view_request *request, struct table *table,
                       struct error *error);

#endif
