/* How each function of one benchmark has changed from its base runs to its new ones. */
#ifndef COMPARE_COMPARISON_H
#define COMPARE_COMPARISON_H

#include "compare/measures.h"
#include "compare/verdict.h"
#include "views/table.h"

struct comparison_options {
    enum weight_choice of;
    bool normalizes; /* every run is scaled to the total of the median base run */
    double threshold;
};

struct comparison {
    uint64_t totals[SIDE_COUNT]; /* of the median run, before any scaling */
    struct change *changes;      /* by function */
    bool *is_present;            /* by function: whether any run has a total of it, known or not */
};

/* The group must have a metric, and runs on both sides. This may add notes to the shared profile.
 * Free the comparison whether or not it succeeds. */
bool compare_run_group(const struct run_group *run_group, const struct comparison_options *options,
                       struct comparison *comparison, struct error *error);
void comparison_free(struct comparison *comparison);

/* Like compare_run_group(), for the total of a run. */
bool compare_total(const struct run_group *run_group, double threshold, struct change *change,
                   struct error *error);

/* For people: "slower", or "inconclusive (3x)". The string is the table's. */
const char *describe_verdict(struct table *table, const struct change *change);

/* The factor by which `normalizes` scales a run. */
static inline double normalizing_factor(const struct comparison *comparison, uint64_t run_total)
{
    uint64_t base = comparison->totals[SIDE_BASE];
    return run_total > 0 && base > 0 ? (double)base / (double)run_total : 1;
}

#endif
