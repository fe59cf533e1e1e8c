/* Transforms that name native frames. They return false with profile->failure set. */
#ifndef SYMBOLS_NATIVE_SYMBOLIZE_H
#define SYMBOLS_NATIVE_SYMBOLIZE_H

#include "model/profile.h"
#include "symbols/symbols.h"

/* Gives frames that have an address their function, line and inlined frames. */
bool symbolize_native(struct profile *profile, struct symbols *symbols);

bool demangle_functions(struct profile *profile);

#endif
