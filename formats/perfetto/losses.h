/* Reports what a session lost, once it has ended, and the settings that would have kept it. */
#ifndef FORMATS_PERFETTO_LOSSES_H
#define FORMATS_PERFETTO_LOSSES_H

#include "formats/perfetto/trace.h"

/* Settings for the next recording. Those that need no change keep their recorded values. */
struct suggested_settings {
    struct sampler_config sampler;
    uint64_t buffer_kb[MAX_BUFFERS];
    uint64_t write_period_ms, clear_period_ms, flush_period_ms;
    uint64_t bytes_per_second; /* that the session would have written, had it lost nothing */
};

struct suggested_settings suggest_settings(const struct perfetto_trace *trace);

/* Notes the losses in the kernel and in the profiler. */
void note_profiler_losses(struct perfetto_trace *trace, const struct suggested_settings *suggested);
/* Notes the losses after the profiler: in the buffers, the file and its copy. */
void note_transport_losses(struct perfetto_trace *trace,
                           const struct suggested_settings *suggested);
/* Notes the losses in the producers of slices, and between any producer and the service. */
void note_producer_losses(struct perfetto_trace *trace);
void suggest_config(struct perfetto_trace *trace, const struct suggested_settings *suggested);

/* A loss with the count and the span of `timed_count`. Its advice is whatever is in trace->scratch,
 * which must stay as it is until the note has been added. */
struct note loss_note(const struct perfetto_trace *trace, const char *code,
                      const struct timed_count *timed_count);
/* Records which data the losses noted since the last call can have affected, as CONTENT_ flags. */
void set_reach_of_losses(struct perfetto_trace *trace, unsigned content);
/* Once the source of the profile is known, marks the losses that did not touch it. */
void mark_losses_elsewhere(struct perfetto_trace *trace);
/* Replaces the advice in trace->scratch. */
void advise(struct perfetto_trace *trace, const char *format, ...) PRINTF_LIKE(2, 3);

/* The service ends a trace with its statistics, or with word that it has read the buffers. */
bool lacks_its_end(const struct trace_session *session);

static inline bool is_cut_off(const struct trace_session *session)
{
    return session->last_damage.is_at_end;
}

#endif
