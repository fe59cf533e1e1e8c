/* Frames, compresses and verifies the chunks of a recording. Tables and events each have one
 * Zstandard stream that is flushed at the end of a chunk, and each checksum continues the one
 * before. */
#include "formats/recording/chunks.h"

#include <zstd_errors.h>

/* The recorder has to keep up with QEMU, and higher levels gain little on these bits. */
enum { COMPRESSION_LEVEL = 2, WINDOW_BITS = 20 };

static ZSTD_CCtx *compressor_of(struct chunk_writer *writer, enum chunk_kind kind)
{
    ZSTD_CCtx **compressor = &writer->compressors[kind == CHUNK_EVENTS];
    if (!*compressor && (*compressor = ZSTD_createCCtx())) {
        ZSTD_CCtx_setParameter(*compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
        ZSTD_CCtx_setParameter(*compressor, ZSTD_c_windowLog, WINDOW_BITS);
    }
    return *compressor;
}

static bool compress(struct chunk_writer *writer, enum chunk_kind kind, struct span *payload)
{
    ZSTD_CCtx *compressor = compressor_of(writer, kind);
    if (!compressor || !ARRAY_RESERVE(&writer->compressed, ZSTD_compressBound(payload->size)))
        return false;
    ZSTD_inBuffer in = {payload->data, payload->size, 0};
    ZSTD_outBuffer out = {writer->compressed.items, writer->compressed.capacity, 0};
    size_t unflushed = ZSTD_compressStream2(compressor, &out, &in, ZSTD_e_flush);
    *payload = (struct span){out.dst, out.pos};
    return unflushed == 0;
}

bool chunk_write(struct chunk_writer *writer, enum chunk_kind kind, struct span records)
{
    struct span payload = records;
    if (kind != CHUNK_LAST && !compress(writer, kind, &payload))
        return false;
    uint8_t head[FILE_HEAD_BYTES + CHUNK_HEAD_BYTES];
    uint8_t *end = head;
    if (writer->written_bytes == 0) {
        memcpy(head, RECORDING_MAGIC, RECORDING_MAGIC_BYTES);
        end = store_le(head + RECORDING_MAGIC_BYTES, RECORDING_VERSION, 4);
    }
    writer->checksum = chunk_checksum(writer->checksum, (uint8_t)kind, payload);
    end = store_le(store_le(store_le(end, kind, 1), payload.size, 4), writer->checksum, 4);
    fwrite(head, 1, (size_t)(end - head), writer->stream);
    fwrite(payload.data, 1, payload.size, writer->stream);
    writer->written_bytes += (size_t)(end - head) + payload.size;
    return true;
}

void chunk_writer_free(struct chunk_writer *writer)
{
    for (size_t i = 0; i < COUNT_OF(writer->compressors); i++)
        ZSTD_freeCCtx(writer->compressors[i]);
    ARRAY_FREE(&writer->compressed);
}

bool chunk_take(struct input *input, uint32_t *checksum, struct chunk *chunk,
                struct recording_damage *damage)
{
    chunk->offset = input_offset(input);
    struct cursor head = cursor_over(input_take(input, CHUNK_HEAD_BYTES));
    chunk->kind = cursor_u8(&head);
    uint32_t size = cursor_le32(&head);
    uint32_t expected = cursor_le32(&head);
    if (!head.overrun && size > CHUNK_MAX_BYTES) {
        *damage = (struct recording_damage){"a chunk has an impossible size", false, chunk->offset};
        return false;
    }
    chunk->payload = input_take(input, size);
    if (head.overrun || chunk->payload.size < size) {
        *damage = (struct recording_damage){"the file ends early", true, chunk->offset};
        return false;
    }
    *checksum = chunk_checksum(*checksum, chunk->kind, chunk->payload);
    if (*checksum != expected)
        *damage = (struct recording_damage){"a checksum is wrong", false, chunk->offset};
    return *checksum == expected;
}

bool chunk_expand(struct chunk_decompressor *decompressor, struct span payload,
                  struct span *records)
{
    if (!decompressor->zstd && (decompressor->zstd = ZSTD_createDCtx()))
        ZSTD_DCtx_setParameter(decompressor->zstd, ZSTD_d_windowLogMax, WINDOW_BITS);
    ZSTD_inBuffer in = {payload.data, payload.size, 0};
    ZSTD_outBuffer out = {0};
    do {
        size_t wanted = out.pos + ZSTD_DStreamOutSize();
        if (!decompressor->zstd || !ARRAY_RESERVE(&decompressor->records, wanted)) {
            decompressor->is_out_of_memory = true;
            return false;
        }
        out = (ZSTD_outBuffer){decompressor->records.items, wanted, out.pos};
        size_t result = ZSTD_decompressStream(decompressor->zstd, &out, &in);
        decompressor->is_out_of_memory = ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation;
        if (ZSTD_isError(result) || out.pos > CHUNK_MAX_BYTES)
            return false;
    } while (in.pos < in.size || out.pos == out.size);
    *records = (struct span){out.dst, out.pos};
    return true;
}

void chunk_decompressor_free(struct chunk_decompressor *decompressor)
{
    ZSTD_freeDCtx(decompressor->zstd);
    ARRAY_FREE(&decompressor->records);
    *decompressor = (struct chunk_decompressor){0};
}
