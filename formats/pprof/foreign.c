/* Understands the pprof files of other producers, from the standard fields alone. */
#include <inttypes.h>

#include "formats/pprof/entries.h"
#include "formats/pprof/message.h"
#include "symbols/java/jvm_names.h"

/* The field number of the id in mappings, locations and functions alike. */
enum { ITEM_ID = 1 };

enum task_part { TASK_PROCESS, TASK_THREAD, TASK_PID, TASK_TID, TASK_PARTS };

/* Where a location's frames lie in the shared list. */
struct location {
    size_t first, count;
};

struct translator {
    const struct pprof_message *message;
    struct profile *profile;
    struct map mapping_places, function_places, location_places; /* by id, from 1 */
    ARRAY(struct location) locations;
    frame_list frames;
    uint64_t task[TASK_PARTS]; /* of the current sample: numbers of strings, and ids */
    struct interner tasks;     /* a task's number is its thread's */
    bool lacks_parts;
};

static struct span span_at(struct translator *translator, uint64_t number)
{
    translator->lacks_parts |= number >= translator->message->tables[PPROF_STRING].count;
    return pprof_string(translator->message, number);
}

static const char *copy_string(struct translator *translator, uint64_t number)
{
    return profile_string(translator->profile, span_at(translator, number));
}

static const char *string_in(struct translator *translator, struct span item, uint32_t field_number)
{
    return copy_string(translator, first_number(item, field_number));
}

/* 0 unless the unit is one of time. */
static uint64_t ns_per_unit(const char *unit)
{
    static const char *const names[][2] = {
        {"nanoseconds", "ns"}, {"microseconds", "us"}, {"milliseconds", "ms"}, {"seconds", "s"}};
    uint64_t ns = 1;
    for (size_t i = 0; i < COUNT_OF(names); i++, ns *= 1000)
        if (strcmp(unit, names[i][0]) == 0 || strcmp(unit, names[i][1]) == 0)
            return ns;
    return 0;
}

static struct metric read_type(struct translator *translator, struct span bytes, uint64_t *scale)
{
    struct metric metric = {string_in(translator, bytes, TYPE_NAME),
                            string_in(translator, bytes, TYPE_UNIT), ACCURACY_ESTIMATED};
    uint64_t ns = ns_per_unit(metric.unit);
    *scale = MAX_OF(ns, 1);
    metric.name = *metric.name ? metric.name : "value";
    if (ns > 0)
        metric.unit = UNIT_NS;
    else if (!*metric.unit || strcmp(metric.unit, "count") == 0)
        metric.unit = metric.name;
    if (strcmp(metric.name, METRIC_SAMPLES) == 0)
        metric.accuracy = ACCURACY_SAMPLED;
    return metric;
}

static void add_type(struct translator *translator, size_t type, struct sample_rules *rules)
{
    struct span bytes = translator->message->tables[PPROF_SAMPLE_TYPE].items[type];
    struct metric metric = read_type(translator, bytes, &rules->scales[type]);
    struct text unique = {0};
    text_add(&unique, metric.name);
    while (!unique.failed &&
           profile_find_metric(translator->profile, text_string(&unique)) != NO_METRIC)
        text_printf(&unique, "-%zu", type + 1);
    profile_check(translator->profile, !unique.failed);
    metric.name = text_string(&unique);
    rules->metrics[type] = profile_add_metric(translator->profile, metric);
    text_free(&unique);
}

/* As in Go's pprof, the default is the last type unless the file names one. */
static void add_types(struct translator *translator, struct sample_rules *rules)
{
    const span_list *types = &translator->message->tables[PPROF_SAMPLE_TYPE];
    const char *wanted = copy_string(translator, translator->message->numbers[PPROF_DEFAULT_TYPE]);
    size_t first = types->count - 1;
    uint64_t scale;
    for (size_t i = 0; i < types->count; i++)
        if (strcmp(read_type(translator, types->items[i], &scale).name, wanted) == 0)
            first = i;
    add_type(translator, first, rules);
    for (size_t i = 0; i < types->count; i++)
        if (i != first)
            add_type(translator, i, rules);
    rules->type_count = types->count;
}

static void index_table(struct translator *translator, uint32_t field_number, struct map *places)
{
    const span_list *table = &translator->message->tables[field_number];
    for (size_t i = 0; i < table->count; i++)
        profile_check(translator->profile,
                      map_put(places, first_number(table->items[i], ITEM_ID), (uint32_t)i + 1));
}

/* The item with that id. Id 0 is "none", which has no fields. */
static struct span look_up(struct translator *translator, uint32_t field_number,
                           const struct map *places, uint64_t id)
{
    uint32_t place = map_get(places, id);
    translator->lacks_parts |= place == 0 && id != 0;
    return place ? translator->message->tables[field_number].items[place - 1] : span_of("");
}

static struct mapped_file find_mapping(struct translator *translator, uint64_t id)
{
    struct span item = look_up(translator, PPROF_MAPPING, &translator->mapping_places, id);
    const char *path = string_in(translator, item, MAPPING_FILE);
    const char *build_id = string_in(translator, item, MAPPING_BUILD_ID);
    return (struct mapped_file){
        profile_module(translator->profile, path, build_id), first_number(item, MAPPING_START),
        first_number(item, MAPPING_LIMIT), first_number(item, MAPPING_OFFSET)};
}

static enum function_kind guess_kind(struct span module, struct span source)
{
    if (span_starts_with(module, "[kernel") || span_ends_with(module, ".ko"))
        return FUNCTION_KERNEL;
    bool is_java = span_ends_with(source, ".java") || span_ends_with(source, ".kt") ||
                   span_ends_with(module, ".oat") || span_ends_with(module, "dex") ||
                   span_ends_with(module, ".jar");
    return is_java ? FUNCTION_JAVA : FUNCTION_NATIVE;
}

frame_id mapped_frame(struct profile *profile, const struct mapped_file *file, uint64_t address)
{
    /* A program that is not position-independent lies where its symbols say, low in memory. */
    static const uint64_t fixed_base = 0x400000;
    enum function_kind kind =
        guess_kind(span_of(module_at(profile, file->module)->path), span_of(""));
    if (kind != FUNCTION_KERNEL && file->start - file->offset != fixed_base &&
        address >= file->start && file->module != 0) {
        address += file->offset - file->start;
        /* This is a file offset, so the symbolizer has the whole load bias to add. */
        module_at(profile, file->module)->has_load_bias = true;
    }
    function_id function = profile_unnamed_function(profile, file->module, address, kind);
    return profile_frame(profile, (struct frame){.function = function, .address = address});
}

/* The JVM's profilers write com/example/Cart.add, and often give no file that tells the language.
 */
static void respell_java(struct profile *profile, struct function *function)
{
    struct text name = {0};
    if (strchr(function->name, '/') && !span_ends_with(span_of(function->file), ".go") &&
        respell_jvm_name(span_of(function->name), function->kind == FUNCTION_JAVA, &name)) {
        function->name = profile_string(profile, text_span(&name));
        function->kind = FUNCTION_JAVA;
    }
    profile_check(profile, !name.failed);
    text_free(&name);
}

/* The frame's function is 0 if the line names none. */
static struct frame read_line(struct translator *translator, struct span bytes, module_id module)
{
    struct profile *profile = translator->profile;
    uint64_t line = first_number(bytes, LINE_NUMBER);
    struct span item = look_up(translator, PPROF_FUNCTION, &translator->function_places,
                               first_number(bytes, LINE_FUNCTION));
    const char *name = string_in(translator, item, FUNCTION_NAME);
    struct function function = {.name = *name ? name
                                              : string_in(translator, item, FUNCTION_SYSTEM_NAME),
                                .module = module,
                                .file = string_in(translator, item, FUNCTION_FILE),
                                .line = (uint32_t)first_number(item, FUNCTION_START_LINE)};
    function.kind = guess_kind(span_of(module_at(profile, module)->path), span_of(function.file));
    respell_java(profile, &function);
    return (struct frame){.function = *function.name ? profile_function(profile, function) : 0,
                          .file = function.file,
                          .line = line <= INT32_MAX ? (uint32_t)line : 0};
}

static void push_frame(struct translator *translator, frame_id frame)
{
    profile_check(translator->profile, ARRAY_PUSH(&translator->frames, frame));
}

/* Each of a location's lines but the last is inlined into the next. */
static void read_location(struct translator *translator, struct span bytes)
{
    struct profile *profile = translator->profile;
    uint64_t address = first_number(bytes, LOCATION_ADDRESS);
    struct mapped_file file = find_mapping(translator, first_number(bytes, LOCATION_MAPPING));
    struct location location = {.first = translator->frames.count};
    struct frame last = {0};
    struct cursor cursor = cursor_over(bytes);
    for (struct span line; next_bytes(&cursor, LOCATION_LINE, &line);) {
        last.is_inlined = true;
        if (last.function)
            push_frame(translator, profile_frame(profile, last));
        last = read_line(translator, line, file.module);
    }
    push_frame(translator, last.function ? profile_frame(profile, last)
                                         : mapped_frame(profile, &file, address));
    location.count = translator->frames.count - location.first;
    profile_check(profile, ARRAY_PUSH(&translator->locations, location));
}

static bool add_frames(void *context, uint64_t id, frame_list *frames)
{
    struct translator *translator = context;
    uint32_t place = map_get(&translator->location_places, id);
    if (place == 0)
        return false;
    struct location location = translator->locations.items[place - 1];
    if (!profile_check(translator->profile, ARRAY_RESERVE(frames, frames->count + location.count)))
        return false;
    for (size_t i = 0; i < location.count; i++)
        frames->items[frames->count++] = translator->frames.items[location.first + i];
    return true;
}

static void take_label(void *context, const struct proto_message *label)
{
    static const struct {
        const char *key;
        enum task_part part;
    } keys[] = {
        {"process", TASK_PROCESS},    {"thread", TASK_THREAD}, {"thread_name", TASK_THREAD},
        {"thread name", TASK_THREAD}, {"pid", TASK_PID},       {"tid", TASK_TID},
        {"thread_id", TASK_TID},      {"thread id", TASK_TID},
    };
    struct translator *translator = context;
    struct span key = span_at(translator, message_number(label, LABEL_KEY));
    uint64_t string = message_number(label, LABEL_STRING);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!span_is(key, keys[i].key))
            continue;
        uint64_t *part = &translator->task[keys[i].part];
        if (keys[i].part < TASK_PID)
            *part = string;
        else if (!span_to_decimal(span_at(translator, string), part))
            *part = message_number(label, LABEL_NUMBER);
    }
}

static int64_t task_id(uint64_t number)
{
    return number > 0 && number <= INT64_MAX ? (int64_t)number : NO_TASK_ID;
}

static thread_id take_thread(void *context)
{
    struct translator *translator = context;
    struct profile *profile = translator->profile;
    const uint64_t *task = translator->task;
    thread_id id = interner_add(&translator->tasks, INTERNER_KEY(translator->task));
    if (profile_check(profile, id != 0) && id == profile->threads.count) {
        id = profile_add_thread(profile, task_id(task[TASK_PID]), task_id(task[TASK_TID]));
        thread_at(profile, id)->process = copy_string(translator, task[TASK_PROCESS]);
        thread_at(profile, id)->name = copy_string(translator, task[TASK_THREAD]);
    }
    memset(translator->task, 0, sizeof translator->task);
    return id;
}

static void describe(struct translator *translator)
{
    const struct pprof_message *message = translator->message;
    struct profile *profile = translator->profile;
    struct recording *recording = latest_recording(profile);
    recording->end = message->numbers[PPROF_DURATION_NS] & INT64_MAX;
    recording->unix_start_ns = message->numbers[PPROF_TIME_NS];
    recording->has_unix_time = recording->unix_start_ns != 0;
    const span_list *periods = &message->tables[PPROF_PERIOD_TYPE];
    uint64_t scale;
    if (periods->count > 0 &&
        strcmp(read_type(translator, periods->items[0], &scale).unit, UNIT_NS) == 0)
        recording->sample_interval_ns = message->numbers[PPROF_PERIOD] * scale;
    for (size_t i = 0; i < message->comments.count; i++) {
        struct span comment = span_at(translator, message->comments.items[i]);
        if (span_starts_with(comment, OWN_MARK) && !profile_find_note(profile, "pprof-rewritten"))
            profile_note(profile,
                         (struct note){.kind = NOTE_CAVEAT,
                                       .code = "pprof-rewritten",
                                       .advice = "Merge baselines with tracemill convert."},
                         "Another tool has rewritten this file of tracemill's. Its stacks are "
                         "read, but not its signatures, recordings and notes.");
        else if (comment.size > 0 && comment.data[0] != '#')
            profile_add_fact(profile, "Comment", "%.*s", SPAN_ARGS(comment));
    }
}

static bool translate(struct translator *translator, struct error *error)
{
    const struct pprof_message *message = translator->message;
    const span_list *locations = &message->tables[PPROF_LOCATION];
    struct sample_rules rules = {.add_frames = add_frames,
                                 .take_label = take_label,
                                 .take_thread = take_thread,
                                 .context = translator};
    add_types(translator, &rules);
    index_table(translator, PPROF_MAPPING, &translator->mapping_places);
    index_table(translator, PPROF_FUNCTION, &translator->function_places);
    index_table(translator, PPROF_LOCATION, &translator->location_places);
    for (size_t i = 0; i < locations->count && !profile_failed(message->profile); i++)
        read_location(translator, locations->items[i]);
    if (translator->lacks_parts)
        return error_set(error, ERROR_INPUT,
                         "this pprof file refers to names that it lacks: it is cut off or damaged "
                         "at byte %" PRIu64,
                         message->end_offset);
    describe(translator);
    pprof_add_samples(message, &rules);
    if (message->is_cut || translator->lacks_parts)
        profile_note(message->profile, (struct note){.kind = NOTE_LOSS, .code = "pprof-truncated"},
                     "The pprof file breaks off at byte %" PRIu64 ".", message->end_offset);
    return true;
}

bool pprof_read_foreign(const struct pprof_message *message, struct error *error)
{
    size_t type_count = message->tables[PPROF_SAMPLE_TYPE].count;
    if (type_count == 0 || type_count > LIMIT_METRICS)
        return error_set(error, ERROR_INPUT,
                         "this pprof file has %zu sample types, and must have from 1 to %u",
                         type_count, LIMIT_METRICS);
    struct translator translator = {.message = message, .profile = message->profile};
    bool ok = translate(&translator, error);
    map_free(&translator.mapping_places);
    map_free(&translator.function_places);
    map_free(&translator.location_places);
    ARRAY_FREE(&translator.locations);
    ARRAY_FREE(&translator.frames);
    interner_free(&translator.tasks);
    return ok;
}
