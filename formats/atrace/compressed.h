/* What atrace -z writes: the line "TRACE:" and a zlib stream. Android Studio repeats that for each
 * time that it has emptied the kernel's buffer. */
#ifndef FORMATS_ATRACE_COMPRESSED_H
#define FORMATS_ATRACE_COMPRESSED_H

#include "base/input.h"

/* Adds a layer that gives the text of all parts, if `head` shows that the input is compressed. */
void atrace_decompress(struct input *input, struct span head);

#endif
