/* libdw gives the rules at an address, but not the extent of the entry that they come from. So the
 * two pointers at the start of each entry (FDE) are decoded here, as its CIE says. */
#include "symbols/native/unwind_table.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/binary_search.h"
#include "base/cursor.h"
#include "base/map.h"
#include "symbols/native/dwarf_index.h"
#include "symbols/native/elf_details.h"

enum { FORMAT_BITS = 0x0F, BASE_BITS = 0xF0 };

/* The sources of call frame information, in the order in which they are tried. */
enum frame_source { EH_FRAME, OWN_DEBUG_FRAME, MINI_DEBUG_FRAME, SEPARATE_DEBUG_FRAME, SOURCES };

struct unwind_table {
    bool has_functions;
    ARRAY(struct elf_extent) functions; /* in order of address */
    struct {
        bool is_opened;
        Dwarf *dwarf; /* owns `frames`, if it is not NULL */
        Dwarf_CFI *frames;
    } sources[SOURCES];
};

static struct unwind_table *table_of(const struct elf_image *image)
{
    struct elf_details *details = image->details;
    if (!details->unwind_table)
        details->unwind_table = calloc(1, sizeof *details->unwind_table);
    return details->unwind_table;
}

static struct cursor cursor_between(const uint8_t *start, const uint8_t *end)
{
    return (struct cursor){start, end, false};
}

/* An unknown format sets `overrun`. */
static uint64_t take_encoded(struct cursor *in, unsigned encoding, size_t address_bytes)
{
    switch (encoding & FORMAT_BITS) {
    case DW_EH_PE_absptr:
        return cursor_le(in, address_bytes);
    case DW_EH_PE_udata4:
        return cursor_le32(in);
    case DW_EH_PE_sdata4:
        return (uint64_t)(int32_t)cursor_le32(in);
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return cursor_le(in, 8);
    default:
        in->overrun = true;
        return 0;
    }
}

/* How the entries that share a CIE encode their addresses, or DW_EH_PE_omit if that is unclear. */
static unsigned address_encoding(const Dwarf_CIE *cie, size_t address_bytes)
{
    if (*cie->augmentation != 'z')
        return *cie->augmentation ? DW_EH_PE_omit : DW_EH_PE_absptr;
    struct cursor in = cursor_over(
        (struct span){(const char *)cie->augmentation_data, cie->augmentation_data_size});
    for (const char *letter = cie->augmentation + 1; *letter; letter++) {
        unsigned encoding = strchr("RPL", *letter) ? cursor_u8(&in) : 0;
        if (*letter == 'P')
            take_encoded(&in, encoding, address_bytes);
        if (*letter == 'R')
            return in.overrun ? DW_EH_PE_omit : encoding;
    }
    return DW_EH_PE_absptr;
}

/* `place` is the address of the entry's first pointer. */
static struct elf_extent read_extent(const Dwarf_FDE *entry, unsigned encoding, uint64_t place,
                                     size_t address_bytes)
{
    struct cursor in = cursor_between(entry->start, entry->end);
    uint64_t start = take_encoded(&in, encoding, address_bytes);
    uint64_t size = take_encoded(&in, encoding, address_bytes);
    if ((encoding & BASE_BITS) == DW_EH_PE_pcrel)
        start += place;
    else if ((encoding & BASE_BITS) != DW_EH_PE_absptr)
        in.overrun = true;
    return in.overrun ? (struct elf_extent){0} : (struct elf_extent){start, start + size};
}

static int compare_extents(const void *left, const void *right)
{
    const struct elf_extent *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->end, b->end);
}

static bool list_functions(struct unwind_table *table, const struct elf_image *image)
{
    Elf *elf = image->details->file.elf;
    GElf_Shdr header;
    Elf_Scn *section = image->details->eh_frame;
    Elf_Data *data = gelf_getshdr(section, &header) ? elf_rawdata(section, NULL) : NULL;
    const unsigned char *identity = (const unsigned char *)elf_getident(elf, NULL);
    size_t address_bytes = gelf_getclass(elf) == ELFCLASS64 ? 8 : 4;
    struct map encodings = {0}; /* by the offset of a CIE, plus one */
    Dwarf_CFI_Entry entry;
    bool ok = true;
    for (Dwarf_Off at = 0, next = 0;
         ok && data && data->d_buf &&
         dwarf_next_cfi(identity, data, true, at, &next, &entry) == 0 && next > at;
         at = next) {
        if (dwarf_cfi_cie_p(&entry)) {
            ok = map_put(&encodings, at, address_encoding(&entry.cie, address_bytes) + 1);
            continue;
        }
        uint32_t known = map_get(&encodings, entry.fde.CIE_pointer);
        uint64_t place = header.sh_addr + (uint64_t)(entry.fde.start - (uint8_t *)data->d_buf);
        struct elf_extent extent =
            read_extent(&entry.fde, known ? known - 1 : DW_EH_PE_omit, place, address_bytes);
        if (extent.start < extent.end && elf_section_at(image, extent.start))
            ok = ARRAY_PUSH(&table->functions, extent);
    }
    map_free(&encodings);
    ARRAY_SORT(&table->functions, compare_extents);
    return ok;
}

bool elf_function_extent(const struct elf_image *image, uint64_t address,
                         struct elf_extent *function)
{
    *function = (struct elf_extent){0};
    struct unwind_table *table = table_of(image);
    if (!table || (!table->has_functions && !list_functions(table, image)))
        return false;
    table->has_functions = true;
    const struct elf_extent *found = LAST_AT_OR_BEFORE(&table->functions, address);
    if (found && address < found->end)
        *function = *found;
    return true;
}

/* An entry is the distance to its function in 31 bits, and then how to unwind it. The function ends
 * where the next starts. */
static bool list_arm_functions(const struct elf_image *image, const GElf_Shdr *header,
                               const Elf_Data *data, elf_extent_list *extents)
{
    enum { ENTRY_BYTES = 8, CANNOT_UNWIND = 1 };
    struct elf_extent open = {0};
    for (size_t at = 0; data && data->d_buf && at + ENTRY_BYTES <= data->d_size;
         at += ENTRY_BYTES) {
        const uint8_t *entry = (const uint8_t *)data->d_buf + at;
        uint32_t distance = load_le32(entry) | (load_le32(entry) << 1 & 0x80000000);
        uint32_t start = ((uint32_t)(header->sh_addr + at) + distance) & ~UINT32_C(1);
        open.end = MIN_OF(open.end, start);
        if (open.start < open.end && !ARRAY_PUSH(extents, open))
            return false;
        const struct elf_section *section = elf_section_at(image, start);
        bool is_function = section && load_le32(entry + 4) != CANNOT_UNWIND;
        open = (struct elf_extent){start, is_function ? section->address + section->size : 0};
    }
    return open.start >= open.end || ARRAY_PUSH(extents, open);
}

bool elf_list_function_extents(const struct elf_image *image, elf_extent_list *extents)
{
    struct elf_extent unused;
    bool ok = elf_function_extent(image, 0, &unused);
    const struct unwind_table *table = image->details->unwind_table;
    for (size_t i = 0; ok && i < table->functions.count; i++)
        ok = ARRAY_PUSH(extents, table->functions.items[i]);
    Elf *elf = image->details->file.elf;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         ok && image->is_arm32 && gelf_getshdr(section = elf_nextscn(elf, section), &header);)
        if (header.sh_type == SHT_ARM_EXIDX)
            ok = list_arm_functions(image, &header, elf_rawdata(section, NULL), extents);
    ARRAY_SORT(extents, compare_extents);
    return ok;
}

static bool open_source(struct unwind_table *table, const struct elf_details *details,
                        enum frame_source source)
{
    const struct elf_details *separate = details->debug_file ? details->debug_file->details : NULL;
    Elf *holder = NULL;
    table->sources[source].is_opened = true;
    errno = 0;
    if (source == EH_FRAME && details->eh_frame)
        table->sources[source].frames = dwarf_getcfi_elf(details->file.elf);
    else if (source == OWN_DEBUG_FRAME && details->has_debug_frame)
        holder = details->file.elf;
    else if (source == MINI_DEBUG_FRAME)
        holder = details->mini_debug_info.elf;
    else if (source == SEPARATE_DEBUG_FRAME && separate && separate->has_debug_frame)
        holder = separate->file.elf;
    if (holder)
        table->sources[source].frames = dwarf_open_frames(holder, &table->sources[source].dwarf);
    return table->sources[source].frames || !elf_lacked_memory();
}

bool elf_call_frame(const struct elf_image *image, uint64_t address, Dwarf_Frame **frame)
{
    struct unwind_table *table = table_of(image);
    bool ok = table != NULL;
    for (enum frame_source source = 0; ok && source < SOURCES; source++) {
        ok = table->sources[source].is_opened || open_source(table, image->details, source);
        errno = 0;
        if (dwarf_cfi_addrframe(table->sources[source].frames, address, frame) == 0)
            return true;
        ok = ok && !elf_lacked_memory();
    }
    *frame = NULL;
    return ok;
}

void unwind_table_free(struct unwind_table *table)
{
    if (!table)
        return;
    dwarf_cfi_end(table->sources[EH_FRAME].frames);
    for (size_t i = 0; i < SOURCES; i++)
        dwarf_end(table->sources[i].dwarf);
    ARRAY_FREE(&table->functions);
    free(table);
}
