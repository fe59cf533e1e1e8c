/* Measures and cuts text by the character widths that utf8proc gives, which do not depend on the
 * locale. */
#include "base/text_width.h"

#include <utf8proc.h>

/* Takes the first character off `rest`, which is not empty, and returns its width. */
static size_t take_character(struct span *rest)
{
    utf8proc_int32_t code = (unsigned char)rest->data[0];
    if (code < 0x80) {
        *rest = span_after(*rest, 1);
        return 1;
    }
    utf8proc_ssize_t size =
        utf8proc_iterate((const utf8proc_uint8_t *)rest->data, (utf8proc_ssize_t)rest->size, &code);
    *rest = span_after(*rest, size > 0 ? (size_t)size : 1);
    return size > 0 ? (size_t)utf8proc_charwidth(code) : 1;
}

size_t text_width(struct span text)
{
    size_t width = 0;
    while (text.size > 0)
        width += take_character(&text);
    return width;
}

struct span text_start_within(struct span text, size_t columns)
{
    size_t size = 0;
    size_t width = 0;
    for (struct span rest = text; rest.size > 0 && (width += take_character(&rest)) <= columns;)
        size = text.size - rest.size;
    return span_first(text, size);
}

struct span text_end_within(struct span text, size_t columns)
{
    size_t width = text_width(text);
    if (width <= columns)
        return text;
    while (width > columns)
        width -= take_character(&text);
    return span_after(text, text_start_within(text, 0).size);
}
