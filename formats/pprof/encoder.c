/* Buffers the fields of a pprof message, and deflates them a chunk at a time. Protobuf allows
 * fields in any order, so the string table is written between the fields that use it. */
#include "formats/pprof/encoder.h"

#include "base/escape.h"
#include "base/protobuf.h"
#include "formats/pprof/fields.h"

enum { CHUNK_BYTES = 64 << 10, GZIP_WINDOW_BITS = MAX_WBITS + 16, MEMORY_LEVEL = 8 };

/* Stacks repeat so much that a higher level saves little, and takes several times as long. */
enum { COMPRESSION_LEVEL = 3 };

static void deflate_pending(struct encoder *encoder, int flush)
{
    z_stream *deflater = &encoder->deflater;
    encoder->failed |= encoder->pending.failed;
    deflater->next_in = (Bytef *)encoder->pending.data;
    deflater->avail_in = (uInt)encoder->pending.size;
    for (bool has_more = !encoder->failed; has_more; has_more = deflater->avail_out == 0) {
        Bytef chunk[CHUNK_BYTES];
        deflater->next_out = chunk;
        deflater->avail_out = sizeof chunk;
        deflate(deflater, flush);
        fwrite(chunk, 1, sizeof chunk - deflater->avail_out, encoder->stream);
    }
    deflater->next_out = NULL;
    text_clear(&encoder->pending);
}

static void put_bytes(struct encoder *encoder, uint32_t field_number, struct span bytes)
{
    proto_put_bytes(&encoder->pending, field_number, bytes);
    if (encoder->pending.size >= CHUNK_BYTES)
        deflate_pending(encoder, Z_NO_FLUSH);
}

void encoder_open(struct encoder *encoder, FILE *stream)
{
    *encoder = (struct encoder){.stream = stream};
    encoder->failed = deflateInit2(&encoder->deflater, COMPRESSION_LEVEL, Z_DEFLATED,
                                   GZIP_WINDOW_BITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK;
    put_bytes(encoder, PPROF_STRING, span_of(""));
}

bool encoder_close(struct encoder *encoder)
{
    deflate_pending(encoder, Z_FINISH);
    deflateEnd(&encoder->deflater);
    text_free(&encoder->pending);
    text_free(&encoder->escaped);
    interner_free(&encoder->strings);
    return !encoder->failed;
}

uint64_t encoder_string(struct encoder *encoder, const char *string)
{
    if (!*string)
        return 0;
    size_t known = encoder->strings.entries.count;
    text_clear(&encoder->escaped);
    escape_utf8(&encoder->escaped, string);
    uint32_t number = interner_add(&encoder->strings, text_span(&encoder->escaped));
    encoder->failed |= number == 0 || encoder->escaped.failed;
    if (number > known)
        put_bytes(encoder, PPROF_STRING, text_span(&encoder->escaped));
    return number;
}

void encoder_put_number(struct encoder *encoder, uint32_t field_number, uint64_t value)
{
    proto_put_number(&encoder->pending, field_number, value);
}

void encoder_put_message(struct encoder *encoder, uint32_t field_number, struct text *message)
{
    encoder->failed |= message->failed;
    put_bytes(encoder, field_number, text_span(message));
    text_clear(message);
}
