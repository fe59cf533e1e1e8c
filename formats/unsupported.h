/* Files that people mistake for recordings that we read. */
#ifndef FORMATS_UNSUPPORTED_H
#define FORMATS_UNSUPPORTED_H

#include "base/span.h"

/* What the file with this head is and what to do about it, or NULL if it is nothing known. */
const char *unsupported_format(struct span head);

/* Whether the file is text, a program or a picture: something that often lies beside recordings. */
bool is_everyday_file(struct span head);

/* Whether the head lacks the lowest control characters, which no binary format avoids for long. */
bool is_text(struct span head);

#endif
