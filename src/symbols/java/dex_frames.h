/* Gives interpreted frames, whose addresses lie in bytecode, their method and line. */
#ifndef SYMBOLS_JAVA_DEX_FRAMES_H
#define SYMBOLS_JAVA_DEX_FRAMES_H

#include "model/profile.h"
#include "symbols/java/dex_store.h"
#include "symbols/java/mapping.h"

/* `mappings` are not applied here. They only tell in which methods R8 has replaced line numbers by
 * instruction offsets. */
bool symbolize_dex(struct profile *profile, struct dex_store *store, mapping_list *mappings);

#endif
