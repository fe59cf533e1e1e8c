/* Finds what a log's clock showed when the recording began. A start that the user states decides;
 * otherwise the evidence is tried in turn: a real-time clock with a known zone, lines about tests
 * that both have, and an overlap in UTC alone. */
#include "testrun/align.h"

#include <stdio.h>

/* Every time zone in use is a whole number of quarter hours, within these bounds. */
#define ZONE_STEP_NS (15 * MINUTE_NS)
#define WESTMOST_NS (-12 * HOUR_NS)
#define EASTMOST_NS (14 * HOUR_NS)
/* Where only differences matter, dates with no year go into 2000, which has a 29 February. */
#define ANY_YEAR 2000
#define REPEATED UINT32_MAX

#define EXPLAIN(field, ...) snprintf(field, sizeof(field), __VA_ARGS__)

struct attempt {
    struct test_log *log; /* its events' times are what its own clock showed */
    const struct log_clock *clock;
    const struct recording *recording;
    struct calendar calendar;
    bool has_unix_time;
    int64_t origin_ns; /* what that clock showed when the recording began */
    struct alignment *alignment;
};

bool log_clock_parse(struct log_clock *clock, const struct clock_hint *hint, struct error *error)
{
    struct span zone = span_of(hint->zone ? hint->zone : "");
    struct span start = span_of(hint->start ? hint->start : "");
    clock->has_zone = timestamp_take_zone(&zone, &clock->zone_ns);
    clock->has_start = timestamp_take(&start, &clock->start);
    if (hint->zone && (!clock->has_zone || zone.size > 0))
        return error_set(error, ERROR_USAGE, "%s-zone is '%s', but must be like +01:00, or UTC",
                         clock->option, hint->zone);
    if (hint->start && (!clock->has_start || start.size > 0))
        return error_set(error, ERROR_USAGE,
                         "%s-start is '%s', but must be a time as the log writes it, such as "
                         "'01-29 09:33:32.120'",
                         clock->option, hint->start);
    return true;
}

static size_t count_lines(const struct test_log *log)
{
    return log->events.count + 2;
}

/* The log's events, and then its first and last lines. */
static struct test_event *line_at(struct test_log *log, size_t index)
{
    if (index < log->events.count)
        return &log->events.items[index];
    return index == log->events.count ? &log->first_line : &log->last_line;
}

static const struct timestamp *first_stamp(const struct attempt *attempt)
{
    return &attempt->log->events.items[0].timestamp;
}

static void read_stamps(struct attempt *attempt)
{
    struct timestamp first = *first_stamp(attempt);
    first.year = first.year ? first.year : ANY_YEAR;
    int64_t near_ns = attempt->has_unix_time ? (int64_t)attempt->recording->unix_start_ns
                                             : calendar_read(&attempt->calendar, &first);
    attempt->calendar = (struct calendar){.near_ns = near_ns};
    for (size_t i = 0; i < count_lines(attempt->log); i++) {
        struct test_event *test_event = line_at(attempt->log, i);
        test_event->time_ns = calendar_read(&attempt->calendar, &test_event->timestamp) -
                              test_event->timestamp.zone_ns;
    }
}

static bool try_stated_start(struct attempt *attempt)
{
    const struct timestamp *start = &attempt->clock->start;
    const struct timestamp *first = first_stamp(attempt);
    if (start->kind != first->kind) {
        EXPLAIN(attempt->alignment->reason, "%s-start is not written as the log's own times are",
                attempt->clock->option);
        return false;
    }
    attempt->origin_ns =
        calendar_read(&attempt->calendar, start) - (start->has_zone ? start : first)->zone_ns;
    EXPLAIN(attempt->alignment->reason, "by %s-start", attempt->clock->option);
    return true;
}

static bool try_real_time(struct attempt *attempt)
{
    const struct timestamp *first = first_stamp(attempt);
    bool is_universal = first->kind == TIMESTAMP_UNIX || first->has_zone;
    if (!attempt->has_unix_time || first->kind == TIMESTAMP_UPTIME ||
        !(is_universal || attempt->clock->has_zone))
        return false;
    attempt->origin_ns =
        (int64_t)attempt->recording->unix_start_ns + (is_universal ? 0 : attempt->clock->zone_ns);
    if (is_universal)
        EXPLAIN(attempt->alignment->reason, "by the real-time clock, which both give");
    else
        EXPLAIN(attempt->alignment->reason, "by the real-time clock and %s-zone",
                attempt->clock->option);
    return true;
}

static uint64_t key_of(const struct test_event *test_event)
{
    return map_pair(test_event->kind, test_event->name);
}

/* Maps the starts and ends of tests to their places from 1, or to REPEATED. */
static bool index_tests(const test_event_list *events, struct map *places)
{
    for (size_t i = 0; i < events->count; i++) {
        const struct test_event *test_event = &events->items[i];
        if ((test_event->kind == EVENT_STARTED || test_event->kind == EVENT_FINISHED) &&
            !map_put(places, key_of(test_event),
                     map_get(places, key_of(test_event)) ? REPEATED : (uint32_t)i + 1))
            return false;
    }
    return true;
}

typedef ARRAY(int64_t) time_list;

/* Each line that occurs once in both says what the log's clock showed at the recording's start. */
static bool list_origins(const test_event_list *own, const test_event_list *known,
                         time_list *origins)
{
    struct map own_places = {0};
    struct map known_places = {0};
    bool ok =
        known->count == 0 || (index_tests(own, &own_places) && index_tests(known, &known_places));
    for (size_t i = 0; ok && i < known->count; i++) {
        const struct test_event *test_event = &known->items[i];
        uint32_t place = map_get(&own_places, key_of(test_event));
        if (place != 0 && place != REPEATED &&
            map_get(&known_places, key_of(test_event)) != REPEATED)
            ok = ARRAY_PUSH(origins, own->items[place - 1].time_ns - test_event->time_ns);
    }
    map_free(&own_places);
    map_free(&known_places);
    return ok;
}

static int compare_times(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

/* A log of another run has the same tests, but at other distances from each other. */
static bool try_shared_lines(struct attempt *attempt, time_list *origins)
{
    if (origins->count == 0)
        return false;
    ARRAY_SORT(origins, compare_times);
    attempt->origin_ns = origins->items[origins->count / 2];
    size_t agreeing = 0;
    for (size_t i = 0; i < origins->count; i++)
        agreeing += llabs(origins->items[i] - attempt->origin_ns) <= attempt->clock->tolerance_ns;
    EXPLAIN(attempt->alignment->reason,
            "by %s about tests that both have, which agree to within %s",
            format_amount(agreeing, "lines").text,
            format_duration((uint64_t)attempt->clock->tolerance_ns).text);
    return agreeing > origins->count / 2;
}

static size_t count_fitting_zones(const struct attempt *attempt, int64_t *fitting_ns)
{
    const struct recording *recording = attempt->recording;
    int64_t start = (int64_t)recording->unix_start_ns;
    int64_t length = recording_length_ns(recording);
    size_t count = 0;
    for (int64_t zone = WESTMOST_NS; zone <= EASTMOST_NS; zone += ZONE_STEP_NS) {
        if (attempt->log->events.items[0].time_ns - zone <= start + length &&
            attempt->log->last_line.time_ns - zone >= start) {
            *fitting_ns = zone;
            count++;
        }
    }
    return count;
}

/* The log of another run fits some zone often enough by chance, but hardly ever UTC alone. So any
 * other zone is only suggested. */
static bool try_only_utc(struct attempt *attempt)
{
    struct alignment *alignment = attempt->alignment;
    const char *option = attempt->clock->option;
    int64_t zone = 0;
    size_t count = count_fitting_zones(attempt, &zone);
    if (count == 1 && zone == 0) {
        attempt->origin_ns = (int64_t)attempt->recording->unix_start_ns;
        EXPLAIN(alignment->reason, "by the real-time clock, in UTC: in no other time zone does the "
                                   "log overlap the recording");
        return true;
    }
    EXPLAIN(alignment->reason, count == 0 ? "it overlaps the recording in no time zone"
                                          : "its times are local, and the time zone is not known");
    if (count == 1)
        EXPLAIN(alignment->advice, "It would overlap the recording with %s-zone %c%02d:%02d.",
                option, zone < 0 ? '-' : '+', (int)(llabs(zone) / HOUR_NS),
                (int)(llabs(zone) % HOUR_NS / MINUTE_NS));
    else if (count > 1)
        EXPLAIN(alignment->advice, "Give it with %s-zone, as 'date +%%z' prints it there.", option);
    return false;
}

static bool find_origin(struct attempt *attempt, time_list *origins)
{
    struct alignment *alignment = attempt->alignment;
    EXPLAIN(alignment->advice, "Give %s-start, the time in the log at which the recording began.",
            attempt->clock->option);
    if (attempt->clock->has_start)
        return try_stated_start(attempt);
    if (try_real_time(attempt) || try_shared_lines(attempt, origins))
        return true;
    if (origins->count > 0)
        EXPLAIN(alignment->reason, "its tests are spaced otherwise than the recording's, as if it "
                                   "were from another run");
    else if (first_stamp(attempt)->kind == TIMESTAMP_UPTIME)
        EXPLAIN(alignment->reason, "its times count from boot, on a clock that stops during sleep");
    else if (!attempt->has_unix_time)
        EXPLAIN(alignment->reason, "the recording does not say at what time of day it was made");
    else
        return try_only_utc(attempt);
    return false;
}

bool align_log(struct test_log *log, const struct log_clock *clock,
               const struct recording *recording, const test_event_list *known,
               struct alignment *alignment)
{
    struct attempt attempt = {
        .log = log,
        .clock = clock,
        .recording = recording,
        .has_unix_time = recording->has_unix_time && recording->unix_start_ns < LATEST_NS,
        .alignment = alignment,
    };
    time_list origins = {0};
    read_stamps(&attempt);
    bool ok = list_origins(&log->events, known, &origins);
    alignment->is_found = ok && find_origin(&attempt, &origins);
    for (size_t i = 0; alignment->is_found && i < count_lines(log); i++) {
        int64_t *time_ns = &line_at(log, i)->time_ns;
        *time_ns = MAX_OF(MIN_OF(*time_ns - attempt.origin_ns, FURTHEST_NS), -FURTHEST_NS);
    }
    ARRAY_FREE(&origins);
    return ok;
}
