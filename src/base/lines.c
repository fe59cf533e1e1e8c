/* Splits an input into lines within its own buffer, without copying them. Text whose lines end in
 * CR alone is refused, since it would read as one line. */
#include "base/lines.h"

#include <inttypes.h>

#include "base/limits.h"

#define UTF8_MARK "\xEF\xBB\xBF"

const char *lines_fault(struct span head)
{
    bool has_inner_return = head.size > 1 && memchr(head.data, '\r', head.size - 1);
    if (has_inner_return && !memchr(head.data, '\n', head.size) && !memchr(head.data, 0, head.size))
        return "the lines end in CR alone; save the text with LF or CRLF";
    return NULL;
}

struct span lines_skip_preface(struct span head)
{
    span_take_prefix(&head, UTF8_MARK);
    while (span_take_prefix(&head, "\n") || span_take_prefix(&head, "\r\n"))
        continue;
    return head;
}

static bool begin(struct input *input)
{
    enum { SAMPLE_BYTES = 64 << 10 };
    struct span head = input_peek(input, SAMPLE_BYTES);
    if (span_starts_with(head, UTF8_MARK))
        input_consume(input, sizeof UTF8_MARK - 1);
    const char *fault = lines_fault(head);
    return !fault || error_set(&input->failure, ERROR_INPUT, "%s", fault);
}

/* Buffers a whole line, and gives its size without the LF. */
static bool buffer_line(struct lines *lines, size_t *size)
{
    for (size_t searched = 0; searched <= LIMIT_LINE_BYTES;) {
        struct span ahead = input_peek(lines->input, searched + 1);
        const char *end = memchr(ahead.data + searched, '\n', ahead.size - searched);
        if (end || ahead.size == searched) {
            lines->is_unterminated = !end && searched > 0;
            *size = end ? (size_t)(end - ahead.data) : searched;
            return end || searched > 0;
        }
        searched = ahead.size;
    }
    return error_set(&lines->input->failure, ERROR_INPUT,
                     "line %" PRIu64 " is longer than %u MiB, which is the limit",
                     lines->number + 1, LIMIT_LINE_BYTES >> 20);
}

bool lines_next(struct lines *lines, struct span *line)
{
    size_t size;
    if ((lines->number == 0 && !begin(lines->input)) || !buffer_line(lines, &size))
        return false;
    *line = span_first(input_take(lines->input, size + !lines->is_unterminated), size);
    while (line->size > 0 && line->data[line->size - 1] == '\r')
        line->size--;
    lines->number++;
    return true;
}
