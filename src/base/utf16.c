/* Converts UTF-16 with iconv, which takes the byte order from the byte-order mark. Text that is cut
 * within a character counts as damage, and an invalid character is an error. */
#include "base/utf16.h"

#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdio.h>

enum { LONGEST_CHARACTER_BYTES = 4 };

static size_t read_utf16(struct input *input, char *buffer, size_t size)
{
    struct input *inner = input->inner;
    size_t room = size;
    for (size_t available;
         room == size && (available = input_peek(inner, LONGEST_CHARACTER_BYTES).size) > 0;) {
        char *next = inner->buffer + inner->start;
        size_t left = available;
        iconv(input->source.context, &next, &left, &buffer, &room);
        input_consume(inner, available - left);
        if (left < available)
            continue;
        if (errno == EINVAL)
            snprintf(input->damage, sizeof input->damage, "the UTF-16 text is cut off");
        else
            error_record(&input->failure, ERROR_INPUT,
                         "the UTF-16 text is damaged at byte %" PRIu64, input_offset(inner));
        break;
    }
    return size - room;
}

static void close_utf16(void *converter)
{
    iconv_close(converter);
}

void utf16_push(struct input *input)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) {
        if (errno == ENOMEM)
            error_no_memory(&input->failure);
        error_record(&input->failure, ERROR_INPUT,
                     "the text is UTF-16, which this system's iconv lacks; save it as UTF-8");
        return;
    }
    input->was_utf16 = true;
    input_push(input, (struct input_source){read_utf16, close_utf16, converter});
}
