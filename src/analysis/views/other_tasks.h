/* The latency view with --by-task: which tasks ran during the calls of each function. */
#ifndef ANALYSIS_VIEWS_OTHER_TASKS_H
#define ANALYSIS_VIEWS_OTHER_TASKS_H

#include "analysis/views/view.h"

/* For a profile that has_cycle_split(). */
bool build_other_tasks(const struct view_request *request, struct table *table,
                       struct error *error);

#endif
