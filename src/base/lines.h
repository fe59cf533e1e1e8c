/* Text, line by line, as people save it: LF or CRLF, with or without a byte-order mark. */
#ifndef BASE_LINES_H
#define BASE_LINES_H

#include "base/input.h"

/* Start it as {.input = input}. */
struct lines {
    struct input *input;
    uint64_t number;      /* of the latest line, from 1 */
    bool is_unterminated; /* the latest line had no line end, so it may be cut short */
};

/* The next line without its line end, valid until the next call. False at the end of the input.
 * A fault, or a line past LIMIT_LINE_BYTES, ends it early and sets input->failure. */
bool lines_next(struct lines *lines, struct span *line);

/* The head of a file without its UTF-8 byte-order mark and leading blank lines, for probes. */
struct span lines_skip_preface(struct span head);

/* Why the text with this head cannot be read, and what to do about it, or NULL. */
const char *lines_fault(struct span head);

#endif
