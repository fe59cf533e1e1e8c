/* Notes on samples that the kernel or the profiler did not deliver. */
#include <inttypes.h>

#include "formats/perfetto/losses.h"

#define SEE_DEVICE_LOG "The device's log says why: adb logcat -s perfetto."

/* Adds a sentence to the advice, if the setting is to change. */
static void advise_change(struct perfetto_trace *trace, const char *name, uint64_t now,
                          uint64_t better)
{
    if (now != better)
        text_printf(&trace->scratch, " Change %s from %" PRIu64 " to %" PRIu64 ".", name, now,
                    better);
}

static void note_samples(struct perfetto_trace *trace, enum loss_kind loss_kind, const char *code,
                         const char *cause)
{
    struct note note = loss_note(trace, code, &trace->session.losses[loss_kind]);
    note.counts_samples = true;
    if (note.count > 0)
        profile_note(trace->profile, note, "%s lost: %s.",
                     format_amount(note.count, UNIT_SAMPLES).text, cause);
}

static void note_kernel_ring(struct perfetto_trace *trace, const struct sampler_config *better)
{
    const struct sampler_config *now = &trace->session.config.sampler;
    advise(trace,
           "Each CPU's ring must hold all samples between two reads, which were %" PRIu64
           " ms apart (ring_buffer_read_period_ms).",
           now->read_period_ms);
    advise_change(trace, "ring_buffer_pages", now->ring_pages, better->ring_pages);
    advise_change(trace, "ring_buffer_read_period_ms", now->read_period_ms, better->read_period_ms);
    note_samples(trace, LOSS_KERNEL_RING, "kernel-ring-full",
                 "the kernel's ring buffer was full. The count is for all processes together");
}

static void note_unwinder(struct perfetto_trace *trace, const struct sampler_config *better)
{
    const struct sampler_config *now = &trace->session.config.sampler;
    const struct timebase *rate = &trace->session.samples.timebase;
    advise(trace, "Samples came faster than the unwinder's queue could take them.");
    advise_change(trace, "max_enqueued_footprint_kb", now->queue_limit_kb, better->queue_limit_kb);
    advise_change(trace, "ring_buffer_read_period_ms", now->read_period_ms, better->read_period_ms);
    advise_change(trace, "frequency", rate->frequency, better->timebase.frequency);
    advise_change(trace, "period", rate->period, better->timebase.period);
    text_add(&trace->scratch, " A narrower scope helps too.");
    note_samples(trace, LOSS_UNWINDER_BEHIND, "unwinder-behind", "the unwinder fell behind");
}

static void note_unreadable(struct perfetto_trace *trace, const struct sampler_config *better)
{
    uint64_t timeout_ms = trace->session.config.sampler.descriptor_timeout_ms;
    advise(trace, "--view threads shows whose they were. Make the app profileable or debuggable, "
                  "or use a userdebug build.");
    advise_change(trace, "remote_descriptor_timeout_ms", timeout_ms, better->descriptor_timeout_ms);
    if (timeout_ms == better->descriptor_timeout_ms)
        text_printf(&trace->scratch, " remote_descriptor_timeout_ms is %" PRIu64 " already.",
                    timeout_ms);
    note_samples(trace, LOSS_PROCESS_UNREADABLE, "process-unreadable",
                 "the profiler could not open the process to unwind its stack");
}

static void note_stopped(struct perfetto_trace *trace, const struct sampler_config *better)
{
    const struct trace_session *session = &trace->session;
    struct timed_count span = session->losses[LOSS_PROFILER_STOPPED];
    if (span.count == 0)
        return;
    timed_count_add(&span, session->importer.end, 0);
    span.count = 0;
    advise(trace, "Narrow the scope, or set unwind_state_clear_period_ms.");
    advise_change(trace, "max_daemon_memory_kb", session->config.sampler.memory_limit_kb,
                  better->memory_limit_kb);
    profile_note(trace->profile, loss_note(trace, "profiler-stopped", &span),
                 "The profiler reached its memory limit, and took no more samples.");
}

/* Each data source has one sequence, so any more are those of a profiler that came back. */
static void note_restarts(struct perfetto_trace *trace)
{
    const struct trace_session *session = &trace->session;
    uint64_t count = 0;
    uint64_t earliest_end = NEVER;
    uint64_t latest_start = 0;
    for (size_t i = 0; i < session->sequences.count; i++) {
        const struct sequence *sequence = &session->sequences.items[i];
        struct timed_count life = sequence->used;
        for (size_t outage = 0; outage < OUTAGE_COUNT; outage++)
            timed_count_merge(&life, &sequence->unusable[outage]);
        if (sequence->has_perf_samples && life.has_time) {
            count++;
            earliest_end = MIN_OF(earliest_end, life.last);
            latest_start = MAX_OF(latest_start, life.first);
        }
    }
    size_t expected = session->config.sampler_count;
    if (expected == 0 || count <= expected || latest_start <= earliest_end)
        return;
    advise(trace, SEE_DEVICE_LOG " If it ran out of memory, narrow the scope or set "
                                 "unwind_state_clear_period_ms.");
    struct timed_count gap = {0, earliest_end, latest_start, true};
    struct note note = loss_note(trace, "profiler-restarted", &gap);
    note.spares_earlier = true;
    profile_note(trace->profile, note,
                 "The profiler died and came back (%s), and took no samples in between.",
                 format_amount(count - expected, "times").text);
}

static void note_never_started(struct perfetto_trace *trace)
{
    const struct trace_session *session = &trace->session;
    bool has_started = false;
    for (size_t i = 0; i < session->sequences.count; i++) {
        if (session->sequences.items[i].has_perf_samples)
            return;
        has_started |= session->sequences.items[i].defaults.has_timebase;
    }
    if (session->config.sampler_count == 0 || is_cut_off(session))
        return;
    advise(trace, "%s",
           has_started ? "Check that the processes in the config's scope were running."
                       : SEE_DEVICE_LOG " Common causes are a counter that the device lacks, and a "
                                        "ring_buffer_pages that is too large or no power of two");
    if (!has_started)
        text_printf(&trace->scratch, " (the config has %s and %" PRIu64 ").",
                    session->config.sampler.timebase.event, session->config.sampler.ring_pages);
    struct timed_count all = {0, session->importer.start, session->importer.end, true};
    profile_note(trace->profile, loss_note(trace, "profiler-never-started", &all),
                 "The config asks for linux.perf, but %s.",
                 has_started ? "it took no sample" : "that data source never started");
}

static void note_caveat(struct perfetto_trace *trace, enum loss_kind loss_kind, const char *code,
                        const char *unit, const char *predicate)
{
    struct note note = loss_note(trace, code, &trace->session.losses[loss_kind]);
    note.kind = NOTE_CAVEAT;
    if (note.count > 0)
        profile_note(trace->profile, note, "%s %s.", format_amount(note.count, unit).text,
                     predicate);
}

static void note_caveats(struct perfetto_trace *trace)
{
    advise(trace, "Self costs are right, but the totals of outer functions are too low. Code "
                  "without unwind tables and stacks over 64 KiB are the usual causes.");
    note_caveat(trace, LOSS_UNWIND_FAILED, "unwind-failed", "stacks",
                "could not be unwound to the root; the inner frames are kept");
    advise(trace,
           "Stacks need callstack_sampling in the config, and kernel_frames for kernel threads.");
    note_caveat(trace, LOSS_NO_STACK, "samples-without-stacks", UNIT_SAMPLES,
                "had no stack when recorded, and stay out of the totals");
    advise(trace, "Totals are right, but times may be shifted.");
    note_caveat(trace, LOSS_CLOCK_UNKNOWN, "clock-unknown", "timestamps",
                "had a clock that no snapshot links to the trace's own");
    advise(trace, "Record each machine in a trace of its own.");
    note_caveat(trace, LOSS_OTHER_MACHINE, "other-machine", "packets",
                "came from another machine, and stay out of the totals");
    struct note mixture = {.kind = NOTE_CAVEAT,
                           .code = "mixed-timebases",
                           .advice = "Each event has a metric of its own, for --metric."};
    if (trace->session.samples.has_mixed_events)
        profile_note(
            trace->profile, mixture,
            "Samples were taken on several events, and the metric samples counts only those "
            "on %s.",
            trace->session.samples.has_main_timebase ? trace->session.samples.timebase.event
                                                     : "time");
    if (trace->session.samples.has_mixed_rates)
        profile_note(trace->profile, mixture,
                     "The metric samples adds up samples that were taken at different rates.");
}

void note_profiler_losses(struct perfetto_trace *trace, const struct suggested_settings *suggested)
{
    if (trace->wants_samples) {
        note_kernel_ring(trace, &suggested->sampler);
        note_unwinder(trace, &suggested->sampler);
        note_unreadable(trace, &suggested->sampler);
        advise(trace, "Stacks are defined again each time that the state is cleared.");
        advise_change(trace, "incremental_state_config's clear_period_ms",
                      trace->session.config.clear_period_ms, suggested->clear_period_ms);
        note_samples(trace, LOSS_STACK_UNDEFINED, "stack-undefined",
                     "the trace does not define their stacks");
        note_stopped(trace, &suggested->sampler);
        note_restarts(trace);
        note_never_started(trace);
        set_reach_of_losses(trace, CONTENT_SAMPLES);
    }
    note_caveats(trace);
}
