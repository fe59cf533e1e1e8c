/* C++ and Rust names as they are written in the source. */
#ifndef SYMBOLS_NATIVE_DEMANGLE_H
#define SYMBOLS_NATIVE_DEMANGLE_H

#include "base/text.h"

/* Appends `name`, demangled with its parameter types if it can be, and else as it is.
 * Returns whether it was demangled, which it never is in a build without libiberty. */
bool demangle_name(struct text *out, const char *name);

#endif
