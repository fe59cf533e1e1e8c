/* The time stamps of logs. */
#ifndef TESTRUN_TIMESTAMP_H
#define TESTRUN_TIMESTAMP_H

#include "base/span.h"
#include "base/time_units.h"

#define MINUTE_NS (60 * NS_PER_SECOND)
#define HOUR_NS (60 * MINUTE_NS)
/* Early in 2160. The difference of two times up to this cannot overflow. */
#define LATEST_NS (6000000000 * NS_PER_SECOND)

enum timestamp_kind { TIMESTAMP_CALENDAR, TIMESTAMP_UNIX, TIMESTAMP_UPTIME };

struct timestamp {
    enum timestamp_kind kind;
    int year, month, day; /* the year is 0 if the log leaves it out */
    int64_t ns;           /* on a calendar, since midnight */
    bool has_zone;
    int64_t zone_ns; /* ahead of UTC */
};

/* Removes "[2024-]01-29 09:33:32[.123][ +0100]" or "1517218412.388" from the front. */
bool timestamp_take(struct span *text, struct timestamp *timestamp);
/* Removes "+0100", "-08:00" or "UTC" from the front. */
bool timestamp_take_zone(struct span *text, int64_t *zone_ns);

/* Turns time stamps into nanoseconds. Start it as {.near_ns = a Unix time}. */
struct calendar {
    int64_t near_ns; /* a date with no year lies as close to this as it can */
    struct timestamp known;
    int64_t midnight_ns; /* of the known date */
};

/* What the clock showed, with no regard to its zone, in ns since 1970 or since boot. */
int64_t calendar_read(struct calendar *calendar, const struct timestamp *timestamp);

#endif
