/* Measures: named numbers that each describe a whole run, such as its total cost.
 * Budgets and diff handle all alike, so a new one needs only a row in the list in measures.c. */
#ifndef COMPARE_MEASURES_H
#define COMPARE_MEASURES_H

#include "compare/run_group.h"

#define MEASURE_TOTAL "total"

struct measure {
    const char *name;
    const char *unit; /* NULL for the unit of the cohort's metric */
    /* Gives the value of one run on the cohort's threads. False if the run lacks the measure. */
    bool (*read)(const struct run_group *run_group, const struct run *run, uint64_t *value);
};

/* The measures in turn, and NULL after the last. */
const struct measure *measure_at(size_t index);

/* An unknown name is an ERROR_USAGE that lists the known. */
const struct measure *measure_find(const char *name, struct error *error);

/* The cohort's metric, or an exact one in the measure's own unit. */
struct metric measure_metric(const struct measure *measure, const struct run_group *run_group);

/* A run of that side that lacks the measure, or NULL if all have it. */
const struct run *measure_find_lacking(const struct measure *measure,
                                       const struct run_group *run_group, enum side side);

#endif
