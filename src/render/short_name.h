/* Long C++ and Java names, made to fit where people read them. */
#ifndef RENDER_SHORT_NAME_H
#define RENDER_SHORT_NAME_H

#include "base/text.h"

/* Follows the name of an inlined function. */
#define INLINED_MARK " (inlined)"

#define ELLIPSIS "\xE2\x80\xA6"

/* Appends `name` as printable text of at most `max_columns`. Until the name fits, these are dropped
 * in turn: its parameters, its template arguments and return type, its packages or namespaces, and
 * then its middle. */
void shorten_name(struct text *out, const char *name, size_t max_columns);

/* Appends `name` as printable text, without parameters, template arguments and return type. */
void strip_name(struct text *out, const char *name);

/* Like shorten_name(), for text that is not a function's name. It drops the end of the text, but of
 * a path first the directories. */
void shorten_text(struct text *out, const char *string, size_t max_columns);

#endif
