/* Puts the lines of a log on the clock of a recording, from evidence and never by a guess. */
#ifndef TESTRUN_ALIGN_H
#define TESTRUN_ALIGN_H

#include "testrun/test_log.h"
#include "testrun/testrun.h"

/* Times further than this from the start of a recording, about a year, are taken to be this far. */
#define FURTHEST_NS (9000 * HOUR_NS)

/* The length includes the recording's last instant. */
static inline int64_t recording_length_ns(const struct recording *recording)
{
    return (int64_t)MIN_OF(recording->end - recording->start, (uint64_t)FURTHEST_NS - 2) + 1;
}

/* A parsed clock_hint. */
struct log_clock {
    const char *option;   /* such as "--logcat"; the names of the hint's options start with it */
    int64_t tolerance_ns; /* how far a line may lag behind the event that it reports */
    bool has_zone, has_start;
    int64_t zone_ns;
    struct timestamp start;
};

/* Fills in what the hint gives. A bad one is an ERROR_USAGE. */
bool log_clock_parse(struct log_clock *clock, const struct clock_hint *hint, struct error *error);

struct alignment {
    bool is_found;
    char reason[192]; /* the evidence, or why there is none, as part of a sentence */
    char advice[192];
};

/* Sets the time of each of the log's events if an alignment is found. The log must have events.
 * `known` are events on the recording's clock. False when memory runs out. */
bool align_log(struct test_log *log, const struct log_clock *clock,
               const struct recording *recording, const test_event_list *known,
               struct alignment *alignment);

#endif
