/* Finds an ELF file by the instructions that a trace recorded. */
#ifndef FORMATS_QTRACE_CODE_SEARCH_H
#define FORMATS_QTRACE_CODE_SEARCH_H

#include "formats/qtrace/blocks.h"
#include "formats/qtrace/tasks.h"
#include "symbols/native/elf_store.h"

struct loaded_image {
    const struct elf_image *image; /* NULL if nothing was found */
    uint32_t bias;
};

enum code_match compare_loaded(const struct block_table *table, const struct block *block,
                               struct loaded_image loaded);

/* The image as `mapping` would have loaded it. */
struct loaded_image load_at_mapping(const struct elf_image *image, const struct mapping *mapping);

/* Of the images that hold the block's code where the mapping puts it, the one that agrees with the
 * most recorded code. With no mapping, they are tried at every page. */
struct loaded_image search_by_code(const struct block_table *table, const struct block *block,
                                   const struct mapping *mapping, const elf_image_list *images);

#endif
