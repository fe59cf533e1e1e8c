/* Extracts the lines of the trace from a systrace page. A small state machine follows the markers
 * around the data, so the HTML is never parsed. */
#include "formats/atrace/page.h"

#include "formats/atrace/text.h"

#define BLOCK_START "<script class=\"trace-data\" type=\"application/text\">"
#define BLOCK_END "</script>"
#define STRING_START "var linuxPerfData = \"\\"

bool is_systrace_page(struct span head)
{
    head = lines_skip_preface(head);
    return span_starts_with(span_trim(head), "<") &&
           (span_find(head, "<title>Android System Trace</title>") != SPAN_ABSENT ||
            span_find(head, BLOCK_START) != SPAN_ABSENT ||
            span_find(head, STRING_START) != SPAN_ABSENT);
}

/* The viewer and the blocks of JSON can have lines of any length, of which no byte is needed. */
static void shorten_long_line(struct input *input)
{
    enum { LONG_LINE_BYTES = 64 << 10 };
    for (;;) {
        struct span ahead = span_first(input_peek(input, LONG_LINE_BYTES), LONG_LINE_BYTES);
        if (ahead.size < LONG_LINE_BYTES || memchr(ahead.data, '\n', ahead.size))
            return;
        input_consume(input, LONG_LINE_BYTES / 2);
    }
}

static bool take_block_line(struct systrace_page *page, struct span *line)
{
    if (span_ends_with(*line, BLOCK_END)) {
        *line = span_trim(span_first(*line, line->size - strlen(BLOCK_END)));
        page->place = PAGE_OUTSIDE;
    }
    return true;
}

/* Other blocks hold JSON, or lists that some versions add, such as that of control groups. */
static bool take_first_line(struct systrace_page *page, struct span *line)
{
    struct ftrace_line event;
    if (span_starts_with(*line, FTRACE_HEADING) || span_is(*line, PROCESS_DUMP_HEADING) ||
        (!span_starts_with(*line, "{") && ftrace_line_parse(&event, *line))) {
        page->place = PAGE_BLOCK;
        return take_block_line(page, line);
    }
    if (!ftrace_is_remark(*line))
        page->place = PAGE_OUTSIDE;
    return false;
}

/* A backslash at the end of a line continues the string. */
static bool take_string_line(struct systrace_page *page, struct span *line)
{
    struct span rest = *line;
    if (span_ends_with(rest, "\\")) {
        rest.size--;
    } else if (span_ends_with(rest, "\";")) {
        rest.size -= strlen("\";");
        page->place = PAGE_OUTSIDE;
    }
    text_clear(&page->unescaped);
    while (rest.size > 0) {
        text_append(&page->unescaped, span_take_field(&rest, '\\'));
        if (rest.size > 0 && *rest.data != 'n' && *rest.data != 'r')
            text_add_char(&page->unescaped, *rest.data);
        rest = span_after(rest, 1);
    }
    *line = text_span(&page->unescaped);
    return true;
}

/* Whether the line has data, in which case it is left with only that. */
static bool take_line(struct systrace_page *page, struct span *line)
{
    if (page->place == PAGE_BLOCK)
        return take_block_line(page, line);
    if (page->place == PAGE_STRING)
        return take_string_line(page, line);
    if (page->place == PAGE_BLOCK_START)
        return take_first_line(page, line);
    /* The viewer's code quotes these too, but never as a line of their own. */
    if (span_is(span_trim(*line), BLOCK_START))
        page->place = PAGE_BLOCK_START;
    else if (span_is(span_trim(*line), STRING_START))
        page->place = PAGE_STRING;
    return false;
}

bool systrace_page_next(struct systrace_page *page, struct lines *lines, struct span *line)
{
    do {
        if (page->place == PAGE_OUTSIDE || page->place == PAGE_BLOCK_START)
            shorten_long_line(lines->input);
        if (!lines_next(lines, line))
            return false;
    } while (!take_line(page, line));
    return !page->unescaped.failed || error_no_memory(&lines->input->failure);
}

void systrace_page_free(struct systrace_page *page)
{
    text_free(&page->unescaped);
}
