/* Notes on data that was recorded, and then lost in a buffer, in the file or in its copy. */
#include <inttypes.h>

#include "formats/perfetto/losses.h"

enum { CAUSE_BYTES = 384 };

/* What one kind of outage cost the sequences that the profile is made of. */
struct loss_sum {
    struct timed_count stackless;
    uint64_t events;
    bool is_for_good; /* the state never came back, since it is never cleared */
};

/* The losses of the sequences that the profile is made of, and of their buffers. */
struct damage {
    struct loss_sum loss_sums[OUTAGE_COUNT];
    struct timed_count gaps, used;
    struct buffer_stats stats;
    uint32_t causes; /* the loss flags that their packets give */
    size_t buffer;   /* the one that lost most */
};

static void add_sequence(const struct perfetto_trace *trace, const struct sequence *sequence,
                         struct damage *damage)
{
    timed_count_merge(&damage->gaps, &sequence->gaps);
    timed_count_merge(&damage->used, &sequence->used);
    damage->causes |= sequence->loss_causes;
    for (enum outage outage = 0; outage < OUTAGE_COUNT; outage++) {
        struct loss_sum *loss_sum = &damage->loss_sums[outage];
        uint64_t events =
            trace->session.importer.wants_slices ? sequence->unusable_events[outage] : 0;
        timed_count_merge(&loss_sum->stackless, &sequence->unusable[outage]);
        loss_sum->events += events;
        loss_sum->is_for_good |= sequence->unusable[outage].count + events > 0 &&
                                 !sequence->is_valid && sequence->outage == outage &&
                                 trace->session.config.clear_period_ms == 0;
    }
}

static struct damage assess(const struct perfetto_trace *trace, bool of_samples, bool of_slices)
{
    const struct trace_session *session = &trace->session;
    struct damage damage = {0};
    for (size_t i = 0; i < session->sequences.count; i++) {
        const struct sequence *sequence = &session->sequences.items[i];
        if ((of_samples && sequence->has_samples) || (of_slices && sequence->has_slices))
            add_sequence(trace, sequence, &damage);
    }
    bool is_chosen = false;
    for (size_t i = 0; i < MAX_BUFFERS; i++) {
        const struct buffer_config *buffer = &session->config.buffers[i];
        const struct buffer_stats *stats = &session->service.buffers[i];
        if (session->config.buffer_count > 0 && !(of_samples && buffer->holds_samples) &&
            !(of_slices && buffer->holds_slices))
            continue;
        if (!is_chosen || stats->overwritten_chunks + stats->discarded_chunks >
                              damage.stats.overwritten_chunks + damage.stats.discarded_chunks)
            damage.buffer = i;
        is_chosen = true;
        damage.stats.overwritten_bytes += stats->overwritten_bytes;
        damage.stats.overwritten_chunks += stats->overwritten_chunks;
        damage.stats.discarded_chunks += stats->discarded_chunks;
        damage.stats.abi_violations += stats->abi_violations;
        damage.stats.writer_losses += stats->writer_losses;
        /* A patch fails, too, if its chunk was lost to a full buffer, which has its own note. */
        if (stats->overwritten_chunks + stats->discarded_chunks == 0)
            damage.stats.failed_patches += stats->failed_patches;
    }
    return damage;
}

static void advise_on_buffer(struct perfetto_trace *trace,
                             const struct suggested_settings *suggested, size_t buffer)
{
    const struct trace_config *config = &trace->session.config;
    struct text *advice = &trace->scratch;
    if (config->buffer_count == 0) {
        advise(trace, "Use a larger buffer, write_into_file and a clear_period_ms.");
        return;
    }
    advise(trace, "The buffer has size_kb: %" PRIu64, config->buffers[buffer].size_kb);
    if (config->writes_into_file)
        text_printf(advice, ", and file_write_period_ms is %" PRIu64 ".", config->write_period_ms);
    else
        text_add(advice, ", and is read only at the end. Set write_into_file: true.");
    if (suggested->buffer_kb[buffer] != config->buffers[buffer].size_kb)
        text_printf(advice, " Set size_kb: %" PRIu64 ".", suggested->buffer_kb[buffer]);
    if (!config->writes_into_file || suggested->write_period_ms != config->write_period_ms)
        text_printf(advice, " Set file_write_period_ms: %" PRIu64 ".", suggested->write_period_ms);
    if (config->clear_period_ms == 0 && !config->buffers[buffer].discards)
        text_printf(advice,
                    " Add incremental_state_config { clear_period_ms: %" PRIu64
                    " }, so that a loss does not cost all later stacks.",
                    suggested->clear_period_ms);
}

/* `missing` is the time from which nothing at all is left. */
static void note_outage(struct perfetto_trace *trace, const char *code,
                        const struct loss_sum *loss_sum, struct timed_count missing,
                        const char *cause)
{
    struct text consequence = {0};
    timed_count_merge(&missing, &loss_sum->stackless);
    missing.count = shows_samples(trace) ? loss_sum->stackless.count : loss_sum->events;
    if (missing.count > 0)
        text_printf(
            &consequence, " That also cost %s %s%s.",
            shows_samples(trace) ? "the stacks of" : "the names of",
            format_amount(missing.count, shows_samples(trace) ? "later samples" : "later events")
                .text,
            loss_sum->is_for_good ? ", since the state was never cleared" : "");
    struct note note = loss_note(trace, code, &missing);
    note.counts_samples = shows_samples(trace);
    note.is_at_least = true;
    profile_note(trace->profile, note, "%s%s", cause, text_string(&consequence));
    profile_check(trace->profile, !consequence.failed);
    text_free(&consequence);
}

static bool is_overwritten(const struct damage *damage)
{
    return damage->stats.overwritten_bytes + damage->stats.overwritten_chunks > 0 ||
           (damage->causes & LOSS_OVERWRITTEN);
}

static bool has_full_producer(const struct damage *damage)
{
    return damage->stats.writer_losses > 0 ||
           (damage->causes & (LOSS_SHARED_MEMORY_FULL | LOSS_WRITER_ABORTED));
}

static bool has_corruption(const struct damage *damage)
{
    return damage->stats.failed_patches + damage->stats.abi_violations > 0 ||
           (damage->causes & (LOSS_CHUNK_CORRUPTED | LOSS_BROKEN_CHAIN));
}

/* Gaps are put down to the trace buffer, unless only another cause has left evidence. */
static bool is_overrun(const struct damage *damage)
{
    return damage->gaps.count > 0 &&
           (is_overwritten(damage) || !(has_full_producer(damage) || has_corruption(damage)));
}

/* What the gaps cost goes into one note only. */
static void note_shared_memory(struct perfetto_trace *trace, const struct damage *damage)
{
    struct loss_sum loss_sum =
        is_overrun(damage) ? (struct loss_sum){0} : damage->loss_sums[OUTAGE_GAP];
    advise(trace, "A larger trace buffer does not help. Record fewer events, or give the producer "
                  "more shared memory: producers { shm_size_kb } in the config, or "
                  "shmem_size_hint_kb in the SDK.");
    if (has_full_producer(damage)) {
        note_outage(trace, "shared-memory-full", &loss_sum, damage->gaps,
                    "A producer's shared memory was full, and it dropped packets.");
        loss_sum = (struct loss_sum){0};
    }
    advise(trace, "Look in the device's log for a producer that crashed or was killed, and record "
                  "again.");
    if (has_corruption(damage))
        note_outage(trace, "packets-corrupted", &loss_sum, damage->gaps,
                    "The tracing service dropped packets that a producer left malformed or "
                    "incomplete.");
}

static void note_buffers(struct perfetto_trace *trace, const struct damage *damage)
{
    const struct trace_session *session = &trace->session;
    const struct loss_sum *at_start = &damage->loss_sums[OUTAGE_AT_START];
    const struct loss_sum *in_gaps = &damage->loss_sums[OUTAGE_GAP];
    char cause[CAUSE_BYTES];
    char amount[96] = "";
    if (damage->stats.overwritten_bytes > 0)
        snprintf(amount, sizeof amount, " (%s overwritten)",
                 format_amount(damage->stats.overwritten_bytes, "bytes").text);
    if (at_start->stackless.count + at_start->events > 0 ||
        (is_overwritten(damage) && !damage->gaps.count)) {
        snprintf(cause, sizeof cause, "The trace buffer wrapped, and the start is gone%s.", amount);
        uint64_t until = damage->used.has_time ? damage->used.first : session->importer.end;
        note_outage(trace, at_start->is_for_good ? "buffer-wrapped-no-clear" : "buffer-wrapped",
                    at_start, (struct timed_count){0, session->importer.start, until, true}, cause);
    }
    if (is_overrun(damage)) {
        snprintf(cause, sizeof cause,
                 "The trace buffer was overrun before it was read, which left %s%s.",
                 format_amount(damage->gaps.count, "gaps").text, amount);
        note_outage(trace, in_gaps->is_for_good ? "buffer-overrun-no-clear" : "buffer-overrun",
                    in_gaps, damage->gaps, cause);
    }
    if (damage->stats.discarded_chunks > 0) {
        struct timed_count rest = {0, damage->used.last, session->importer.end, true};
        profile_note(trace->profile, loss_note(trace, "buffer-full", &rest),
                     "The trace buffer filled up, and with fill_policy DISCARD it took nothing "
                     "more (%s discarded).",
                     format_amount(damage->stats.discarded_chunks, "chunks").text);
    }
}

static void note_damage(struct perfetto_trace *trace, const struct damage *damage)
{
    const struct trace_session *session = &trace->session;
    uint64_t count = session->damaged_range_count - is_cut_off(session);
    uint64_t bytes =
        session->damaged_bytes - (is_cut_off(session) ? session->last_damage.bytes : 0);
    uint64_t malformed_count = 0;
    char cause[CAUSE_BYTES];
    for (size_t i = 0; i < session->sequences.count; i++)
        malformed_count += session->sequences.items[i].malformed_count;
    advise(trace, "Copy the file from the device again, with adb pull.");
    snprintf(
        cause, sizeof cause, "The file is damaged in %s, from byte %s on%s; %s were passed over.",
        format_amount(count, "places").text, format_count(session->first_damage.offset).text,
        session->first_damage.is_over_limit ? ", where a packet's length is over the limit" : "",
        format_amount(bytes, "bytes").text);
    if (count == 0)
        snprintf(cause, sizeof cause, "The file is damaged inside %s.",
                 format_amount(malformed_count, "packets").text);
    if (count + malformed_count > 0)
        note_outage(trace, "trace-damaged", &damage->loss_sums[OUTAGE_DAMAGE],
                    (struct timed_count){0}, cause);
}

static void note_impossible_times(struct perfetto_trace *trace)
{
    const struct timed_count *times = &trace->session.losses[LOSS_TIME_IMPOSSIBLE];
    if (times->count > 0)
        profile_note(trace->profile, loss_note(trace, "impossible-time", times),
                     "Time stamps that cannot be right, and add no time to any total: %s.",
                     format_count(times->count).text);
}

bool lacks_its_end(const struct trace_session *session)
{
    const struct service_record *service = &session->service;
    bool is_from_service = service->has_marker && session->config.bytes.size > 0;
    return is_from_service && (session->config.writes_into_file && service->has_stats
                                   ? service->has_disabled && !service->has_final_read
                                   : !service->has_stats);
}

static void advise_on_ending(struct perfetto_trace *trace,
                             const struct suggested_settings *suggested)
{
    const struct trace_config *config = &trace->session.config;
    if (config->writes_into_file)
        advise(trace,
               "file_write_period_ms is %" PRIu64 ", so little that was recorded is missing. "
               "Look for a reboot or a crash of traced in the device's log.",
               config->write_period_ms);
    else
        advise(trace,
               "Set write_into_file: true and file_write_period_ms: %" PRIu64
               ", so that data is saved as it comes.",
               suggested->write_period_ms);
    if (config->max_file_bytes > 0)
        text_printf(&trace->scratch,
                    " The file may also have reached max_file_size_bytes: %" PRIu64 ".",
                    config->max_file_bytes);
}

static void note_ending(struct perfetto_trace *trace, const struct suggested_settings *suggested,
                        const struct damage *damage)
{
    const struct trace_session *session = &trace->session;
    struct input *input = trace->reading->input;
    struct timed_count rest = {0, damage->used.last, session->importer.end, true};
    advise(trace, "Copy the file again once perfetto has exited, and compare the sizes.");
    if (is_cut_off(session)) {
        bool is_last = input_peek(input, 1).size == 0 && *input->damage;
        profile_note(trace->profile, loss_note(trace, "trace-cut", &rest),
                     "The trace is cut off in the packet at byte %s%s%s, and the rest is missing.",
                     format_count(session->last_damage.offset).text, is_last ? ", since " : "",
                     is_last ? input->damage : "");
        if (is_last)
            *input->damage = '\0';
    } else if (session->service.has_started && !session->service.has_disabled) {
        advise_on_ending(trace, suggested);
        if (session->config.duration_ms > 0)
            text_printf(&trace->scratch, " The config asks for duration_ms: %" PRIu64 ".",
                        session->config.duration_ms);
        profile_note(trace->profile, loss_note(trace, "session-not-ended", &rest),
                     "The session has no end: the service or the device died, or the file was "
                     "copied while it was still growing.");
    } else if (lacks_its_end(session)) {
        profile_note(trace->profile, loss_note(trace, "trace-cut", &rest),
                     "The trace is cut off between two packets, and the rest is missing.");
    }
}

/* Slices are read beside samples for startups and frames, and may have a buffer of their own. */
static bool buffers_spare_samples(const struct perfetto_trace *trace)
{
    struct damage damage = assess(trace, true, false);
    return shows_samples(trace) && !is_overwritten(&damage) && !has_full_producer(&damage) &&
           !has_corruption(&damage) &&
           damage.gaps.count + damage.stats.discarded_chunks +
                   damage.loss_sums[OUTAGE_AT_START].stackless.count ==
               0;
}

/* Whether the gaps are all in the packets of programs, and none in the kernel's or
 * SurfaceFlinger's. */
static bool buffers_spare_system(const struct perfetto_trace *trace, const struct damage *damage)
{
    const struct trace_session *session = &trace->session;
    for (size_t i = 0; i < session->sequences.count; i++) {
        const struct sequence *sequence = &session->sequences.items[i];
        if (sequence->has_system_events && (sequence->gaps.count > 0 || sequence->loss_causes))
            return false;
    }
    return damage->gaps.count > 0 && !is_overwritten(damage) && damage->stats.discarded_chunks == 0;
}

void note_transport_losses(struct perfetto_trace *trace, const struct suggested_settings *suggested)
{
    const struct importer *importer = &trace->session.importer;
    struct damage damage =
        assess(trace, shows_samples(trace), importer->wants_slices || importer->wants_scheduling);
    advise_on_buffer(trace, suggested, damage.buffer);
    size_t first_note = trace->profile->notes.count;
    note_buffers(trace, &damage);
    note_shared_memory(trace, &damage);
    for (size_t i = first_note; i < trace->profile->notes.count; i++)
        trace->profile->notes.items[i].spares_slices = buffers_spare_system(trace, &damage);
    if (buffers_spare_samples(trace))
        set_reach_of_losses(trace, CONTENT_SLICES);
    note_damage(trace, &damage);
    note_impossible_times(trace);
    note_ending(trace, suggested, &damage);
    /* A session that was to record no samples has lost none. */
    const struct trace_config *config = &trace->session.config;
    bool may_have_samples =
        shows_samples(trace) || config->bytes.size == 0 || config->sampler_count > 0;
    set_reach_of_losses(trace, may_have_samples ? CONTENT_ALL : CONTENT_SLICES);
}
