/* Finds the span of time that a file's samples really cover, so that a damaged time stands out.
 * Samples come roughly in order. A time that is far from both its neighbours in the file, and not
 * between them, does not widen the span. */
#ifndef FORMATS_TIME_BOUNDS_H
#define FORMATS_TIME_BOUNDS_H

#include <stdbool.h>
#include <stdint.h>

/* It starts as {0}. Times are in ns, and at most INT64_MAX. */
struct time_bounds {
    uint64_t count, before, latest; /* the last two times, in the order of the file */
    bool has_bounds;
    uint64_t least, most;
};

void time_bounds_add(struct time_bounds *range, uint64_t time);
/* Call this after the last time has been added. */
void time_bounds_finish(struct time_bounds *range);
/* Whether a time lies within the span, or close enough to it. */
bool time_bounds_allows(const struct time_bounds *range, uint64_t time);

#endif
