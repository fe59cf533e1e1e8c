/* The deobfuscation packets that host tools append to a trace, by the package that they are for.
 * They are turned back into R8's text, so that they give the same names as --mapping does. */
#ifndef FORMATS_PERFETTO_PACKAGES_H
#define FORMATS_PERFETTO_PACKAGES_H

#include "base/text.h"
#include "model/profile.h"

/* Starts as {0}. */
struct packages {
    struct interner names;
    ARRAY(struct text) mappings; /* by number of name, less one */
};

void packages_read_mapping(struct packages *packages, struct profile *profile, struct span bytes);
/* Gives the frames of sampled stacks their real names. */
void packages_deobfuscate(const struct packages *packages, struct profile *profile);
void packages_free(struct packages *packages);

#endif
