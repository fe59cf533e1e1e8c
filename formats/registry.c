/* Lists every reader and writer, and reads a file, a directory or an archive with the reader whose
 * probe is most confident. The tests that tell recordings from other files are here too. */
#include "formats/registry.h"

#include "base/crlf.h"
#include "base/decode.h"
#include "base/path.h"
#include "formats/archive/contents.h"
#include "formats/folded/evidence.h"
#include "formats/unsupported.h"

/* Among equal bids, the first wins. */
static const struct reader *const readers[] = {
    &archive_reader,    &recording_reader, &dmtrace_reader, &hprof_reader,
    &simpleperf_reader, &perfdata_reader,  &atrace_reader,  &chrome_reader,
    &perfscript_reader, &perfetto_reader,  &pprof_reader,   &folded_reader,
};

static const struct directory_reader *const directory_readers[] = {&qtrace_reader};

static const struct writer *const writers[] = {
    &dmtrace_writer,  &folded_writer,     &pprof_writer,
    &perfetto_writer, &speedscope_writer, &callgrind_writer,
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

/* Folded stacks have no signature, so for them the file's name counts too, and whether the user
 * named the file. */
static const struct reader *probe_file(struct input *input, bool is_chosen)
{
    struct span head = peek_head(input);
    const struct reader *reader = format_probe(head);
    if (reader ? reader != &folded_reader : unsupported_format(head) != NULL)
        return reader;
    return folded_is_evident(head, input->name, is_chosen) ? &folded_reader : NULL;
}

/* Rates an input by reading all of it into a scratch profile. */
static enum soundness judge_recording(struct input *input)
{
    const struct reader *reader = format_probe(peek_head(input));
    const struct symbol_options no_symbols = {0};
    struct symbols symbols;
    struct error error = {0};
    struct profile *profile = profile_new("", NULL);
    const struct reading reading = {input, profile, &(struct read_options){0}, &symbols, &error};
    bool ok = symbols_open(&symbols, &no_symbols, &error) && profile && reader &&
              reader != &folded_reader && reader->read(&reading);
    enum soundness soundness = ok ? SOUNDNESS_WHOLE : SOUNDNESS_NONE;
    for (size_t i = 0; ok && i < profile->notes.count; i++)
        if (profile->notes.items[i].kind == NOTE_LOSS)
            soundness = SOUNDNESS_PARTIAL;
    if (error.kind == ERROR_MEMORY || !profile || profile->failure.kind == ERROR_MEMORY)
        error_no_memory(&input->failure);
    symbols_close(&symbols);
    profile_free(profile);
    return soundness;
}

/* A method trace starts with text, which can be longer than the head. */
static bool is_binary(struct span head, const struct reader *reader)
{
    return reader == &dmtrace_reader || !is_text(head);
}

const struct reader *format_probe_input(struct input *input, bool is_chosen)
{
    enum { CONVINCING_LINE_ENDS = 4 };
    const struct reader *reader = probe_file(input, is_chosen);
    if (reader == &archive_reader || !crlf_is_suspected(input) ||
        !is_binary(peek_head(input), reader))
        return reader;
    crlf_undo(input, (struct crlf_test){judge_recording, CONVINCING_LINE_ENDS});
    return probe_file(input, is_chosen);
}

void format_note_added_returns(struct profile *profile)
{
    const struct note note = {
        .kind = NOTE_REPAIR,
        .code = "line-ends-restored",
        .advice = "Copy files with adb pull or adb exec-out, which leave them as they are."};
    if (!profile_find_note(profile, note.code))
        profile_note(profile, note,
                     "Every LF byte had been turned into CRLF, as adb shell cat does. That has "
                     "been undone.");
}

static void add_to_list(struct text *out, const char *name, size_t index, size_t count)
{
    text_printf(out, "%s%s", index == 0 ? "" : index + 1 < count ? ", " : " or ", name);
}

void format_list_readers(struct text *out)
{
    size_t count = COUNT_OF(readers) - 1 + COUNT_OF(directory_readers);
    size_t index = 0;
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (readers[i] != &archive_reader)
            add_to_list(out, readers[i]->name, index++, count);
    for (size_t i = 0; i < COUNT_OF(directory_readers); i++) {
        add_to_list(out, "a ", index++, count);
        text_printf(out, "%s directory", directory_readers[i]->name);
    }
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
    struct text formats = {0};
    format_list_readers(&formats);
    if (formats.failed)
        error_no_memory(error);
    error_record(error, ERROR_INPUT, "this is not a recording that tracemill reads: %s",
                 text_string(&formats));
    text_free(&formats);
    return false;
}

/* The bytes went through a code page on their way into UTF-16, and cannot be recovered. */
static bool check_encoding(const struct input *input, struct span head, const struct reader *reader,
                           struct error *error)
{
    return !input->was_utf16 || !is_binary(head, reader) ||
           error_set(error, ERROR_INPUT,
                     "this is a binary file that was saved as UTF-16 text, as PowerShell's > does, "
                     "which cannot be undone; copy it again with adb pull");
}

static void note_damage(struct profile *profile, struct input *input)
{
    if (*input->damage)
        profile_note(profile,
                     (struct note){.kind = NOTE_LOSS,
                                   .code = "compressed-data-damaged",
                                   .advice = "Copy or compress the file again."},
                     "Whatever came after the first %s bytes is missing: %s.",
                     format_count(input->buffer_offset + input->end).text, input->damage);
    *input->damage = '\0';
}

bool format_read_input(const struct reading *reading, const struct reader *reader)
{
    struct profile *profile = reading->profile;
    struct error cause = {0};
    struct reading inner = *reading;
    inner.error = &cause;
    reader = reader ? reader : format_probe_input(reading->input, true);
    struct span head = peek_head(reading->input);
    if (reader)
        latest_recording(profile)->format = profile_copy(profile, reader->name);
    bool ok = check_encoding(reading->input, head, reader, &cause) &&
              (reader ? reader->read(&inner) : refuse(reading->input, head, &cause));
    if (ok && reading->input->had_added_returns)
        format_note_added_returns(profile);
    if (ok)
        note_damage(profile, reading->input);
    /* If the stream or the model has failed, the reader's own error only follows from that. */
    return error_forward(reading->error, &reading->input->failure) &&
           error_forward(reading->error, &profile->failure) &&
           error_forward(reading->error, &cause) && ok;
}

static bool read_first_of_archive(struct archive_contents *archive, const struct reading *reading)
{
    archive->lists_placeholders = true;
    if (!archive_contents_open(archive, reading->input, reading->error)) {
        archive_contents_close(archive);
        return false;
    }
    struct text name = {0};
    archive_name_recording(archive, 0, reading->input->name, &name);
    profile_check(reading->profile, !name.failed);
    latest_recording(reading->profile)->path = profile_string(reading->profile, text_span(&name));
    text_free(&name);
    return archive_read_next(archive, reading);
}

static bool read_file(const char *path, struct archive_contents *archive, struct reading reading)
{
    struct input input;
    if (!input_open_decoded(&input, path, reading.error))
        return false;
    input.progress = &reading.options->progress;
    reading.input = &input;
    latest_recording(reading.profile)->path = profile_copy(reading.profile, input.name);
    bool ok = archive && is_archive_head(peek_head(&input))
                  ? read_first_of_archive(archive, &reading)
                  : format_read_input(&reading, NULL);
    if (!ok)
        error_add_context(reading.error, latest_recording(reading.profile)->path);
    input_close(&input);
    return ok;
}

static bool read_path(const char *path, struct archive_contents *archive,
                      const struct reading *reading)
{
    if (archive && archive->read_count < archive->recordings.count) {
        bool ok = archive_read_next(archive, reading);
        if (!ok)
            error_add_context(reading->error, path);
        return ok;
    }
    if (archive)
        archive_contents_close(archive);
    if (strcmp(path, "-") == 0 || !path_is_directory(path))
        return read_file(path, archive, *reading);
    const struct directory_reader *reader = format_of_directory(path);
    return reader ? reader->read(path, reading)
                  : error_set(reading->error, ERROR_INPUT, "%s: the directory is not a recording",
                              path);
}

struct profile *format_read_next(const char *path, struct archive_contents *archive,
                                 const struct read_options *options, struct symbols *symbols,
                                 struct error *error)
{
    struct profile *profile = profile_new(path, NULL);
    if (!profile) {
        error_no_memory(error);
        return NULL;
    }
    profile->timeline.is_kept = options->needs & NEED_TIMELINE;
    if (read_path(path, archive, &(struct reading){NULL, profile, options, symbols, error}))
        return profile;
    profile_free(profile);
    return NULL;
}

struct profile *format_read_path(const char *path, const struct read_options *options,
                                 struct symbols *symbols, struct error *error)
{
    return format_read_next(path, NULL, options, symbols, error);
}

const struct directory_reader *format_of_directory(const char *path)
{
    char found[PATH_MAX];
    for (size_t i = 0; i < COUNT_OF(directory_readers); i++)
        for (const char *const *marker = directory_readers[i]->markers; *marker; marker++)
            if (path_find_compressed(path, *marker, found))
                return directory_readers[i];
    return NULL;
}

const struct directory_reader *format_marked_by(const char *file_name)
{
    for (size_t i = 0; i < COUNT_OF(directory_readers); i++)
        for (const char *const *marker = directory_readers[i]->markers; *marker; marker++)
            if (span_is(path_without_compression(file_name), *marker))
                return directory_readers[i];
    return NULL;
}

bool format_is_named_like_recording(const char *path)
{
    static const char *const endings[] = {"trace", ".pb",     ".hprof",     ".hprof.txt",
                                          ".data", ".folded", ".pprof",     ".zip",
                                          ".tar",  ".tgz",    ".simpleperf"};
    struct span name = path_without_compression(path);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (span_ends_with(name, endings[i]))
            return true;
    return false;
}

bool format_is_other_text(struct span head)
{
    return head.size > 0 && is_text(head) && !unsupported_format(head);
}

bool format_is_placeholder(const char *path)
{
    struct input input;
    struct error ignored = {0};
    if (!format_is_named_like_recording(path) || !input_open_decoded(&input, path, &ignored))
        return false;
    bool is_placeholder = !probe_file(&input, false) && format_is_other_text(peek_head(&input));
    input_close(&input);
    return is_placeholder;
}

/* These are zip files, but of code or of a document. */
static bool is_named_like_package(const char *path)
{
    static const char *const extensions[] = {".apk", ".apks", ".aab",  ".aar",
                                             ".jar", ".docx", ".xlsx", ".ods"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (path_has_extension(span_of(path), extensions[i]))
            return true;
    return false;
}

bool format_is_other_file(const char *path)
{
    struct input input;
    struct error ignored = {0};
    if (format_is_named_like_recording(path) || !input_open_decoded(&input, path, &ignored))
        return false;
    const struct reader *reader = format_probe_input(&input, false);
    struct span head = peek_head(&input);
    bool may_hide_recording = *input.damage || input.failure.kind != ERROR_NONE ||
                              (unsupported_format(head) && !is_everyday_file(head));
    bool is_other_file =
        reader ? reader == &archive_reader && is_named_like_package(path) : !may_hide_recording;
    input_close(&input);
    return is_other_file;
}

static const struct writer *writer_for_extension(struct span path)
{
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        for (const char *const *extension = writers[i]->extensions; *extension; extension++)
            if (path_has_extension(path, *extension))
                return writers[i];
    return NULL;
}

bool format_is_named_like_other_file(const char *path)
{
    static const char *const extensions[] = {
        ".svg", ".png", ".jpg", ".jpeg", ".gif",  ".pdf",      ".dot",       ".gv",  ".html",
        ".htm", ".txt", ".md",  ".csv",  ".tsv",  ".markdown", ".xlsx",      ".xml", ".yaml",
        ".yml", ".zip", ".tar", ".tgz",  ".7z",   ".xz",       ".zst",       ".bz2", ".apk",
        ".jar", ".dex", ".so",  ".pb",   ".data", ".hprof",    ".simpleperf"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (path_has_extension(path_without_gzip(path), extensions[i]))
            return true;
    return false;
}

const struct writer *format_writer_of_path(const char *path)
{
    const struct writer *writer = writer_for_extension(span_of(path));
    return writer ? writer : writer_for_extension(path_without_gzip(path));
}

const struct writer *format_find_writer(const char *name, const char *path, struct error *error)
{
    for (size_t i = 0; name && i < COUNT_OF(writers); i++)
        if (strcmp(name, writers[i]->name) == 0)
            return writers[i];
    if (!name) {
        const struct writer *writer = format_writer_of_path(path);
        if (writer || !format_is_named_like_other_file(path))
            return writer ? writer : &dmtrace_writer;
    }
    struct text names = {0};
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        add_to_list(&names, writers[i]->name, i, COUNT_OF(writers));
    if (name)
        error_record(error, ERROR_USAGE, "there is no output format '%s'; choose %s", name,
                     text_string(&names));
    else
        error_record(error, ERROR_USAGE,
                     "%s is named like another kind of file; choose %s with --to, or use flame or "
                     "graph for a picture and report for a table or a page",
                     path, text_string(&names));
    text_free(&names);
    return NULL;
}
