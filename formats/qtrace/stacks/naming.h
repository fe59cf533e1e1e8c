/* Which symbol of an ELF file an address belongs to. */
#ifndef FORMATS_QTRACE_STACKS_NAMING_H
#define FORMATS_QTRACE_STACKS_NAMING_H

#include "formats/qtrace/stacks/routines.h"

struct stretch {
    enum routine_kind kind;
    uint32_t start;
    const char *name; /* NULL if it has none */
};

/* `image` may be NULL. */
struct stretch stretch_in_image(const struct elf_image *image, uint32_t address, bool is_kernel);

/* For an address from VECTORS_START on, where Linux puts the same code in every system. */
struct stretch stretch_in_vector_page(uint32_t address);

#endif
