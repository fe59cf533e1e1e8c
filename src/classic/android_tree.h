/* Where an Android build tree keeps traces, symbols and the emulator's kernel. */
#ifndef CLASSIC_ANDROID_TREE_H
#define CLASSIC_ANDROID_TREE_H

#include "base/interner.h"
#include "symbols/symbols.h"

/* The paths that these give are kept in `paths`. */

/* The trace that `name` stands for: a path, or a bare name under $ANDROID_PRODUCT_OUT/traces. */
const char *android_find_trace(const char *name, struct interner *paths, struct error *error);

/* Fills in what the user has left out, as far as the tree has it. */
bool android_add_symbols(struct symbol_options *options, struct interner *paths,
                         struct error *error);

#endif
