/* What the classic programs call a place in native code: the nearest name at or before it, whatever
 * the size of that function. */
#ifndef CLASSIC_NEAREST_SYMBOL_H
#define CLASSIC_NEAREST_SYMBOL_H

#include "classic/selection.h"
#include "formats/qtrace/block_locator.h"

#define UNKNOWN_NAME "(unknown)"

struct nearest_symbol {
    const char *name; /* mangled */
    const char *path;
    uint32_t address; /* in its file */
    uint32_t offset;  /* of the block from the symbol */
    enum code_group group;
};

/* For a block that runs in `space`, which is NULL if the task is unknown. */
struct nearest_symbol nearest_symbol_of(struct block_locator *locator,
                                        const struct guest_address_space *space,
                                        uint32_t block_number);

#endif
