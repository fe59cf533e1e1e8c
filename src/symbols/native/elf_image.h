/* One ELF file: its layout, its symbols and its code. Addresses are the file's own. */
#ifndef SYMBOLS_NATIVE_ELF_IMAGE_H
#define SYMBOLS_NATIVE_ELF_IMAGE_H

#include "base/array.h"
#include "base/span.h"

struct elf_symbol {
    uint64_t address; /* without ARM's Thumb bit */
    uint64_t size;    /* 0 when the file does not say */
    const char *name; /* mangled */
    bool is_label;    /* it has no type: a place in assembly code, and perhaps not a function */
    bool is_local;
    bool is_second_choice; /* among aliases: it is weak, local, or kept only for old programs */
    bool is_rival_local;   /* the rival is a local label */
    /* The alias that would win if only names counted, and not the kinds of symbol. Or NULL. */
    const char *rival;
};

/* A loadable segment that takes memory. */
struct elf_segment {
    uint64_t offset, address, memory_bytes;
    bool is_executable;
};

/* An executable section. */
struct elf_section {
    uint64_t address, size;
    const char *name;
    struct span code; /* empty in a file of symbols only */
};

struct elf_image {
    const char *host_path;
    const char *build_id; /* in lower-case hex, or "" */
    uint64_t entry;       /* the address at which a program starts, or 0 */
    bool is_arm32;
    bool has_fixed_address; /* it is an executable that is not position-independent */
    ARRAY(struct elf_segment) segments;
    ARRAY(struct elf_section) sections; /* in order of address */
    /* Named functions and labels in executable sections, but no "$" mapping symbols, from all its
     * symbol tables. They are in order of address, one for each: a function before a label, then
     * the fewest leading underscores, then byte order. */
    ARRAY(struct elf_symbol) symbols;
    struct elf_details *details;
};

/* The part of a file that a process had mapped as code. It is {0} if that is not known. */
struct elf_mapping {
    uint64_t offset, bytes;
};

#define DOES_NOT_FIT_MAPPING "its code is not of the size and offset that were mapped"

/* Whether the mapping is exactly the pages of one executable segment. */
bool elf_fits_mapping(const struct elf_image *image, struct elf_mapping mapping);

/* What to add to a file offset in the mapping to get its address. A file of debug information
 * alone gives the same result as the file that ran. */
uint64_t elf_load_bias(const struct elf_image *image, struct elf_mapping mapping);

/* The executable section that holds `address`, or NULL. */
const struct elf_section *elf_section_at(const struct elf_image *image, uint64_t address);

/* Whether the section holds the linker's stubs for calls to other libraries. */
bool elf_is_plt(const struct elf_section *section);

/* The last symbol at or before `address`, whatever its size, or NULL. */
const struct elf_symbol *elf_symbol_before(const struct elf_image *image, uint64_t address);

/* The symbol that `address` lies in, or NULL. */
const struct elf_symbol *elf_function_at(const struct elf_image *image, uint64_t address);

/* The file's code from `address` to the end of its section. Empty if it holds none there, as in a
 * file of symbols only. */
struct span elf_code_at(const struct elf_image *image, uint64_t address);

/* Whether the image, or its separate debug file, has a line table. */
bool elf_has_lines(const struct elf_image *image);

#endif
