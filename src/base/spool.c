/* Keeps the newest bytes of a spool in memory, and moves them to a temporary file at each megabyte.
 * Reads use pread(), so that several readers can share the file. */
#include "base/spool.h"

#include <errno.h>
#include <unistd.h>

#include "base/temporary_file.h"

enum { MEMORY_BYTES = 1 << 20 };

static bool refuse_write(struct error *error)
{
    return error_set(error, ERROR_OUTPUT,
                     "cannot write a temporary file in %s: %s; set TMPDIR to another directory",
                     temporary_directory(), strerror(errno));
}

static bool flush(struct spool *spool, struct error *error)
{
    int descriptor =
        spool->file_bytes ? spool->descriptor : temporary_file_open(temporary_directory());
    if (descriptor < 0 || !write_fully(descriptor, spool->tail.items, spool->tail.count)) {
        refuse_write(error);
        if (descriptor >= 0 && spool->file_bytes == 0)
            close(descriptor);
        return false;
    }
    spool->descriptor = descriptor;
    spool->file_bytes += spool->tail.count;
    spool->tail.count = 0;
    return true;
}

uint8_t *spool_make_room(struct spool *spool, size_t size, struct error *error)
{
    if (spool->tail.count >= MEMORY_BYTES && !flush(spool, error))
        return NULL;
    if (!ARRAY_RESERVE(&spool->tail, spool->tail.count + size + 1)) {
        error_no_memory(error);
        return NULL;
    }
    return spool->tail.items + spool->tail.count;
}

bool spool_append(struct spool *spool, const void *bytes, size_t size, struct error *error)
{
    uint8_t *room = spool_reserve(spool, size, error);
    if (room && size > 0) {
        memcpy(room, bytes, size);
        spool_commit(spool, room + size);
    }
    return room != NULL;
}

bool spool_copy(const struct spool *spool, uint64_t offset, void *bytes, size_t size,
                struct error *error)
{
    if (offset >= spool->file_bytes) {
        memcpy(bytes, spool->tail.items + (offset - spool->file_bytes), size);
        return true;
    }
    return pread(spool->descriptor, bytes, size, (off_t)offset) == (ssize_t)size ||
           error_set(error, ERROR_OUTPUT, "cannot read a temporary file back: %s", strerror(errno));
}

bool spool_overwrite(struct spool *spool, uint64_t offset, const void *bytes, size_t size,
                     struct error *error)
{
    if (offset >= spool->file_bytes) {
        memcpy(spool->tail.items + (offset - spool->file_bytes), bytes, size);
        return true;
    }
    return pwrite(spool->descriptor, bytes, size, (off_t)offset) == (ssize_t)size ||
           refuse_write(error);
}

static size_t read_back(struct input *input, char *buffer, size_t size)
{
    const struct spool *spool = input->source.context;
    uint64_t offset = input->buffer_offset + input->end;
    uint64_t end = offset < spool->file_bytes ? spool->file_bytes : spool_size(spool);
    if (offset >= end)
        return 0;
    size = (size_t)MIN_OF(size, end - offset);
    return spool_copy(spool, offset, buffer, size, &input->failure) ? size : 0;
}

void spool_read(const struct spool *spool, uint64_t offset, struct input *input)
{
    /* The context of a source is not const, but read_back() only reads through it. */
    union {
        const struct spool *spool;
        void *context;
    } pointer = {spool};
    input_open_source(input, "a temporary file",
                      (struct input_source){.read = read_back, .context = pointer.context});
    input->buffer_offset = offset;
}

void spool_free(struct spool *spool)
{
    if (spool->file_bytes > 0)
        close(spool->descriptor);
    free(spool->tail.items);
    *spool = (struct spool){0};
}
