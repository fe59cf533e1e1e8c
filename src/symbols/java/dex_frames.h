/* Gives interpreted frames, whose addresses lie in bytecode, their method and line. */
#ifndef SYMBOLS_JAVA_DEX_FRAMES_H
#define SYMBOLS_JAVA_DEX_FRAMES_H

#include "model/profile.h"
#include "symbols/java/dex_store.h"
#include "symbols/java/mapping.h"

/* `mappings` are not applied: they only tell which methods R8 numbers by instruction. */
bool symbolize_dex(struct profile *profile, struct dex_store *store, mapping_list *mappings);

#endif
