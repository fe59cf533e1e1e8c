/* Undoes what was done to a file to store it: gzip, xz, Zstandard, bzip2 and UTF-16. Each is known
 * by its first bytes, and becomes one more layer of the input. */
#ifndef BASE_DECODE_H
#define BASE_DECODE_H

#include "base/input.h"

/* Adds layers to an input of which nothing has been consumed, until its bytes are plain. */
void input_decode(struct input *input);

/* Like input_open(), but does not unpack an archive. */
bool input_open_decoded(struct input *input, const char *path, struct error *error);

#endif
