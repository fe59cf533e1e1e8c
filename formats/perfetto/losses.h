/* What a session that has ended lost, and the settings that would have kept it. */
#ifndef FORMATS_PERFETTO_LOSSES_H
#define FORMATS_PERFETTO_LOSSES_H

#include "formats/perfetto/trace.h"

/* Settings for the next recording. One that needs no change is as it was. */
struct remedies {
    struct sampler_config sampler;
    uint64_t buffer_kb[MAX_BUFFERS];
    uint64_t write_period_ms, clear_period_ms, flush_period_ms;
    uint64_t bytes_per_second; /* that the session would have written, had it lost nothing */
};

struct remedies find_remedies(const struct trace *trace);

/* Losses in the kernel and in the profiler. */
void note_profiler_losses(struct trace *trace, const struct remedies *remedies);
/* Losses on the way from there to the reader: in the buffers, the file and its copy. */
void note_transport_losses(struct trace *trace, const struct remedies *remedies);
/* Losses in the producers of slices, and between any producer and the service. */
void note_producer_losses(struct trace *trace);
void suggest_config(struct trace *trace, const struct remedies *remedies);

/* A loss with the count and the span of `incidents`. Its advice is whatever is in trace->scratch,
 * which must stay as it is until the note has been added. */
struct note loss_note(const struct trace *trace, const char *code,
                      const struct incidents *incidents);
/* Says what the losses that have been noted since the last call can have touched: CONTENT_ flags.
 */
void set_reach_of_losses(struct trace *trace, unsigned content);
/* Once the source of the profile is known, marks the losses that did not touch it. */
void mark_losses_elsewhere(struct trace *trace);
/* Replaces the advice in trace->scratch. */
void advise(struct trace *trace, const char *format, ...) PRINTF_LIKE(2, 3);

/* The service ends a trace with its statistics, or with word that it has read the buffers. */
bool lacks_its_end(const struct trace_session *session);

static inline bool is_cut_off(const struct trace_session *session)
{
    return session->last_tear.is_at_end;
}

#endif
