/* Tells the files that tracemill's writers have made from those of a recorder. */
#ifndef FORMATS_OWN_OUTPUT_H
#define FORMATS_OWN_OUTPUT_H

#include "base/span.h"

#define CALLGRIND_HEADING "# callgrind format\nversion: 1\ncreator: tracemill\n"

/* `head` is as for a probe. Folded stacks have no place for a mark, so they are never
 * recognized. */
bool is_own_output(struct span head);

#endif
