/* Undoes the compression of one packet after another, as streams, so that none is held whole. */
#ifndef FORMATS_PERFETTO_DECOMPRESS_H
#define FORMATS_PERFETTO_DECOMPRESS_H

#include "base/input.h"

/* Starts as {0}. */
struct decompressor {
    struct z_stream_s *zlib;
    struct ZSTD_DCtx_s *zstd;
    bool is_zstd, is_finished;
    struct span rest;
    uint64_t stored_bytes, expanded_bytes; /* of all packets so far */
};

/* Opens an input on what `bytes` expand to. Close it before the next is opened. */
void decompressor_open(struct decompressor *decompressor, bool is_zstd, struct span bytes,
                       struct input *input);
void decompressor_free(struct decompressor *decompressor);

#endif
