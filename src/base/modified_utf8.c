/* Rewrites each surrogate pair as one four-byte UTF-8 character, and copies all other bytes as they
 * are. */
#include "base/modified_utf8.h"

enum { SURROGATE_LEAD = 0xED, PAIR_BYTES = 6 };

static bool is_pair(const uint8_t *at)
{
    return at[0] == SURROGATE_LEAD && (at[1] & 0xF0) == 0xA0 && (at[2] & 0xC0) == 0x80 &&
           at[3] == SURROGATE_LEAD && (at[4] & 0xF0) == 0xB0 && (at[5] & 0xC0) == 0x80;
}

static void append_pair(struct text *out, const uint8_t *at)
{
    uint32_t code = 0x10000 + ((at[1] & 0x0FU) << 16 | (at[2] & 0x3FU) << 10 |
                               (at[4] & 0x0FU) << 6 | (at[5] & 0x3FU));
    text_add_char(out, (char)(0xF0 | code >> 18));
    for (int shift = 12; shift >= 0; shift -= 6)
        text_add_char(out, (char)(0x80 | (code >> shift & 0x3F)));
}

void modified_utf8_append(struct text *out, struct span bytes)
{
    for (size_t i = 0; i + PAIR_BYTES <= bytes.size;) {
        const uint8_t *at = (const uint8_t *)bytes.data + i;
        if (!is_pair(at)) {
            i++;
            continue;
        }
        text_append(out, span_first(bytes, i));
        append_pair(out, at);
        bytes = span_after(bytes, i + PAIR_BYTES);
        i = 0;
    }
    text_append(out, bytes);
}
