/* The runs of one benchmark, seen in one metric and on some threads. */
#ifndef ANALYSIS_COMPARE_COHORT_H
#define ANALYSIS_COMPARE_COHORT_H

#include "analysis/compare/runs.h"
#include "analysis/tally.h"

enum weight_choice { OF_SELF, OF_TOTAL };

/* The share of its samples that a run may lose and still count as whole, unless told otherwise. */
#define USUAL_LOSS_TOLERANCE 0.01

/* A loss within either limit is ignored. */
struct loss_tolerance {
    double share;
    uint64_t samples;
    bool allows_any; /* also a loss of unknown size, and an input that could not be read */
};

struct cohort {
    const struct runs *runs;
    const char *benchmark;
    ARRAY(const struct run *) members; /* the base first */
    size_t counts[SIDE_COUNT];
    struct task_choice tasks; /* borrowed; it starts as all */
    struct metric metric;
    struct loss_tolerance tolerance;
};

/* Close it whether or not this succeeds. */
bool cohort_open(struct cohort *cohort, const struct runs *runs, const char *benchmark,
                 struct error *error);
void cohort_close(struct cohort *cohort);

/* Chooses among the metrics that all runs have: by name, or if that is NULL the first in `unit`,
 * or else the first. Having none to choose is an ERROR_USAGE. */
bool cohort_choose_metric(struct cohort *cohort, const char *name, const char *unit,
                          struct error *error);

/* A run that was sampled at another rate than the first, or NULL. */
const struct run *cohort_find_other_rate(const struct cohort *cohort);

/* Replaces the metric `samples` by a time, if all runs have one. */
void cohort_prefer_time(struct cohort *cohort);

/* The factor that turns a run's count of samples into the count at the first run's rate.
 * It is 1 in any other metric. */
double cohort_rate_factor(const struct cohort *cohort, const struct run *run);

/* What one sample of that run adds to the metric. */
double cohort_sample_weight(const struct cohort *cohort, const struct run *run);

/* Puts a run's weights into the shared tree, in place of those before, and returns their sum. */
uint64_t cohort_weigh(const struct cohort *cohort, const struct run *run);

/* The total of a side's median run. The side has runs. False when memory runs out. */
bool cohort_median_total(const struct cohort *cohort, enum side side, uint64_t *total);

/* Whether any new run has a node with a group other than 0. It needs no metric. */
bool cohort_has_group(const struct cohort *cohort, const uint32_t *groups);

static inline uint64_t chosen_weight(const struct tally *tally, enum weight_choice of)
{
    return of == OF_SELF ? tally->self : tally->total;
}

#endif
