/* Inflates the output of atrace -z as a layer of the input. Where one zlib stream ends, the layer
 * looks for the next heading, so that the parts read as one text. */
#include "formats/atrace/compressed.h"

#include <inttypes.h>
#include <stdio.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/decompress.h"
#include "formats/atrace/text.h"

/* How much a recorder may print before a part, such as its warnings. */
enum { MAX_PREAMBLE_BYTES = 16 << 10 };

struct parts {
    z_stream stream;
    int status; /* of the latest inflate() */
};

/* Where the first zlib stream in `bytes` starts, or SPAN_ABSENT. */
static size_t find_stream(struct span bytes)
{
    enum { ZLIB_FIRST_BYTE = 0x78, ZLIB_CHECK = 31 };
    struct span rest = span_first(bytes, MAX_PREAMBLE_BYTES);
    if (!fields_skip_past(&rest, ATRACE_HEADING, NULL))
        return SPAN_ABSENT;
    while (span_take_prefix(&rest, "\r") || span_take_prefix(&rest, "\n"))
        continue;
    const uint8_t *head = (const uint8_t *)rest.data;
    bool is_zlib =
        rest.size >= 2 && head[0] == ZLIB_FIRST_BYTE && (head[0] << 8 | head[1]) % ZLIB_CHECK == 0;
    return is_zlib ? (size_t)(rest.data - bytes.data) : SPAN_ABSENT;
}

/* Z_OK at the start of a part, and Z_STREAM_END if only a recorder's closing messages are left. */
static int begin_part(struct parts *parts, struct input *stored)
{
    struct span ahead = span_first(input_peek(stored, MAX_PREAMBLE_BYTES), MAX_PREAMBLE_BYTES);
    size_t start = find_stream(ahead);
    if (start != SPAN_ABSENT) {
        input_consume(stored, start);
        return inflateReset(&parts->stream);
    }
    if (ahead.size == MAX_PREAMBLE_BYTES || memchr(ahead.data, 0, ahead.size))
        return Z_DATA_ERROR;
    return span_find(ahead, ATRACE_HEADING) != SPAN_ABSENT ? Z_BUF_ERROR : Z_STREAM_END;
}

static size_t read_parts(struct input *input, char *buffer, size_t size)
{
    struct parts *parts = input->source.context;
    z_stream *stream = &parts->stream;
    stream->next_out = (Bytef *)buffer;
    stream->avail_out = (uInt)size;
    while (stream->avail_out == size) {
        if (parts->status == Z_STREAM_END)
            parts->status = begin_part(parts, input->inner);
        if (parts->status == Z_MEM_ERROR)
            error_no_memory(&input->failure);
        else if (parts->status != Z_OK && parts->status != Z_STREAM_END)
            snprintf(input->damage, sizeof input->damage, "the zlib data %s near byte %" PRIu64,
                     parts->status == Z_BUF_ERROR ? DECOMPRESS_CUT_OFF : "is damaged",
                     input_offset(input->inner));
        if (parts->status != Z_OK)
            break;
        struct span ahead = span_first(input_peek(input->inner, 1), UINT32_MAX);
        stream->next_in = (const Bytef *)ahead.data;
        stream->avail_in = (uInt)ahead.size;
        parts->status = inflate(stream, Z_NO_FLUSH);
        input_consume(input->inner, ahead.size - stream->avail_in);
    }
    return size - stream->avail_out;
}

static void close_parts(void *context)
{
    inflateEnd(&((struct parts *)context)->stream);
    free(context);
}

void atrace_decompress(struct input *input, struct span head)
{
    if (find_stream(head) == SPAN_ABSENT)
        return;
    struct parts *parts = calloc(1, sizeof *parts);
    if (parts)
        parts->status = inflateInit(&parts->stream) == Z_OK ? Z_STREAM_END : Z_MEM_ERROR;
    input_push(input, (struct input_source){read_parts, close_parts, parts});
}
