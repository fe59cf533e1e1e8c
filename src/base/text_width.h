/* The width of text in the columns of a terminal or a fixed-width font. A Chinese character or an
 * emoji takes two columns, and a combining accent none. A byte that is not UTF-8 takes one. */
#ifndef BASE_TEXT_WIDTH_H
#define BASE_TEXT_WIDTH_H

#include "base/span.h"

size_t text_width(struct span text);

/* The longest start, and the longest end, that fit in `columns`. Accents stay with their letter. */
struct span text_start_within(struct span text, size_t columns);
struct span text_end_within(struct span text, size_t columns);

#endif
