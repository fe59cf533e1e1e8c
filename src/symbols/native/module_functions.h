/* Gives each symbol of one module its function in the profile. A function that the recording has
 * named already is used again, so that it does not split in two. */
#ifndef SYMBOLS_NATIVE_MODULE_FUNCTIONS_H
#define SYMBOLS_NATIVE_MODULE_FUNCTIONS_H

#include "base/text.h"
#include "model/profile.h"
#include "symbols/native/dwarf_index.h"

/* Set the first four members, and leave the rest zero. */
struct module_functions {
    struct profile *profile;
    module_id module;
    enum function_kind kind; /* of new functions */
    const struct elf_image *image;

    struct map by_symbol;  /* from its address */
    struct map by_pointer; /* from a name in the debug information */
    struct map is_learned; /* by function */
    struct interner names; /* demangled */
    struct map by_name;
    struct interner symbol_names;
    struct map is_repeated; /* by number of symbol name */
    struct text spelling;
};

/* Registers a function that the recording named, and the symbol that it lies in, or NULL. */
void module_functions_learn(struct module_functions *functions, function_id function,
                            const struct elf_symbol *symbol);

/* The function of `symbol`, or if that is NULL, of the name in `source`. 0 if neither is known. */
function_id module_functions_get(struct module_functions *functions,
                                 const struct elf_symbol *symbol,
                                 const struct source_frame *source);

/* Records where a function is defined, unless that is known. */
void define_function(struct profile *profile, function_id function, struct source_place place);

void module_functions_free(struct module_functions *functions);

#endif
