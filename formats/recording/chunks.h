/* The outer layer of a recording: compressed chunks with checksums. */
#ifndef FORMATS_RECORDING_CHUNKS_H
#define FORMATS_RECORDING_CHUNKS_H

#include <stdio.h>
#include <zstd.h>

#include "formats/recording/decoder.h"
#include "formats/recording/layout.h"

/* Starts as {.stream}. Errors in writing stay in the stream. */
struct chunk_writer {
    FILE *stream;
    ZSTD_CCtx *compressors[2]; /* of tables and of events */
    ARRAY(char) compressed;
    uint32_t checksum;
    uint64_t written_bytes;
};

/* The first chunk brings the head of the file with it. False when memory runs out. */
bool chunk_write(struct chunk_writer *writer, enum chunk_kind kind, struct span records);
void chunk_writer_free(struct chunk_writer *writer);

struct chunk {
    uint8_t kind;
    uint64_t offset;     /* in the file */
    struct span payload; /* as stored; valid until the input is next read */
};

/* Takes the next chunk, and updates `checksum`, which starts as 0. False, with `damage` set, if
 * there is no sound one. */
bool chunk_take(struct input *input, uint32_t *checksum, struct chunk *chunk,
                struct recording_damage *damage);

/* Expands the chunks of one kind, in order. It starts as {0}. */
struct chunk_decompressor {
    ZSTD_DCtx *zstd;
    ARRAY(char) records;
    bool is_out_of_memory;
};

/* `records` are valid until the next call. False if the payload is damaged, or memory runs out. */
bool chunk_expand(struct chunk_decompressor *decompressor, struct span payload,
                  struct span *records);
void chunk_decompressor_free(struct chunk_decompressor *decompressor);

#endif
