/* The ways in which tools spell Java types and methods. Each function appends to its texts. */
#ifndef SYMBOLS_JAVA_SPELLING_H
#define SYMBOLS_JAVA_SPELLING_H

#include "base/text.h"

/* A class name, with `separator` in place of each dot or slash. */
void append_class(struct text *out, struct span name, char separator);

/* "(ILa/B;)V" for "int, a.B" and "void". Without a result, it ends at the bracket. */
void append_descriptor(struct text *out, struct span parameters, struct span result);

/* The size of the descriptor that `text` starts with, or 0 if there is none. */
size_t descriptor_size(struct span text);

/* Reads "a.B.run", "void a.B.run(int)", "a.B.run(I)V", "La/B;run(I)V" or "La/B;::run", giving
 * "a.B.run" and, where it is told, "(I)V". False, with nothing added, for any other symbol. */
bool parse_java_method(struct span symbol, struct text *name, struct text *signature);

#endif
