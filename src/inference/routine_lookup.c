/* Picks the symbol that owns an address, among functions, labels and gaps. */
#include "inference/routine_lookup.h"

#include "arch/arch.h"
#include "arch/arm_linux.h"
#include "base/attributes.h"
#include "base/binary_search.h"

enum routine_role routine_role_of(const char *name)
{
    static const struct {
        const char *name; /* without its leading underscores */
        enum routine_role role;
    } known[] = {
        {"setjmp", ROLE_SETJMP},
        {"sigsetjmp", ROLE_SETJMP},
        {"Unwind_RaiseException", ROLE_RAISE},
        {"Unwind_Resume_or_Rethrow", ROLE_RAISE},
        {"Unwind_Resume", ROLE_RESUME},
        {"cxa_end_cleanup", ROLE_RESUME},
        {"Unwind_Find_FDE", ROLE_FIND_FRAME},
        {"gnu_Unwind_Find_exidx", ROLE_FIND_FRAME},
        {"search_EIT_table", ROLE_FIND_FRAME},
        {"unw_init_local", ROLE_BEGIN_PASS},
        {"unw_get_proc_info", ROLE_READ_FRAME},
    };
    for (size_t i = 0; name && i < COUNT_OF(known); i++)
        if (strcmp(name + strspn(name, "_"), known[i].name) == 0)
            return known[i].role;
    return ROLE_NONE;
}

static bool covers(const struct elf_symbol *symbol, uint64_t address)
{
    return address - symbol->address < symbol->size;
}

/* A label counts only outside every function. The kernel's assembly code has local labels for
 * whole routines; elsewhere those are the heads of loops. */
static const struct elf_symbol *owner_before(const struct elf_image *image, uint64_t address,
                                             uint64_t section_start, bool is_kernel)
{
    const struct elf_symbol *last = elf_symbol_before(image, address);
    const struct elf_symbol *label = NULL;
    for (size_t i = last ? (size_t)(last - image->symbols.items) + 1 : 0; i-- > 0;) {
        const struct elf_symbol *symbol = &image->symbols.items[i];
        if (symbol->address < section_start)
            break;
        if (!symbol->is_label)
            return label && !covers(symbol, label->address) ? label : symbol;
        if (!label && (is_kernel || !symbol->is_local))
            label = symbol;
    }
    return label;
}

struct routine_name routine_in_image(const struct elf_image *image, uint64_t address,
                                     bool is_kernel)
{
    const struct elf_section *section = image ? LAST_AT_OR_BEFORE(&image->sections, address) : NULL;
    if (!section || address - section->address >= section->size)
        return (struct routine_name){ROUTINE_UNNAMED,
                                     section ? section->address + section->size : 0, NULL};
    if (elf_is_plt(section))
        return (struct routine_name){ROUTINE_STUB, section->address, section->name};
    const struct elf_symbol *symbol = owner_before(image, address, section->address, is_kernel);
    /* A kernel is never partly stripped: what follows a symbol's end is a tail that routines share.
     */
    if (symbol && (symbol->size == 0 || covers(symbol, address) || is_kernel))
        return (struct routine_name){arch_is_stub_name(symbol->name) ? ROUTINE_STUB
                                                                     : ROUTINE_FUNCTION,
                                     symbol->address, symbol->name};
    return (struct routine_name){ROUTINE_UNNAMED,
                                 symbol ? symbol->address + symbol->size : section->address, NULL};
}

struct routine_name routine_in_vector_page(uint64_t address)
{
    static const enum routine_kind kinds[] = {[VECTOR_PAGE_VECTORS] = ROUTINE_VECTORS,
                                              [VECTOR_PAGE_SIGNAL_RETURN] = ROUTINE_SIGNAL_RETURN,
                                              [VECTOR_PAGE_HELPER] = ROUTINE_FUNCTION};
    struct vector_page_code code = arm_vector_page_code(address);
    return (struct routine_name){kinds[code.use], code.start, code.name};
}
