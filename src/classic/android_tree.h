/* Finds the trace that an operand names, and the symbols and kernel in an Android build tree. */
#ifndef CLASSIC_ANDROID_TREE_H
#define CLASSIC_ANDROID_TREE_H

#include "base/interner.h"
#include "symbols/symbols.h"

/* Whether a path names a file from tracemill record. */
bool classic_is_recording(const char *path);

/* The paths that the next functions find are stored in `paths`. */

/* The trace that `name` stands for: a path, or a bare name under $ANDROID_PRODUCT_OUT/traces. */
const char *android_find_trace(const char *name, struct interner *paths, struct error *error);

/* Fills in what the user has left out, as far as the tree has it. */
bool android_add_symbols(struct symbol_options *options, struct interner *paths,
                         struct error *error);

#endif
