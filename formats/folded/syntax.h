/* The parts of a line of folded stacks: names from root to leaf joined by ';', a space, a count. */
#ifndef FORMATS_FOLDED_SYNTAX_H
#define FORMATS_FOLDED_SYNTAX_H

#include "base/span.h"

enum { BILLION = 1000000000 };

struct stack_line {
    struct span stack;
    uint64_t count;
    uint32_t billionths; /* the count's fraction */
};

/* Whether a trimmed line is blank or a comment. */
bool folded_is_remark(struct span line);

/* False unless the trimmed `line` is some text and a count. */
bool folded_parse_line(struct span line, struct stack_line *parsed);

/* Takes the outermost frame's name, and the ';' after it, off a stack. */
struct span folded_take_frame(struct span *stack);

#endif
