/* What happens to every profile between reading and narrowing: names, tidying and less detail. */
#ifndef ANALYSIS_PREPARE_H
#define ANALYSIS_PREPARE_H

#include "formats/format.h"

bool prepare_profile(struct profile *profile, const struct read_options *options,
                     struct symbols *symbols, struct error *error);

#endif
