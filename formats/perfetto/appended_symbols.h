/* The symbols that host tools append to a finished trace. */
#ifndef FORMATS_PERFETTO_APPENDED_SYMBOLS_H
#define FORMATS_PERFETTO_APPENDED_SYMBOLS_H

#include "base/text.h"
#include "model/profile.h"

/* Starts as {0}. */
struct appended_symbols {
    struct interner keys;   /* a module and an address */
    struct interner values; /* an AddressSymbols message */
    struct map value_of_key;
    struct map shifts; /* by frame: its address less the one that the trace has for it */
};

void appended_symbols_read_symbols(struct appended_symbols *appended_symbols,
                                   struct profile *profile, struct span bytes);
void appended_symbols_apply(struct appended_symbols *appended_symbols, struct profile *profile);
void appended_symbols_free(struct appended_symbols *appended_symbols);

/* The module of a mapping, whose build id is raw bytes. */
module_id mapping_module(struct profile *profile, struct span path, struct span build_id);

#endif
