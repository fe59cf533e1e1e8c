/* Presents a packet that is compressed with deflate or Zstandard as an input. Each library's state
 * is reused from packet to packet, and expansion is limited for each packet and for the trace. */
#include "formats/perfetto/decompress.h"

#define ZLIB_CONST
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/expansion.h"

enum { ZLIB_OR_GZIP_HEADER = 32 };

static void give_up(struct decompressor *decompressor, struct input *input, bool is_out_of_memory)
{
    decompressor->is_finished = true;
    if (is_out_of_memory)
        error_no_memory(&input->failure);
    else
        snprintf(input->damage, sizeof input->damage, "a compressed packet is damaged");
}

static size_t read_deflate(struct decompressor *decompressor, struct input *input, char *buffer,
                           size_t size)
{
    z_stream *zlib = decompressor->zlib;
    zlib->next_in = (const Bytef *)decompressor->rest.data;
    zlib->avail_in = (uInt)decompressor->rest.size;
    zlib->next_out = (Bytef *)buffer;
    zlib->avail_out = (uInt)size;
    int status = inflate(zlib, Z_NO_FLUSH);
    decompressor->rest = span_after(decompressor->rest, decompressor->rest.size - zlib->avail_in);
    if (status == Z_STREAM_END)
        decompressor->is_finished = true;
    else if (status != Z_OK || zlib->avail_out > 0)
        give_up(decompressor, input, status == Z_MEM_ERROR);
    return size - zlib->avail_out;
}

static size_t read_zstd(struct decompressor *decompressor, struct input *input, void *buffer,
                        size_t size)
{
    ZSTD_inBuffer in = {decompressor->rest.data, decompressor->rest.size, 0};
    ZSTD_outBuffer out = {buffer, size, 0};
    size_t status;
    do
        status = ZSTD_decompressStream(decompressor->zstd, &out, &in);
    while (!ZSTD_isError(status) && in.pos < in.size && out.pos < size);
    decompressor->rest = span_after(decompressor->rest, in.pos);
    if (status == 0 && decompressor->rest.size == 0)
        decompressor->is_finished = true;
    else if (ZSTD_isError(status) || out.pos < size)
        give_up(decompressor, input, ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation);
    return out.pos;
}

static size_t read_expanded(struct input *input, char *buffer, size_t size)
{
    struct decompressor *decompressor = input->source.context;
    if (decompressor->is_finished)
        return 0;
    size_t count = decompressor->is_zstd ? read_zstd(decompressor, input, buffer, size)
                                         : read_deflate(decompressor, input, buffer, size);
    decompressor->expanded_bytes += count;
    if (input->buffer_offset + input->end + count > LIMIT_EXPANDED_BYTES)
        error_record(&input->failure, ERROR_INPUT,
                     "a compressed packet expands to more than %u MiB, which is the limit",
                     LIMIT_EXPANDED_BYTES >> 20);
    limit_expansion("the trace", decompressor->stored_bytes, decompressor->expanded_bytes,
                    &input->failure);
    return count;
}

static bool prepare_deflate(struct decompressor *decompressor)
{
    if (decompressor->zlib)
        return inflateReset(decompressor->zlib) == Z_OK;
    decompressor->zlib = calloc(1, sizeof *decompressor->zlib);
    return decompressor->zlib &&
           inflateInit2(decompressor->zlib, MAX_WBITS + ZLIB_OR_GZIP_HEADER) == Z_OK;
}

static bool prepare_zstd(struct decompressor *decompressor)
{
    if (!decompressor->zstd)
        decompressor->zstd = ZSTD_createDCtx();
    return decompressor->zstd &&
           !ZSTD_isError(ZSTD_DCtx_reset(decompressor->zstd, ZSTD_reset_session_only));
}

void decompressor_open(struct decompressor *decompressor, bool is_zstd, struct span bytes,
                       struct input *input)
{
    input_open_source(input, "a compressed packet",
                      (struct input_source){.read = read_expanded, .context = decompressor});
    decompressor->is_zstd = is_zstd;
    decompressor->is_finished = false;
    decompressor->rest = bytes;
    decompressor->stored_bytes += bytes.size;
    if (!(is_zstd ? prepare_zstd(decompressor) : prepare_deflate(decompressor)))
        give_up(decompressor, input, true);
}

void decompressor_free(struct decompressor *decompressor)
{
    if (decompressor->zlib)
        inflateEnd(decompressor->zlib);
    free(decompressor->zlib);
    ZSTD_freeDCtx(decompressor->zstd);
    *decompressor = (struct decompressor){0};
}
