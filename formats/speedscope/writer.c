/* Writes speedscope's JSON: an evented profile for each thread. The playback interleaves threads,
 * so their events are gathered first, in a tenth of the space that they take as text. */
#include <inttypes.h>

#include "base/json.h"
#include "base/protobuf.h"
#include "formats/export.h"
#include "formats/registry.h"
#include "model/playback.h"

#define SCHEMA "https://www.speedscope.app/file-format-schema.json"

struct track {
    struct text events; /* varints: the frame's place and whether it opens, then the time passed */
    uint64_t start, end;
    uint64_t weight;
};

struct gatherer {
    const struct profile *profile;
    size_t metric;
    struct track *tracks; /* by thread */
    uint32_t *places;     /* by function: its place in `functions`, from 1 */
    ARRAY(function_id) functions;
    bool failed;
};

static bool gather(void *context, const struct call_event *event)
{
    struct gatherer *gatherer = context;
    struct track *track = &gatherer->tracks[event->thread];
    function_id function = node_function(gatherer->profile, event->node);
    uint32_t *place = &gatherer->places[function];
    if (*place == 0) {
        gatherer->failed |= !ARRAY_PUSH(&gatherer->functions, function);
        *place = (uint32_t)gatherer->functions.count;
    }
    if (track->events.size == 0)
        track->start = track->end = event->time;
    proto_put_varint(&track->events, (uint64_t)(*place - 1) << 1 | is_entry(event));
    proto_put_varint(&track->events, event->time - track->end);
    track->end = event->time;
    track->weight = event->spent[0];
    gatherer->failed |= track->events.failed;
    return !gatherer->failed;
}

static void put_string(struct gatherer *gatherer, const char *key, const char *string, FILE *stream)
{
    json_t *value = json_of_text(string);
    fprintf(stream, "\"%s\":", key);
    gatherer->failed |=
        !value || (json_dumpf(value, stream, JSON_ENCODE_ANY) != 0 && !ferror(stream));
    json_decref(value);
}

static void put_frames(struct gatherer *gatherer, FILE *stream)
{
    for (size_t i = 0; i < gatherer->functions.count; i++) {
        const struct function *function =
            function_at(gatherer->profile, gatherer->functions.items[i]);
        const char *file =
            *function->file ? function->file : module_at(gatherer->profile, function->module)->path;
        fputs(i > 0 ? ",\n{" : "\n{", stream);
        put_string(gatherer, "name", function->name, stream);
        if (*file) {
            fputc(',', stream);
            put_string(gatherer, "file", file, stream);
        }
        if (*function->file && function->line > 0)
            fprintf(stream, ",\"line\":%" PRIu32, function->line);
        fputc('}', stream);
    }
}

static void put_events(const struct track *track, FILE *stream)
{
    struct cursor events = cursor_over(text_span(&track->events));
    uint64_t time = track->start;
    while (cursor_left(&events) > 0 && !ferror(stream)) {
        uint64_t edge = cursor_varint(&events);
        time += cursor_varint(&events);
        fprintf(stream, "{\"type\":\"%c\",\"frame\":%" PRIu64 ",\"at\":%" PRIu64 "}%s\n",
                edge & 1 ? 'O' : 'C', edge >> 1, time, cursor_left(&events) > 0 ? "," : "");
    }
}

static void put_thread_name(struct gatherer *gatherer, const struct thread *thread, FILE *stream)
{
    struct text name = {0};
    if (*thread->process && thread->process != thread->name)
        text_printf(&name, "%s: ", thread->process);
    text_add(&name, *thread->name ? thread->name : "thread");
    if (thread->tid != NO_TASK_ID)
        text_printf(&name, " (%" PRId64 ")", thread->tid);
    gatherer->failed |= name.failed;
    put_string(gatherer, "name", text_string(&name), stream);
    text_free(&name);
}

/* Returns the place of the heaviest thread, for the viewer to open with. */
static size_t put_profiles(struct gatherer *gatherer, FILE *stream)
{
    const struct profile *profile = gatherer->profile;
    const char *unit = profile->metrics[gatherer->metric].unit;
    if (strcmp(unit, UNIT_NS) == 0)
        unit = "nanoseconds";
    else if (strcmp(unit, "bytes") != 0)
        unit = "none";
    size_t count = 0, heaviest = 0;
    uint64_t most = 0;
    for (thread_id id = 1; id < profile->threads.count; id++) {
        const struct track *track = &gatherer->tracks[id];
        if (track->events.size == 0)
            continue;
        heaviest = track->weight > most ? count : heaviest;
        most = MAX_OF(most, track->weight);
        fputs(count++ > 0 ? ",\n{" : "\n{", stream);
        put_thread_name(gatherer, thread_at(profile, id), stream);
        fprintf(stream,
                ",\"type\":\"evented\",\"unit\":\"%s\",\"startValue\":%" PRIu64
                ",\"endValue\":%" PRIu64 ",\"events\":[\n",
                unit, track->start, track->end);
        put_events(track, stream);
        fputs("]}", stream);
    }
    return heaviest;
}

static void put_file(struct gatherer *gatherer, FILE *stream)
{
    fputs("{\"$schema\":\"" SCHEMA "\",\"exporter\":\"tracemill\",", stream);
    put_string(gatherer, "name", gatherer->profile->recordings.items[0].path, stream);
    fputs(",\n\"shared\":{\"frames\":[", stream);
    put_frames(gatherer, stream);
    fputs("]},\n\"profiles\":[", stream);
    size_t heaviest = put_profiles(gatherer, stream);
    fprintf(stream, "],\n\"activeProfileIndex\":%zu}\n", heaviest);
}

static bool write_speedscope(struct profile *profile, const struct write_options *options,
                             FILE *stream, struct error *error)
{
    struct gatherer gatherer = {
        .profile = profile,
        .tracks = calloc(profile->threads.count, sizeof *gatherer.tracks),
        .places = calloc(profile->names.functions.count, sizeof *gatherer.places),
    };
    gatherer.failed = !gatherer.tracks || !gatherer.places;
    bool ok = profile_choose_metric(profile, options->metric, &gatherer.metric, error);
    struct playback playback = {.metric = gatherer.metric,
                                .counted = {gatherer.metric},
                                .on_event = gather,
                                .context = &gatherer};
    if (ok && !gatherer.failed)
        ok = playback_run(profile, &playback, error);
    if (ok && !gatherer.failed) {
        put_file(&gatherer, stream);
        export_note_layout(profile, gatherer.metric);
    }
    for (thread_id id = 0; gatherer.tracks && id < profile->threads.count; id++)
        text_free(&gatherer.tracks[id].events);
    free(gatherer.tracks);
    free(gatherer.places);
    ARRAY_FREE(&gatherer.functions);
    return ok && (!gatherer.failed || error_no_memory(error));
}

const struct writer speedscope_writer = {.name = "speedscope",
                                         .extensions = {".speedscope", ".json"},
                                         .needs = NEED_TIMELINE,
                                         .write = write_speedscope};
