/* Appends to a growing buffer, and keeps a terminator after its bytes so that they can be used as a
 * C string at any time. */
#include "base/text.h"

#include <stdio.h>

#include "base/array.h"

static bool make_room(struct text *text, size_t extra_bytes)
{
    size_t wanted = text->size + extra_bytes + 1;
    if (wanted > text->capacity)
        text->data = array_grow(text->data, &text->capacity, wanted, 1);
    if (wanted > text->capacity)
        text->failed = true;
    return wanted <= text->capacity;
}

void text_append(struct text *text, struct span bytes)
{
    if (bytes.size == 0 || !make_room(text, bytes.size))
        return;
    memcpy(text->data + text->size, bytes.data, bytes.size);
    text->size += bytes.size;
    text->data[text->size] = '\0';
}

void text_add(struct text *text, const char *string)
{
    text_append(text, span_of(string));
}

void text_add_char(struct text *text, char c)
{
    text_append(text, (struct span){&c, 1});
}

void text_vprintf(struct text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char small[256];
    int length = vsnprintf(small, sizeof small, format, arguments);
    if (length < 0)
        text->failed = true;
    else if ((size_t)length < sizeof small)
        text_append(text, (struct span){small, (size_t)length});
    else if (make_room(text, (size_t)length))
        text->size += (size_t)vsnprintf(text->data + text->size, (size_t)length + 1, format, again);
    va_end(again);
}

void text_printf(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

void text_cut(struct text *text, size_t size)
{
    if (size < text->size) {
        text->size = size;
        text->data[size] = '\0';
    }
}

void text_free(struct text *text)
{
    free(text->data);
    *text = (struct text){0};
}
