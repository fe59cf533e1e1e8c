#include "analysis/testrun/stamp.h"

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
    int64_t place = SECOND_NS;
    for (size_t i = 0; i < count; i++)
        ns += (text->data[i] - '0') * (place /= 10);
    *text = span_after(*text, count);
    return ns;
}

bool stamp_take_zone(struct span *text, int64_t *zone_ns)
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

static bool take_calendar(struct span *text, struct stamp *stamp)
{
    if (count_digits(*text) == 4 &&
        !(take_number(text, 4, FIRST_YEAR, LAST_YEAR, &stamp->year) && span_take_prefix(text, "-")))
        return false;
    int hour;
    int minute;
    int second;
    if (!(take_number(text, 2, 1, 12, &stamp->month) && span_take_prefix(text, "-") &&
          take_number(text, 2, 1, 31, &stamp->day) &&
          (span_take_prefix(text, " ") || span_take_prefix(text, "T")) &&
          take_number(text, 2, 0, 23, &hour) && span_take_prefix(text, ":") &&
          take_number(text, 2, 0, 59, &minute) && span_take_prefix(text, ":") &&
          take_number(text, 2, 0, 60, &second)))
        return false;
    stamp->ns = hour * HOUR_NS + minute * MINUTE_NS + second * SECOND_NS + take_fraction(text);
    *text = span_trim(*text);
    stamp->has_zone = stamp_take_zone(text, &stamp->zone_ns);
    return true;
}

static bool take_seconds(struct span *text, struct stamp *stamp)
{
    struct span digits = span_first(*text, count_digits(*text));
    uint64_t seconds;
    *text = span_after(*text, digits.size);
    if (!span_to_decimal(digits, &seconds) || seconds >= LATEST_NS / SECOND_NS ||
        (text->size > 0 && !span_starts_with(*text, ".")))
        return false;
    stamp->kind = seconds < EARLIEST_UNIX_SECONDS ? STAMP_UPTIME : STAMP_UNIX;
    stamp->ns = (int64_t)seconds * SECOND_NS + take_fraction(text);
    return true;
}

bool stamp_take(struct span *text, struct stamp *stamp)
{
    struct span rest = span_trim(*text);
    struct stamp taken = {.kind = STAMP_CALENDAR};
    bool is_date = span_starts_with(span_after(rest, count_digits(rest)), "-");
    if (!(is_date ? take_calendar(&rest, &taken) : take_seconds(&rest, &taken)))
        return false;
    *text = span_trim(rest);
    *stamp = taken;
    return true;
}

static int64_t midnight_of(int year, const struct stamp *stamp)
{
    struct tm date = {
        .tm_year = year - TM_FIRST_YEAR, .tm_mon = stamp->month - 1, .tm_mday = stamp->day};
    return (int64_t)timegm(&date) * SECOND_NS;
}

static int64_t nearest_midnight(int64_t near_ns, const struct stamp *stamp)
{
    struct tm near = {0};
    gmtime_r(&(time_t){near_ns / SECOND_NS}, &near);
    int year = near.tm_year + TM_FIRST_YEAR;
    int64_t best = midnight_of(year, stamp);
    int64_t other = midnight_of(best < near_ns ? year + 1 : year - 1, stamp);
    return llabs(other - near_ns) < llabs(best - near_ns) ? other : best;
}

int64_t calendar_read(struct calendar *calendar, const struct stamp *stamp)
{
    const struct stamp *known = &calendar->known;
    if (stamp->kind != STAMP_CALENDAR)
        return stamp->ns;
    if (stamp->day != known->day || stamp->month != known->month || stamp->year != known->year) {
        calendar->known = *stamp;
        calendar->midnight_ns = stamp->year ? midnight_of(stamp->year, stamp)
                                            : nearest_midnight(calendar->near_ns, stamp);
    }
    return calendar->midnight_ns + stamp->ns;
}
