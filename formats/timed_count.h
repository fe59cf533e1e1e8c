/* How often something happened, and over what span of time. */
#ifndef FORMATS_TIMED_COUNT_H
#define FORMATS_TIMED_COUNT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/attributes.h"

/* Starts as {0}. */
struct timed_count {
    uint64_t count;
    uint64_t first, last;
    bool has_time;
};

/* With a count of 0, this only widens the span. */
static inline void timed_count_add(struct timed_count *timed_count, uint64_t time, uint64_t count)
{
    timed_count->count += count;
    timed_count->first = timed_count->has_time ? MIN_OF(timed_count->first, time) : time;
    timed_count->last = MAX_OF(timed_count->last, time);
    timed_count->has_time = true;
}

static inline void timed_count_merge(struct timed_count *sum, const struct timed_count *part)
{
    sum->count += part->count;
    if (part->has_time) {
        timed_count_add(sum, part->first, 0);
        timed_count_add(sum, part->last, 0);
    }
}

#endif
