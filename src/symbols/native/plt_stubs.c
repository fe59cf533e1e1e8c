/* A stub jumps through a slot of the GOT, and the relocation for that slot names the function. */
#include "symbols/native/plt_stubs.h"

#include "base/binary_search.h"
#include "base/cursor.h"
#include "symbols/native/elf_details.h"

/* x86_64_slot() and aarch64_slot() return the address of a stub's GOT slot, or 0. `at` is an offset
 * in the section. */

static uint64_t x86_64_slot(const struct elf_section *section, size_t at)
{
    static const char indirect_jump[] = "\xFF\x25";
    /* The jump may follow endbr64, a bnd prefix, or the load of the stub's index. */
    static const size_t jump_offsets[] = {0, 1, 4, 5, 6, 10};
    enum { JUMP_BYTES = 6 };
    bool is_compact =
        strcmp(section->name, ".plt.got") == 0 && span_starts_with(section->code, indirect_jump);
    size_t stub_bytes = is_compact ? 8 : 16;
    size_t start = at - at % stub_bytes;
    struct span stub = span_first(span_after(section->code, start), stub_bytes);
    for (size_t i = 0; i < COUNT_OF(jump_offsets); i++) {
        struct span jump = span_after(stub, jump_offsets[i]);
        if (jump.size >= JUMP_BYTES && span_starts_with(jump, indirect_jump))
            return section->address + start + jump_offsets[i] + JUMP_BYTES +
                   (uint64_t)(int32_t)load_le32((const uint8_t *)jump.data + 2);
    }
    return 0;
}

static uint32_t word_at(const struct elf_section *section, size_t at)
{
    struct cursor in = cursor_over(span_after(section->code, at));
    return cursor_le32(&in);
}

/* A stub is "adrp x16, page; ldr x17, [x16, #offset]; ...", perhaps after "bti c". */
static uint64_t aarch64_slot(const struct elf_section *section, size_t at)
{
    static const uint32_t bti_c = 0xD503245F;
    enum { LONGEST_STUB_WORDS = 6, PAGE_BYTES = 4096 };
    at -= at % 4;
    at += word_at(section, at) == bti_c ? 4 : 0;
    for (size_t back = 0; back < LONGEST_STUB_WORDS && 4 * back <= at; back++) {
        size_t start = at - 4 * back;
        uint32_t adrp = word_at(section, start), ldr = word_at(section, start + 4);
        if ((adrp & 0x9F00001F) != 0x90000010 || (ldr & 0xFFC003FF) != 0xF9400211)
            continue;
        uint64_t pages = (adrp >> 5 & 0x7FFFF) << 2 | (adrp >> 29 & 3);
        pages = (pages ^ 0x100000) - 0x100000;
        return ((section->address + start) / PAGE_BYTES + pages) * PAGE_BYTES +
               (uint64_t)(ldr >> 10 & 0xFFF) * 8;
    }
    return 0;
}

/* A relocation without a symbol may give the address of a function that picks an implementation. */
static const char *target_of(const struct elf_image *image, const GElf_Rela *relocation)
{
    const struct elf_details *details = image->details;
    uint64_t type = GELF_R_TYPE(relocation->r_info);
    if (type == (details->machine == EM_X86_64 ? R_X86_64_IRELATIVE : R_AARCH64_IRELATIVE)) {
        const struct elf_symbol *chooser = elf_function_at(image, (uint64_t)relocation->r_addend);
        return chooser ? chooser->name : NULL;
    }
    GElf_Shdr header;
    GElf_Sym symbol;
    if (GELF_R_SYM(relocation->r_info) == 0 || !gelf_getshdr(details->dynsym, &header) ||
        !gelf_getsym(elf_getdata(details->dynsym, NULL), (int)GELF_R_SYM(relocation->r_info),
                     &symbol))
        return NULL;
    return elf_strptr(details->file.elf, header.sh_link, symbol.st_name);
}

static int compare_slots(const void *left, const void *right)
{
    const struct got_slot *a = left, *b = right;
    return a->address != b->address ? COMPARE(a->address, b->address) : strcmp(a->name, b->name);
}

static bool list_slots(const struct elf_image *image)
{
    struct elf_details *details = image->details;
    GElf_Shdr header;
    GElf_Rela relocation;
    for (Elf_Scn *section = NULL;
         gelf_getshdr(section = elf_nextscn(details->file.elf, section), &header);) {
        bool is_dynamic = header.sh_type == SHT_RELA && (header.sh_flags & SHF_ALLOC);
        Elf_Data *data = is_dynamic ? elf_getdata(section, NULL) : NULL;
        for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
            struct got_slot slot = {relocation.r_offset, target_of(image, &relocation)};
            if (slot.name && *slot.name && !ARRAY_PUSH(&details->got_slots, slot))
                return false;
        }
    }
    ARRAY_SORT(&details->got_slots, compare_slots);
    details->has_got_slots = true;
    return true;
}

bool elf_plt_target(const struct elf_image *image, uint64_t address, const char **name)
{
    struct elf_details *details = image->details;
    const struct elf_section *section = elf_section_at(image, address);
    uint64_t slot_address = 0;
    *name = NULL;
    if (!section || !elf_is_plt(section))
        return true;
    if (details->machine == EM_X86_64)
        slot_address = x86_64_slot(section, (size_t)(address - section->address));
    else if (details->machine == EM_AARCH64)
        slot_address = aarch64_slot(section, (size_t)(address - section->address));
    if (slot_address != 0 && !details->has_got_slots && !list_slots(image))
        return false;
    const struct got_slot *slot = LAST_AT_OR_BEFORE(&details->got_slots, slot_address);
    if (slot && slot->address == slot_address)
        *name = slot->name;
    return true;
}
