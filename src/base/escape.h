/* Names come from recordings and can hold any bytes. These make them safe to show.
 * All of them spell a byte that is not part of valid UTF-8 as the four characters \xNN. */
#ifndef BASE_ESCAPE_H
#define BASE_ESCAPE_H

#include "base/text.h"

/* Valid UTF-8, otherwise unchanged: for JSON and protobuf strings. */
void escape_utf8(struct text *out, const char *string);
/* Control characters become \t, \n, \r or \xNN too: for terminals and one-line fields. */
void escape_printable(struct text *out, const char *string);
/* Printable, with entities for < > & " ': for XML, SVG and HTML text and attributes. */
void escape_xml(struct text *out, const char *string);

#endif
