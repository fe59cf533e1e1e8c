/* Notes on slices that the kernel or a program did not deliver, and on flushes that failed. */
#include "formats/perfetto/losses.h"

static void note_ftrace(struct perfetto_trace *trace)
{
    const struct trace_session *session = &trace->session;
    const uint64_t *overruns = session->service.ftrace_overruns;
    struct timed_count lost = session->losses[LOSS_FTRACE_GAP];
    bool has_gaps = lost.count > 0;
    lost.count = overruns[1] - MIN_OF(overruns[0], overruns[1]);
    advise(
        trace,
        "In ftrace_config, raise buffer_size_kb, lower drain_period_ms, or ask for fewer events.");
    if (has_gaps || lost.count > 0)
        profile_note(trace->profile, loss_note(trace, "ftrace-buffer-full", &lost),
                     "The kernel's trace buffer was full, and %s were lost. Slices that began or "
                     "ended then are missing, or too long.",
                     lost.count ? format_amount(lost.count, "events").text : "events");
    advise(trace, "The kernel's events are not in the format that Perfetto expects. Record with a "
                  "newer Perfetto, or with fewer ftrace events.");
    if (session->service.has_ftrace_parse_errors)
        profile_note(trace->profile,
                     loss_note(trace, "ftrace-unreadable", &(struct timed_count){0}),
                     "Perfetto could not parse pages of the kernel's trace buffer, and dropped "
                     "their events.");
    if (session->service.has_ftrace_setup_errors)
        profile_note(
            trace->profile,
            (struct note){.kind = NOTE_CAVEAT,
                          .code = "ftrace-setup-failed",
                          .advice = "Compare the config with what adb shell atrace "
                                    "--list_categories prints."},
            "Some of the config's atrace categories or ftrace events could not be turned on.");
}

static void note_events(struct perfetto_trace *trace)
{
    const struct timed_count *unusable = &trace->session.losses[LOSS_EVENT_UNUSABLE];
    const struct timed_count *endless = &trace->session.losses[LOSS_END_MISSING];
    advise(trace, "%s", "");
    if (unusable->count > 0)
        profile_note(trace->profile, loss_note(trace, "events-unusable", unusable),
                     "Left out as malformed, or for want of a time: %s.",
                     format_amount(unusable->count, "events").text);
    advise(trace, "Look for a slice that the program begins and does not end.");
    struct note note = loss_note(trace, "slice-end-missing", endless);
    note.spares_slices = true; /* Only a program's own track events can lack an end in this way. */
    if (endless->count > 0)
        profile_note(trace->profile, note,
                     "Slices that were still open when the slice around them ended, and are cut "
                     "there: %s.",
                     format_count(endless->count).text);
}

/* A producer keeps its latest packets in its own memory until it is flushed. */
static void note_flushes(struct perfetto_trace *trace)
{
    const struct service_record *service = &trace->session.service;
    if (!service->has_failed_final_flush && service->failed_flushes == 0)
        return;
    advise(trace, "A producer was frozen, or too busy to answer. Raise flush_timeout_ms, and keep "
                  "the app in the foreground until the trace has ended.");
    struct note note = loss_note(trace, "flush-failed", &(struct timed_count){0});
    if (service->has_good_final_flush) {
        profile_note(
            trace->profile, note,
            "Flushes that a data source did not answer in time: %s. The last one succeeded, "
            "so its data only came late.",
            format_count(service->failed_flushes).text);
        set_reach_of_losses(trace, 0);
    } else {
        profile_note(trace->profile, note,
                     "Not every data source answered %s flush in time, so what it wrote last may "
                     "be missing.",
                     service->has_failed_final_flush ? "the final" : "a");
        set_reach_of_losses(trace,
                            service->names_slow_sources ? service->slow_content : CONTENT_ALL);
    }
}

void note_producer_losses(struct perfetto_trace *trace)
{
    if (trace->session.importer.wants_slices || trace->session.importer.wants_scheduling) {
        note_ftrace(trace);
        set_reach_of_losses(trace, CONTENT_KERNEL_SLICES);
        note_events(trace);
        set_reach_of_losses(trace, CONTENT_SLICES);
    }
    note_flushes(trace);
}
