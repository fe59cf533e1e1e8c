/* Buffers an input, and stacks and closes its layers. Each refill passes failures and damage up
 * from the layer below, checks the limit on expansion, and reports progress. */
#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/expansion.h"

enum { READ_BYTES = 256 << 10 };

static size_t read_file(struct input *input, char *buffer, size_t size)
{
    ssize_t count;
    do
        count = read(*(int *)input->source.context, buffer, size);
    while (count < 0 && errno == EINTR);
    if (count < 0)
        error_record(&input->failure, ERROR_INPUT, "%s", strerror(errno));
    return count < 0 ? 0 : (size_t)count;
}

static void close_file(void *descriptor)
{
    close(*(int *)descriptor);
    free(descriptor);
}

bool input_open_stored(struct input *input, const char *path, struct error *error)
{
    bool is_standard = strcmp(path, "-") == 0;
    int *descriptor = malloc(sizeof *descriptor);
    if (!descriptor)
        return error_no_memory(error);
    *descriptor =
        is_standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (*descriptor < 0) {
        error_record(error, ERROR_INPUT, "%s: %s", path, strerror(errno));
        free(descriptor);
        return false;
    }
    input_open_source(input, is_standard ? "standard input" : path,
                      (struct input_source){read_file, close_file, descriptor});
    input->descriptor = *descriptor;
    struct stat status;
    if (fstat(*descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
        lseek(*descriptor, 0, SEEK_CUR) == 0)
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

static void close_layer(struct input *input)
{
    if (input->source.close)
        input->source.close(input->source.context);
    free(input->buffer);
}

void input_close(struct input *input)
{
    close_layer(input);
    for (struct input *layer = input->inner; layer;) {
        struct input *inner = layer->inner;
        close_layer(layer);
        free(layer);
        layer = inner;
    }
    *input = (struct input){.name = input->name, .ended = true};
}

void input_push(struct input *input, struct input_source source)
{
    struct input *inner = source.context ? malloc(sizeof *inner) : NULL;
    if (!inner) {
        if (source.context)
            source.close(source.context);
        error_no_memory(&input->failure);
        input->start = input->end;
        input->ended = true;
        return;
    }
    *inner = *input;
    *input = (struct input){
        .name = inner->name,
        .progress = inner->progress,
        .was_compressed = inner->was_compressed,
        .was_utf16 = inner->was_utf16,
        .had_added_returns = inner->had_added_returns,
        .is_on_trial = inner->is_on_trial,
        .source = source,
        .inner = inner,
        .depth = inner->depth + 1,
        .file_bytes = inner->file_bytes,
    };
    inner->progress = NULL;
}

size_t input_pass_on(struct input *input, struct input *from, char *buffer, size_t size)
{
    struct span bytes = span_first(input_peek(from, 1), size);
    memcpy(buffer, bytes.data, bytes.size);
    input_consume(from, bytes.size);
    error_forward(&input->failure, &from->failure);
    if (bytes.size == 0)
        memcpy(input->damage, from->damage, sizeof input->damage);
    return bytes.size;
}

uint64_t input_stored_bytes(const struct input *input)
{
    while (input->inner)
        input = input->inner;
    return input->archive_bytes > 0 ? input->archive_bytes : input->buffer_offset + input->end;
}

/* If the inner layer ended early, that is the cause of whatever this layer has met. */
static void check_layer(struct input *input, bool has_ended)
{
    error_forward(&input->failure, &input->inner->failure);
    if (has_ended && *input->inner->damage)
        memcpy(input->damage, input->inner->damage, sizeof input->damage);
    limit_expansion("the compressed data", input_stored_bytes(input),
                    input->buffer_offset + input->end, &input->failure);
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
        if (input->inner)
            check_layer(input, count == 0);
        if (count > 0 && input->progress && input->progress->report && input->file_bytes > 0)
            input->progress->report(input->progress->context, input->name,
                                    input_stored_bytes(input), input->file_bytes);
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
