/* Sorts the members of an archive into recordings. A first pass over the names finds the
 * directories that are one recording, and a second probes the content of every other member. */
#include "formats/archive/contents.h"

#include <strings.h>

#include "base/decode.h"
#include "base/path.h"
#include "base/protobuf.h"
#include "formats/registry.h"
#include "formats/unsupported.h"

#define SYSTEM_TRACE_NAME "Trace_output.pb"
#define METHOD_TRACE_NAME "MethodTrace.pb"

struct directory {
    const struct directory_reader *reader; /* if the directory is one recording */
    bool is_benchmark;
    size_t recording; /* the number of its recording, from 1; 0 until that is added */
    member_list symbols;
    bool has_used_symbols;
};

struct scan {
    struct archive_contents *contents;
    struct interner names; /* of directories, each with its last slash */
    ARRAY(struct directory) directories;
    struct error *error;
};

static const char *name_of(const struct scan *scan, size_t member)
{
    return scan->contents->file.members.items[member].name;
}

static struct span directory_part(const char *path)
{
    return (struct span){path, (size_t)(path_base_name(path) - path)};
}

static struct directory *find_directory(const struct scan *scan, struct span name)
{
    uint32_t number = interner_find(&scan->names, name);
    return number > 0 && number <= scan->directories.count ? &scan->directories.items[number - 1]
                                                           : NULL;
}

static bool is_called(const char *path, const char *name)
{
    return strcasecmp(path_base_name(path), name) == 0;
}

static bool is_benchmark_part(const char *path)
{
    return is_called(path, SYSTEM_TRACE_NAME) || is_called(path, METHOD_TRACE_NAME);
}

static bool list_directory_of(struct scan *scan, const char *path)
{
    uint32_t number = interner_add(&scan->names, directory_part(path));
    if (number == 0 || !ARRAY_EXTEND(&scan->directories, number))
        return error_no_memory(scan->error);
    struct directory *directory = &scan->directories.items[number - 1];
    directory->is_benchmark |= is_benchmark_part(path);
    if (!directory->reader)
        directory->reader = format_marked_by(path_base_name(path));
    return true;
}

/* NULL when memory runs out. */
static struct archived_recording *add_recording(struct scan *scan, struct span name)
{
    struct archive_contents *contents = scan->contents;
    if (ARRAY_PUSH(&contents->recordings, (struct archived_recording){.name = name}))
        return &ARRAY_LAST(&contents->recordings);
    error_no_memory(scan->error);
    return NULL;
}

static struct archived_recording *recording_of(struct scan *scan, struct directory *directory,
                                               struct span name)
{
    if (directory->recording == 0 && add_recording(scan, name))
        directory->recording = scan->contents->recordings.count;
    return directory->recording > 0 ? &scan->contents->recordings.items[directory->recording - 1]
                                    : NULL;
}

/* Whether the member lies, however deep, in a directory that is one recording. */
static bool claim_for_directory(struct scan *scan, const char *path)
{
    for (size_t size = 0; path[size]; size++) {
        struct span name = {path, size};
        struct directory *directory =
            size == 0 || path[size - 1] == '/' ? find_directory(scan, name) : NULL;
        if (!directory || !directory->reader)
            continue;
        struct archived_recording *recording = recording_of(scan, directory, name);
        if (recording)
            recording->directory_reader = directory->reader;
        return true;
    }
    return false;
}

/* Consumes the input up to the first packet that is neither symbols nor a deobfuscation map. */
static bool holds_only_symbols(struct input *input)
{
    enum { PACKET_TAG = 0x0A, MODULE_SYMBOLS = 61, DEOBFUSCATION = 64, PACKET_HEAD_BYTES = 32 };
    for (struct span head; (head = input_peek(input, PACKET_HEAD_BYTES)).size > 0;) {
        struct cursor packet = cursor_over(head);
        if (cursor_u8(&packet) != PACKET_TAG)
            return false;
        uint64_t size = cursor_varint(&packet);
        size_t header_bytes = head.size - cursor_left(&packet);
        uint64_t field = cursor_varint(&packet) >> 3;
        if (packet.overrun || (field != MODULE_SYMBOLS && field != DEOBFUSCATION))
            return false;
        input_consume(input, header_bytes);
        input_skip(input, size);
    }
    return input_offset(input) > 0;
}

static void pass_over(struct archive_contents *contents, const char *path, const char *reason,
                      bool is_loss)
{
    if (is_loss && !contents->is_refusal_loss) {
        contents->is_refusal_loss = true;
        contents->refusal = (struct error){0};
    }
    error_record(&contents->refusal, ERROR_INPUT, "%s in the archive: %s", path, reason);
}

static void explain_refusal(struct archive_contents *contents, const struct input *input,
                            struct span head)
{
    const char *reason = *input->damage ? input->damage : unsupported_format(head);
    bool is_expected = format_is_named_like_recording(input->name);
    if (!reason)
        reason = head.size > 0 ? "it is not a recording" : "it is empty";
    pass_over(contents, input->name, reason, is_expected || *input->damage);
}

/* A link within the archive is only another name. */
static void scan_link(struct archive_contents *contents, const struct archive_member *link)
{
    if (archive_file_find(&contents->file, link->target) == NO_MEMBER)
        pass_over(contents, link->name, "it is a link, which is not followed", false);
}

static void add_member(struct scan *scan, size_t member, const struct reader *reader,
                       bool has_method_tracks)
{
    const char *path = name_of(scan, member);
    struct directory *directory = find_directory(scan, directory_part(path));
    bool is_methods = is_called(path, METHOD_TRACE_NAME);
    struct archived_recording *recording =
        is_methods || (directory->is_benchmark && reader == &perfetto_reader)
            ? recording_of(scan, directory, span_of(path))
            : add_recording(scan, span_of(path));
    if (!recording)
        return;
    if (is_methods) {
        recording->methods = member;
        recording->methods_reader = reader;
        recording->has_method_tracks = has_method_tracks;
        return;
    }
    recording->reader = reader;
    if (!ARRAY_PUSH(&recording->parts, member)) {
        error_no_memory(scan->error);
    } else if (is_called(path, SYSTEM_TRACE_NAME)) {
        recording->name = span_of(path);
        ARRAY_LAST(&recording->parts) = recording->parts.items[0];
        recording->parts.items[0] = member;
    }
}

static void scan_member(struct scan *scan, size_t member)
{
    struct input input;
    archive_file_read(&scan->contents->file, member, &input);
    input_decode(&input);
    const struct reader *reader = format_probe_input(&input, false);
    struct span head = span_first(input_peek(&input, PROBE_BYTES), PROBE_BYTES);
    /* Text in the place of a benchmark's part is damage to that one recording. */
    bool is_placeholder = scan->contents->lists_placeholders && !reader && !*input.damage &&
                          format_is_named_like_recording(input.name) &&
                          format_is_other_text(head) && !is_benchmark_part(input.name);
    bool has_method_tracks =
        reader == &perfetto_reader && span_find(head, " (Method Trace)") != SPAN_ABSENT;
    struct directory *directory = find_directory(scan, directory_part(input.name));
    if (holds_only_symbols(&input)) {
        if (!ARRAY_PUSH(&directory->symbols, member))
            error_no_memory(scan->error);
    } else if (reader) {
        add_member(scan, member, reader, has_method_tracks);
    } else if (is_placeholder) {
        if (!ARRAY_PUSH(&scan->contents->placeholders, member))
            error_no_memory(scan->error);
    } else {
        explain_refusal(scan->contents, &input, input_peek(&input, 0));
    }
    if (!error_forward(scan->error, &input.failure))
        error_add_context(scan->error, input.name);
    input_close(&input);
}

static void append_symbols(struct scan *scan)
{
    struct archive_contents *contents = scan->contents;
    for (size_t i = 0; i < contents->recordings.count; i++) {
        struct archived_recording *recording = &contents->recordings.items[i];
        if (recording->reader != &perfetto_reader)
            continue;
        struct directory *directory = find_directory(scan, directory_part(recording->name.data));
        directory->has_used_symbols = true;
        for (size_t j = 0; j < directory->symbols.count; j++)
            if (!ARRAY_PUSH(&recording->parts, directory->symbols.items[j]))
                error_no_memory(scan->error);
    }
    for (size_t i = 0; i < scan->directories.count; i++) {
        const struct directory *directory = &scan->directories.items[i];
        if (directory->symbols.count > 0 && !directory->has_used_symbols)
            pass_over(contents, name_of(scan, directory->symbols.items[0]),
                      "it has names for a Perfetto trace, and there is none beside it", false);
    }
}

bool archive_contents_open(struct archive_contents *contents, struct input *input,
                           struct error *error)
{
    const struct archive_file *file = &contents->file;
    struct scan scan = {.contents = contents, .error = error};
    bool ok = archive_file_open(&contents->file, input, error);
    for (size_t i = 0; ok && i < file->members.count; i++)
        ok = list_directory_of(&scan, name_of(&scan, i));
    for (size_t i = 0; ok && i < file->members.count; i++) {
        const struct archive_member *member = &file->members.items[i];
        if (claim_for_directory(&scan, member->name))
            continue;
        if (archive_file_shows(file, i))
            scan_member(&scan, i);
        else if (member->target)
            scan_link(contents, member);
        ok = error->kind == ERROR_NONE;
    }
    if (ok)
        append_symbols(&scan);
    for (size_t i = 0; i < scan.directories.count; i++)
        ARRAY_FREE(&scan.directories.items[i].symbols);
    ARRAY_FREE(&scan.directories);
    interner_free(&scan.names);
    if (contents->recordings.count == 0 && contents->placeholders.count > 0)
        pass_over(contents, name_of(&scan, contents->placeholders.items[0]),
                  "it is not a recording", true);
    const char *cause = *file->damage ? file->damage : contents->refusal.message;
    if (contents->recordings.count == 0)
        error_record(error, ERROR_INPUT, "the archive holds no recording%s%s", *cause ? ": " : "",
                     cause);
    return error->kind == ERROR_NONE;
}

void archive_contents_close(struct archive_contents *contents)
{
    for (size_t i = 0; i < contents->recordings.count; i++)
        ARRAY_FREE(&contents->recordings.items[i].parts);
    ARRAY_FREE(&contents->recordings);
    ARRAY_FREE(&contents->placeholders);
    archive_file_close(&contents->file);
    *contents = (struct archive_contents){0};
}

void archive_name_recording(const struct archive_contents *contents, size_t recording,
                            const char *archive_name, struct text *out)
{
    size_t count = contents->recordings.count;
    struct span name =
        recording < count
            ? contents->recordings.items[recording].name
            : span_of(contents->file.members.items[contents->placeholders.items[recording - count]]
                          .name);
    name.size -= span_ends_with(name, "/");
    text_add(out, archive_name);
    if (archive_count_runs(contents) > 1)
        text_printf(out, MEMBER_SEPARATOR "%.*s", SPAN_ARGS(name));
}
