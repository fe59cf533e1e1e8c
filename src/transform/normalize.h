/* The steps that every profile goes through after it is read and before it is filtered: addresses
 * get their names, runtime frames are tidied, and detail that the command does not need is removed.
 *
 * Like everything in src/transform, this changes the profile in place. Changes to stacks are rules
 * for model/remap.h, and changes to time use model/clip.h. */
#ifndef TRANSFORM_NORMALIZE_H
#define TRANSFORM_NORMALIZE_H

#include "import/read_options.h"
#include "model/profile.h"
#include "symbols/symbols.h"

bool normalize_profile(struct profile *profile, const struct read_options *options,
                       struct symbols *symbols, struct error *error);

#endif
