/* Maps ELF symbols and DWARF names to a profile's functions. The recording's own functions are
 * matched by symbol address or by demangled name, and symbols that share a name are kept apart by
 * their addresses. */
#include "symbols/native/module_functions.h"

#include "symbols/native/demangle.h"

/* In `by_name`: the recording has several functions of that name. */
#define SEVERAL_FUNCTIONS UINT32_MAX

static void put(struct module_functions *functions, struct map *map, uint64_t key, uint32_t value)
{
    profile_check(functions->profile, value != 0 && map_put(map, key, value));
}

/* Some recordings hold names that are demangled already. */
static struct span spell(struct module_functions *functions, const struct function *function)
{
    text_clear(&functions->spelling);
    demangle_name(&functions->spelling, function->name);
    text_add(&functions->spelling, function->signature ? function->signature : "");
    profile_check(functions->profile, !functions->spelling.failed);
    return text_span(&functions->spelling);
}

void module_functions_learn(struct module_functions *functions, function_id function,
                            const struct elf_symbol *symbol)
{
    if (symbol && !map_get(&functions->by_symbol, symbol->address))
        put(functions, &functions->by_symbol, symbol->address, function);
    if (map_get(&functions->is_learned, function))
        return;
    put(functions, &functions->is_learned, function, true);
    struct span name = spell(functions, function_at(functions->profile, function));
    uint32_t number = interner_add(&functions->names, name);
    function_id known = map_get(&functions->by_name, number);
    if (profile_check(functions->profile, number != 0))
        put(functions, &functions->by_name, number, known ? SEVERAL_FUNCTIONS : function);
}

static bool has_namesake(struct module_functions *functions, const struct elf_symbol *symbol)
{
    const struct elf_image *image = functions->image;
    struct interner *names = &functions->symbol_names;
    size_t unseen = names->entries.count == 0 ? image->symbols.count : 0;
    for (size_t i = 0; i < unseen && !profile_failed(functions->profile); i++) {
        size_t count = names->entries.count;
        uint32_t number = interner_add(names, span_of(image->symbols.items[i].name));
        if (number <= count)
            put(functions, &functions->is_repeated, number, number);
    }
    return map_get(&functions->is_repeated, interner_find(names, span_of(symbol->name))) != 0;
}

/* A function has an address only where its name is not enough, so that its inlined copies and
 * its own code are one. */
static function_id add_function(struct module_functions *functions, const char *name,
                                uint64_t address)
{
    struct profile *profile = functions->profile;
    struct function function = {
        .name = name, .module = functions->module, .kind = functions->kind, .address = address};
    if (address == 0 && functions->by_name.count > 0) {
        uint32_t number = interner_find(&functions->names, spell(functions, &function));
        function_id known = map_get(&functions->by_name, number);
        if (known && known != SEVERAL_FUNCTIONS)
            return known;
    }
    return profile_function(profile, function);
}

void define_function(struct profile *profile, function_id function, struct source_place place)
{
    if (function == 0 || !place.file || *function_at(profile, function)->file)
        return;
    const char *file = profile_copy(profile, place.file);
    profile->names.functions.items[function].file = file;
    profile->names.functions.items[function].line = place.line;
}

function_id module_functions_get(struct module_functions *functions,
                                 const struct elf_symbol *symbol, const struct source_frame *source)
{
    const char *name = symbol ? symbol->name : source->function;
    if (!name || !*name)
        return 0;
    struct map *known = symbol ? &functions->by_symbol : &functions->by_pointer;
    uint64_t key = symbol ? symbol->address : (uintptr_t)name;
    function_id function = map_get(known, key);
    if (function == 0) {
        bool needs_address = symbol && has_namesake(functions, symbol);
        function = add_function(functions, name, needs_address ? symbol->address : 0);
        put(functions, known, key, function);
    }
    define_function(functions->profile, function, source->definition);
    return function;
}

void module_functions_free(struct module_functions *functions)
{
    map_free(&functions->by_symbol);
    map_free(&functions->by_pointer);
    map_free(&functions->by_name);
    map_free(&functions->is_learned);
    map_free(&functions->is_repeated);
    interner_free(&functions->names);
    interner_free(&functions->symbol_names);
    text_free(&functions->spelling);
}
