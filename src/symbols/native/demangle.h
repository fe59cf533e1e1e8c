/* C++ and Rust names as they are written in the source. */
#ifndef SYMBOLS_NATIVE_DEMANGLE_H
#define SYMBOLS_NATIVE_DEMANGLE_H

#include "base/text.h"

/* False in a build without libiberty. */
bool can_demangle(void);
bool looks_mangled(const char *name);

/* Appends `name`, demangled with its parameter types if it can be, and else as it is. A suffix
 * such as ".llvm.4242" is left off either way. Returns whether the name has changed. */
bool demangle_name(struct text *out, const char *name);

#endif
