/* Turns addresses and obfuscated names into functions and source lines.
 *
 * Readers store frames as they were recorded. Transforms then rewrite them: native/symbolize.h from
 * ELF files and DWARF, and java/java_symbols.h from dex files, JIT maps and R8 mappings. unwind/
 * serves readers whose samples hold a raw stack.
 *
 * A struct symbols holds every source of names that the user has pointed to. One serves all inputs
 * of a command, so that each file is opened once. */
#ifndef SYMBOLS_SYMBOLS_H
#define SYMBOLS_SYMBOLS_H

#include "base/array.h"
#include "base/error.h"

struct symbol_options {
    string_list directories;
    const char *kernel;
    string_list
        other_kernels; /* for a qtrace without one of its own: the first that fits is used */
    string_list mappings, jit_maps, dex_files;
};

struct symbols {
    const struct symbol_options *options;
    struct elf_store *elf;
    struct java_symbols *java;
};

/* Fails if a file or directory that the user named cannot be used. Close `symbols` either way. */
bool symbols_open(struct symbols *symbols, const struct symbol_options *options,
                  struct error *error);
void symbols_close(struct symbols *symbols);

#endif
