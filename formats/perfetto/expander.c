#include "formats/perfetto/expander.h"

#define ZLIB_CONST
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/expansion.h"

enum { ZLIB_OR_GZIP_HEADER = 32 };

static void give_up(struct expander *expander, struct input *input, bool is_out_of_memory)
{
    expander->is_finished = true;
    if (is_out_of_memory)
        error_no_memory(&input->failure);
    else
        snprintf(input->damage, sizeof input->damage, "a compressed packet is damaged");
}

static size_t read_deflate(struct expander *expander, struct input *input, char *buffer,
                           size_t size)
{
    z_stream *zlib = expander->zlib;
    zlib->next_in = (const Bytef *)expander->rest.data;
    zlib->avail_in = (uInt)expander->rest.size;
    zlib->next_out = (Bytef *)buffer;
    zlib->avail_out = (uInt)size;
    int status = inflate(zlib, Z_NO_FLUSH);
    expander->rest = span_after(expander->rest, expander->rest.size - zlib->avail_in);
    if (status == Z_STREAM_END)
        expander->is_finished = true;
    else if (status != Z_OK || zlib->avail_out > 0)
        give_up(expander, input, status == Z_MEM_ERROR);
    return size - zlib->avail_out;
}

static size_t read_zstd(struct expander *expander, struct input *input, void *buffer, size_t size)
{
    ZSTD_inBuffer in = {expander->rest.data, expander->rest.size, 0};
    ZSTD_outBuffer out = {buffer, size, 0};
    size_t status;
    do
        status = ZSTD_decompressStream(expander->zstd, &out, &in);
    while (!ZSTD_isError(status) && in.pos < in.size && out.pos < size);
    expander->rest = span_after(expander->rest, in.pos);
    if (status == 0 && expander->rest.size == 0)
        expander->is_finished = true;
    else if (ZSTD_isError(status) || out.pos < size)
        give_up(expander, input, ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation);
    return out.pos;
}

static size_t read_expanded(struct input *input, char *buffer, size_t size)
{
    struct expander *expander = input->source.context;
    if (expander->is_finished)
        return 0;
    size_t count = expander->is_zstd ? read_zstd(expander, input, buffer, size)
                                     : read_deflate(expander, input, buffer, size);
    expander->expanded_bytes += count;
    if (input->buffer_offset + input->end + count > LIMIT_EXPANDED_BYTES)
        error_record(&input->failure, ERROR_INPUT,
                     "a compressed packet expands to more than %u MiB, which is the limit",
                     LIMIT_EXPANDED_BYTES >> 20);
    limit_expansion("the trace", expander->stored_bytes, expander->expanded_bytes, &input->failure);
    return count;
}

static bool prepare_deflate(struct expander *expander)
{
    if (expander->zlib)
        return inflateReset(expander->zlib) == Z_OK;
    expander->zlib = calloc(1, sizeof *expander->zlib);
    return expander->zlib && inflateInit2(expander->zlib, MAX_WBITS + ZLIB_OR_GZIP_HEADER) == Z_OK;
}

static bool prepare_zstd(struct expander *expander)
{
    if (!expander->zstd)
        expander->zstd = ZSTD_createDCtx();
    return expander->zstd &&
           !ZSTD_isError(ZSTD_DCtx_reset(expander->zstd, ZSTD_reset_session_only));
}

void expander_open(struct expander *expander, bool is_zstd, struct span bytes, struct input *input)
{
    input_open_source(input, "a compressed packet",
                      (struct input_source){.read = read_expanded, .context = expander});
    expander->is_zstd = is_zstd;
    expander->is_finished = false;
    expander->rest = bytes;
    expander->stored_bytes += bytes.size;
    if (!(is_zstd ? prepare_zstd(expander) : prepare_deflate(expander)))
        give_up(expander, input, true);
}

void expander_free(struct expander *expander)
{
    if (expander->zlib)
        inflateEnd(expander->zlib);
    free(expander->zlib);
    ZSTD_freeDCtx(expander->zstd);
    *expander = (struct expander){0};
}
