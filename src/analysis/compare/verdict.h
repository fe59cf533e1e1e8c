/* Tells changes from noise. tracemill-diff(1) describes the method. */
#ifndef ANALYSIS_COMPARE_VERDICT_H
#define ANALYSIS_COMPARE_VERDICT_H

#include "analysis/compare/runs.h"

/* Where there is noise, a change below this fraction of the base counts as none. */
#define USUAL_THRESHOLD 0.05

/* In the order in which people want to see them. */
enum verdict { VERDICT_SLOWER, VERDICT_FASTER, VERDICT_INCONCLUSIVE, VERDICT_SAME };

struct measurements {
    size_t function_count, run_counts[SIDE_COUNT];
    /* Function by function, each with its base runs and then its new ones. Judging sorts them. */
    uint64_t *values;
    const double *self_sums;           /* by function, over all runs */
    double sample_weights[SIDE_COUNT]; /* 0 in an exact metric */
    uint64_t run_total;                /* of a typical run */
    bool is_time;
    double threshold;
    size_t benchmark_count; /* that share the risk of a false alarm */
};

struct change {
    uint64_t medians[SIDE_COUNT];
    enum verdict verdict;
    /* If inconclusive: about how many times as many runs would settle it. 0 if over a thousand. */
    unsigned data_needed;
};

/* Fills in a change for each function. */
void judge_changes(const struct measurements *measurements, struct change *changes);

/* Sorts the values, of which there is at least one. */
uint64_t sort_for_median(uint64_t *values, size_t count);

const char *verdict_name(enum verdict verdict);

#endif
