/* Reads the recordings of an archive, each with the reader of its own format. */
#include "base/decode.h"
#include "formats/archive/contents.h"
#include "formats/archive/directory.h"
#include "formats/registry.h"

/* Members, each decoded, one after another. */
struct joined {
    struct archive_file *file;
    const size_t *members;
    size_t left_count;
    struct input member;
};

static size_t read_joined(struct input *input, char *buffer, size_t size)
{
    struct joined *joined = input->source.context;
    size_t count;
    while ((count = input_pass_on(input, &joined->member, buffer, size)) == 0 &&
           joined->left_count > 0 && !*input->damage && input->failure.kind == ERROR_NONE) {
        input_close(&joined->member);
        archive_file_read(joined->file, *joined->members++, &joined->member);
        joined->left_count--;
        input_decode(&joined->member);
        format_probe_input(&joined->member, false);
        input->had_added_returns |= joined->member.had_added_returns;
    }
    return count;
}

static bool read_members(struct reading reading, struct archive_contents *contents,
                         const size_t *members, size_t count, const struct reader *reader)
{
    struct joined joined = {&contents->file, members, count, {.ended = true}};
    struct input input;
    if (count > 1) {
        input_open_source(&input, "the archive", (struct input_source){read_joined, NULL, &joined});
    } else {
        archive_file_read(&contents->file, members[0], &input);
        input_decode(&input);
    }
    reading.input = &input;
    bool ok = format_read_input(&reading, count > 1 ? reader : NULL);
    if (!ok && archive_count_runs(contents) == 1)
        error_add_context(reading.error, contents->file.members.items[members[0]].name);
    input_close(&input);
    input_close(&joined.member);
    return ok;
}

/* The method trace is read after the system trace, so it shares that trace's names of processes,
 * and its slices for --during. That works only if its own slices can be told apart. */
static bool read_methods(struct reading reading, struct archive_contents *contents,
                         struct archived_recording *recording)
{
    struct read_options options = *reading.options;
    reading.options = &options;
    if (recording->has_method_tracks && recording->reader == &perfetto_reader) {
        if (!ARRAY_PUSH(&recording->parts, recording->methods))
            return error_no_memory(reading.error);
        return read_members(reading, contents, recording->parts.items, recording->parts.count,
                            &perfetto_reader);
    }
    options.source = SOURCE_DEFAULT;
    return read_members(reading, contents, &recording->methods, 1, recording->methods_reader);
}

static bool read_recording(const struct reading *reading, struct archive_contents *contents,
                           struct archived_recording *recording)
{
    bool wants_methods = reading->options->source == SOURCE_METHODS;
    if (recording->directory_reader)
        return archive_read_directory(contents, recording, reading);
    if (recording->methods_reader && (wants_methods || recording->parts.count == 0))
        return read_methods(*reading, contents, recording);
    if (wants_methods && contents->is_refusal_loss && contents->recordings.count == 1)
        return error_forward(reading->error, &contents->refusal);
    if (!read_members(*reading, contents, recording->parts.items, recording->parts.count,
                      recording->reader))
        return false;
    if (recording->methods_reader)
        profile_add_fact(reading->profile, "Also holds", "a method trace, for --source methods");
    return true;
}

/* What is wrong with the archive is noted once, with its last recording. */
static void note_faults(struct profile *profile, const struct archive_contents *contents)
{
    const struct note loss = {
        .kind = NOTE_LOSS, .code = "zip-member-damaged", .advice = "Copy the archive again."};
    const struct note caveat = {.kind = NOTE_CAVEAT, .code = "zip-member-not-read"};
    if (contents->refusal.kind != ERROR_NONE)
        profile_note(profile, contents->is_refusal_loss ? loss : caveat, "Passed over %s.",
                     contents->refusal.message);
    if (*contents->file.damage)
        profile_note(profile,
                     (struct note){.kind = NOTE_LOSS,
                                   .code = "compressed-data-damaged",
                                   .advice = loss.advice},
                     "Part of the archive may be missing: %s.", contents->file.damage);
}

bool archive_read_next(struct archive_contents *contents, const struct reading *reading)
{
    bool ok =
        read_recording(reading, contents, &contents->recordings.items[contents->read_count++]);
    if (ok && contents->file.had_added_returns)
        format_note_added_returns(reading->profile);
    if (ok && contents->read_count == contents->recordings.count)
        note_faults(reading->profile, contents);
    return ok && error_forward(reading->error, &reading->profile->failure);
}

/* Reads an archive where only one recording is allowed, as for an archive within an archive. */
static bool read_only_recording(const struct reading *reading)
{
    struct archive_contents contents = {0};
    bool ok = archive_contents_open(&contents, reading->input, reading->error);
    *reading->input->damage = '\0';
    if (ok && contents.recordings.count > 1)
        ok = error_set(reading->error, ERROR_INPUT,
                       "this archive holds %zu recordings, and lies within another; unpack the "
                       "outer one first",
                       contents.recordings.count);
    ok = ok && archive_read_next(&contents, reading);
    archive_contents_close(&contents);
    return ok;
}

static enum probe probe(struct span head)
{
    return is_archive_head(head) ? PROBE_SURE : PROBE_NO;
}

const struct reader archive_reader = {"zip or tar", probe, read_only_recording};
