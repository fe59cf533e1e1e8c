#include "formats/zip/archive.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>
#include <zip.h>

#include "base/expansion.h"
#include "base/scratch.h"

/* An archive is read from its end, which a pipe or gzip does not allow. */
static int copy_to_file(struct archive *archive, struct input *input, struct error *error)
{
    int descriptor = scratch_open(scratch_directory());
    bool ok = descriptor >= 0;
    for (struct span bytes; ok && (bytes = input_peek(input, 1)).size > 0;) {
        ok = write_fully(descriptor, bytes.data, bytes.size);
        archive->stored_bytes += bytes.size;
        input_consume(input, bytes.size);
    }
    if (ok && lseek(descriptor, 0, SEEK_SET) == 0)
        return descriptor;
    error_record(error, ERROR_OUTPUT, "cannot copy the archive into %s: %s; set TMPDIR elsewhere",
                 scratch_directory(), strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return -1;
}

bool archive_open(struct archive *archive, struct input *input, struct error *error)
{
    int descriptor = copy_to_file(archive, input, error);
    if (descriptor < 0)
        return false;
    int code = 0;
    archive->zip = zip_fdopen(descriptor, 0, &code);
    if (archive->zip)
        return true;
    close(descriptor);
    if (code == ZIP_ER_MEMORY)
        return error_no_memory(error);
    return error_set(error, ERROR_INPUT,
                     "the zip archive is cut off or damaged, so that its list of "
                     "members cannot be read; copy it again, or try zip -FF");
}

void archive_close(struct archive *archive)
{
    if (archive->zip)
        zip_discard(archive->zip);
    archive->zip = NULL;
}

uint64_t archive_member_count(const struct archive *archive)
{
    return (uint64_t)zip_get_num_entries(archive->zip, 0);
}

const char *archive_member_name(const struct archive *archive, uint64_t member)
{
    const char *name = zip_get_name(archive->zip, member, 0);
    return name ? name : "";
}

static void close_member(void *context)
{
    struct archive *archive = context;
    if (archive->member)
        zip_fclose(archive->member);
    archive->member = NULL;
}

static size_t give_up(struct archive *archive, struct input *input, zip_error_t *cause)
{
    if (zip_error_code_zip(cause) == ZIP_ER_MEMORY)
        error_no_memory(&input->failure);
    snprintf(input->damage, sizeof input->damage, "%.60s cannot be unpacked (%.40s)",
             archive_member_name(archive, *archive->members), zip_error_strerror(cause));
    return 0;
}

static size_t read_members(struct input *input, char *buffer, size_t size)
{
    struct archive *archive = input->source.context;
    for (; archive->members_left > 0; archive->members++, archive->members_left--) {
        if (!archive->member &&
            !(archive->member = zip_fopen_index(archive->zip, *archive->members, 0)))
            return give_up(archive, input, zip_get_error(archive->zip));
        zip_int64_t count = zip_fread(archive->member, buffer, size);
        if (count < 0)
            return give_up(archive, input, zip_file_get_error(archive->member));
        archive->expanded_bytes += (uint64_t)count;
        limit_expansion("the archive", archive->stored_bytes, archive->expanded_bytes,
                        &input->failure);
        if (count > 0)
            return (size_t)count;
        close_member(archive);
    }
    return 0;
}

void archive_read(struct archive *archive, const uint64_t *members, size_t count,
                  struct input *input)
{
    archive->members = members;
    archive->members_left = count;
    input_open_source(input, "the archive",
                      (struct input_source){read_members, close_member, archive});
}
