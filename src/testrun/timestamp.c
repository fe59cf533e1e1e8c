/* Parses the dates, times and zones of log lines, and converts them to nanoseconds. Logcat usually
 * leaves out the year, so such a date gets the year that puts it nearest to a known time. */
#include "testrun/timestamp.h"

#include <ctype.h>
#include <stdlib.h>
#include <time.h>

enum { FIRST_YEAR = 1970, LAST_YEAR = 2150, TM_FIRST_YEAR = 1900, FURTHEST_ZONE_HOURS = 14 };

/* No device stays up for the 31 years from 1970 to this. */
#define EARLIEST_UNIX_SECONDS 1000000000

static size_t count_digits(struct span text)
{
    size_t count = 0;
    while (count < text.size && isdigit((unsigned char)text.data[count]))
        count++;
    return count;
}

static bool take_number(struct span *text, size_t digits, int least, int most, int *number)
{
    uint64_t value;
    if (text->size < digits || !span_to_decimal(span_first(*text, digits), &value))
        return false;
    *text = span_after(*text, digits);
    *number = (int)value;
    return *number >= least && *number <= most;
}

static int64_t take_fraction(struct span *text)
{
    if (!span_take_prefix(text, "."))
        return 0;
    size_t count = count_digits(*text);
    int64_t ns = 0;
    int64_t place = NS_PER_SECOND;
    for (size_t i = 0; i < count; i++)
        ns += (text->data[i] - '0') * (place /= 10);
    *text = span_after(*text, count);
    return ns;
}

bool timestamp_take_zone(struct span *text, int64_t *zone_ns)
{
    struct span rest = *text;
    int hours = 0;
    int minutes = 0;
    bool is_behind = span_starts_with(rest, "-");
    if (!span_take_prefix(&rest, "UTC")) {
        if (!span_take_prefix(&rest, is_behind ? "-" : "+") ||
            !take_number(&rest, 2, 0, FURTHEST_ZONE_HOURS, &hours))
            return false;
        span_take_prefix(&rest, ":");
        if (!take_number(&rest, 2, 0, 59, &minutes))
            return false;
    }
    *zone_ns = (is_behind ? -1 : 1) * (hours * HOUR_NS + minutes * MINUTE_NS);
    *text = rest;
    return true;
}

static bool take_calendar(struct span *text, struct timestamp *timestamp)
{
    if (count_digits(*text) == 4 &&
        !(take_number(text, 4, FIRST_YEAR, LAST_YEAR, &timestamp->year) &&
          span_take_prefix(text, "-")))
        return false;
    int hour;
    int minute;
    int second;
    if (!(take_number(text, 2, 1, 12, &timestamp->month) && span_take_prefix(text, "-") &&
          take_number(text, 2, 1, 31, &timestamp->day) &&
          (span_take_prefix(text, " ") || span_take_prefix(text, "T")) &&
          take_number(text, 2, 0, 23, &hour) && span_take_prefix(text, ":") &&
          take_number(text, 2, 0, 59, &minute) && span_take_prefix(text, ":") &&
          take_number(text, 2, 0, 60, &second)))
        return false;
    timestamp->ns =
        hour * HOUR_NS + minute * MINUTE_NS + second * NS_PER_SECOND + take_fraction(text);
    *text = span_trim(*text);
    timestamp->has_zone = timestamp_take_zone(text, &timestamp->zone_ns);
    return true;
}

static bool take_seconds(struct span *text, struct timestamp *timestamp)
{
    struct span digits = span_first(*text, count_digits(*text));
    uint64_t seconds;
    *text = span_after(*text, digits.size);
    if (!span_to_decimal(digits, &seconds) || seconds >= LATEST_NS / NS_PER_SECOND ||
        (text->size > 0 && !span_starts_with(*text, ".")))
        return false;
    timestamp->kind = seconds < EARLIEST_UNIX_SECONDS ? TIMESTAMP_UPTIME : TIMESTAMP_UNIX;
    timestamp->ns = (int64_t)seconds * NS_PER_SECOND + take_fraction(text);
    return true;
}

bool timestamp_take(struct span *text, struct timestamp *timestamp)
{
    struct span rest = span_trim(*text);
    struct timestamp taken = {.kind = TIMESTAMP_CALENDAR};
    bool is_date = span_starts_with(span_after(rest, count_digits(rest)), "-");
    if (!(is_date ? take_calendar(&rest, &taken) : take_seconds(&rest, &taken)))
        return false;
    *text = span_trim(rest);
    *timestamp = taken;
    return true;
}

static int64_t midnight_of(int year, const struct timestamp *timestamp)
{
    struct tm date = {
        .tm_year = year - TM_FIRST_YEAR, .tm_mon = timestamp->month - 1, .tm_mday = timestamp->day};
    return (int64_t)timegm(&date) * NS_PER_SECOND;
}

static int64_t nearest_midnight(int64_t near_ns, const struct timestamp *timestamp)
{
    struct tm near = {0};
    gmtime_r(&(time_t){near_ns / NS_PER_SECOND}, &near);
    int year = near.tm_year + TM_FIRST_YEAR;
    int64_t best = midnight_of(year, timestamp);
    int64_t other = midnight_of(best < near_ns ? year + 1 : year - 1, timestamp);
    return llabs(other - near_ns) < llabs(best - near_ns) ? other : best;
}

int64_t calendar_read(struct calendar *calendar, const struct timestamp *timestamp)
{
    const struct timestamp *known = &calendar->known;
    if (timestamp->kind != TIMESTAMP_CALENDAR)
        return timestamp->ns;
    if (timestamp->day != known->day || timestamp->month != known->month ||
        timestamp->year != known->year) {
        calendar->known = *timestamp;
        calendar->midnight_ns = timestamp->year ? midnight_of(timestamp->year, timestamp)
                                                : nearest_midnight(calendar->near_ns, timestamp);
    }
    return calendar->midnight_ns + timestamp->ns;
}
