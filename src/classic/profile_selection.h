/* Applies the classic programs' -i, -e and -l to a profile. */
#ifndef CLASSIC_PROFILE_SELECTION_H
#define CLASSIC_PROFILE_SELECTION_H

#include "classic/selection.h"
#include "model/profile.h"

/* The cost of a function that is left out goes to its caller. Frames of a lumped group that follow
 * one another become one, and a lumped function takes in all that it calls.
 * False with profile->failure set. */
bool selection_apply(const struct selection *selection, struct profile *profile);

#endif
