/* Escapes text in one pass that validates UTF-8. There are three levels, each of which adds to the
 * one before: invalid bytes, control characters, and XML's special characters. */
#include "base/escape.h"

enum level { LEVEL_UTF8, LEVEL_PRINTABLE, LEVEL_XML };

/* The length of the well-formed sequence at `bytes` (RFC 3629), or 0. */
static size_t decode(const unsigned char *bytes, uint32_t *code)
{
    static const uint32_t least_code[] = {0, 0, 0x80, 0x800, 0x10000};
    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xC0 || bytes[0] >= 0xF8)
        return 0;
    size_t size = 2U + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    *code &= 0x7FU >> size;
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3FU);
    }
    bool is_surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code < least_code[size] || *code > 0x10FFFF || is_surrogate ? 0 : size;
}

/* C0 and C1 controls, the marks that reorder text, and the two characters that XML forbids. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0xFFFE || code == 0xFFFF;
}

static const char *replacement(uint32_t code, enum level level)
{
    static const char *const controls[] = {['\t'] = "\\t", ['\n'] = "\\n", ['\r'] = "\\r"};
    static const char *const entities[] = {
        ['"'] = "&quot;", ['&'] = "&amp;", ['\''] = "&#39;", ['<'] = "&lt;", ['>'] = "&gt;"};
    if (level >= LEVEL_PRINTABLE && code < COUNT_OF(controls))
        return controls[code];
    return level == LEVEL_XML && code < COUNT_OF(entities) ? entities[code] : NULL;
}

static void escape(struct text *out, const char *string, enum level level)
{
    const char *unwritten = string;
    while (*string) {
        uint32_t code;
        size_t size = decode((const unsigned char *)string, &code);
        const char *spelling = size ? replacement(code, level) : NULL;
        if (size && !spelling && (level == LEVEL_UTF8 || !is_control(code))) {
            string += size;
            continue;
        }
        text_append(out, (struct span){unwritten, (size_t)(string - unwritten)});
        if (spelling)
            text_add(out, spelling);
        else
            text_printf(out, "\\x%02x", (unsigned char)*string);
        unwritten = ++string;
    }
    text_add(out, unwritten);
}

void escape_utf8(struct text *out, const char *string)
{
    escape(out, string, LEVEL_UTF8);
}

void escape_printable(struct text *out, const char *string)
{
    escape(out, string, LEVEL_PRINTABLE);
}

void escape_xml(struct text *out, const char *string)
{
    escape(out, string, LEVEL_XML);
}
