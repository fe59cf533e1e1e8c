/* Finds the name that the old tools give to an address, with their names for fixed places. */
#include "classic/nearest_symbol.h"

#include "base/binary_search.h"

#define VECTOR_PAGE 0xFFFF0000U
#define BOOT_STUB_END 0x14U

/* Code that is in no file: the emulator's boot stub, and the page that Linux fills as it starts. */
static const struct fixed_place {
    uint64_t address;
    const char *name, *path;
} fixed_places[] = {
    {0, "(bootloader_start)", "(bootloader)"},
    {BOOT_STUB_END, "(bootloader_end)", "(bootloader)"},
    {VECTOR_PAGE, "(vector_start)", "(exception vectors)"},
    {VECTOR_PAGE + 0x500, "(vector_end)", "(exception vectors)"},
    {VECTOR_PAGE + 0xF80, "(kuser_atomic_inc)", "(atomic ops)"},
    {VECTOR_PAGE + 0xFA0, "(kuser_atomic_dec)", "(atomic ops)"},
    {VECTOR_PAGE + 0xFC0, "(kuser_cmpxchg)", "(atomic ops)"},
    {VECTOR_PAGE + 0xFE0, "(kuser_get_tls)", "(atomic ops)"},
};

static struct nearest_symbol fixed_symbol(uint32_t address)
{
    const struct fixed_place *place = fixed_places + COUNT_OF(fixed_places) - 1;
    while (place->address > address)
        place--;
    return (struct nearest_symbol){place->name, place->path, (uint32_t)place->address,
                                   address - (uint32_t)place->address, GROUP_KERNEL};
}

/* Local labels count only in the kernel, where they name its routines in assembly code. A section
 * that starts with no symbol goes by its own name. */
static void name_from_image(struct nearest_symbol *nearest, const struct elf_image *image,
                            uint32_t address)
{
    const struct elf_symbol *symbol = elf_symbol_before(image, address);
    while (symbol && symbol->is_label && symbol->is_local && nearest->group != GROUP_KERNEL)
        symbol = symbol > image->symbols.items ? symbol - 1 : NULL;
    const struct elf_section *section = LAST_AT_OR_BEFORE(&image->sections, address);
    if (section && (!symbol || symbol->address < section->address)) {
        nearest->name = section->name;
        nearest->address = (uint32_t)section->address;
    } else if (symbol) {
        bool has_rival =
            symbol->rival && (!symbol->is_rival_local || nearest->group == GROUP_KERNEL);
        nearest->name = has_rival ? symbol->rival : symbol->name;
        nearest->address = (uint32_t)symbol->address;
    }
}

/* A program is the file that is mapped first after an exec. */
static enum code_group group_of(const struct block_locator *locator,
                                const struct guest_address_space *space,
                                const struct guest_file *file, uint32_t address)
{
    if (file == locator->kernel)
        return GROUP_KERNEL;
    const struct guest_mapping *mapping = space ? space_mapping_at(space, address) : NULL;
    bool is_program = mapping ? *mapping->program : !file->image || file->image->has_fixed_address;
    return is_program ? GROUP_PROGRAM : GROUP_LIBRARIES;
}

/* Until the kernel has started a program, low addresses are its own, with paging still off. */
static bool is_booting(const struct block_locator *locator, const struct guest_address_space *space,
                       uint32_t address)
{
    return space && space->mappings.count == 0 && address < locator->kernel_start;
}

struct nearest_symbol nearest_symbol_of(struct block_locator *locator,
                                        const struct guest_address_space *space,
                                        uint32_t block_number)
{
    uint32_t address = locator->table->blocks.items[block_number].address;
    const struct added_symbol *added = space ? space_symbol_at(space, address) : NULL;
    if (address < BOOT_STUB_END || address >= VECTOR_PAGE ||
        (!added && is_booting(locator, space, address)))
        return fixed_symbol(address);
    struct block_location location = locate_block(locator, space, block_number);
    const struct guest_file *file = location.file;
    struct nearest_symbol nearest = {.name = UNKNOWN_NAME,
                                     .path = file == locator->anonymous ? UNKNOWN_NAME : file->path,
                                     .group = group_of(locator, space, file, address)};
    if (file == locator->kernel && file->image)
        nearest.path = file->image->host_path;
    if (file->image) {
        name_from_image(&nearest, file->image, address - location.bias);
    } else if (added && file != locator->kernel) {
        nearest.name = added->name;
        nearest.address = added->address - location.bias;
    }
    nearest.offset = address - location.bias - nearest.address;
    return nearest;
}
