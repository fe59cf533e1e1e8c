/* The clocks of one session, and how to get from each to the trace's own. */
#ifndef FORMATS_PERFETTO_CLOCKS_H
#define FORMATS_PERFETTO_CLOCKS_H

#include "base/array.h"
#include "base/map.h"
#include "import/event.h"

enum {
    TRACE_CLOCK = 0, /* the clock that the trace has chosen as its own */
    REALTIME_CLOCK = 1,
    MONOTONIC_CLOCK = 3,
    MONOTONIC_RAW_CLOCK = 5,
    BOOTTIME_CLOCK = 6,
};

/* From `low` up to `high`, a reading plus `offset` is the time on the other clock. */
struct conversion {
    uint64_t low, high, offset;
};

/* Starts as {0}. */
struct clocks {
    ARRAY(struct device_clock) all;
    struct map numbers;
    uint32_t trace_clock; /* 0 for BOOTTIME */
    uint64_t snapshot_count;
    /* The latest conversion of a clock that counts plain nanoseconds. */
    uint32_t recent_clock;
    struct conversion recent;
};

/* Both functions that add return false when memory runs out. */
bool clocks_add_snapshot(struct clocks *clocks, uint32_t sequence, struct span snapshot);
bool clocks_add_pair(struct clocks *clocks, uint32_t clock, uint64_t reading, uint64_t boottime);

/* The reading of BOOTTIME in a snapshot, or 0. */
uint64_t snapshot_boottime(struct span snapshot);

static inline bool clock_is_private(uint32_t clock)
{
    return clock >= 64 && clock < 128;
}

bool clocks_convert_anew(struct clocks *clocks, uint32_t sequence, uint32_t stated, uint64_t *time);

static inline uint64_t bounded_time(uint64_t time)
{
    if (time <= LATEST_TIME)
        return time;
    return time > INT64_MAX ? 0 : LATEST_TIME;
}

static inline bool conversion_holds(const struct conversion *conversion, uint64_t reading)
{
    return reading >= conversion->low && reading < conversion->high;
}

/* False, with nothing changed, unless the latest conversion holds for this reading too. */
static inline bool clocks_convert_as_before(const struct clocks *clocks, uint32_t clock,
                                            uint64_t *time)
{
    if (clock != clocks->recent_clock || !conversion_holds(&clocks->recent, *time))
        return false;
    *time = bounded_time(*time + clocks->recent.offset);
    return true;
}

/* Turns a reading into trace time, and advances the clock if it counts in steps. If no snapshot
 * links the two clocks, gives false and the reading in nanoseconds. */
static inline bool clocks_convert(struct clocks *clocks, uint32_t sequence, uint32_t clock,
                                  uint64_t *time)
{
    return clocks_convert_as_before(clocks, clock, time) ||
           clocks_convert_anew(clocks, sequence, clock, time);
}

/* Turns trace time into the reading of a shared clock. */
bool clocks_convert_back(const struct clocks *clocks, uint32_t clock, uint64_t *time);

void clocks_free(struct clocks *clocks);

#endif
