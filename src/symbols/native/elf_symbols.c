/* The symbol tables of an ELF image. */
#include <lzma.h>

#include "base/binary_search.h"
#include "base/limits.h"
#include "symbols/native/elf_details.h"

enum { XZ_STEP_BYTES = 1 << 16 };

static bool is_in_code(Elf *elf, const GElf_Sym *symbol)
{
    GElf_Shdr header;
    return symbol->st_shndx != SHN_UNDEF && symbol->st_shndx < SHN_LORESERVE &&
           gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &header) &&
           (header.sh_flags & SHF_EXECINSTR);
}

/* The versions of a table's symbols, or NULL. */
static Elf_Data *versions_of(Elf *elf, Elf_Scn *table)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; gelf_getshdr(section = elf_nextscn(elf, section), &header);)
        if (header.sh_type == SHT_GNU_versym && header.sh_link == elf_ndxscn(table))
            return elf_getdata(section, NULL);
    return NULL;
}

/* A symbol with a hidden version is kept only for old programs, as cfree() is beside free(). */
static bool is_second_choice(const GElf_Sym *symbol, Elf_Data *versions, int index)
{
    enum { HIDDEN_VERSION = 0x8000 };
    GElf_Versym version;
    return GELF_ST_BIND(symbol->st_info) != STB_GLOBAL ||
           (versions && gelf_getversym(versions, index, &version) && (version & HIDDEN_VERSION));
}

static bool add_table(struct elf_image *image, Elf *elf, Elf_Scn *table)
{
    GElf_Shdr header;
    errno = 0;
    Elf_Data *data = gelf_getshdr(table, &header) ? elf_getdata(table, NULL) : NULL;
    if (!data)
        return !elf_lacked_memory();
    errno = 0;
    Elf_Data *versions = versions_of(elf, table);
    if (!versions && elf_lacked_memory())
        return false;
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(data, i, &entry); i++) {
        int type = GELF_ST_TYPE(entry.st_info);
        bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
        if ((!is_function && type != STT_NOTYPE) || !is_in_code(elf, &entry))
            continue;
        struct elf_symbol symbol = {.address = entry.st_value & ~(uint64_t)image->is_arm32,
                                    .size = entry.st_size,
                                    .name = elf_strptr(elf, header.sh_link, entry.st_name),
                                    .is_label = !is_function,
                                    .is_local = GELF_ST_BIND(entry.st_info) == STB_LOCAL,
                                    .is_second_choice = is_second_choice(&entry, versions, i)};
        bool is_named = symbol.name && *symbol.name && (is_function || *symbol.name != '$');
        /* .symtab spells some exported names with their version, and .dynsym has them without. */
        bool is_versioned = is_named && image->details->dynsym && strchr(symbol.name, '@');
        if (is_named && !is_versioned && !ARRAY_PUSH(&image->symbols, symbol))
            return false;
    }
    return true;
}

/* Damaged data leaves `handle` empty. False when memory runs out. */
static bool expand_xz(const Elf_Data *packed, struct elf_handle *handle)
{
    ARRAY(uint8_t) bytes = {0};
    lzma_stream stream = LZMA_STREAM_INIT;
    lzma_ret status = lzma_stream_decoder(&stream, LIMIT_EXPANDED_BYTES, 0);
    stream.next_in = packed->d_buf;
    stream.avail_in = packed->d_size;
    while (status == LZMA_OK && bytes.count < LIMIT_EXPANDED_BYTES) {
        if (!ARRAY_RESERVE(&bytes, bytes.count + XZ_STEP_BYTES)) {
            status = LZMA_MEM_ERROR;
            break;
        }
        stream.next_out = bytes.items + bytes.count;
        stream.avail_out = XZ_STEP_BYTES;
        status = lzma_code(&stream, LZMA_FINISH);
        bytes.count += XZ_STEP_BYTES - stream.avail_out;
    }
    lzma_end(&stream);
    handle->bytes = (char *)bytes.items;
    if (status != LZMA_STREAM_END)
        return status != LZMA_MEM_ERROR;
    errno = 0;
    handle->elf = elf_memory(handle->bytes, bytes.count);
    return handle->elf || !elf_lacked_memory();
}

/* .gnu_debugdata is a compressed ELF file with the symbols that .dynsym lacks. */
static bool add_mini_debug_info(struct elf_image *image)
{
    struct elf_handle *mini = &image->details->mini_debug_info;
    Elf_Data *packed = elf_rawdata(image->details->gnu_debugdata, NULL);
    if (packed && packed->d_buf && !mini->bytes && !expand_xz(packed, mini))
        return false;
    GElf_Shdr header;
    for (Elf_Scn *table = NULL; gelf_getshdr(table = elf_nextscn(mini->elf, table), &header);)
        if (header.sh_type == SHT_SYMTAB)
            return add_table(image, mini->elf, table);
    return true;
}

static bool add_best_tables(struct elf_image *image)
{
    const struct elf_details *own = image->details;
    const struct elf_details *full =
        !own->symtab && own->debug_file ? own->debug_file->details : own;
    if (full->symtab && !add_table(image, full->file.elf, full->symtab))
        return false;
    /* A .symtab that was stripped with a list of names to keep can hold less than .dynsym. */
    return add_table(image, own->file.elf, own->dynsym) && add_mini_debug_info(image);
}

static int compare_names(const char *first, const char *second)
{
    size_t first_underscores = strspn(first, "_");
    size_t second_underscores = strspn(second, "_");
    if (first_underscores != second_underscores)
        return COMPARE(first_underscores, second_underscores);
    return strcmp(first, second);
}

static int compare_symbols(const void *a, const void *b)
{
    const struct elf_symbol *first = a;
    const struct elf_symbol *second = b;
    if (first->address != second->address)
        return COMPARE(first->address, second->address);
    if (first->is_label != second->is_label)
        return COMPARE(first->is_label, second->is_label);
    if (first->is_second_choice != second->is_second_choice &&
        strspn(first->name, "_") == strspn(second->name, "_"))
        return COMPARE(first->is_second_choice, second->is_second_choice);
    return compare_names(first->name, second->name);
}

static void absorb_alias(struct elf_symbol *kept, const struct elf_symbol *alias)
{
    kept->size = MAX_OF(kept->size, alias->size);
    if (compare_names(alias->name, kept->rival ? kept->rival : kept->name) < 0) {
        kept->rival = alias->name;
        kept->is_rival_local = alias->is_local && alias->is_label;
    }
}

static void drop_aliases(struct elf_image *image)
{
    struct elf_symbol *symbols = image->symbols.items;
    size_t kept = 0;
    for (size_t i = 0; i < image->symbols.count; i++) {
        if (kept > 0 && symbols[kept - 1].address == symbols[i].address)
            absorb_alias(&symbols[kept - 1], &symbols[i]);
        else
            symbols[kept++] = symbols[i];
    }
    image->symbols.count = kept;
}

bool elf_has_full_symbols(const struct elf_image *image)
{
    const struct elf_details *details = image->details;
    return details->symtab || details->mini_debug_info.elf ||
           (details->debug_file && details->debug_file->details->symtab);
}

/* A symbol with no size reaches to the next, unless it is a label inside a function, or the next
 * may have been stripped. */
static uint64_t end_of_symbol(const struct elf_image *image, size_t position, uint64_t covered_end)
{
    const struct elf_symbol *symbol = &image->symbols.items[position];
    if (symbol->size > 0)
        return symbol->address + symbol->size;
    const struct elf_section *section = elf_section_at(image, symbol->address);
    if (!section || symbol->address < covered_end)
        return symbol->address;
    if (!elf_has_full_symbols(image))
        return symbol->address + 1;
    uint64_t next = position + 1 < image->symbols.count ? symbol[1].address : UINT64_MAX;
    return MIN_OF(next, section->address + section->size);
}

/* A caller is looked up just before its return address. A signal handler returns to the very start
 * of these functions, so C libraries and the vDSO put a nop before them. */
static uint64_t start_of_symbol(const struct elf_symbol *symbol)
{
    bool is_signal_return = strcmp(symbol->name, "__restore_rt") == 0 ||
                            strcmp(symbol->name, "__kernel_rt_sigreturn") == 0;
    return symbol->address - (is_signal_return && symbol->address > 0);
}

static bool index_functions(struct elf_image *image)
{
    range_list *functions = &image->details->functions;
    uint64_t covered_end = 0;
    functions->count = 0;
    for (uint32_t i = 0; i < image->symbols.count; i++) {
        uint64_t end = end_of_symbol(image, i, covered_end);
        covered_end = MAX_OF(covered_end, end);
        if (!ranges_add(functions, start_of_symbol(&image->symbols.items[i]), end, i + 1))
            return false;
    }
    ranges_seal(functions, TIE_HIGHEST);
    return true;
}

bool elf_load_symbols(struct elf_image *image)
{
    if (image->details->is_loaded)
        return true;
    image->symbols.count = 0;
    if (!add_best_tables(image))
        return false;
    ARRAY_SORT(&image->symbols, compare_symbols);
    drop_aliases(image);
    image->details->is_loaded = index_functions(image);
    return image->details->is_loaded;
}

const struct elf_symbol *elf_function_at(const struct elf_image *image, uint64_t address)
{
    uint32_t number = ranges_find(&image->details->functions, address);
    return number ? &image->symbols.items[number - 1] : NULL;
}

const struct elf_symbol *elf_symbol_before(const struct elf_image *image, uint64_t address)
{
    return LAST_AT_OR_BEFORE(&image->symbols, address);
}
