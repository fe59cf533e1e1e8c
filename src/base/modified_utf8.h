/* Java's modified UTF-8, which spells a character above U+FFFF as two three-byte surrogates. */
#ifndef BASE_MODIFIED_UTF8_H
#define BASE_MODIFIED_UTF8_H

#include "base/text.h"

/* Appends `bytes` as standard UTF-8. Standard UTF-8, and invalid bytes, pass unchanged. */
void modified_utf8_append(struct text *out, struct span bytes);

#endif
