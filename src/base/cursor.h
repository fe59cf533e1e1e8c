/* Reads numbers from a run of bytes, and never past its end.
 * A read that does not fit gives 0 and sets `overrun` for good: read a record, then check once. */
#ifndef BASE_CURSOR_H
#define BASE_CURSOR_H

#include "base/attributes.h"
#include "base/span.h"

enum { VARINT_MAX_BYTES = 10 };

struct cursor {
    const uint8_t *at, *end;
    bool overrun;
};

static inline uint16_t load_le16(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] | bytes[1] << 8);
}

static inline uint32_t load_le32(const uint8_t *bytes)
{
    return load_le16(bytes) | (uint32_t)load_le16(bytes + 2) << 16;
}

static inline uint64_t load_le64(const uint8_t *bytes)
{
    return load_le32(bytes) | (uint64_t)load_le32(bytes + 4) << 32;
}

static inline void store_le64(uint8_t *bytes, uint64_t value)
{
    const uint8_t copy[] = {(uint8_t)value,         (uint8_t)(value >> 8),  (uint8_t)(value >> 16),
                            (uint8_t)(value >> 24), (uint8_t)(value >> 32), (uint8_t)(value >> 40),
                            (uint8_t)(value >> 48), (uint8_t)(value >> 56)};
    memcpy(bytes, copy, sizeof copy);
}

/* store_le() and store_varint() return the position after what they wrote. */
static inline uint8_t *store_le(uint8_t *bytes, uint64_t value, size_t size)
{
    uint8_t whole[sizeof value];
    store_le64(whole, value);
    memcpy(bytes, whole, size);
    return bytes + size;
}

static inline uint8_t *store_varint(uint8_t *bytes, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *bytes++ = (uint8_t)(value | 0x80);
    *bytes++ = (uint8_t)value;
    return bytes;
}

/* Zigzag coding moves the sign of a two's complement number to its lowest bit, so that a small
 * negative number makes a short varint. */
static inline uint64_t zigzag_encode(uint64_t value)
{
    return value << 1 ^ (0 - (value >> 63));
}

static inline uint64_t zigzag_decode(uint64_t code)
{
    return code >> 1 ^ (0 - (code & 1));
}

static inline struct cursor cursor_over(struct span bytes)
{
    const uint8_t *start = (const uint8_t *)(bytes.data ? bytes.data : "");
    return (struct cursor){start, start + bytes.size, false};
}

static inline size_t cursor_left(const struct cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

static inline struct span cursor_take(struct cursor *cursor, uint64_t size)
{
    struct span taken = {(const char *)cursor->at, (size_t)size};
    if (UNLIKELY(size > cursor_left(cursor))) {
        cursor->overrun = true;
        cursor->at = cursor->end;
        return (struct span){taken.data, 0};
    }
    cursor->at += size;
    return taken;
}

/* An unsigned little-endian number of 1 to 8 bytes. */
static inline uint64_t cursor_le(struct cursor *cursor, size_t size)
{
    struct span bytes = cursor_take(cursor, size);
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.size; i++)
        value |= (uint64_t)(uint8_t)bytes.data[i] << 8 * i;
    return value;
}

/* An unsigned big-endian number of 1 to 8 bytes. */
static inline uint64_t cursor_be(struct cursor *cursor, size_t size)
{
    struct span bytes = cursor_take(cursor, size);
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.size; i++)
        value = value << 8 | (uint8_t)bytes.data[i];
    return value;
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
    return (uint8_t)cursor_le(cursor, 1);
}

static inline uint16_t cursor_le16(struct cursor *cursor)
{
    return (uint16_t)cursor_le(cursor, 2);
}

static inline uint32_t cursor_le32(struct cursor *cursor)
{
    return (uint32_t)cursor_le(cursor, 4);
}

static inline uint32_t cursor_be32(struct cursor *cursor)
{
    return (uint32_t)cursor_be(cursor, 4);
}

static inline bool cursor_fail(struct cursor *cursor)
{
    cursor->at = cursor->end;
    cursor->overrun = true;
    return false;
}

/* Unsigned LEB128, which is also protobuf's varint. Large traces consist mostly of varints, so the
 * loop is unrolled. Subtracting 1 from each later byte cancels the continuation bit of the one
 * before. */
static ALWAYS_INLINE bool cursor_take_varint(struct cursor *cursor, uint64_t *value)
{
    if (UNLIKELY(cursor->at == cursor->end))
        return cursor_fail(cursor);
    *value = *cursor->at++;
    if (!UNLIKELY(*value >= 0x80))
        return true;
#pragma GCC unroll 9
    for (unsigned shift = 7; shift < 64; shift += 7) {
        if (UNLIKELY(cursor->at == cursor->end))
            break;
        uint64_t byte = *cursor->at++;
        *value += (byte - 1) << shift;
        if (byte < 0x80)
            return true;
    }
    return cursor_fail(cursor);
}

/* A varint, or 0 after an overrun. */
static inline uint64_t cursor_varint(struct cursor *cursor)
{
    uint64_t value;
    return cursor_take_varint(cursor, &value) ? value : 0;
}

/* Signed LEB128. */
static inline int64_t cursor_signed_varint(struct cursor *cursor)
{
    const uint8_t *start = cursor->at;
    uint64_t value = cursor_varint(cursor);
    size_t bits = 7 * (size_t)(cursor->at - start);
    if (!cursor->overrun && bits < 64 && (cursor->at[-1] & 0x40))
        value |= UINT64_MAX << bits;
    return (int64_t)value;
}

/* Takes a string up to a zero byte, and skips that byte. */
static inline struct span cursor_string(struct cursor *cursor)
{
    struct span string =
        cursor_take(cursor, strnlen((const char *)cursor->at, cursor_left(cursor)));
    cursor_take(cursor, 1);
    return string;
}

#endif
