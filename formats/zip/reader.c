/* Reads a zip that holds one recording of any format, or the parts of a Perfetto trace, as those
 * of Jetpack's benchmarks do. */
#include <strings.h>

#include "base/path.h"
#include "formats/registry.h"
#include "formats/unsupported.h"
#include "formats/zip/archive.h"

#define SYSTEM_TRACE_NAME "Trace_output.pb"
#define METHOD_TRACE_NAME "MethodTrace.pb"

struct contents {
    ARRAY(uint64_t) parts; /* the members that are recordings, but for the method trace */
    const struct reader *reader;
    bool is_mixed; /* the parts cannot be read as one */
    uint64_t methods;
    const struct reader *methods_reader; /* NULL if there is no method trace */
    bool has_method_tracks;              /* it is a Perfetto trace that marks its tracks as such */
    struct error refusal;                /* why a member is not read */
    bool is_refusal_loss;                /* that member is damaged, or is a benchmark's part */
};

static void add_part(struct contents *contents, uint64_t member, const struct reader *reader,
                     bool is_first, struct error *error)
{
    contents->is_mixed |=
        contents->reader && (reader != contents->reader || reader != &perfetto_reader);
    contents->reader = reader;
    if (!ARRAY_PUSH(&contents->parts, member)) {
        error_no_memory(error);
    } else if (is_first) {
        ARRAY_LAST(&contents->parts) = contents->parts.items[0];
        contents->parts.items[0] = member;
    }
}

static void explain_refusal(struct contents *contents, const char *path, const struct input *input,
                            struct span head)
{
    const char *reason = *input->damage ? input->damage : unsupported_format(head);
    if (span_starts_with(head, "\x1F\x8B") || format_probe(head) == &zip_reader)
        reason = "it is compressed itself; unpack the zip first";
    const char *name = path_base_name(path);
    bool is_part =
        strcasecmp(name, SYSTEM_TRACE_NAME) == 0 || strcasecmp(name, METHOD_TRACE_NAME) == 0;
    if (!reason && is_part)
        reason = head.size > 0 ? "it is not a trace" : "it is empty";
    if (!contents->is_refusal_loss && (is_part || *input->damage)) {
        contents->is_refusal_loss = true;
        contents->refusal = (struct error){0};
    }
    if (reason)
        error_record(&contents->refusal, ERROR_INPUT, "%s in the archive: %s", path, reason);
}

static void survey_member(struct archive *archive, uint64_t member, struct contents *contents,
                          struct error *error)
{
    const char *path = archive_member_name(archive, member);
    const char *name = path_base_name(path);
    if (name[0] == '.')
        return;
    struct input input;
    archive_read(archive, &member, 1, &input);
    struct span head = span_first(input_peek(&input, PROBE_BYTES), PROBE_BYTES);
    const struct reader *reader = format_probe(head);
    if (!reader || reader == &zip_reader) {
        explain_refusal(contents, path, &input, head);
    } else if (strcasecmp(name, METHOD_TRACE_NAME) == 0) {
        contents->methods = member;
        contents->methods_reader = reader;
        contents->has_method_tracks =
            reader == &perfetto_reader && span_find(head, " (Method Trace)") != SPAN_ABSENT;
    } else {
        add_part(contents, member, reader, strcasecmp(name, SYSTEM_TRACE_NAME) == 0, error);
    }
    error_forward(error, &input.failure);
    input_close(&input);
}

static bool read_members(struct reading reading, struct archive *archive, const uint64_t *members,
                         size_t count, const struct reader *reader)
{
    struct input input;
    archive_read(archive, members, count, &input);
    reading.input = &input;
    bool ok = format_read_input(&reading, reader);
    if (!ok)
        error_add_context(reading.error, archive_member_name(archive, members[0]));
    input_close(&input);
    return ok;
}

/* Read after the system trace, it shares that trace's names of processes, and its slices for
 * --during. That works only if its own slices can be told apart. */
static bool read_methods(struct reading reading, struct archive *archive, struct contents *contents)
{
    struct read_options options = *reading.options;
    reading.options = &options;
    if (contents->has_method_tracks && contents->reader == &perfetto_reader &&
        !contents->is_mixed) {
        if (!ARRAY_PUSH(&contents->parts, contents->methods))
            return error_no_memory(reading.error);
        return read_members(reading, archive, contents->parts.items, contents->parts.count,
                            &perfetto_reader);
    }
    options.source = SOURCE_DEFAULT;
    return read_members(reading, archive, &contents->methods, 1, contents->methods_reader);
}

static bool read_contents(const struct reading *reading, struct archive *archive,
                          struct contents *contents)
{
    const uint64_t *parts = contents->parts.items;
    size_t count = contents->parts.count;
    if (contents->methods_reader && (reading->options->source == SOURCE_METHODS || count == 0))
        return read_methods(*reading, archive, contents);
    if (count == 0 || (reading->options->source == SOURCE_METHODS && contents->is_refusal_loss))
        return error_forward(reading->error, &contents->refusal) &&
               error_set(reading->error, ERROR_INPUT, "the zip archive holds no recording");
    if (contents->is_mixed)
        return error_set(reading->error, ERROR_INPUT,
                         "the zip archive holds %zu recordings, such as %s and %s; unpack it, and "
                         "give the directory",
                         count, archive_member_name(archive, parts[0]),
                         archive_member_name(archive, parts[1]));
    if (!read_members(*reading, archive, parts, count, contents->reader))
        return false;
    if (contents->methods_reader)
        profile_fact(reading->profile, "Also holds", "a method trace, for --source methods");
    return true;
}

static void note_refusal(struct profile *profile, const struct contents *contents)
{
    const struct note loss = {
        .kind = NOTE_LOSS, .code = "zip-member-damaged", .advice = "Copy the archive again."};
    const struct note caveat = {.kind = NOTE_CAVEAT, .code = "zip-member-not-read"};
    if (contents->refusal.kind != ERROR_NONE)
        profile_note(profile, contents->is_refusal_loss ? loss : caveat, "Passed over %s.",
                     contents->refusal.message);
}

static bool read_zip(const struct reading *reading)
{
    struct archive archive = {0};
    struct contents contents = {0};
    bool ok = archive_open(&archive, reading->input, reading->error);
    for (uint64_t member = 0; ok && member < archive_member_count(&archive); member++) {
        survey_member(&archive, member, &contents, reading->error);
        ok = reading->error->kind == ERROR_NONE;
    }
    ok = ok && read_contents(reading, &archive, &contents);
    if (ok)
        note_refusal(reading->profile, &contents);
    ARRAY_FREE(&contents.parts);
    archive_close(&archive);
    return ok;
}

static enum probe probe_zip(struct span head)
{
    return span_starts_with(head, "PK\3\4") || span_starts_with(head, "PK\5\6") ? PROBE_SURE
                                                                                : PROBE_NO;
}

const struct reader zip_reader = {"zip", probe_zip, read_zip};
