/* The symbols that host tools append to a finished trace. */
#ifndef FORMATS_PERFETTO_RENAMES_H
#define FORMATS_PERFETTO_RENAMES_H

#include "base/text.h"
#include "model/profile.h"

/* Starts as {0}. */
struct renames {
    struct interner keys;   /* a module and an address */
    struct interner values; /* an AddressSymbols message */
    struct map value_of_key;
    struct map shifts; /* by frame: its address less the one that the trace has for it */
};

void renames_read_symbols(struct renames *renames, struct profile *profile, struct span bytes);
void renames_apply(struct renames *renames, struct profile *profile);
void renames_free(struct renames *renames);

/* The module of a mapping, whose build id is raw bytes. */
module_id mapping_module(struct profile *profile, struct span path, struct span build_id);

#endif
