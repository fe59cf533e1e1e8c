/* The verdicts of `tracemill diff` on whole runs: one for each measure that any run has. */
#ifndef COMPARE_MEASURE_CHANGES_H
#define COMPARE_MEASURE_CHANGES_H

#include "compare/comparison.h"

/* How a measure of one benchmark has changed. */
struct measure_change {
    const struct measure *measure;
    const char *benchmark, *unit;
    const char *app; /* NULL for the total */
    int64_t values[SIDE_COUNT];
    bool is_lacking[SIDE_COUNT]; /* a run lacks the measure, so the side has no value */
    struct change change;        /* its medians are not used; see `values` */
    bool is_decisive;            /* it counts toward the verdict on all */
};

typedef ARRAY(struct measure_change) measure_change_list;

/* Appends the changes of one benchmark, and says in footnotes which losses make any of them
 * inconclusive. */
bool find_measure_changes(const struct run_group *run_group,
                          const struct comparison_options *options, measure_change_list *changes,
                          struct table *table, struct error *error);

/* The measures that decide an app's verdict form a table before `table`. Each other change gets a
 * footnote. */
void show_measure_changes(const measure_change_list *changes, struct table *table);

/* The worst verdict that counts, or NULL if none does. */
const char *worst_measure_verdict(const measure_change_list *changes);

#endif
