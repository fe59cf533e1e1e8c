/* Nearly all of a long trace is samples that differ only in their numbers. The layout of such a
 * packet is learned once, and from then on is checked and taken apart a word at a time. */
#ifndef FORMATS_PERFETTO_SHAPES_H
#define FORMATS_PERFETTO_SHAPES_H

#include "formats/perfetto/packets.h"

enum { SHAPE_MAX_WORDS = 12, SHAPE_LENGTHS = 128, SHAPES_PER_LENGTH = 4 };
/* How many bytes must be there to be read, whatever the packet's length. */
enum { SHAPE_LOOKAHEAD_BYTES = (SHAPE_MAX_WORDS + 1) * sizeof(uint64_t) };

enum shape_value { SHAPE_TIME, SHAPE_CPU, SHAPE_PID, SHAPE_TID, SHAPE_CALLSTACK, SHAPE_VALUES };

/* A framed PerfSample that changes no state, and the tag after it. */
struct shape {
    uint32_t size, word_count; /* 0 if there is no shape here */
    uint32_t sequence, clock;
    bool is_out_of_scope;
    bool is_trouble; /* it must be read in full; the shape only saves learning that again */
    struct shape_word {
        uint64_t mask, bits;
    } words[SHAPE_MAX_WORDS];
    uint8_t offsets[SHAPE_VALUES];
    uint64_t masks[SHAPE_VALUES]; /* of the bits of a varint that hold its value */
};

/* Starts zeroed. */
struct shapes {
    struct shape by_length[SHAPE_LENGTHS][SHAPES_PER_LENGTH];
};

/* Adds the shape of a packet that has just been taken from its input, if it is that plain. */
void shapes_learn(struct shapes *shapes, const struct packet *packet);

static inline bool shape_fits(const struct shape *shape, const uint8_t *bytes)
{
    uint64_t difference = 0;
    for (size_t i = 0; i < shape->word_count; i++)
        difference |= (load_le64(bytes + 8 * i) & shape->words[i].mask) ^ shape->words[i].bits;
    return difference == 0;
}

/* NULL if the packet at `bytes` has no shape that is known. */
static inline const struct shape *shapes_find(const struct shapes *shapes, const uint8_t *bytes)
{
    const struct shape *candidates = shapes->by_length[bytes[1] % SHAPE_LENGTHS];
    for (size_t i = 0; i < SHAPES_PER_LENGTH && candidates[i].size > 0; i++)
        if (shape_fits(&candidates[i], bytes))
            return &candidates[i];
    return NULL;
}

/* Closes the gaps between a varint's groups of 7 bits, in three steps. */
static inline uint64_t shape_value(const struct shape *shape, const uint8_t *bytes,
                                   enum shape_value which)
{
    uint64_t value = load_le64(bytes + shape->offsets[which]) & shape->masks[which];
    value = (value & UINT64_C(0x007F007F007F007F)) | (value & UINT64_C(0x7F007F007F007F00)) >> 1;
    value = (value & UINT64_C(0x00003FFF00003FFF)) | (value & UINT64_C(0x3FFF00003FFF0000)) >> 2;
    return (value & UINT32_MAX) | value >> 32 << 28;
}

#endif
