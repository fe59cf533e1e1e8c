/* Opens an input, and pushes a decoding layer for each compression or encoding that it finds.
 * input_open() also enters an archive that holds exactly one file. */
#include "base/decode.h"

#include "base/archive_file.h"
#include "base/crlf.h"
#include "base/decompress.h"
#include "base/limits.h"
#include "base/utf16.h"

/* Reading to the end compares the checksums. */
static enum soundness judge_compressed(struct input *input)
{
    decompress_push(input);
    input_skip(input, UINT64_MAX);
    if (input->failure.kind == ERROR_NONE && !*input->damage)
        return SOUNDNESS_PROVEN;
    return strstr(input->damage, DECOMPRESS_CUT_OFF) ? SOUNDNESS_PARTIAL : SOUNDNESS_NONE;
}

void input_decode(struct input *input)
{
    while (input->failure.kind == ERROR_NONE &&
           is_compressed_head(input_peek(input, MAGIC_BYTES))) {
        if (input->depth > LIMIT_NESTING) {
            error_record(&input->failure, ERROR_INPUT,
                         "it is compressed more than %u times over, which is the limit",
                         LIMIT_NESTING);
            return;
        }
        crlf_undo(input, (struct crlf_test){judge_compressed, CRLF_NEVER_BY_COUNT});
        decompress_push(input);
    }
    if (is_utf16_head(input_peek(input, MAGIC_BYTES)))
        utf16_push(input);
}

bool input_open_decoded(struct input *input, const char *path, struct error *error)
{
    if (!input_open_stored(input, path, error))
        return false;
    input_decode(input);
    return true;
}

struct only_member {
    struct archive_file archive;
    struct input bytes;
};

static size_t read_only_member(struct input *input, char *buffer, size_t size)
{
    return input_pass_on(input, &((struct only_member *)input->source.context)->bytes, buffer,
                         size);
}

static void close_only_member(void *context)
{
    struct only_member *only = context;
    input_close(&only->bytes);
    archive_file_close(&only->archive);
    free(only);
}

static bool find_only_member(const struct archive_file *archive, size_t *member,
                             struct error *error)
{
    *member = NO_MEMBER;
    for (size_t i = 0; i < archive->members.count; i++) {
        const char *name = archive->members.items[i].name;
        if (!archive_file_shows(archive, i))
            continue;
        if (*member != NO_MEMBER)
            return error_set(error, ERROR_INPUT,
                             "the archive holds several files, such as %s and %s; unpack it, and "
                             "give the one that is meant",
                             archive->members.items[*member].name, name);
        *member = i;
    }
    return *member != NO_MEMBER || error_set(error, ERROR_INPUT, "the archive holds no file");
}

static bool enter_archive(struct input *input, struct error *error)
{
    struct only_member *only = calloc(1, sizeof *only);
    size_t member;
    if (!only)
        return error_no_memory(error);
    if (!archive_file_open(&only->archive, input, error) ||
        !find_only_member(&only->archive, &member, error)) {
        close_only_member(only);
        return false;
    }
    archive_file_read(&only->archive, member, &only->bytes);
    input_push(input, (struct input_source){read_only_member, close_only_member, only});
    input->was_compressed = true;
    input_decode(input);
    return true;
}

bool input_open(struct input *input, const char *path, struct error *error)
{
    if (!input_open_decoded(input, path, error))
        return false;
    if (!is_archive_head(input_peek(input, ARCHIVE_HEAD_BYTES)) || enter_archive(input, error))
        return true;
    error_add_context(error, input->name);
    input_close(input);
    return false;
}
