/* Small tables that say where a profile's weight lies. Each fills an initialized table, in that
 * table's metric, with the heaviest row first. */
#ifndef VIEWS_OVERVIEW_H
#define VIEWS_OVERVIEW_H

#include "views/table.h"

typedef void tabulator(const struct profile *profile, struct table *table);

enum { PROCESS_PID, PROCESS_NAME, PROCESS_THREADS, PROCESS_SELF, PROCESS_LOST, PROCESS_COLUMNS };

void tabulate_processes(const struct profile *profile, struct table *table);

enum { UNNAMED_MODULE, UNNAMED_BUILD_ID, UNNAMED_DIAGNOSIS, UNNAMED_SELF, UNNAMED_TOTAL };

/* The modules that have frames with no name, and the weight of the stacks with such a frame. */
void tabulate_unnamed_modules(const struct profile *profile, struct table *table);

#endif
