/* One tracing session: takes its packets in file order, and at its end makes a recording. */
#include "formats/perfetto/carried_losses.h"
#include "formats/perfetto/losses.h"

void trace_session_begin(struct perfetto_trace *trace)
{
    trace->session = (struct trace_session){.first_log_line = trace->profile->log.count};
    trace_config_read(&trace->session.config, span_of(""));
    importer_init(&trace->session.importer, trace->profile, trace->reading->options,
                  &trace->counts);
    if (trace->has_samples || trace->shows_heap)
        importer_leave_tree_alone(&trace->session.importer);
}

static NOINLINE struct sequence *find_sequence(struct perfetto_trace *trace, uint32_t id)
{
    struct trace_session *session = &trace->session;
    uint32_t number = map_get(&session->sequence_numbers, id);
    if (number == 0) {
        /* A sequence that is first seen after damage may have begun inside the damaged range. */
        struct sequence fresh = {.id = id,
                                 .damaged_ranges_seen = session->damaged_range_count,
                                 .outage = session->damaged_range_count ? OUTAGE_DAMAGE
                                                                        : OUTAGE_AT_START};
        number = (uint32_t)session->sequences.count + 1;
        if (!profile_check(trace->profile, ARRAY_PUSH(&session->sequences, fresh) &&
                                               map_put(&session->sequence_numbers, id, number)))
            return NULL;
    }
    struct sequence *sequence = &session->sequences.items[number - 1];
    if (sequence->damaged_ranges_seen != session->damaged_range_count)
        sequence_interrupt(sequence, OUTAGE_DAMAGE);
    sequence->damaged_ranges_seen = session->damaged_range_count;
    return sequence;
}

static inline bool enter_sequence(struct perfetto_trace *trace, const struct packet *packet)
{
    struct trace_session *session = &trace->session;
    bool is_same = session->sequence && session->sequence->id == packet->sequence;
    if (!is_same && !(session->sequence = find_sequence(trace, packet->sequence)))
        return false;
    if (is_same && !packet_changes_state(packet))
        return true;
    return profile_check(trace->profile, sequence_update(session->sequence, packet));
}

/* False if the packet has no time of its own. */
static inline bool set_time(struct perfetto_trace *trace, const struct packet *packet)
{
    struct trace_session *session = &trace->session;
    const struct sequence *sequence = session->sequence;
    uint32_t clock = packet->clock ? packet->clock : sequence->defaults.clock;
    /* The defaults that would have named the profiler's clock are lost. */
    if (UNLIKELY(!sequence->is_valid) && clock == 0 && session->config.sampler_count > 0 &&
        packet->payloads[0].kind == PAYLOAD_PERF_SAMPLE && packet->needs_state)
        clock = session->config.sampler.timebase.clock;
    uint64_t time = packet->timestamp;
    session->time = session->latest_time;
    if (!packet->has_timestamp)
        return false;
    if (UNLIKELY(!clocks_convert(&session->clocks, sequence->id, clock, &time))) {
        if (clock_is_private(clock))
            return false;
        session->losses[LOSS_CLOCK_UNKNOWN].count += session->clocks.all.count > 0;
    }
    session->time = time;
    session->latest_time = MAX_OF(session->latest_time, time);
    return true;
}

static void take_other(struct perfetto_trace *trace, const struct payload *payload)
{
    switch (payload->kind) {
    case PAYLOAD_FTRACE:
        trace->session.sequence->has_system_events = true;
        read_ftrace_bundle(trace, payload->bytes);
        break;
    case PAYLOAD_PROCESS_TREE:
        read_process_tree(trace, payload->bytes);
        break;
    case PAYLOAD_PROCESS_DESCRIPTOR:
        read_process_descriptor(trace, payload->bytes);
        break;
    case PAYLOAD_THREAD_DESCRIPTOR:
        read_thread_descriptor(trace, payload->bytes);
        break;
    case PAYLOAD_TRACK_DESCRIPTOR:
        read_track_descriptor(trace, payload->bytes);
        break;
    case PAYLOAD_MODULE_SYMBOLS:
        appended_symbols_read_symbols(&trace->appended_symbols, trace->profile, payload->bytes);
        break;
    case PAYLOAD_DEOBFUSCATION:
        packages_read_mapping(&trace->packages, trace->profile, payload->bytes);
        break;
    case PAYLOAD_FRAME_TIMELINE:
        trace->session.sequence->has_system_events = true;
        trace->session.sequence->has_slices |=
            (trace->reading->options->needs & NEED_INTERVALS(INTERVAL_ACTUAL_FRAME)) != 0;
        frame_timeline_read(&trace->session.frame_timeline, &trace->session.importer,
                            trace->session.time, payload->bytes);
        break;
    case PAYLOAD_PACKAGE_LIST:
        installed_packages_read(&trace->session.installed_packages, trace->profile, payload->bytes);
        break;
    case PAYLOAD_TRANSLATIONS:
        read_translations(trace, payload->bytes);
        break;
    case PAYLOAD_HEAP_PROFILE:
        read_heap_profile(trace, payload->bytes);
        break;
    case PAYLOAD_HEAP_GRAPH:
        trace->has_heap_graph = true;
        break;
    default:
        read_service_payload(trace, payload);
    }
}

static inline void take_payload(struct perfetto_trace *trace, const struct payload *payload,
                                bool is_usable, bool has_time)
{
    struct sequence *sequence = trace->session.sequence;
    if (payload->kind == PAYLOAD_PERF_SAMPLE) {
        read_perf_sample(trace, payload->bytes, is_usable);
    } else if (payload->kind == PAYLOAD_TRACK_EVENT) {
        sequence->has_slices = true;
        if (is_usable)
            read_track_event(trace, payload->bytes, has_time);
        else
            sequence->unusable_events[sequence->outage]++;
    } else if (payload->kind == PAYLOAD_STACK_SAMPLE) {
        read_stack_sample(trace, payload->bytes, is_usable);
    } else if (payload->kind == PAYLOAD_STREAMING_PROFILE) {
        read_streaming_profile(trace, payload->bytes, is_usable);
    } else {
        take_other(trace, payload);
    }
}

void trace_session_take(struct perfetto_trace *trace, const struct packet *packet)
{
    struct trace_session *session = &trace->session;
    if (UNLIKELY(session->packet_count++ == 0))
        session->machine = packet->machine;
    if (UNLIKELY(packet->machine != session->machine && packet->machine != 0)) {
        session->losses[LOSS_OTHER_MACHINE].count++;
        return;
    }
    session->packet_bytes += packet->whole.size;
    if (!enter_sequence(trace, packet))
        return;
    if (UNLIKELY(packet->payloads[0].kind == PAYLOAD_CLOCK_SNAPSHOT)) {
        profile_check(trace->profile, clocks_add_snapshot(&session->clocks, packet->sequence,
                                                          packet->payloads[0].bytes));
        if (packet->payload_count == 1)
            return;
    }
    bool has_time = set_time(trace, packet);
    bool is_usable = session->sequence->is_valid || !packet->needs_state;
    for (uint32_t i = 0; i < packet->payload_count; i++)
        take_payload(trace, &packet->payloads[i], is_usable, has_time);
}

static void place_recording(struct perfetto_trace *trace)
{
    struct trace_session *session = &trace->session;
    struct profile *profile = trace->profile;
    struct recording *recording = latest_recording(profile);
    struct timed_count bounds = find_bounds(session);
    importer_place_recording(&session->importer, bounds.first, bounds.last);
    recording->sample_interval_ns = session->samples.timebase.interval_ns;
    recording->api_level = session->service.api_level;
    uint64_t unix_ns = bounds.first;
    recording->has_unix_time =
        bounds.has_time && clocks_convert_back(&session->clocks, REALTIME_CLOCK, &unix_ns);
    recording->unix_start_ns = recording->has_unix_time ? unix_ns : 0;
    for (size_t i = session->first_log_line; i < profile->log.count; i++)
        profile->log.items[i].time = timeline_time(trace, profile->log.items[i].time);
}

static void add_facts(struct perfetto_trace *trace)
{
    const struct trace_session *session = &trace->session;
    const struct timebase *timebase = &session->samples.timebase;
    struct profile *profile = trace->profile;
    text_clear(&trace->scratch);
    trace_config_list_sources(&session->config, &trace->scratch);
    if (trace->scratch.size > 0)
        profile_add_fact(profile, "Sources", "%s", text_string(&trace->scratch));
    if (timebase->frequency > 0)
        profile_add_fact(profile, "Rate", "%s Hz on each CPU, by %s",
                         format_count(timebase->frequency).text, timebase->event);
    else if (timebase->interval_ns > 0)
        profile_add_fact(profile, "Rate", "every %s of %s",
                         format_duration(timebase->interval_ns).text, timebase->event);
    else if (timebase->period > 0)
        profile_add_fact(profile, "Rate",
                         "a sample for every %s (%s), so samples do not measure time",
                         format_amount(timebase->period, "events").text, timebase->event);
    if (session->samples.out_of_scope > 0)
        profile_add_fact(profile, "Not in scope",
                         "%s ticks in other processes or idle, which is no loss",
                         format_count(session->samples.out_of_scope).text);
}

/* A heap profile is the default only where there are neither samples nor slices. */
static void add_or_mention_heap_profile(struct perfetto_trace *trace)
{
    const struct heap_profile *heap_profile = &trace->session.heap_profile;
    bool is_free = trace->shows_heap || (trace->profile->metric_count == 0 && !trace->has_samples);
    if (heap_profile->heaps.count > 0 && is_free)
        add_heap_profile(trace);
    else if (heap_profile->dump_count > 0 && trace->reading->options->source != SOURCE_HEAP)
        profile_add_fact(trace->profile, "Also holds", "a heap profile, for --source heap");
}

static void import_events(struct perfetto_trace *trace)
{
    struct trace_session *session = &trace->session;
    struct importer *importer = &session->importer;
    /* The kernel's buffers can hold events from before the session. */
    importer->tasks_from = session->service.keeps_earlier_ftrace ? 0 : session->service.started;
    importer_play(importer);
    uint64_t *impossible_count = &session->losses[LOSS_TIME_IMPOSSIBLE].count;
    *impossible_count = MAX_OF(*impossible_count, importer->impossible_time_count);
    session->losses[LOSS_END_MISSING].count += importer->slices.missing_end_count;
    if (trace->has_samples || !importer_has_tree(importer))
        settle_samples(trace);
    else
        latest_recording(trace->profile)->sample_interval_ns = 0;
    add_facts(trace);
    importer_finish(importer);
    installed_packages_apply(&session->installed_packages, trace->profile);
    add_or_mention_heap_profile(trace);
}

void trace_session_end(struct perfetto_trace *trace)
{
    if (profile_failed(trace->profile))
        return;
    place_recording(trace);
    flush_ftrace_names(trace);
    announce_sampled_threads(trace);
    import_events(trace);
    struct suggested_settings suggested = suggest_settings(trace);
    note_profiler_losses(trace, &suggested);
    note_producer_losses(trace);
    note_transport_losses(trace, &suggested);
    restore_losses(trace);
    if (trace->reading->options->needs & NEED_CONFIG)
        suggest_config(trace, &suggested);
}

void trace_session_free(struct perfetto_trace *trace)
{
    struct trace_session *session = &trace->session;
    text_free(&session->config.bytes);
    text_free(&session->attributes);
    map_free(&session->damage_seen);
    clocks_free(&session->clocks);
    for (size_t i = 0; i < session->sequences.count; i++)
        sequence_free(&session->sequences.items[i]);
    ARRAY_FREE(&session->sequences);
    map_free(&session->sequence_numbers);
    map_free(&session->samples.by_numbers);
    ARRAY_FREE(&session->samples.threads);
    spool_free(&session->samples.log);
    interner_free(&session->samples.counter_keys);
    ARRAY_FREE(&session->samples.counters);
    session_ftrace_free(&session->ftrace);
    heap_profile_free(&session->heap_profile);
    frame_timeline_free(&session->frame_timeline);
    installed_packages_free(&session->installed_packages);
    importer_free(&session->importer);
}
