/* The files that the recorded processes had mapped, with what the recording tells of each. */
#ifndef FORMATS_PERFDATA_BINARIES_H
#define FORMATS_PERFDATA_BINARIES_H

#include "model/profile.h"

#define KERNEL_PATH "[kernel.kallsyms]"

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

    /* These are found when a frame first needs them. */
    module_id module;
    const struct elf_image *image; /* may be NULL */
    bool is_on_host;               /* the image is the recorded file itself, at its own path */
};

/* Start it as {.profile = profile}. */
struct perf_binaries {
    struct profile *profile;
    ARRAY(struct perf_binary) list;
    struct map by_path;
    struct interner symbol_names;
};

/* The entry of that path, made if it is new. It lasts until the next call.
 * NULL, with the profile's failure set, when memory runs out. */
struct perf_binary *perf_binary_named(struct perf_binaries *binaries, struct span path);
void perf_binaries_free(struct perf_binaries *binaries);

void perf_binary_add_symbol(struct perf_binaries *binaries, struct perf_binary *binary,
                            uint64_t address, uint64_t size, struct span name);
/* Takes the raw bytes of a build id. */
void perf_binary_set_build_id(struct perf_binaries *binaries, struct perf_binary *binary,
                              struct span id);
/* Adds the functions in a copy of /proc/kallsyms. */
void perf_add_kernel_symbols(struct perf_binaries *binaries, struct span text);

/* Once all symbols are in. */
void perf_binaries_sort(struct perf_binaries *binaries);
/* NULL if no symbol holds the address. */
const struct perf_symbol *perf_symbol_at(const struct perf_binary *binary, uint64_t address);

#endif
