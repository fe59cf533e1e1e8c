/* Finds an ELF file by the instructions that a trace recorded. */
#ifndef FORMATS_QTRACE_CODE_SEARCH_H
#define FORMATS_QTRACE_CODE_SEARCH_H

#include "formats/qtrace/mapping_scan.h"
#include "symbols/native/elf_store.h"

/* A file counts as the one that ran if at most one block in this many differs from it. */
enum { BLOCKS_PER_DIFFERENCE = 10 };

struct loaded_image {
    const struct elf_image *image; /* NULL if nothing was found */
    uint32_t bias;
};

enum code_match compare_loaded(const struct block_table *table, const struct block *block,
                               struct loaded_image loaded);

/* The image as `mapping` would have loaded it. */
struct loaded_image load_at_mapping(const struct elf_image *image,
                                    const struct guest_mapping *mapping);

/* Of the images that hold the block's code where the mapping puts it, the one that agrees with the
 * most recorded code. With no mapping, they are tried at every page. */
struct loaded_image search_by_code(const struct block_table *table, const struct block *block,
                                   const struct guest_mapping *mapping,
                                   const elf_image_list *images);

/* The image that holds the most of the blocks that ran in a mapping, if that is nearly all of them.
 * `favourite`, which may be NULL, wins a tie. */
struct loaded_image search_by_blocks(const struct block_table *table, scan_result blocks,
                                     const struct guest_mapping *mapping,
                                     const elf_image_list *images,
                                     const struct elf_image *favourite);

#endif
