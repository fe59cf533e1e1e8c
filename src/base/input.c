#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/array.h"
#include "base/expansion.h"

/* A read is many times zlib's own buffer, so zlib fills ours without a copy. */
enum { READ_BYTES = 256 << 10, ZLIB_BUFFER_BYTES = 16 << 10 };

static void explain_gzip_end(struct input *input, gzFile file)
{
    int status;
    gzerror(file, &status);
    if (status == Z_ERRNO)
        error_record(&input->failure, ERROR_INPUT, "%s", strerror(errno));
    else if (status == Z_MEM_ERROR)
        error_no_memory(&input->failure);
    else if (status != Z_OK)
        snprintf(input->damage, sizeof input->damage, "the gzip data %s near byte %" PRId64,
                 status == Z_BUF_ERROR ? "is cut off" : "is damaged", (int64_t)gzoffset(file));
}

static size_t read_file(struct input *input, char *buffer, size_t size)
{
    gzFile file = input->source.context;
    int count = gzread(file, buffer, (unsigned)size);
    if (count <= 0) {
        explain_gzip_end(input, file);
        return 0;
    }
    z_off_t stored_bytes = gzoffset(file);
    if (stored_bytes > 0)
        limit_expansion("the gzip data", (uint64_t)stored_bytes, input->buffer_offset + input->end,
                        &input->failure);
    if (input->progress && input->progress->report && input->file_bytes > 0)
        input->progress->report(input->progress->context, input->name, (uint64_t)stored_bytes,
                                input->file_bytes);
    return (size_t)count;
}

static void close_file(void *file)
{
    gzclose(file);
}

bool input_open(struct input *input, const char *path, struct error *error)
{
    bool is_standard = strcmp(path, "-") == 0;
    int descriptor = is_standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return error_set(error, ERROR_INPUT, "%s: %s", path, strerror(errno));
    gzFile file = gzdopen(descriptor, "rb");
    if (!file) {
        close(descriptor);
        return error_no_memory(error);
    }
    gzbuffer(file, ZLIB_BUFFER_BYTES);
    input_open_source(input, is_standard ? "standard input" : path,
                      (struct input_source){read_file, close_file, file});
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        input->file_bytes = (uint64_t)status.st_size;
    return true;
}

void input_open_source(struct input *input, const char *name, struct input_source source)
{
    *input = (struct input){.name = name, .source = source};
}

void input_open_memory(struct input *input, const char *name, struct span bytes)
{
    *input = (struct input){.name = name, .ended = true};
    if (bytes.size == 0)
        return;
    input->buffer = malloc(bytes.size);
    if (!input->buffer) {
        error_no_memory(&input->failure);
        return;
    }
    memcpy(input->buffer, bytes.data, bytes.size);
    input->end = input->capacity = bytes.size;
}

void input_close(struct input *input)
{
    if (input->source.close)
        input->source.close(input->source.context);
    free(input->buffer);
    *input = (struct input){.name = input->name, .ended = true};
}

static void drop_consumed(struct input *input)
{
    if (input->start == 0)
        return;
    memmove(input->buffer, input->buffer + input->start, input->end - input->start);
    input->buffer_offset += input->start;
    input->end -= input->start;
    input->start = 0;
}

void input_fill(struct input *input, size_t wanted)
{
    while (!input->ended && input->end - input->start < wanted) {
        drop_consumed(input);
        size_t needed = input->end + READ_BYTES;
        if (needed > input->capacity)
            input->buffer = array_grow(input->buffer, &input->capacity, needed, 1);
        size_t count = 0;
        if (needed > input->capacity)
            error_no_memory(&input->failure);
        else
            count = input->source.read(input, input->buffer + input->end, READ_BYTES);
        input->end += count;
        input->ended = count == 0 || input->failure.kind != ERROR_NONE;
    }
}

bool input_skip(struct input *input, uint64_t size)
{
    while (size > 0) {
        size_t available = input_peek(input, 1).size;
        if (available == 0)
            return false;
        size_t step = (size_t)MIN_OF(size, available);
        input_consume(input, step);
        size -= step;
    }
    return true;
}

bool input_take_all(struct input *input, struct span *bytes, struct error *error)
{
    *bytes = input_take(input, (size_t)LIMIT_EXPANDED_BYTES + 1);
    if (bytes->size > LIMIT_EXPANDED_BYTES)
        return error_set(error, ERROR_INPUT, "it holds more than %u MiB, which is the limit",
                         LIMIT_EXPANDED_BYTES >> 20);
    return error_forward(error, &input->failure);
}
