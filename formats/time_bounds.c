/* Judges each time once the next is known, so that only the last two need to be kept. The
 * comparisons allow a second of slack, because samples are only roughly in order. */
#include "formats/time_bounds.h"

#include "base/attributes.h"
#include "base/time_units.h"

/* The first and last times have one neighbour only, and a quiet program is seldom sampled. */
#define LONGEST_PAUSE_NS (3600 * NS_PER_SECOND)

static void widen_bounds(struct time_bounds *range, uint64_t time)
{
    range->least = range->has_bounds ? MIN_OF(range->least, time) : time;
    range->most = MAX_OF(range->most, time);
    range->has_bounds = true;
}

void time_bounds_add(struct time_bounds *range, uint64_t time)
{
    uint64_t judged = range->latest;
    uint64_t low = MIN_OF(range->before, time), high = MAX_OF(range->before, time);
    if (range->count == 1
            ? judged <= time + NS_PER_SECOND && time <= judged + LONGEST_PAUSE_NS
            : range->count > 1 && judged + NS_PER_SECOND >= low && judged <= high + NS_PER_SECOND)
        widen_bounds(range, judged);
    *range = (struct time_bounds){range->count + 1,  judged,       time,
                                  range->has_bounds, range->least, range->most};
}

void time_bounds_finish(struct time_bounds *range)
{
    if (range->latest + NS_PER_SECOND >= range->before &&
        range->latest <= range->before + LONGEST_PAUSE_NS)
        widen_bounds(range, range->latest);
}

bool time_bounds_allows(const struct time_bounds *range, uint64_t time)
{
    return !range->has_bounds || range->count <= 2 ||
           (time + NS_PER_SECOND >= range->least && time <= range->most + NS_PER_SECOND);
}
