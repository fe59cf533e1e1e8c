/* Narrows a profile in time: --since, --until, --during, --startup, --frame and --test. */
#ifndef TRANSFORM_TIME_WINDOW_H
#define TRANSFORM_TIME_WINDOW_H

#include "base/pattern.h"
#include "model/profile.h"

struct time_window {
    struct quantity since, until; /* from the start of each recording */
    struct quantity startup;      /* its place in its recording, from 1 */
    struct quantity frame;        /* its token */
    const struct pattern *during; /* slices or functions */
    const struct pattern *test;
};

/* Whether each choice has matched in any profile so far. */
struct window_matches {
    bool during, startup, frame, test;
    uint64_t empty_count;  /* of profiles in which --since and --until leave no time */
    uint64_t missed_count; /* of profiles of which the window as a whole leaves no time */
};

bool time_window_is_set(const struct time_window *window);
/* What the window needs of a profile, for a command that has `needs`. */
unsigned time_window_needs(const struct time_window *window, unsigned needs);

/* Clips the profile to the window. A profile without a timeline is an ERROR_USAGE. */
bool time_window_apply(const struct time_window *window, struct profile *profile,
                       struct window_matches *matches, struct error *error);

#endif
