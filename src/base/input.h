/* A stream of bytes that can be looked at before it is consumed, so that pipes work.
 *
 * An input is a stack of layers. The lowest reads a file, memory or a member of an archive, and
 * each one on top of it decodes the bytes of the one that it holds as `inner`: see decode.h. */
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
    /* Why the stream ended early, or empty. The bytes before the damage are good. */
    char damage[128];
    /* Set when the stream was given up: out of memory, unreadable or past a limit. */
    struct error failure;
    const struct progress *progress; /* may be NULL */

    /* Which encodings the layers of this input have undone. */
    bool was_compressed, was_utf16, had_added_returns;
    bool is_on_trial; /* crlf_undo() is testing this reading, and must not nest another test */

    struct input_source source;
    struct input *inner;    /* what the source decodes, or NULL */
    unsigned depth;         /* how many layers and archives lie around these bytes */
    int descriptor;         /* of the file, in the lowest layer, if file_bytes > 0 */
    uint64_t archive_bytes; /* for a member of an archive: the size of the outermost file */
    uint64_t file_bytes;    /* of a regular file as stored, else 0 */
    uint64_t buffer_offset; /* of buffer[0] in the stream */
    char *buffer;
    size_t start, end, capacity;
    bool ended;
};

/* Opens a file, or "-" for standard input. The content is decoded, and taken out of an archive that
 * holds nothing else. The input must be closed if this succeeds. It is defined in decode.c. */
bool input_open(struct input *input, const char *path, struct error *error);
/* Like input_open(), but gives the bytes as they are stored. */
bool input_open_stored(struct input *input, const char *path, struct error *error);
void input_open_source(struct input *input, const char *name, struct input_source source);
/* Takes a copy of `bytes`. */
void input_open_memory(struct input *input, const char *name, struct span bytes);
void input_close(struct input *input);

/* Adds a layer: from here on `input` gives what `source` makes of input->inner. The input owns the
 * source even if this fails, which sets input->failure. A NULL context is taken for a failed
 * allocation. */
void input_push(struct input *input, struct input_source source);

/* Implements `read` for a source that copies the bytes of `from`, and its damage or failure. */
size_t input_pass_on(struct input *input, struct input *from, char *buffer, size_t size);

/* How many bytes of the outermost file have been read to get this far. */
uint64_t input_stored_bytes(const struct input *input);

void input_fill(struct input *input, size_t wanted);

/* Returns all that is buffered, which is at least `wanted` bytes unless the stream ends first. It
 * is valid until the next peek. Memory grows with what the stream holds, not with `wanted`. */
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
