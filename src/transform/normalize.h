/* What happens to every profile between reading and narrowing: names, tidying and less detail. */
#ifndef TRANSFORM_NORMALIZE_H
#define TRANSFORM_NORMALIZE_H

#include "import/read_options.h"
#include "model/profile.h"
#include "symbols/symbols.h"

bool normalize_profile(struct profile *profile, const struct read_options *options,
                       struct symbols *symbols, struct error *error);

#endif
