/* Transforms that name native frames. They return false with profile->failure set. */
#ifndef SYMBOLS_NATIVE_SYMBOLIZE_H
#define SYMBOLS_NATIVE_SYMBOLIZE_H

#include "model/profile.h"
#include "symbols/symbols.h"

/* Gives frames that have an address their function, line and inlined frames. A name that the
 * recording holds is kept. Code with no name is grouped into functions, unless `keeps_addresses`.
 */
bool symbolize_native(struct profile *profile, struct symbols *symbols, bool keeps_addresses);

/* Call this after every source of names has been tried. It keeps a diagnosis only on the modules
 * that still lack names, and notes how much of the profile they touch, unless that is little. */
bool note_missing_names(struct profile *profile);
/* Notes the modules for which only files with another build id were found. */
void note_other_builds(struct profile *profile);
/* Undoes note_missing_names() and note_other_builds() in a stored profile, which has been through
 * them already. Returns false for any other profile. */
bool forget_missing_names(struct profile *profile);

bool demangle_functions(struct profile *profile);

#endif
