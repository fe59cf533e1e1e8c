#include "formats/qtrace/stacks/naming.h"

#include <fnmatch.h>

#include "base/by_address.h"

/* What GNU ld, gold, lld and libgcc call the code that only passes a call on. */
static bool is_stub_name(const char *name)
{
    static const char *const patterns[] = {
        "__*_veneer",    "__*_from_arm",    "__*_from_thumb", "__*_change_to_arm",
        "__ARM*Thunk_*", "__Thumb*Thunk_*", "_call_via_*",    "_interwork_call_via_*",
    };
    for (size_t i = 0; name[0] == '_' && i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return false;
}

static bool covers(const struct elf_symbol *symbol, uint32_t address)
{
    return address - symbol->address < symbol->size;
}

/* A label counts only outside every function. The kernel's assembly code has local labels for
 * whole routines; elsewhere those are the heads of loops. */
static const struct elf_symbol *owner_before(const struct elf_image *image, uint32_t address,
                                             uint64_t section_start, bool is_kernel)
{
    const struct elf_symbol *last = elf_symbol_before(image, address);
    const struct elf_symbol *label = NULL;
    for (size_t i = last ? (size_t)(last - image->symbols.items) + 1 : 0; i-- > 0;) {
        const struct elf_symbol *symbol = &image->symbols.items[i];
        if (symbol->address < section_start)
            break;
        if (!symbol->is_label)
            return label && !covers(symbol, (uint32_t)label->address) ? label : symbol;
        if (!label && (is_kernel || !symbol->is_local))
            label = symbol;
    }
    return label;
}

struct stretch stretch_in_image(const struct elf_image *image, uint32_t address, bool is_kernel)
{
    const struct elf_section *section = image ? LAST_AT_OR_BEFORE(&image->sections, address) : NULL;
    if (!section || address - section->address >= section->size)
        return (struct stretch){ROUTINE_UNNAMED,
                                section ? (uint32_t)(section->address + section->size) : 0, NULL};
    if (strcmp(section->name, ".plt") == 0 || strcmp(section->name, ".iplt") == 0)
        return (struct stretch){ROUTINE_STUB, (uint32_t)section->address, section->name};
    const struct elf_symbol *symbol = owner_before(image, address, section->address, is_kernel);
    /* A kernel is never partly stripped: what follows a symbol's end is a tail that routines share.
     */
    if (symbol && (symbol->size == 0 || covers(symbol, address) || is_kernel))
        return (struct stretch){is_stub_name(symbol->name) ? ROUTINE_STUB : ROUTINE_FUNCTION,
                                (uint32_t)symbol->address, symbol->name};
    return (struct stretch){ROUTINE_UNNAMED,
                            (uint32_t)(symbol ? symbol->address + symbol->size : section->address),
                            NULL};
}

struct stretch stretch_in_vector_page(uint32_t address)
{
    static const struct stretch page[] = {
        {ROUTINE_VECTORS, VECTORS_START, "(exception)"},
        {ROUTINE_SIGNAL_RETURN, 0xFFFF0500, "(signal)"},
        {ROUTINE_FUNCTION, 0xFFFF0F60, "cmpxchg64"},
        {ROUTINE_FUNCTION, 0xFFFF0FA0, "memory_barrier"},
        {ROUTINE_FUNCTION, 0xFFFF0FC0, "cmpxchg"},
        {ROUTINE_FUNCTION, 0xFFFF0FE0, "get_tls"},
        {ROUTINE_VECTORS, 0xFFFF1000, "(exception)"}, /* the entry stubs, from Linux 3.11 on */
    };
    size_t i = COUNT_OF(page) - 1;
    while (i > 0 && page[i].start > address)
        i--;
    return page[page[i].kind == ROUTINE_VECTORS ? 0 : i];
}
