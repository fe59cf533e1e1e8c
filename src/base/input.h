/* A stream of bytes that can be looked at before it is consumed, so that pipes work.
 * Gzip is undone on the way. */
#ifndef BASE_INPUT_H
#define BASE_INPUT_H

#include "base/error.h"
#include "base/span.h"

struct input;

/* Where an input gets its bytes. */
struct input_source {
    /* Gives 0 at the end. If the data broke off or is damaged, also sets input->damage. */
    size_t (*read)(struct input *input, char *buffer, size_t size);
    void (*close)(void *context); /* may be NULL */
    void *context;
};

/* Told how far a long job has come, about once for each buffer of input. */
struct progress {
    void (*report)(void *context, const char *name, uint64_t done, uint64_t total);
    void *context;
};

struct input {
    const char *name; /* for messages; borrowed */
    /* Why the stream ended before its time, or empty. What came before it is good. */
    char damage[128];
    /* Set when the stream was given up: out of memory, unreadable or past a limit. */
    struct error failure;
    const struct progress *progress; /* may be NULL */

    struct input_source source;
    uint64_t file_bytes;    /* of a regular file as stored, else 0 */
    uint64_t buffer_offset; /* of buffer[0] in the stream */
    char *buffer;
    size_t start, end, capacity;
    bool ended;
};

/* `path` may be "-". The input must be closed if this succeeds. */
bool input_open(struct input *input, const char *path, struct error *error);
void input_open_source(struct input *input, const char *name, struct input_source source);
/* Takes a copy of `bytes`. */
void input_open_memory(struct input *input, const char *name, struct span bytes);
void input_close(struct input *input);

void input_fill(struct input *input, size_t wanted);

/* All that is buffered, which is at least `wanted` bytes unless the stream ends first.
 * It is valid until the next peek. Memory grows with what the stream holds, not with `wanted`. */
static inline struct span input_peek(struct input *input, size_t wanted)
{
    if (UNLIKELY(input->end - input->start < wanted))
        input_fill(input, wanted);
    return (struct span){input->buffer ? input->buffer + input->start : "",
                         input->end - input->start};
}

/* `size` is at most what the last peek gave. */
static inline void input_consume(struct input *input, size_t size)
{
    input->start += size;
}

/* Peeks at and consumes `size` bytes; fewer come back only at the end of the stream. */
static inline struct span input_take(struct input *input, size_t size)
{
    struct span taken = span_first(input_peek(input, size), size);
    input_consume(input, taken.size);
    return taken;
}

static inline uint64_t input_offset(const struct input *input)
{
    return input->buffer_offset + input->start;
}

/* False if the stream ends first. */
bool input_skip(struct input *input, uint64_t size);

/* The rest of the stream in one piece, if it is within LIMIT_EXPANDED_BYTES. */
bool input_take_all(struct input *input, struct span *bytes, struct error *error);

#endif
