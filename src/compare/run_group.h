/* The runs of one benchmark, seen in one metric and on some threads. */
#ifndef COMPARE_RUN_GROUP_H
#define COMPARE_RUN_GROUP_H

#include "aggregate/costs.h"
#include "compare/runs.h"

enum weight_choice { OF_SELF, OF_TOTAL };

/* The share of its samples that a run may lose and still count as whole, unless told otherwise. */
#define USUAL_LOSS_TOLERANCE 0.01

/* A loss within either limit is ignored. */
struct loss_tolerance {
    double share;
    uint64_t samples;
    bool allows_any; /* also a loss of unknown size, and an input that could not be read */
};

struct run_group {
    const struct runs *runs;
    const char *benchmark;
    ARRAY(const struct run *) members; /* the base first */
    size_t counts[SIDE_COUNT];
    struct task_filter tasks; /* borrowed; it starts as all */
    bool keeps_to_app;        /* costs are only those of the processes of each run's app */
    struct metric metric;
    struct loss_tolerance tolerance;
};

/* Close the group even after a failure. */
bool run_group_open(struct run_group *run_group, const struct runs *runs, const char *benchmark,
                    struct error *error);
void run_group_close(struct run_group *run_group);

/* Whether these are system traces of an app, whose startup and frames say more than their slices.
 */
bool run_group_is_about_app(const struct run_group *run_group);
#define OTHER_PROCESSES_CODE "other-processes-left-out"
/* Narrows such a group to its app, with a note, unless a process or a thread was chosen. */
void run_group_keep_to_app(struct run_group *run_group);

/* Chooses among the metrics that all runs have: by name, or if that is NULL the first in `unit`,
 * or else the first. Having none to choose is an ERROR_USAGE. */
bool run_group_choose_metric(struct run_group *run_group, const char *name, const char *unit,
                             struct error *error);

/* A run that was sampled at another rate than the first, or NULL. */
const struct run *run_group_find_other_rate(const struct run_group *run_group);

/* Replaces the metric `samples` by a time, if all runs have one. */
void run_group_prefer_time(struct run_group *run_group);

/* The factor that turns a run's count of samples into the count at the first run's rate.
 * It is 1 in any other metric. */
double run_group_rate_factor(const struct run_group *run_group, const struct run *run);

/* What one sample of that run adds to the metric. */
double run_group_sample_weight(const struct run_group *run_group, const struct run *run);

/* Whether node `index` of the run is on a thread that the group counts. */
bool run_group_chooses_node(const struct run_group *run_group, const struct run *run, size_t index);

/* Puts a run's weights into the shared tree, in place of those before, and returns their sum. */
uint64_t run_group_weigh(const struct run_group *run_group, const struct run *run);

/* The total of a side's median run. The side has runs. False when memory runs out. */
bool run_group_median_total(const struct run_group *run_group, enum side side, uint64_t *total);

/* Whether any new run has a node with a group other than 0. It needs no metric. */
bool run_group_has_group(const struct run_group *run_group, const uint32_t *groups);

/* Whether all such nodes are slices, and none of them has any length. */
bool run_group_has_only_instants(const struct run_group *run_group, const uint32_t *groups);

static inline uint64_t chosen_weight(const struct cost *cost, enum weight_choice of)
{
    return of == OF_SELF ? cost->self : cost->total;
}

#endif
