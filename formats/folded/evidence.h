/* Whether some text is folded stacks. The format has no signature, and many lines that end in a
 * number, such as "Build number 42", are no stack. */
#ifndef FORMATS_FOLDED_EVIDENCE_H
#define FORMATS_FOLDED_EVIDENCE_H

#include "base/span.h"

/* As the first line, this comment marks a file as folded stacks, whatever its stacks look like. */
#define FOLDED_HEADING "# folded stacks"

enum folded_evidence {
    FOLDED_NO,
    FOLDED_PHRASES,    /* any text and a count on each line: enough in a file named *.folded */
    FOLDED_WORDS,      /* one word and a count: enough in an input that the user has named */
    FOLDED_TWO_COUNTS, /* stacks that each end in two numbers, as those of a difference do */
    FOLDED_STACKS,     /* frames joined by ';', or names that only code has */
};

/* `head` is the first PROBE_BYTES of the text, or all of it. */
enum folded_evidence folded_weigh(struct span head);

/* Whether a file is folded stacks, going by its name too. One that was only found, in a directory
 * or an archive, needs more evidence than one that `is_chosen` by the user. */
bool folded_is_evident(struct span head, const char *path, bool is_chosen);

#endif
