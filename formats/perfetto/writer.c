/* Writes a Perfetto trace in which every call is a slice on its thread's track. */
#include <inttypes.h>

#include "base/escape.h"
#include "base/proto_message.h"
#include "formats/export.h"
#include "formats/perfetto/carried_losses.h"
#include "formats/registry.h"
#include "model/playback.h"

enum { OUT_PACKET = 1 };
enum { OUT_TIME = 8, OUT_SEQUENCE = 10, OUT_EVENT, OUT_INTERNED, OUT_FLAGS, OUT_TRACK = 60 };
enum { OUT_ATTRIBUTES = 126 };
enum { OUT_STATE_CLEARED = 1, OUT_STATE_NEEDED };
enum { OUT_EVENT_TYPE = 9, OUT_EVENT_NAME_ID, OUT_EVENT_TRACK };
enum { OUT_BEGIN = 1, OUT_END };
enum { OUT_INTERNED_NAME = 2, OUT_NAME_ID = 1, OUT_NAME_TEXT = 2 };
enum { OUT_TRACK_UUID = 1, OUT_TRACK_PROCESS = 3, OUT_TRACK_THREAD };
enum { OUT_PID = 1, OUT_TID, OUT_THREAD_NAME = 5, OUT_PROCESS_NAME };

enum {
    ONLY_SEQUENCE = 1,
    DEFAULT_MAX_DEPTH = 255,  /* any deeper, and trace_processor 47 ends the wrong slices */
    FIRST_SPARE_ID = 1 << 22, /* above any id that Linux gives out */
    NS_PER_COUNT = 1000,
    FLUSH_BYTES = 64 << 10,
};

struct trace_output {
    const struct profile *profile;
    FILE *stream;
    uint64_t scale, max_depth;
    uint64_t deep_calls;
    struct text pending, packet, outer, inner, name;
    struct map described_threads, named_functions;
    struct interner processes;
    struct map pids; /* by the number in `processes` */
    struct map used_pids, used_tids;
    struct map unfinished_nodes; /* that have begun */
    uint32_t spare_ids;
    bool has_real_calls;
    bool failed;
};

static void flush(struct trace_output *output)
{
    fwrite(text_string(&output->pending), 1, output->pending.size, output->stream);
    output->failed |= output->pending.failed;
    text_clear(&output->pending);
}

static void end_packet(struct trace_output *output)
{
    proto_put_number(&output->packet, OUT_SEQUENCE, ONLY_SEQUENCE);
    message_nest(&output->pending, OUT_PACKET, &output->packet);
    if (output->pending.size >= FLUSH_BYTES)
        flush(output);
}

static void put_name(struct trace_output *output, uint32_t field_number, const char *name)
{
    escape_utf8(&output->name, name);
    if (*name)
        message_nest(&output->inner, field_number, &output->name);
}

/* Viewers tell tasks apart by their ids, so one that is unknown or taken gets a spare one. */
static uint32_t claim_id(struct trace_output *output, struct map *used, int64_t id)
{
    if (id <= 0 || id >= FIRST_SPARE_ID || map_get(used, (uint64_t)id))
        return FIRST_SPARE_ID + output->spare_ids++;
    output->failed |= !map_put(used, (uint64_t)id, 1);
    return (uint32_t)id;
}

/* Writes a track. The descriptor of its process or thread is in `inner`. */
static void put_track(struct trace_output *output, uint64_t uuid, uint32_t field_number)
{
    proto_put_number(&output->outer, OUT_TRACK_UUID, uuid);
    message_nest(&output->outer, field_number, &output->inner);
    message_nest(&output->packet, OUT_TRACK, &output->outer);
    end_packet(output);
}

/* Threads' tracks have their own numbers as uuids, and those of processes follow. */
static uint32_t describe_process(struct trace_output *output, const struct thread *thread)
{
    const uint64_t key[] = {thread->recording, (uint64_t)thread->pid, (uintptr_t)thread->process};
    uint32_t number = interner_add(&output->processes, INTERNER_KEY(key));
    uint32_t pid = map_get(&output->pids, number);
    if (pid)
        return pid;
    pid = claim_id(output, &output->used_pids, thread->pid);
    output->failed |= number == 0 || !map_put(&output->pids, number, pid);
    proto_put_number(&output->inner, OUT_PID, pid);
    put_name(output, OUT_PROCESS_NAME, thread->process);
    put_track(output, output->profile->threads.count + number, OUT_TRACK_PROCESS);
    return pid;
}

static void describe_thread(struct trace_output *output, thread_id id)
{
    const struct thread *thread = thread_at(output->profile, id);
    uint32_t pid = describe_process(output, thread);
    proto_put_number(&output->inner, OUT_PID, pid);
    proto_put_number(&output->inner, OUT_TID, claim_id(output, &output->used_tids, thread->tid));
    put_name(output, OUT_THREAD_NAME, thread->name);
    put_track(output, id, OUT_TRACK_THREAD);
    output->failed |= !map_put(&output->described_threads, id, 1);
}

/* What `named_functions` holds. */
enum { NAMED = 1, NAMED_UNFINISHED };

static void intern_name(struct trace_output *output, function_id id)
{
    const struct function *function = function_at(output->profile, id);
    bool never_ends = output->has_real_calls && function_never_ends(function);
    proto_put_number(&output->inner, OUT_NAME_ID, id);
    escape_utf8(&output->name, function->name);
    if (never_ends && !output->name.failed)
        output->name.size -= strlen(UNFINISHED_SUFFIX);
    if (output->name.size > 0)
        message_nest(&output->inner, OUT_NAME_TEXT, &output->name);
    message_nest(&output->outer, OUT_INTERNED_NAME, &output->inner);
    message_nest(&output->packet, OUT_INTERNED, &output->outer);
    output->failed |= !map_put(&output->named_functions, id, never_ends ? NAMED_UNFINISHED : NAMED);
}

/* A slice that never ends is written as it was read: one beginning, and no end. */
static bool begins_unfinished(struct trace_output *output, const struct call_event *event)
{
    if (map_get(&output->unfinished_nodes, event->node))
        return false;
    output->failed |= !map_put(&output->unfinished_nodes, event->node, 1);
    return true;
}

static bool put_event(void *context, const struct call_event *event)
{
    struct trace_output *output = context;
    function_id function = node_function(output->profile, event->node);
    if (node_at(output->profile, event->node)->depth > output->max_depth) {
        output->deep_calls += is_entry(event);
        return true;
    }
    if (!map_get(&output->described_threads, event->thread))
        describe_thread(output, event->thread);
    uint32_t naming = map_get(&output->named_functions, function);
    if (naming == 0) {
        intern_name(output, function);
        naming = map_get(&output->named_functions, function);
    }
    if (naming == NAMED_UNFINISHED && !begins_unfinished(output, event))
        return true;
    proto_put_number(&output->inner, OUT_EVENT_TYPE, is_entry(event) ? OUT_BEGIN : OUT_END);
    proto_put_number(&output->inner, OUT_EVENT_TRACK, event->thread);
    if (is_entry(event)) {
        proto_put_number(&output->inner, OUT_EVENT_NAME_ID, function);
        proto_put_number(&output->packet, OUT_FLAGS, OUT_STATE_NEEDED);
    }
    /* Times start at 1, since a timestamp of 0 can pass for none. */
    proto_put_number(&output->packet, OUT_TIME, (event->time + 1) * output->scale);
    message_nest(&output->packet, OUT_EVENT, &output->inner);
    end_packet(output);
    return !output->failed && !ferror(output->stream);
}

/* A timeline is best read in time on the clock, and failing that in any time. */
static bool choose_metric(const struct profile *profile, const char *name, size_t *metric,
                          struct error *error)
{
    if (name)
        return profile_choose_metric(profile, name, metric, error);
    *metric = profile_wall_metric(profile);
    *metric = *metric != NO_METRIC ? *metric : profile_cpu_metric(profile);
    *metric = *metric != NO_METRIC ? *metric : 0;
    return true;
}

static uint64_t choose_scale(const struct profile *profile, size_t metric)
{
    uint64_t longest =
        profile_total(profile, metric) + profile_end(profile) - profile_start(profile);
    bool is_time = strcmp(profile->metrics[metric].unit, UNIT_NS) == 0;
    return is_time || longest >= INT64_MAX / NS_PER_COUNT ? 1 : NS_PER_COUNT;
}

/* The losses come first, so that they survive if the file is cut short. */
static void put_losses(struct trace_output *output, size_t metric)
{
    const struct profile *profile = output->profile;
    bool keeps_time = profile->timeline.kind != TIMELINE_NONE &&
                      strcmp(profile->timeline.unit, profile->metrics[metric].unit) == 0 &&
                      output->scale == 1;
    carry_losses(profile, keeps_time, &output->inner);
    if (output->inner.size > 0) {
        message_nest(&output->packet, OUT_ATTRIBUTES, &output->inner);
        end_packet(output);
    }
}

static void add_notes(struct profile *profile, const struct trace_output *output, size_t metric)
{
    export_note_layout(profile, metric);
    if (strcmp(profile->metrics[metric].unit, UNIT_NS) != 0)
        profile_note(profile, (struct note){.kind = NOTE_CAVEAT, .code = "time-not-real"},
                     "The slices measure %s, each of which shows as a %s.",
                     profile->metrics[metric].unit,
                     output->scale == 1 ? "nanosecond" : "microsecond");
    if (output->deep_calls > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "stacks-cut",
                                   .count = output->deep_calls,
                                   .advice = "--max-depth sets the limit."},
                     "Calls more than %" PRIu64 " frames deep are folded into their callers: %s.",
                     output->max_depth, format_count(output->deep_calls).text);
}

static void free_output(struct trace_output *output)
{
    struct text *texts[] = {&output->pending, &output->packet, &output->outer, &output->inner,
                            &output->name};
    struct map *maps[] = {
        &output->described_threads, &output->named_functions, &output->pids,
        &output->used_pids,         &output->used_tids,       &output->unfinished_nodes};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        text_free(texts[i]);
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i]);
    interner_free(&output->processes);
}

static bool write_perfetto(struct profile *profile, const struct write_options *options,
                           FILE *stream, struct error *error)
{
    struct trace_output output = {.profile = profile, .stream = stream};
    struct playback playback = {.on_event = put_event, .context = &output};
    if (!choose_metric(profile, options->metric, &playback.metric, error))
        return false;
    output.scale = choose_scale(profile, playback.metric);
    output.max_depth = options->max_depth ? options->max_depth : DEFAULT_MAX_DEPTH;
    proto_put_number(&output.packet, OUT_FLAGS, OUT_STATE_CLEARED);
    end_packet(&output);
    put_losses(&output, playback.metric);
    output.has_real_calls =
        playback_has_calls(profile) && playback.metric == profile->timeline.length_metric;
    bool ok = playback_run(profile, &playback, error);
    flush(&output);
    add_notes(profile, &output, playback.metric);
    free_output(&output);
    return ok && (!output.failed || error_no_memory(error));
}

const struct writer perfetto_writer = {
    .name = "perfetto",
    .extensions = {".pftrace", ".perfetto-trace", ".perfetto"},
    .needs = NEED_TIMELINE,
    .is_binary = true,
    .write = write_perfetto,
};
