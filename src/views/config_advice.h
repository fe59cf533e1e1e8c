/* What to say when a trace lacks the data that a view needs: the lines of a Perfetto config that
 * record it. */
#ifndef VIEWS_CONFIG_ADVICE_H
#define VIEWS_CONFIG_ADVICE_H

#include "model/profile.h"

enum trace_data {
    TRACE_DATA_SCHEDULING,
    TRACE_DATA_WAKEUPS,
    TRACE_DATA_BLOCKED_REASONS,
    TRACE_DATA_BINDER,
    TRACE_DATA_BINDER_METHODS,
    TRACE_DATA_CONTENTION,
    TRACE_DATA_STARTUPS,
    TRACE_DATA_STARTUP_FRAME,
    TRACE_DATA_FRAMES,
    TRACE_DATA_FRAME_SLICES,
    TRACE_DATA_FRAME_TIMELINE,
};

/* Sets an ERROR_USAGE, for data without which the view has no meaning. Returns false. */
bool refuse_without(enum trace_data data, const struct profile *profile, struct error *error);
/* Sets an ERROR_USAGE if slices lack that metric because its events were not recorded. */
bool require_data_of_metric(const char *metric, const struct profile *profile, struct error *error);
/* Adds a caveat, unless the profile has it already. */
void note_missing(enum trace_data data, struct profile *profile);
/* Like note_missing(), after a time window has been applied, so the rest of the trace may have the
 * data. */
void note_missing_in_window(enum trace_data data, struct profile *profile);

#endif
