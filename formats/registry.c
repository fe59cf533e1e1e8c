#include "formats/registry.h"

#include "base/path.h"
#include "formats/qtrace/qtrace.h"
#include "formats/unsupported.h"

/* Among equal bids, the first wins. */
static const struct reader *const readers[] = {
    &dmtrace_reader, &hprof_reader,    &simpleperf_reader, &perfdata_reader,
    &zip_reader,     &perfetto_reader, &pprof_reader,      &folded_reader,
};

static const struct writer *const writers[] = {
    &dmtrace_writer, &folded_writer, &pprof_writer, &perfetto_writer, &speedscope_writer,
};

const struct reader *format_probe(struct span head)
{
    const struct reader *best = NULL;
    enum probe best_bid = PROBE_NO;
    for (size_t i = 0; i < COUNT_OF(readers) && best_bid != PROBE_SURE; i++) {
        enum probe bid = readers[i]->probe(head);
        if (bid > best_bid) {
            best = readers[i];
            best_bid = bid;
        }
    }
    return best_bid == PROBE_MAYBE && unsupported_format(head) ? NULL : best;
}

static struct span peek_head(struct input *input)
{
    return span_first(input_peek(input, PROBE_BYTES), PROBE_BYTES);
}

static bool refuse(const struct input *input, struct span head, struct error *error)
{
    const char *known = unsupported_format(head);
    if (known)
        return error_set(error, ERROR_INPUT, "%s", known);
    if (*input->damage)
        return error_set(error, ERROR_INPUT, "%s, before anything that can be read", input->damage);
    if (head.size == 0)
        return error_set(error, ERROR_INPUT, "the file is empty");
    return error_set(error, ERROR_INPUT,
                     "this is not a recording that tracemill reads: a qtrace directory, Perfetto, "
                     "HPROF, dmtrace, simpleperf, perf.data, pprof or folded stacks");
}

static void note_damage(struct profile *profile, struct input *input)
{
    if (*input->damage)
        profile_note(profile,
                     (struct note){.kind = NOTE_LOSS,
                                   .code = "compressed-data-damaged",
                                   .advice = "Copy or compress the file again."},
                     "Whatever came after the first %s bytes is missing: %s.",
                     spell_count(input->buffer_offset + input->end).text, input->damage);
    *input->damage = '\0';
}

bool format_read_input(const struct reading *reading, const struct reader *reader)
{
    struct profile *profile = reading->profile;
    struct error cause = {0};
    struct reading inner = *reading;
    inner.error = &cause;
    struct span head = peek_head(reading->input);
    reader = reader ? reader : format_probe(head);
    if (reader)
        latest_recording(profile)->format = profile_copy(profile, reader->name);
    bool ok = reader ? reader->read(&inner) : refuse(reading->input, head, &cause);
    if (ok)
        note_damage(profile, reading->input);
    /* Where the stream or the model gave out, the reader's own complaint only follows from it. */
    return error_forward(reading->error, &reading->input->failure) &&
           error_forward(reading->error, &profile->failure) &&
           error_forward(reading->error, &cause) && ok;
}

static bool read_file(const char *path, struct reading reading)
{
    struct input input;
    if (!input_open(&input, path, reading.error))
        return false;
    input.progress = &reading.options->progress;
    reading.input = &input;
    latest_recording(reading.profile)->path = profile_copy(reading.profile, input.name);
    bool ok = format_read_input(&reading, NULL);
    if (!ok)
        error_add_context(reading.error, input.name);
    input_close(&input);
    return ok;
}

struct profile *format_read_path(const char *path, const struct read_options *options,
                                 struct symbols *symbols, struct error *error)
{
    struct profile *profile = profile_new(path, NULL);
    if (!profile) {
        error_no_memory(error);
        return NULL;
    }
    profile->timeline.is_kept = options->needs & NEED_TIMELINE;
    struct reading reading = {NULL, profile, options, symbols, error};
    if (path_is_directory(path) ? qtrace_read(path, &reading) : read_file(path, reading))
        return profile;
    profile_free(profile);
    return NULL;
}

bool format_owns_directory(const char *path)
{
    return qtrace_is_directory(path);
}

static bool is_named_like_recording(const char *path)
{
    static const char *const endings[] = {"trace", ".pb",     ".pb.gz", ".hprof", ".hprof.txt",
                                          ".data", ".folded", ".pprof", ".zip",   ".simpleperf"};
    struct span name = span_of(path);
    name.size -= span_ends_with(name, ".gz") ? strlen(".gz") : 0;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (span_ends_with(name, endings[i]))
            return true;
    return false;
}

bool format_is_bystander(const char *path)
{
    struct input input;
    struct error ignored = {0};
    if (is_named_like_recording(path) || !input_open(&input, path, &ignored))
        return false;
    struct span head = peek_head(&input);
    bool is_bystander = !format_probe(head) && is_everyday_file(head);
    input_close(&input);
    return is_bystander;
}

const struct writer *format_find_writer(const char *name, const char *path, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        if (name && strcmp(name, writers[i]->name) == 0)
            return writers[i];
        for (const char *const *extension = writers[i]->extensions; !name && *extension;
             extension++)
            if (span_ends_with(span_of(path), *extension))
                return writers[i];
    }
    if (!name)
        return &dmtrace_writer;
    error_record(error, ERROR_USAGE,
                 "there is no output format '%s'; choose dmtrace, folded, pprof, perfetto or "
                 "speedscope",
                 name);
    return NULL;
}
