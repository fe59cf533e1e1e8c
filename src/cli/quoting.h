/* Commands for the user to paste into a shell. */
#ifndef CLI_QUOTING_H
#define CLI_QUOTING_H

#include "base/text.h"

/* Appends a space, and `word` as one word of a POSIX shell. */
void quote_word(struct text *out, const char *word);
/* Appends `program` and the arguments after argv[0]. */
void quote_command(struct text *out, const char *program, int argc, char **argv);

#endif
