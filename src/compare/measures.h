/* Measures: named numbers that each describe a whole run. `total` is all of its cost. The others
 * are about an app's startup or frames, and app_measures.h works them out. */
#ifndef COMPARE_MEASURES_H
#define COMPARE_MEASURES_H

#include "compare/run_group.h"

#define MEASURE_TOTAL "total"

enum measure_kind {
    MEASURES_COST,
    MEASURES_INITIAL_DISPLAY,
    MEASURES_FULL_DISPLAY,
    MEASURES_JANKY_FRAMES,
    MEASURES_FRAME_DURATION,
    MEASURES_FRAME_OVERRUN,
};

struct measure {
    const char *name;
    enum measure_kind kind;
    unsigned percent; /* for a percentile of frames, and else 0 */
};

/* The measures in turn, and NULL after the last. */
const struct measure *measure_at(size_t index);

/* An unknown name is an ERROR_USAGE that lists the known. */
const struct measure *measure_find(const char *name, struct error *error);

/* The group's metric, or an exact one in the measure's own unit. */
struct metric measure_metric(const struct measure *measure, const struct run_group *run_group);

/* False for NULL. */
static inline bool measure_is_of_app(const struct measure *measure)
{
    return measure && measure->kind != MEASURES_COST;
}

static inline bool measure_is_of_startup(const struct measure *measure)
{
    return measure->kind == MEASURES_INITIAL_DISPLAY || measure->kind == MEASURES_FULL_DISPLAY;
}

#endif
