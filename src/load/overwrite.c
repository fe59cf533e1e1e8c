/* Protects files from being replaced by an output. One check compares the file's identity with all
 * that the command reads, and the other looks for a recording, an archive, a program or source
 * code. */
#include "load/overwrite.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/decode.h"
#include "base/path.h"
#include "formats/own_output.h"
#include "formats/registry.h"
#include "formats/unsupported.h"
#include "symbols/java/dex_archive.h"

static bool is_standard_input(const char *path)
{
    struct stat file;
    struct stat standard;
    return stat(path, &file) == 0 && fstat(STDIN_FILENO, &standard) == 0 &&
           file.st_dev == standard.st_dev && file.st_ino == standard.st_ino;
}

static bool is_among(const char *path, const string_list *files)
{
    for (size_t i = 0; i < files->count; i++)
        if (path_is_same_file(path, files->items[i]))
            return true;
    return false;
}

static bool is_companion(const char *path, const struct load_options *options)
{
    const struct symbol_options *symbols = &options->symbols;
    const struct testrun_options *tests = &options->testrun;
    const string_list *lists[] = {&symbols->directories, &symbols->mappings, &symbols->jit_maps,
                                  &symbols->dex_files,   &tests->logcats,    &tests->results,
                                  &tests->host_logs};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (is_among(path, lists[i]))
            return true;
    return symbols->kernel && path_is_same_file(path, symbols->kernel);
}

struct search {
    const char *wanted, *directory;
    const struct directory_reader *reader;
    bool is_found;
};

static enum walk_choice visit(void *context, const char *path, bool is_directory)
{
    struct search *search = context;
    const char *below = path + strlen(search->directory);
    below += strspn(below, "/");
    for (const char *const *prefix = search->reader->prefixes; !is_directory && *prefix; prefix++)
        search->is_found |=
            span_starts_with(span_of(below), *prefix) && path_is_same_file(path, search->wanted);
    return WALK_ON;
}

/* Whether it is one of the files of a recording that is a directory. */
static bool is_part_of(const char *path, const char *recording, struct error *error)
{
    struct search search = {.wanted = path, .directory = recording};
    search.reader = path_is_directory(recording) ? format_of_directory(recording) : NULL;
    return search.reader && path_walk(recording, visit, &search, error) && search.is_found;
}

bool overwrite_check_inputs(const char *path, const string_list *inputs,
                            const struct load_options *options, struct error *error)
{
    if (strcmp(path, "-") == 0 || !path_is_file(path))
        return true;
    struct input_list recordings = {0};
    bool is_read =
        is_standard_input(path) || is_companion(path, options) ||
        (input_list_add(&recordings, inputs, error) && is_among(path, &recordings.paths));
    for (size_t i = 0; !is_read && i < recordings.paths.count; i++)
        is_read = is_part_of(path, recordings.paths.items[i], error);
    input_list_free(&recordings);
    if (is_read)
        error_record(error, ERROR_USAGE,
                     "%s is an input, and inputs are never changed; give the output another name",
                     path);
    return error->kind == ERROR_NONE;
}

static bool is_named_like_source(const char *path)
{
    static const char *const extensions[] = {".c",   ".cc", ".cpp",  ".cxx", ".h",  ".hh",
                                             ".hpp", ".s",  ".java", ".kt",  ".rs", ".go"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (path_has_extension(span_of(path), extensions[i]))
            return true;
    return false;
}

static bool lies_in_recording(const char *path)
{
    char directory[PATH_MAX];
    const char *name = path_base_name(path);
    snprintf(directory, sizeof directory, "%.*s.", (int)(name - path), path);
    const struct directory_reader *reader = format_of_directory(directory);
    for (size_t i = 0; reader && reader->prefixes[i]; i++)
        if (span_starts_with(span_of(name), reader->prefixes[i]))
            return true;
    return false;
}

/* What the file is, in words, or NULL if it may be replaced. */
static const char *describe_valuable(struct input *input, enum replaceable replaceable)
{
    const struct reader *reader = format_probe_input(input, true);
    struct span head = span_first(input_peek(input, PROBE_BYTES), PROBE_BYTES);
    if (reader == &archive_reader)
        return "an archive";
    if (reader == &folded_reader && replaceable == REPLACE_OWN_OR_FOLDED)
        return NULL;
    if (is_own_output(head))
        return reader && replaceable == REPLACE_NO_RECORDING ? "a recording" : NULL;
    if (span_starts_with(head, "\177ELF") ||
        (!is_text(head) && dex_archive_check_head(head, &(struct error){0})))
        return "a program or a library";
    bool is_damaged_recording =
        !is_everyday_file(head) &&
        (format_is_named_like_recording(input->name) || lies_in_recording(input->name));
    if (reader || is_damaged_recording)
        return "a recording";
    return head.size > 0 && is_named_like_source(input->name) ? "source code" : NULL;
}

bool overwrite_check_content(const char *path, enum replaceable replaceable, struct error *error)
{
    struct input input;
    struct error cause = {0};
    if (strcmp(path, "-") == 0 || !path_is_file(path))
        return true;
    /* A file that cannot be read cannot be known to be safe to replace. */
    if (!input_open_decoded(&input, path, &cause))
        return error_set(error, cause.kind == ERROR_MEMORY ? ERROR_MEMORY : ERROR_OUTPUT,
                         "cannot write %s", cause.message);
    const char *kind = describe_valuable(&input, replaceable);
    bool ok = input.failure.kind != ERROR_MEMORY || error_no_memory(error);
    input_close(&input);
    return ok && (!kind || error_set(error, ERROR_USAGE,
                                     "%s is %s, which the output would replace; give the output "
                                     "another name, or remove that file first",
                                     path, kind));
}
