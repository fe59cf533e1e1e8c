/* Checks the user's directories of symbols, and opens the stores for native and Java names. Files
 * that the user named are opened at once, so that a wrong path fails before any input is read. */
#include "symbols/symbols.h"

#include "base/path.h"
#include "symbols/java/java_symbols.h"
#include "symbols/native/elf_store.h"

bool symbols_open(struct symbols *symbols, const struct symbol_options *options,
                  struct error *error)
{
    *symbols = (struct symbols){.options = options};
    for (size_t i = 0; i < options->directories.count; i++) {
        const char *path = options->directories.items[i];
        if (!path_is_directory(path))
            return error_set(error, ERROR_INPUT, "%s: %s", path,
                             path_is_file(path) ? "this is a file; give --symbols its directory"
                                                : "there is no such directory of symbols");
    }
    symbols->elf = elf_store_new(&options->directories);
    if (!symbols->elf)
        return error_no_memory(error);
    if (options->kernel && !elf_store_open(symbols->elf, options->kernel, error))
        return false;
    symbols->java = java_symbols_open(options, error);
    return symbols->java != NULL;
}

void symbols_close(struct symbols *symbols)
{
    java_symbols_free(symbols->java);
    elf_store_free(symbols->elf);
    *symbols = (struct symbols){0};
}
