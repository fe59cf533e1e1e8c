/* Applies the classic programs' -i, -e and -l to a profile. */
#ifndef ANALYSIS_SELECTING_H
#define ANALYSIS_SELECTING_H

#include "formats/qtrace/classic/selection.h"
#include "model/profile.h"

/* The cost of a function that is left out goes to its caller. Frames of a lumped group that follow
 * one another become one, and a lumped function takes in all that it calls.
 * False with profile->failure set. */
bool selection_apply(const struct selection *selection, struct profile *profile);

#endif
