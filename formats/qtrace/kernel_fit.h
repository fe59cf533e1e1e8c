/* Tells whether an ELF file is the kernel that a trace ran. A trace has no build id, but it has
 * the code of every block. */
#ifndef FORMATS_QTRACE_KERNEL_FIT_H
#define FORMATS_QTRACE_KERNEL_FIT_H

#include "base/text.h"
#include "formats/qtrace/blocks.h"
#include "symbols/native/elf_image.h"

/* If the file does not fit, `evidence` gets the reason, as a clause. */
bool kernel_fits(const struct block_table *table, const struct elf_image *image,
                 struct text *evidence);

#endif
