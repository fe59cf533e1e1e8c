/* Frames of functions that the compiler copied into their callers. Both transforms are false, with
 * profile->failure set, when memory runs out. */
#ifndef TRANSFORM_INLINED_H
#define TRANSFORM_INLINED_H

#include "model/profile.h"

/* Removes inlined frames, so that their cost becomes their caller's own. */
bool fold_inlined_frames(struct profile *profile);

/* Sets each function's `inlining` from its frames in the call tree. */
bool mark_inlined_functions(struct profile *profile);

#endif
