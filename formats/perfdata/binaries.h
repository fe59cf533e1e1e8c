/* The files that the recorded processes had mapped, with what the recording tells of each. */
#ifndef FORMATS_PERFDATA_BINARIES_H
#define FORMATS_PERFDATA_BINARIES_H

#include "model/profile.h"
#include "symbols/native/elf_image.h"

#define KERNEL_PATH "[kernel.kallsyms]"
#define ANONYMOUS_PATH "//anon"
#define UNKNOWN_PATH "[unknown]"

/* simpleperf's numbers, and one for a file that it says nothing about. */
enum binary_type {
    BINARY_KERNEL,
    BINARY_KERNEL_MODULE,
    BINARY_ELF,
    BINARY_DEX,
    BINARY_SYMBOL_MAP,
    BINARY_UNDESCRIBED,
};

struct perf_symbol {
    uint64_t address, size;
    uint32_t name; /* its number in `symbol_names` */
};

struct perf_binary {
    const char *path, *build_id; /* strings of the profile; the second may be NULL */
    enum binary_type type;
    uint64_t code_address;
    uint64_t code_offset; /* where that address lies in the file; UINT64_MAX if it is not told */
    ARRAY(struct perf_symbol) symbols;

    /* The next fields come from its first mapping. */
    uint64_t inode, generation; /* 0 if they are not told */
    struct elf_mapping mapping;
    bool is_in_kernel;

    bool is_in_low_memory;    /* in some process, as it would be in a 32-bit one */
    bool has_namesake;        /* another file had its path during the recording */
    uint32_t latest_namesake; /* in the first binary of that path: an index plus one, or 0 */
    bool has_unclear_build;   /* the recording lists several build ids for its path */

    /* The remaining fields are set when a frame first needs them. */
    module_id module;
    const struct elf_image *image; /* may be NULL */
    uint64_t stopped_unwinds;      /* how many stacks could not be unwound for lack of the image */
};

/* Start it as {.profile = profile}. */
struct perf_binaries {
    struct profile *profile;
    ARRAY(struct perf_binary) list;
    struct map by_path; /* to the first of that path */
    struct interner identities;
    struct map by_identity;
    struct interner symbol_names;
};

/* The entry of that path, made if it is new. It lasts until the next call.
 * NULL, with the profile's failure set, when memory runs out. */
struct perf_binary *perf_binary_named(struct perf_binaries *binaries, struct span path);
/* Like perf_binary_named(), but tells apart files that had one path. `identity` is what a mapping's
 * record says of the file: its inode or its build id. */
struct perf_binary *perf_binary_identified(struct perf_binaries *binaries, struct span path,
                                           struct span identity);
void perf_binaries_free(struct perf_binaries *binaries);

void perf_binary_add_symbol(struct perf_binaries *binaries, struct perf_binary *binary,
                            uint64_t address, uint64_t size, struct span name);
/* Takes the raw bytes of a build id. */
void perf_binary_set_build_id(struct perf_binaries *binaries, struct perf_binary *binary,
                              struct span id);

/* Sets a build id from the list by path that the recorder writes at the end. */
void perf_binaries_list_build_id(struct perf_binaries *binaries, struct span path, struct span id);

/* Call this after the last symbol has been added. */
void perf_binaries_sort(struct perf_binaries *binaries);
/* NULL if no symbol holds the address. */
const struct perf_symbol *perf_symbol_at(const struct perf_binary *binary, uint64_t address);

#endif
