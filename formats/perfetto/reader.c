/* Reads a Perfetto trace, and finds where one session in it ends and the next begins. */
#include "formats/perfetto/losses.h"
#include "formats/perfetto/weights.h"
#include "formats/registry.h"

enum { MAX_PREAMBLE_BYTES = 1 << 20 };

static void next_session(struct perfetto_trace *trace)
{
    struct trace_session *session = &trace->session;
    /* Damage right before another session is where this one was cut off. */
    session->last_damage.is_at_end |= session->damaged_range_count > 0 && session->sequence == NULL;
    trace_session_end(trace);
    trace_session_free(trace);
    profile_add_recording(trace->profile);
    trace_session_begin(trace);
}

static void release_preamble(struct perfetto_trace *trace)
{
    struct cursor in = cursor_over(text_span(&trace->preamble));
    struct packet packet;
    for (struct span bytes; !profile_failed(trace->profile) && next_bytes(&in, 1, &bytes);)
        if (packet_parse(&packet, bytes))
            trace_session_take(trace, &packet);
    text_clear(&trace->preamble);
}

/* A session opens with these payloads, before anything that proves it to be a new one. */
static bool is_preamble(uint32_t kind)
{
    return kind == PAYLOAD_CLOCK_SNAPSHOT || kind == PAYLOAD_SYNC_MARKER ||
           kind == PAYLOAD_CONFIG || kind == PAYLOAD_UUID || kind == PAYLOAD_SYSTEM_INFO;
}

static NOINLINE void take_at_seam(struct perfetto_trace *trace, const struct packet *packet)
{
    const struct payload *payload = &packet->payloads[0];
    uint64_t boottime = 0;
    if (payload->kind == PAYLOAD_CLOCK_SNAPSHOT &&
        (trace->session.latest_boottime == 0 ||
         packet->sequence == trace->session.boottime_sequence))
        boottime = snapshot_boottime(payload->bytes);
    if (boottime != 0 && boottime < trace->session.latest_boottime) {
        release_preamble(trace);
        next_session(trace);
    } else if (service_starts_again(&trace->session.service, payload)) {
        next_session(trace);
    }
    if (boottime != 0) {
        trace->session.latest_boottime = boottime;
        trace->session.boottime_sequence = packet->sequence;
    }
    if (is_preamble(payload->kind) && trace->preamble.size < MAX_PREAMBLE_BYTES) {
        proto_put_bytes(&trace->preamble, 1, packet->whole);
        return;
    }
    release_preamble(trace);
    if (!profile_failed(trace->profile))
        trace_session_take(trace, packet);
}

static void take_damage(struct perfetto_trace *trace, const struct damaged_range *damaged_range)
{
    struct trace_session *session = &trace->session;
    release_preamble(trace);
    /* Once the service has ended a session, zeros only pad it. */
    if (damaged_range->is_zeros && session->service.has_disabled && session->service.has_stats &&
        !lacks_its_end(session))
        return;
    session->damage_count++;
    if (session->damaged_range_count++ == 0)
        session->first_damage = *damaged_range;
    session->last_damage = *damaged_range;
    session->damaged_bytes += damaged_range->bytes;
    session->sequence = NULL; /* so that each sequence is looked up again, and sees the damage */
}

static void take_packet(struct perfetto_trace *trace, const struct packet *packet,
                        struct input *input)
{
    trace_session_take(trace, packet);
    if (packet->payloads[0].kind == PAYLOAD_PERF_SAMPLE && packet->machine == 0 &&
        !profile_failed(trace->profile))
        take_plain_samples(trace, packet, input);
}

/* Returns the number of whole packets. */
static uint64_t read_packets(struct perfetto_trace *trace)
{
    struct packet_stream stream = {.file = trace->reading->input};
    struct packet packet;
    uint64_t count = 0;
    for (enum packet_status status; !profile_failed(trace->profile) &&
                                    (status = packet_next(&stream, &packet)) != PACKET_END;) {
        count += status == PACKET_READ;
        if (UNLIKELY(status == PACKET_DAMAGED))
            take_damage(trace, &stream.damaged_range);
        else if (trace->preamble.size > 0 || is_preamble(packet.payloads[0].kind) ||
                 packet.payloads[0].kind == PAYLOAD_SERVICE_EVENT)
            take_at_seam(trace, &packet);
        else
            take_packet(trace, &packet, stream.is_decompressing ? &stream.expanded : stream.file);
    }
    release_preamble(trace);
    packet_stream_close(&stream);
    return count;
}

static bool refuse_empty(const struct perfetto_trace *trace)
{
    if (trace->session.first_damage.is_over_limit)
        return error_set(trace->reading->error, ERROR_INPUT,
                         "the first packet is longer than %u MiB, which is the limit",
                         LIMIT_RECORD_BYTES >> 20);
    return error_set(trace->reading->error, ERROR_INPUT,
                     "this looks like a Perfetto trace, but it is cut off or damaged in its first "
                     "packet");
}

/* For a trace that has neither samples nor slices of the kind that was asked for. */
static bool conclude_without_stacks(struct perfetto_trace *trace)
{
    const struct reading *reading = trace->reading;
    if (trace->has_heap_graph)
        return error_set(reading->error, ERROR_INPUT,
                         "this Perfetto trace holds a Java heap dump, which has no stacks; record "
                         "allocations with android.heapprofd, or CPU samples with linux.perf");
    if (reading->options->source == SOURCE_HEAP)
        return error_set(
            reading->error, ERROR_INPUT,
            "this Perfetto trace has no heap profile in it; record one with the data "
            "source android.heapprofd and heapprofd_config { process_cmdline: \"PACKAGE\" }");
    if (trace->wants_samples)
        add_samples_metric(trace);
    if (trace->profile->notes.count == 0)
        profile_note(trace->profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "no-stacks",
                                   .advice = "Samples come from the data source linux.perf, and "
                                             "slices from atrace_categories or track_event."},
                     "The trace has no %s.",
                     reading->options->source == SOURCE_DEFAULT ? "stack samples and no slices"
                     : trace->wants_samples                     ? "stack samples"
                     : reading->options->source == SOURCE_ASYNC ? "async slices"
                                                                : "slices on threads");
    return true;
}

static void note_untimed_samples(const struct perfetto_trace *trace)
{
    struct profile *profile = trace->profile;
    size_t cpu = profile_find_metric(profile, METRIC_CPU);
    if (cpu == NO_METRIC)
        return;
    struct note note = {.kind = NOTE_CAVEAT, .code = "cpu-incomplete"};
    for (size_t metric = 0; metric < profile->metric_count; metric++)
        note.count += metric != cpu ? trace->sample_counts[metric] : 0;
    note.count += trace->sample_counts[LIMIT_METRICS];
    if (note.count > 0)
        profile_note(profile, note, "The metric cpu leaves out %s whose timebase is not time.",
                     format_amount(note.count, UNIT_SAMPLES).text);
}

static bool conclude(struct perfetto_trace *trace)
{
    struct profile *profile = trace->profile;
    if (trace->reading->options->source == SOURCE_METHODS && trace->counts.method_slices == 0)
        return error_set(
            trace->reading->error, ERROR_INPUT,
            "this Perfetto trace has no method trace in it; leave out --source methods");
    if (trace->has_samples)
        add_samples_metric(trace);
    bool wants_stacks = !(trace->reading->options->needs & NEED_NO_STACKS);
    if (profile->metric_count == 0 && wants_stacks && !conclude_without_stacks(trace))
        return false;
    importer_conclude(profile, &trace->counts);
    if (profile->calls_metric == NO_METRIC && !trace->shows_heap)
        profile->timeline.kind = TIMELINE_SAMPLED;
    note_untimed_samples(trace);
    mark_losses_elsewhere(trace);
    appended_symbols_apply(&trace->appended_symbols, profile);
    if ((trace->has_samples || trace->shows_heap) && !profile_failed(profile))
        packages_deobfuscate(&trace->packages, profile);
    return profile_check(profile, !trace->scratch.failed && !trace->preamble.failed);
}

static bool read_trace(const struct reading *reading)
{
    const struct read_options *options = reading->options;
    struct perfetto_trace trace = {
        .reading = reading,
        .profile = reading->profile,
        .wants_samples = options->source == SOURCE_DEFAULT || options->source == SOURCE_SAMPLES,
    };
    trace_session_begin(&trace);
    bool ok = read_packets(&trace) > 0 || refuse_empty(&trace);
    if (ok)
        trace_session_end(&trace);
    trace_session_free(&trace);
    ok = ok && !profile_failed(trace.profile) && conclude(&trace);
    text_free(&trace.preamble);
    appended_symbols_free(&trace.appended_symbols);
    packages_free(&trace.packages);
    free(trace.sample_templates);
    text_free(&trace.scratch);
    ARRAY_FREE(&trace.frames);
    ARRAY_FREE(&trace.losses);
    map_free(&trace.known_frames);
    return ok;
}

const struct reader perfetto_reader = {"perfetto", packets_probe, read_trace};
