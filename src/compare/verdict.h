/* Decides whether a cost has changed, or has only moved as far as noise would move it.
 *
 * 1. Take the difference between the mean of the new runs and the mean of the base runs.
 * 2. Estimate the noise in that difference, from sampling error and from run-to-run variation.
 *    Exact counts that are equal in all runs of a side have no noise, so any difference in them is
 *    a change, unless threads may make them vary (contention.h).
 * 3. The verdict is "slower" or "faster" if noise is very unlikely to reach the difference, and the
 *    medians, which users see, differ by more than the threshold. All functions share one risk of
 *    a false alarm, so each must pass a stricter test when there are many. The verdict is "same"
 *    if the difference is small and a large change is ruled out. Anything else is "inconclusive".
 * 4. If a side lost data, decide again with all that is missing added to that side. A verdict that
 *    this changes becomes inconclusive.
 *
 * For example, a function goes from 863 to 1,296 samples. Sampling error is the square root of
 * their sum, 46. With 2% of variation in each run and some drift, the noise is 57. The difference
 * of 433 is over seven times that, so the function is slower. From 20 to 30 samples is the same
 * growth, but the noise is 7 against a difference of 10, which is inconclusive.
 *
 * The measures of an app are few, so their noise starts from a usual spread (app_measures.h).
 * comparison.h gathers the values of runs for this test. tracemill-diff(1) gives each figure of
 * the method. */
#ifndef COMPARE_VERDICT_H
#define COMPARE_VERDICT_H

#include "compare/contention.h"
#include "compare/runs.h"

/* Where there is noise, a change below this fraction of the base counts as none. */
#define USUAL_THRESHOLD 0.05

/* One timed run a side shows no variation, so a time is assumed to vary by this fraction. */
#define ASSUMED_SPREAD 0.08
/* Interrupts and cache misses also land on a function by chance, which matters most to a small
 * one. They are assumed to come in lumps of this fraction of the run, and vary as samples do. */
#define ASSUMED_LUMP 0.001

/* Until there are this many runs a side, counts that threads make vary are assumed to do so as much
 * as their contention did, and by this fraction of the run. */
enum { RUNS_TO_SHOW_CONTENTION = 5 };
#define ASSUMED_THREAD_SPREAD 0.002

/* In the order in which people want to see them. */
enum verdict { VERDICT_SLOWER, VERDICT_FASTER, VERDICT_INCONCLUSIVE, VERDICT_SAME };

struct measurements {
    size_t function_count, run_counts[SIDE_COUNT];
    /* Function by function, each with its base runs and then its new ones. Judging sorts them. */
    uint64_t *values;
    const double *self_sums;           /* by function, over all runs */
    double sample_weights[SIDE_COUNT]; /* 0 in an exact metric */
    double missing[SIDE_COUNT];        /* the most that a run lost; INFINITY if that is unknown */
    const bool *is_unfinished;         /* by function, or NULL: its new time has no upper bound */
    uint64_t run_total;                /* of a typical run */
    struct contention *contention; /* by function; NULL unless the spread of threads is assumed */
    bool is_time;
    double threshold;
    size_t benchmark_count; /* that share the risk of a false alarm */

    /* The remaining fields are for a measure of an app, and are otherwise 0 and NULL. */
    double usual_spread;     /* as a fraction: the estimate of a few runs is drawn toward it */
    double risk;             /* of a false alarm */
    const uint64_t *typical; /* by side, in place of the medians */
};

struct change {
    uint64_t medians[SIDE_COUNT];
    enum verdict verdict;
    /* If inconclusive: about how many times as many runs would settle it. 0 if over a thousand. */
    unsigned data_needed;
    double missing[SIDE_COUNT]; /* how much higher each median might be without losses */
    function_id unfinished;     /* the slice that never ends whose time is missing, or 0 */
    bool depends_on_loss;       /* it is inconclusive because data was lost */
    bool may_hide_slowdown;     /* without the loss, the verdict might be slower */
};

/* Fills in a change for each function. */
void judge_changes(const struct measurements *measurements, struct change *changes);

/* Whether these are measured times with one run a side. */
bool spread_is_assumed(const struct measurements *measurements);

/* Sorts the values, of which there is at least one, and returns their median. */
uint64_t sort_for_median(uint64_t *values, size_t count);

const char *verdict_name(enum verdict verdict);

#endif
