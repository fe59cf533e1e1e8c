/* Which file a block's code came from, and where in it.
 *
 * Usually the mapping's path says so. Emulators since 2009 record every path as empty, and after
 * the end of a cut qtrace.pid there are no mappings at all. Then the recorded instructions are
 * matched against the ELF files under the directories of symbols. */
#ifndef FORMATS_QTRACE_BLOCK_LOCATOR_H
#define FORMATS_QTRACE_BLOCK_LOCATOR_H

#include "formats/qtrace/code_search.h"
#include "symbols/symbols.h"

struct guest_file {
    uint32_t index;
    const char *path;              /* on the device */
    const struct elf_image *image; /* NULL if none was found */
    struct text diagnosis;         /* the places that were tried in vain */
    bool is_recovered;             /* the trace did not give its path */
    /* Blocks that ran and that the image has code for, and those of them that differ from it. */
    uint64_t compared_count, different_count;
    uint32_t first_difference; /* as an address in the file */
};

/* An address in the file is the address at run time less `bias`. Without an image, a library is
 * taken to be linked at 0. */
struct block_location {
    struct guest_file *file;
    uint32_t bias;
};

struct block_locator {
    const struct block_table *table;
    struct symbols *symbols;
    const char *trace_directory;
    struct text own_directory; /* the trace's symbols/ */
    uint32_t kernel_start;     /* from here up, every task has the same code */
    ARRAY(struct guest_file *) files;
    struct guest_file *kernel, *anonymous; /* `anonymous` is for code that has no known file */
    struct text kernel_refusal;            /* why the kernel that was given is not used, or empty */
    struct error failure;

    struct interner paths;
    ARRAY(struct block_location) by_mapping, guesses;
    uint32_t *compared_with; /* by block: 1 + the index of a file */
    elf_image_list everything;
    bool has_listed;
    struct map searches_by_page;
    struct mapping_scan scan;
};

/* The kernel is symbols->options->kernel, or else symbols/kernel in the trace's directory, or
 * else one of the other kernels; a file that does not fit the trace is not used. Close the locator
 * either way. */
bool block_locator_open(struct block_locator *locator, const struct qtrace *trace,
                        struct symbols *symbols, struct error *error);
void block_locator_close(struct block_locator *locator);

/* Locates a block that runs in `space`, which is NULL if the task is unknown. It also compares the
 * block with the file. When memory runs out, `failure` is set and the file is `anonymous`. */
struct block_location locate_block(struct block_locator *locator,
                                   const struct guest_address_space *space, uint32_t block_number);

/* Whether so much of the recorded code differs that the image's names cannot be trusted. */
static inline bool is_other_build(const struct guest_file *file)
{
    return file->different_count * BLOCKS_PER_DIFFERENCE > file->compared_count;
}

#endif
