/* A borrowed run of bytes, with no terminator. */
#ifndef BASE_SPAN_H
#define BASE_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct span {
    const char *data;
    size_t size;
};

/* For "%.*s". */
#define SPAN_ARGS(span) (int)(span).size, (span).size ? (span).data : ""

static inline struct span span_of(const char *string)
{
    return (struct span){string, strlen(string)};
}

static inline struct span span_first(struct span span, size_t size)
{
    return (struct span){span.data, size < span.size ? size : span.size};
}

static inline struct span span_after(struct span span, size_t skipped)
{
    if (skipped >= span.size)
        return (struct span){span.size ? span.data + span.size : span.data, 0};
    return (struct span){span.data + skipped, span.size - skipped};
}

static inline bool span_same(struct span a, struct span b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool span_is(struct span span, const char *string)
{
    return span_same(span, span_of(string));
}

static inline bool span_starts_with(struct span span, const char *prefix)
{
    return span_is(span_first(span, strlen(prefix)), prefix);
}

static inline bool span_ends_with(struct span span, const char *suffix)
{
    size_t size = strlen(suffix);
    return span.size >= size && span_is(span_after(span, span.size - size), suffix);
}

/* Removes `prefix` from the front, if it is there. */
static inline bool span_take_prefix(struct span *span, const char *prefix)
{
    if (!span_starts_with(*span, prefix))
        return false;
    *span = span_after(*span, strlen(prefix));
    return true;
}

/* Positions are SPAN_ABSENT when there is no match. */
#define SPAN_ABSENT SIZE_MAX
size_t span_find(struct span span, const char *needle);
size_t span_find_last(struct span span, char wanted);

/* Removes and returns what stands before the first `separator`, or all if there is none. */
struct span span_take_field(struct span *rest, char separator);
/* Removes and returns the next run of bytes that are not spaces or tabs. */
struct span span_take_word(struct span *rest);
struct span span_trim(struct span span);

/* Parses the whole span as a decimal number. False if it is empty, holds anything else, or
 * overflows. */
bool span_to_decimal(struct span span, uint64_t *value);
/* Like span_to_decimal(), in base 16, with or without "0x". */
bool span_to_hex(struct span span, uint64_t *value);

#endif
