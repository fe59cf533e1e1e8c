/* The symbols and the deobfuscated names that host tools append to a finished trace. */
#ifndef FORMATS_PERFETTO_RENAMES_H
#define FORMATS_PERFETTO_RENAMES_H

#include "base/text.h"
#include "model/profile.h"

/* Starts as {0}. */
struct renames {
    struct interner keys;   /* a module and an address, or a package and an obfuscated name */
    struct interner values; /* an AddressSymbols message, or a real name */
    struct map value_of_key;
    struct text key, name;
};

void renames_read_symbols(struct renames *renames, struct profile *profile, struct span bytes);
void renames_read_mapping(struct renames *renames, struct profile *profile, struct span bytes);
void renames_apply(struct renames *renames, struct profile *profile);
void renames_free(struct renames *renames);

/* The module of a mapping, whose build id is raw bytes. */
module_id mapping_module(struct profile *profile, struct span path, struct span build_id);

#endif
