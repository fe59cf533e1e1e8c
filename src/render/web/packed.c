/* Encodes a list of numbers for a page: the varints are compressed with zlib at a fast level, and
 * written as a base64 string. */
#include "render/web/packed.h"

#include <stdlib.h>
#include <zlib.h>

#include "base/array.h"
#include "base/cursor.h"

/* Higher levels take several times as long, to save a tenth. */
enum { DEFLATE_LEVEL = 2 };

void varints_add(struct text *varints, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint8_t bytes[VARINT_MAX_BYTES];
        size_t size = (size_t)(store_varint(bytes, numbers[i]) - bytes);
        text_append(varints, (struct span){(const char *)bytes, size});
    }
}

/* Appends base64 without the padding, which a browser does not need. */
static void add_base64(struct text *out, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        size_t count = MIN_OF(size - at, (size_t)3);
        uint32_t bits = 0;
        for (size_t i = 0; i < count; i++)
            bits |= (uint32_t)bytes[at + i] << (16 - 8 * i);
        const char group[] = {digits[bits >> 18], digits[bits >> 12 & 63], digits[bits >> 6 & 63],
                              digits[bits & 63]};
        text_append(out, (struct span){group, count + 1});
    }
}

void add_packed(struct text *json, const struct text *varints)
{
    uLongf size = compressBound(varints->size);
    uint8_t *deflated = malloc(size);
    text_add_char(json, '"');
    if (deflated && !varints->failed &&
        compress2(deflated, &size, (const Bytef *)text_string(varints), varints->size,
                  DEFLATE_LEVEL) == Z_OK)
        add_base64(json, deflated, size);
    else
        json->failed = true;
    text_add_char(json, '"');
    free(deflated);
}
