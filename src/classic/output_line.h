/* A line of standard output, for listings so long that printf would take most of their time. */
#ifndef CLASSIC_OUTPUT_LINE_H
#define CLASSIC_OUTPUT_LINE_H

#include <stdio.h>

#include "base/span.h"

struct output_line {
    size_t size;
    char bytes[256];
};

static inline void line_begin(struct output_line *line)
{
    line->size = 0;
}

static inline void line_append(struct output_line *line, struct span text)
{
    if (text.size >= sizeof line->bytes - line->size) {
        fwrite(line->bytes, 1, line->size, stdout);
        fwrite(text.data, 1, text.size, stdout);
        line->size = 0;
        return;
    }
    memcpy(line->bytes + line->size, text.data, text.size);
    line->size += text.size;
}

static inline void line_add(struct output_line *line, const char *string)
{
    line_append(line, span_of(string));
}

/* Pads a field of `size` characters to `width`. */
static inline void line_pad(struct output_line *line, char filler, size_t size, size_t width)
{
    for (; size < width; size++)
        line_append(line, (struct span){&filler, 1});
}

/* Adds a number, padded on the left with `filler` to `width`. Returns the number of digits. */
static inline size_t line_add_digits(struct output_line *line, uint64_t value, unsigned base,
                                     char filler, size_t width)
{
    char digits[20];
    size_t size = 0;
    do
        digits[sizeof digits - ++size] = "0123456789abcdef"[value % base];
    while ((value /= base) > 0);
    line_pad(line, filler, size, width);
    line_append(line, (struct span){digits + sizeof digits - size, size});
    return size;
}

static inline size_t line_add_decimal(struct output_line *line, uint64_t value, size_t width)
{
    return line_add_digits(line, value, 10, ' ', width);
}

static inline size_t line_add_hex(struct output_line *line, uint64_t value, size_t width)
{
    return line_add_digits(line, value, 16, '0', width);
}

/* Ends the line, and begins the next. */
static inline void line_print(struct output_line *line)
{
    line->bytes[line->size] = '\n';
    fwrite(line->bytes, 1, line->size + 1, stdout);
    line->size = 0;
}

#endif
