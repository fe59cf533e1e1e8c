/* Searches, splits and trims spans, and parses numbers from them. A span has no terminator, so
 * strstr() and strtoull() cannot do this. */
#include "base/span.h"

size_t span_find(struct span span, const char *needle)
{
    const char *at = span.size ? memmem(span.data, span.size, needle, strlen(needle)) : NULL;
    return at ? (size_t)(at - span.data) : SPAN_ABSENT;
}

size_t span_find_last(struct span span, char wanted)
{
    for (size_t i = span.size; i-- > 0;)
        if (span.data[i] == wanted)
            return i;
    return SPAN_ABSENT;
}

struct span span_take_field(struct span *rest, char separator)
{
    const char *at = rest->size ? memchr(rest->data, separator, rest->size) : NULL;
    struct span field = span_first(*rest, at ? (size_t)(at - rest->data) : rest->size);
    *rest = span_after(*rest, field.size + 1);
    return field;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

struct span span_take_word(struct span *rest)
{
    while (rest->size > 0 && is_blank(rest->data[0]))
        *rest = span_after(*rest, 1);
    struct span word = {rest->data, 0};
    while (word.size < rest->size && !is_blank(word.data[word.size]))
        word.size++;
    *rest = span_after(*rest, word.size);
    return word;
}

struct span span_trim(struct span span)
{
    while (span.size > 0 && is_blank(span.data[0]))
        span = span_after(span, 1);
    while (span.size > 0 && is_blank(span.data[span.size - 1]))
        span.size--;
    return span;
}

static unsigned digit_value(char c)
{
    if (c >= '0' && c <= '9')
        return (unsigned)(c - '0');
    unsigned letter = (unsigned)((c | 0x20) - 'a');
    return letter < 6 ? letter + 10 : 16;
}

static inline bool to_number(struct span span, unsigned base, uint64_t *value)
{
    uint64_t number = 0;
    for (size_t i = 0; i < span.size; i++) {
        unsigned digit = digit_value(span.data[i]);
        if (digit >= base || number > (UINT64_MAX - digit) / base)
            return false;
        number = number * base + digit;
    }
    *value = number;
    return span.size > 0;
}

bool span_to_decimal(struct span span, uint64_t *value)
{
    return to_number(span, 10, value);
}

bool span_to_hex(struct span span, uint64_t *value)
{
    span_take_prefix(&span, "0x");
    return to_number(span, 16, value);
}
