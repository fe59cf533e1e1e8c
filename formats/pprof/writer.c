/* Writes each thing twice: in pprof's own fields for other tools, and whole, as an entry, for us.
 * The samples come last, so that a file that is cut short still has its names. */
#include "base/escape.h"
#include "base/proto_message.h"
#include "formats/pprof/encoder.h"
#include "formats/pprof/entries.h"
#include "formats/pprof/fields.h"
#include "formats/registry.h"

/* No protobuf message is larger, and each frame of each stack takes at least a byte. */
#define MAX_LISTED_FRAMES (UINT64_C(1) << 31)

struct pprof_output {
    struct error *error;
    const struct profile *profile;
    struct encoder encoder;
    struct text message, inner, words;
    struct text labels; /* of the thread whose samples are being written */
    /* The file's number for each module, function and frame that is in use; else 0. */
    uint32_t *modules, *functions, *frames;
    uint32_t *locations; /* by node */
    uint32_t location_count;
    uint64_t sample_count, listed_frames;
};

static void put_string(struct pprof_output *writer, struct text *message, uint32_t field_number,
                       const char *string)
{
    if (*string)
        proto_put_number(message, field_number, encoder_string(&writer->encoder, string));
}

static uint64_t take_words(struct pprof_output *writer)
{
    uint64_t number = encoder_string(&writer->encoder, text_string(&writer->words));
    writer->encoder.failed |= writer->words.failed;
    text_clear(&writer->words);
    return number;
}

static void put_entry(struct pprof_output *writer, enum entry_kind kind, const void *value)
{
    entry_append_name(&writer->words, kind, value);
    encoder_put_number(&writer->encoder, PPROF_COMMENT, take_words(writer));
}

static bool has_weight(const struct profile *profile, node_id node)
{
    for (size_t metric = 0; metric < profile->metric_count; metric++)
        if (node_weights(profile, node)[metric] > 0)
            return true;
    return false;
}

static void renumber(uint32_t *numbers, size_t count)
{
    uint32_t last = 0;
    for (size_t i = 0; i < count; i++)
        numbers[i] = i > 0 && numbers[i] ? ++last : 0;
}

static bool scan(struct pprof_output *writer)
{
    const struct profile *profile = writer->profile;
    const struct names *names = &profile->names;
    writer->modules = calloc(names->modules.count, sizeof *writer->modules);
    writer->functions = calloc(names->functions.count, sizeof *writer->functions);
    writer->frames = calloc(names->frames.count, sizeof *writer->frames);
    writer->locations = calloc(profile->tree.nodes.count, sizeof *writer->locations);
    if (!writer->modules || !writer->functions || !writer->frames || !writer->locations)
        return false;
    for (node_id id = 1; id < profile->tree.nodes.count; id++) {
        function_id function = node_function(profile, id);
        writer->frames[node_at(profile, id)->frame] = writer->functions[function] = 1;
        writer->modules[function_at(profile, function)->module] = 1;
        if (has_weight(profile, id)) {
            writer->sample_count++;
            writer->listed_frames += node_at(profile, id)->depth;
        }
    }
    renumber(writer->modules, names->modules.count);
    renumber(writer->functions, names->functions.count);
    renumber(writer->frames, names->frames.count);
    return true;
}

static void put_type(struct pprof_output *writer, uint32_t field_number, const char *name,
                     const char *unit)
{
    if (strcmp(unit, UNIT_NS) == 0)
        unit = "nanoseconds";
    else if (strcmp(unit, "bytes") != 0)
        unit = "count";
    put_string(writer, &writer->message, TYPE_NAME, name);
    put_string(writer, &writer->message, TYPE_UNIT, unit);
    encoder_put_message(&writer->encoder, field_number, &writer->message);
}

static void put_metrics(struct pprof_output *writer, size_t shown_first)
{
    const struct profile *profile = writer->profile;
    struct encoder *encoder = &writer->encoder;
    for (size_t i = 0; i < profile->metric_count; i++) {
        put_type(writer, PPROF_SAMPLE_TYPE, profile->metrics[i].name, profile->metrics[i].unit);
        put_entry(writer, ENTRY_METRIC, &profile->metrics[i]);
    }
    encoder_put_number(encoder, PPROF_DEFAULT_TYPE,
                       encoder_string(encoder, profile->metrics[shown_first].name));
}

static void put_recordings(struct pprof_output *writer)
{
    const struct profile *profile = writer->profile;
    const struct recording *first = &profile->recordings.items[0];
    struct encoder *encoder = &writer->encoder;
    if (first->has_unix_time)
        encoder_put_number(encoder, PPROF_TIME_NS, first->unix_start_ns);
    if (strcmp(profile->timeline.unit, UNIT_NS) == 0)
        encoder_put_number(encoder, PPROF_DURATION_NS, profile_end(profile) - first->start);
    /* Go's pprof merges only files that have a period type, and the same one. */
    put_type(writer, PPROF_PERIOD_TYPE, METRIC_CPU, UNIT_NS);
    encoder_put_number(encoder, PPROF_PERIOD, first->sample_interval_ns);
    for (size_t i = 0; i < profile->recordings.count; i++)
        put_entry(writer, ENTRY_RECORDING, &profile->recordings.items[i]);
    for (thread_id id = 1; id < profile->threads.count; id++)
        put_entry(writer, ENTRY_THREAD, thread_at(profile, id));
    for (size_t i = 0; i < profile->facts.count; i++)
        put_entry(writer, ENTRY_FACT, &profile->facts.items[i]);
}

static void put_intervals(struct pprof_output *writer, enum interval_kind kind)
{
    const struct profile *profile = writer->profile;
    struct interval_entry entry = {.kind = interval_kind_name(kind)};
    struct interval_reader reader;
    intervals_open(&reader, &profile->intervals, kind);
    while (intervals_next(&reader, &entry.rest)) {
        entry.name = string_at(profile, entry.rest.name);
        entry.detail = string_at(profile, entry.rest.detail);
        put_entry(writer, ENTRY_INTERVAL, &entry);
    }
    writer->encoder.failed |= !intervals_close(&reader, writer->error);
}

/* Other tools show a loss above their reports. */
static void put_note(struct pprof_output *writer, const struct note *note)
{
    put_entry(writer, ENTRY_NOTE, note);
    if (note->kind != NOTE_LOSS)
        return;
    text_add(&writer->words, "Loss: ");
    escape_printable(&writer->words, note->message);
    encoder_put_number(&writer->encoder, PPROF_COMMENT, take_words(writer));
}

static void put_module(struct pprof_output *writer, module_id id)
{
    const struct module *module = module_at(writer->profile, id);
    struct text *message = &writer->message;
    proto_put_number(message, MAPPING_ID, writer->modules[id]);
    proto_put_number(message, MAPPING_LIMIT, INT64_MAX);
    put_string(writer, message, MAPPING_FILE, module->path);
    put_string(writer, message, MAPPING_BUILD_ID, module->build_id);
    proto_put_number(message, MAPPING_HAS_FUNCTIONS, true);
    encoder_put_message(&writer->encoder, PPROF_MAPPING, message);
    put_entry(writer, ENTRY_MODULE, module);
}

static void put_function(struct pprof_output *writer, function_id id)
{
    struct function function = *function_at(writer->profile, id);
    struct text *message = &writer->message;
    proto_put_number(message, FUNCTION_ID, writer->functions[id]);
    put_string(writer, message, FUNCTION_NAME, function.name);
    if (*function.signature) {
        text_printf(&writer->words, "%s%s", function.name, function.signature);
        proto_put_number(message, FUNCTION_SYSTEM_NAME, take_words(writer));
    }
    put_string(writer, message, FUNCTION_FILE, function.file);
    proto_put_number(message, FUNCTION_START_LINE, function.line);
    encoder_put_message(&writer->encoder, PPROF_FUNCTION, message);
    function.module = writer->modules[function.module];
    put_entry(writer, ENTRY_FUNCTION, &function);
}

/* Writes a frame's location, and returns its id. */
static uint32_t put_location(struct pprof_output *writer, frame_id id)
{
    const struct frame *frame = frame_at(writer->profile, id);
    const struct function *function = function_at(writer->profile, frame->function);
    struct text *message = &writer->message;
    proto_put_number(message, LOCATION_ID, ++writer->location_count);
    proto_put_number(message, LOCATION_MAPPING, writer->modules[function->module]);
    proto_put_number(message, LOCATION_ADDRESS, function->module ? function->address : 0);
    proto_put_number(&writer->inner, LINE_FUNCTION, writer->functions[frame->function]);
    proto_put_number(&writer->inner, LINE_NUMBER, frame->line);
    message_nest(message, LOCATION_LINE, &writer->inner);
    encoder_put_message(&writer->encoder, PPROF_LOCATION, message);
    return writer->location_count;
}

static void put_frame(struct pprof_output *writer, frame_id id)
{
    struct frame frame = *frame_at(writer->profile, id);
    frame.function = writer->functions[frame.function];
    put_location(writer, id);
    put_entry(writer, ENTRY_FRAME, &frame);
}

/* Where calls are counted, a stack holds real calls, and inlined native code is a frame only in
 * the views of lines. So it shares the location of the function that it lies in. */
static bool is_line_detail(const struct profile *profile, const struct node *node)
{
    const struct frame *frame = frame_at(profile, node->frame);
    return frame->is_inlined && node->depth > 1 && profile->calls_metric != NO_METRIC &&
           profile->metrics[profile->calls_metric].accuracy == ACCURACY_EXACT &&
           function_at(profile, frame->function)->kind != FUNCTION_JAVA;
}

static const struct node *real_call(const struct profile *profile, node_id id)
{
    const struct node *node = node_at(profile, id);
    while (is_line_detail(profile, node))
        node = node_at(profile, node->parent);
    return node;
}

static void locate_nodes(struct pprof_output *writer)
{
    const struct profile *profile = writer->profile;
    struct map known = {0};
    for (node_id id = 1; id < profile->tree.nodes.count; id++) {
        const struct node *node = node_at(profile, id);
        uint32_t *location = &writer->locations[id];
        *location = writer->frames[node->frame];
        if (!is_line_detail(profile, node))
            continue;
        const struct inlined_entry entry = {writer->locations[node->parent], *location};
        *location = map_get(&known, map_pair(entry.into, entry.frame));
        if (*location != 0)
            continue;
        *location = put_location(writer, real_call(profile, id)->frame);
        put_entry(writer, ENTRY_INLINED, &entry);
        writer->encoder.failed |= !map_put(&known, map_pair(entry.into, entry.frame), *location);
    }
    map_free(&known);
}

static void put_used(struct pprof_output *writer, const uint32_t *numbers, size_t count,
                     void (*put)(struct pprof_output *writer, uint32_t id))
{
    for (uint32_t id = 1; id < count; id++)
        if (numbers[id])
            put(writer, id);
}

static void add_label(struct pprof_output *writer, const char *key, const char *string,
                      int64_t number)
{
    if (!*string && number <= 0)
        return;
    put_string(writer, &writer->inner, LABEL_KEY, key);
    put_string(writer, &writer->inner, LABEL_STRING, string);
    if (number > 0)
        proto_put_number(&writer->inner, LABEL_NUMBER, (uint64_t)number);
    message_nest(&writer->labels, SAMPLE_LABEL, &writer->inner);
}

static void prepare_labels(struct pprof_output *writer, thread_id id)
{
    const struct thread *thread = thread_at(writer->profile, id);
    text_clear(&writer->labels);
    add_label(writer, THREAD_ENTRY_LABEL, "", id);
    add_label(writer, "process", thread->process, 0);
    add_label(writer, "thread", thread->name, 0);
    add_label(writer, "pid", "", thread->pid);
    add_label(writer, "tid", "", thread->tid);
    writer->encoder.failed |= writer->labels.failed;
}

static void put_sample(struct pprof_output *writer, node_id leaf)
{
    const struct profile *profile = writer->profile;
    for (node_id id = leaf; node_at(profile, id)->depth > 0; id = real_call(profile, id)->parent)
        proto_put_varint(&writer->inner, writer->locations[id]);
    message_nest(&writer->message, SAMPLE_LOCATION, &writer->inner);
    for (size_t metric = 0; metric < profile->metric_count; metric++)
        proto_put_varint(&writer->inner, node_weights(profile, leaf)[metric]);
    message_nest(&writer->message, SAMPLE_VALUE, &writer->inner);
    text_append(&writer->message, text_span(&writer->labels));
    encoder_put_message(&writer->encoder, PPROF_SAMPLE, &writer->message);
}

/* Depth first, so that siblings are read back in their order. */
static void put_samples(struct pprof_output *writer)
{
    const struct profile *profile = writer->profile;
    struct tree_walk walk;
    thread_id labelled = 0;
    writer->encoder.failed |= !tree_walk_begin(&walk, &profile->tree);
    while (!writer->encoder.failed && !ferror(writer->encoder.stream) && tree_walk_next(&walk)) {
        if (walk.is_leaving || !has_weight(profile, walk.node))
            continue;
        thread_id thread = node_at(profile, walk.node)->thread;
        if (thread != labelled)
            prepare_labels(writer, labelled = thread);
        put_sample(writer, walk.node);
    }
    tree_walk_free(&walk);
}

static bool put_profile(struct pprof_output *writer, size_t metric, FILE *stream)
{
    const struct profile *profile = writer->profile;
    struct profile_entry whole = {profile->timeline.unit, writer->sample_count,
                                  thread_at(profile, 0)->lost_samples,
                                  profile->narrowed_sample_count};
    encoder_open(&writer->encoder, stream);
    text_printf(&writer->words, OWN_MARK "%d", OWN_VERSION);
    encoder_put_number(&writer->encoder, PPROF_COMMENT, take_words(writer));
    put_entry(writer, ENTRY_PROFILE, &whole);
    put_metrics(writer, metric);
    put_recordings(writer);
    for (enum interval_kind kind = 0; kind < INTERVAL_KIND_COUNT; kind++)
        if (STORED_INTERVALS & NEED_INTERVALS(kind))
            put_intervals(writer, kind);
    for (size_t i = 0; i < profile->notes.count; i++)
        put_note(writer, &profile->notes.items[i]);
    put_used(writer, writer->modules, profile->names.modules.count, put_module);
    put_used(writer, writer->functions, profile->names.functions.count, put_function);
    put_used(writer, writer->frames, profile->names.frames.count, put_frame);
    locate_nodes(writer);
    put_samples(writer);
    return encoder_close(&writer->encoder);
}

static bool write_pprof(struct profile *profile, const struct write_options *options, FILE *stream,
                        struct error *error)
{
    struct pprof_output writer = {.profile = profile, .error = error};
    size_t metric;
    bool ok = profile_choose_metric(profile, options->metric, &metric, error) &&
              (scan(&writer) || error_no_memory(error));
    if (ok && writer.listed_frames > MAX_LISTED_FRAMES)
        ok = error_set(error, ERROR_OUTPUT,
                       "pprof lists every stack in full, and these would take more than the 2 GiB "
                       "that it can hold; narrow them with --hide, --focus or --thread");
    ok = ok && (put_profile(&writer, metric, stream) || error_no_memory(error));
    struct text *texts[] = {&writer.message, &writer.inner, &writer.words, &writer.labels};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        text_free(texts[i]);
    free(writer.modules);
    free(writer.functions);
    free(writer.frames);
    free(writer.locations);
    return ok;
}

const struct writer pprof_writer = {.name = "pprof",
                                    .extensions = {".pprof", ".pprof.gz", ".pb.gz", ".prof"},
                                    .needs = NEED_LINES | NEED_TIERS | NEED_PEERS |
                                             NEED_STATE_TOTALS | STORED_INTERVALS,
                                    .is_binary = true,
                                    .write = write_pprof};
