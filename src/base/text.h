/* A growing string or byte buffer. It starts as {0}.
 * Running out of memory sets `failed` for good, so one check after many appends is enough. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdarg.h>

#include "base/attributes.h"
#include "base/span.h"

struct text {
    char *data;
    size_t size, capacity;
    bool failed;
};

void text_append(struct text *text, struct span bytes);
void text_add(struct text *text, const char *string);
void text_add_char(struct text *text, char c);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vprintf(struct text *text, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
/* Keeps at most `size` bytes. */
void text_cut(struct text *text, size_t size);
void text_free(struct text *text);

static inline void text_clear(struct text *text)
{
    text_cut(text, 0);
}

/* The results of text_string() and text_span() are valid until the text next changes. */
static inline const char *text_string(const struct text *text)
{
    return text->data ? text->data : "";
}

static inline struct span text_span(const struct text *text)
{
    return (struct span){text_string(text), text->size};
}

#endif
