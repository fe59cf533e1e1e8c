/* How far the instruction counts of a program with threads may differ between runs.
 *
 * Each count is exact, but threads meet at other points in each run. Nearly all that differs is
 * spent in taking locks and in waiting, so a change in that part of a cost is taken for noise. */
#ifndef COMPARE_CONTENTION_H
#define COMPARE_CONTENTION_H

#include "model/profile.h"

/* The note by which a recording says that its counts vary. */
#define THREADS_VARY_CODE "threads-vary"

/* That part of one cost, over all runs. It starts as {0}. */
struct contention {
    double least, most;
    bool is_measured;
};

static inline void contention_add_run(struct contention *contention, double cost)
{
    contention->least = contention->is_measured ? MIN_OF(contention->least, cost) : cost;
    contention->most = MAX_OF(contention->most, cost);
    contention->is_measured = true;
}

/* Clears the first metric in every node that has no function on its stack which, by its name,
 * synchronizes threads. False when memory runs out. */
bool keep_only_contention(struct profile *profile);

#endif
