/* What to say when a trace lacks the data that a view needs: the lines of a Perfetto config that
 * record it. */
#ifndef VIEWS_CONFIG_ADVICE_H
#define VIEWS_CONFIG_ADVICE_H

#include "model/profile.h"

enum trace_data {
    TRACE_DATA_SCHEDULING,
    TRACE_DATA_WAKEUPS,
    TRACE_DATA_BLOCKED_REASONS,
};

/* Sets an ERROR_USAGE, for data without which the view has no meaning. Returns false. */
bool refuse_without(enum trace_data data, const struct profile *profile, struct error *error);
/* Adds a caveat, unless the profile has it already. */
void note_missing(enum trace_data data, struct profile *profile);

#endif
