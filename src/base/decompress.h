/* The layer of an input that undoes gzip, xz, Zstandard or bzip2. */
#ifndef BASE_DECOMPRESS_H
#define BASE_DECOMPRESS_H

#include "base/input.h"

#define GZIP_MAGIC "\x1F\x8B"
/* The text of input->damage for a stream that is valid but ends early. */
#define DECOMPRESS_CUT_OFF "is cut off"

enum { MAGIC_BYTES = 10 };

/* `head` is the first MAGIC_BYTES or more, or all of a shorter file. */
bool is_compressed_head(struct span head);

/* Does nothing to an input that is not compressed. */
void decompress_push(struct input *input);

#endif
