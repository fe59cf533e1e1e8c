/* How often something happened, and over what span of time. */
#ifndef FORMATS_PERFETTO_INCIDENTS_H
#define FORMATS_PERFETTO_INCIDENTS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/attributes.h"

/* Starts as {0}. */
struct incidents {
    uint64_t count;
    uint64_t first, last;
    bool has_time;
};

/* With a count of 0, this only widens the span. */
static inline void incidents_add(struct incidents *incidents, uint64_t time, uint64_t count)
{
    incidents->count += count;
    incidents->first = incidents->has_time ? MIN_OF(incidents->first, time) : time;
    incidents->last = MAX_OF(incidents->last, time);
    incidents->has_time = true;
}

static inline void incidents_merge(struct incidents *sum, const struct incidents *part)
{
    sum->count += part->count;
    if (part->has_time) {
        incidents_add(sum, part->first, 0);
        incidents_add(sum, part->last, 0);
    }
}

#endif
