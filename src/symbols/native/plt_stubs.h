/* Names for the stubs of a PLT, through which a file calls the functions of other libraries. */
#ifndef SYMBOLS_NATIVE_PLT_STUBS_H
#define SYMBOLS_NATIVE_PLT_STUBS_H

#include "symbols/native/elf_image.h"

/* Gives the mangled name of the function that the stub at `address` leads to, or NULL. Stubs for
 * x86-64 and AArch64 are understood. False when memory runs out. */
bool elf_plt_target(const struct elf_image *image, uint64_t address, const char **name);

#endif
