/* The losses of a converted recording, which travel in the trace as attributes "tracemill.loss.N".
 * A value is lines: the code; the count, the flags, the start, the end and the number of samples
 * that were kept; the advice; the message. */
#ifndef FORMATS_PERFETTO_CARRIED_LOSSES_H
#define FORMATS_PERFETTO_CARRIED_LOSSES_H

#include "base/text.h"
#include "model/profile.h"

struct perfetto_trace;

/* Appends a TraceAttributes message, which is empty if nothing was lost. `origin_ns` is the time in
 * the trace of the profile's start, or 0 if the trace does not run on the profile's clock. */
void carry_losses(const struct profile *profile, uint64_t origin_ns, struct text *attributes);

/* Adds a note for each loss that the session carries. Call this once the session has ended. */
void restore_losses(struct perfetto_trace *trace);

#endif
