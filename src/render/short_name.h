/* Long C++ and Java names, made to fit where people read them. */
#ifndef RENDER_SHORT_NAME_H
#define RENDER_SHORT_NAME_H

#include "base/text.h"

/* Follows the name of an inlined function. */
#define INLINED_MARK " (inlined)"

#define ELLIPSIS "\xE2\x80\xA6"

/* Appends `name` as printable text of at most `max_columns`. One that fits is unchanged.
 * Otherwise it gives up, until it fits: its parameters, its template arguments and return type,
 * its packages or namespaces, and then its middle. */
void shorten_name(struct text *out, const char *name, size_t max_columns);

/* Appends it as printable text, without parameters, template arguments and return type. */
void strip_name(struct text *out, const char *name);

/* As shorten_name(), for text that is not a function's name. It gives up its end, or if it is a
 * path first its directories. */
void shorten_text(struct text *out, const char *string, size_t max_columns);

#endif
