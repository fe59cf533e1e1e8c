/* One dex file: its methods, and the source lines of their bytecode. */
#ifndef SYMBOLS_JAVA_DEX_FILE_H
#define SYMBOLS_JAVA_DEX_FILE_H

#include "base/error.h"
#include "base/interner.h"
#include "symbols/java/dex_methods.h"

enum { DEX_HEADER_BYTES = 0x70 };

struct dex_file {
    struct span bytes; /* borrowed */
    struct dex_methods methods;
    struct interner strings;
};

/* The size that the dex file at the start of `bytes` claims, or 0 if none starts there. */
uint32_t dex_size(struct span bytes);

/* Free the dex file even after a failure. */
bool dex_read(struct dex_file *dex, struct span bytes, struct error *error);
void dex_free(struct dex_file *dex);

/* The source line of the instruction at `offset`, which lies in `method`, or 0. */
uint32_t dex_line_at(const struct dex_file *dex, const struct dex_method *method, uint32_t offset);

#endif
