/* Reads an ELF file's build id, sections and segments with libelf. It also decides whether a
 * recorded mapping fits the file, and works out the load bias from that mapping. */
#include "symbols/native/elf_image.h"

#include <elfutils/libdwelf.h>

#include "base/binary_search.h"
#include "symbols/native/dwarf_index.h"
#include "symbols/native/elf_details.h"
#include "symbols/native/unwind_table.h"

void elf_handle_close(struct elf_handle *handle)
{
    elf_end(handle->elf);
    free(handle->bytes);
    *handle = (struct elf_handle){0};
}

/* Whether the program headers were rewritten when the code was taken out, as by objcopy
 * --only-keep-debug. That keeps the address and size of each segment, but not its offset. */
static bool has_lost_offsets(const struct elf_image *image)
{
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(image->details->file.elf, i, &header); i++)
        if (header.p_type == PT_LOAD && (header.p_flags & PF_X) && header.p_filesz < header.p_memsz)
            return !image->details->has_code;
    return false;
}

/* A lost offset is worked out as linkers choose it: the first after the previous segment that
 * agrees with the address modulo the alignment. */
static bool read_segments(struct elf_image *image)
{
    uint64_t previous_end = 0;
    GElf_Phdr header;
    image->details->has_lost_offsets = has_lost_offsets(image);
    for (int i = 0; gelf_getphdr(image->details->file.elf, i, &header); i++) {
        /* The tool that prelinked Android's linker leaves an empty segment after the headers. */
        if (header.p_type == PT_LOAD && header.p_memsz == 0)
            previous_end = MAX_OF(previous_end, header.p_offset);
        if (header.p_type != PT_LOAD || header.p_memsz == 0)
            continue;
        struct elf_segment segment = {header.p_offset, header.p_vaddr, header.p_memsz,
                                      (header.p_flags & PF_X) != 0};
        if (image->details->has_lost_offsets)
            segment.offset =
                previous_end + (segment.address - previous_end) % MAX_OF(header.p_align, 1U);
        previous_end = segment.offset + segment.memory_bytes;
        if (!ARRAY_PUSH(&image->segments, segment))
            return false;
    }
    return true;
}

static int compare_sections(const void *a, const void *b)
{
    const struct elf_section *first = a;
    const struct elf_section *second = b;
    return COMPARE(first->address, second->address);
}

static bool add_code_section(struct elf_image *image, Elf_Scn *section, const GElf_Shdr *header,
                             const char *name)
{
    struct elf_section added = {.address = header->sh_addr, .size = header->sh_size, .name = name};
    Elf_Data *data = header->sh_type == SHT_NOBITS ? NULL : elf_rawdata(section, NULL);
    if (data && data->d_buf) {
        added.code = (struct span){data->d_buf, data->d_size};
        image->details->has_code = true;
    }
    return ARRAY_PUSH(&image->sections, added);
}

static void remember_section(struct elf_details *details, Elf_Scn *section, unsigned type,
                             const char *name)
{
    if (type == SHT_SYMTAB)
        details->symtab = section;
    else if (type == SHT_DYNSYM)
        details->dynsym = section;
    else if (strcmp(name, ".gnu_debugdata") == 0)
        details->gnu_debugdata = section;
    else if (strcmp(name, ".gnu_debuglink") == 0)
        details->has_debuglink = true;
    else if (strcmp(name, ".debug_line") == 0 || strcmp(name, ".zdebug_line") == 0)
        details->debug_line = section;
    else if (strcmp(name, ".debug_rnglists") == 0 || strcmp(name, ".zdebug_rnglists") == 0)
        details->debug_rnglists = section;
    else if (strcmp(name, ".eh_frame") == 0)
        details->eh_frame = section;
    else if (strcmp(name, ".debug_frame") == 0 || strcmp(name, ".zdebug_frame") == 0)
        details->has_debug_frame = true;
}

static bool read_sections(struct elf_image *image)
{
    Elf *elf = image->details->file.elf;
    size_t names = SHN_UNDEF;
    elf_getshdrstrndx(elf, &names);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; gelf_getshdr(section = elf_nextscn(elf, section), &header);) {
        const char *name = elf_strptr(elf, names, header.sh_name);
        name = name ? name : "";
        bool is_code = (header.sh_flags & SHF_EXECINSTR) && header.sh_size > 0;
        if (is_code && !add_code_section(image, section, &header, name))
            return false;
        if (header.sh_type != SHT_NOBITS)
            remember_section(image->details, section, header.sh_type, name);
    }
    ARRAY_SORT(&image->sections, compare_sections);
    return true;
}

static bool read_identity(struct elf_image *image, const char *host_path)
{
    struct elf_details *details = image->details;
    const void *bytes;
    ssize_t size = dwelf_elf_gnu_build_id(details->file.elf, &bytes);
    for (ssize_t i = 0; i < size; i++)
        text_printf(&details->build_id, "%02x", ((const uint8_t *)bytes)[i]);
    text_add(&details->host_path, host_path);
    image->build_id = text_string(&details->build_id);
    image->host_path = text_string(&details->host_path);
    return !details->build_id.failed && !details->host_path.failed;
}

static bool read_layout(struct elf_image *image, const char *host_path, struct error *error)
{
    Elf *elf = image->details->file.elf;
    GElf_Ehdr header;
    if (elf_kind(elf) != ELF_K_ELF || !gelf_getehdr(elf, &header))
        return error_set(error, ERROR_INPUT, "it is not an ELF file");
    if (header.e_shoff != 0 && !elf_nextscn(elf, NULL))
        return error_set(error, ERROR_INPUT, "it is cut short: its table of sections is missing");
    if (header.e_ident[EI_DATA] != ELFDATA2LSB)
        return error_set(error, ERROR_INPUT, "it is big-endian, which Android never is");
    if (header.e_type == ET_REL)
        return error_set(error, ERROR_INPUT, "it is not linked, so its code has no addresses");
    image->details->machine = header.e_machine;
    image->entry = header.e_entry;
    image->is_arm32 = header.e_machine == EM_ARM;
    image->has_fixed_address = header.e_type == ET_EXEC;
    return (read_identity(image, host_path) && read_sections(image) && read_segments(image)) ||
           error_no_memory(error);
}

struct elf_image *elf_image_new(const char *host_path, struct elf_handle file, struct error *error)
{
    struct elf_image *image = calloc(1, sizeof *image);
    if (!image || !(image->details = calloc(1, sizeof *image->details))) {
        free(image);
        elf_handle_close(&file);
        error_no_memory(error);
        return NULL;
    }
    image->details->file = file;
    if (read_layout(image, host_path, error))
        return image;
    elf_image_free(image);
    return NULL;
}

void elf_image_free(struct elf_image *image)
{
    if (!image)
        return;
    struct elf_details *details = image->details;
    dwarf_index_free(details->dwarf);
    unwind_table_free(details->unwind_table);
    ARRAY_FREE(&details->got_slots);
    ARRAY_FREE(&details->functions);
    elf_handle_close(&details->mini_debug_info);
    elf_handle_close(&details->file);
    text_free(&details->host_path);
    text_free(&details->build_id);
    free(details);
    ARRAY_FREE(&image->segments);
    ARRAY_FREE(&image->sections);
    ARRAY_FREE(&image->symbols);
    free(image);
}

const struct elf_section *elf_section_at(const struct elf_image *image, uint64_t address)
{
    const struct elf_section *section = LAST_AT_OR_BEFORE(&image->sections, address);
    return section && address - section->address < section->size ? section : NULL;
}

bool elf_is_plt(const struct elf_section *section)
{
    return span_starts_with(span_of(section->name), ".plt") || strcmp(section->name, ".iplt") == 0;
}

struct span elf_code_at(const struct elf_image *image, uint64_t address)
{
    const struct elf_section *section = elf_section_at(image, address);
    return section ? span_after(section->code, (size_t)(address - section->address)) : span_of("");
}

/* The size of a page if the mapping is exactly the pages of the segment, or else 0. A loader maps
 * the first segment with the length of all of them, and then replaces the others. Android's may
 * extend a segment to the start of the next. */
static uint64_t page_bytes_that_fit(const struct elf_image *image, size_t position,
                                    struct elf_mapping mapping)
{
    static const uint64_t page_sizes[] = {4 << 10, 16 << 10, 64 << 10};
    const struct elf_segment *segment = &image->segments.items[position];
    const struct elf_segment *last = position == 0 ? &ARRAY_LAST(&image->segments) : segment;
    for (size_t i = 0; segment->is_executable && i < COUNT_OF(page_sizes); i++) {
        uint64_t page = page_sizes[i];
        uint64_t end = segment->address - segment->address % page + mapping.bytes;
        bool ends_alike =
            end - (segment->address + segment->memory_bytes) < page ||
            end - (last->address + last->memory_bytes) < page ||
            (position + 1 < image->segments.count && segment[1].address - end < page &&
             end >= segment->address + segment->memory_bytes);
        bool starts_alike = image->details->has_lost_offsets
                                ? mapping.offset % page == 0
                                : mapping.offset == segment->offset - segment->offset % page;
        if (mapping.bytes > 0 && mapping.bytes % page == 0 && starts_alike && ends_alike)
            return page;
    }
    return 0;
}

bool elf_fits_mapping(const struct elf_image *image, struct elf_mapping mapping)
{
    for (size_t i = 0; i < image->segments.count; i++)
        if (page_bytes_that_fit(image, i, mapping))
            return true;
    return false;
}

uint64_t elf_load_bias(const struct elf_image *image, struct elf_mapping mapping)
{
    const struct elf_segment *found = NULL;
    for (size_t i = 0; i < image->segments.count; i++) {
        const struct elf_segment *segment = &image->segments.items[i];
        uint64_t page = page_bytes_that_fit(image, i, mapping);
        if (page)
            return segment->address - segment->address % page - mapping.offset;
        if (segment->is_executable &&
            (!found || found->offset + found->memory_bytes <= mapping.offset))
            found = segment;
    }
    return found ? found->address - found->offset : 0;
}

/* Recorders pad a build id with zeros to 20 bytes, or cut it to that length. */
static bool is_same_build(const char *a, const char *b)
{
    enum { RECORDED_DIGITS = 40 };
    size_t shared = MIN_OF(strlen(a), strlen(b));
    const char *rest = a[shared] ? a + shared : b + shared;
    return shared > 0 && strncmp(a, b, shared) == 0 &&
           (shared == RECORDED_DIGITS || rest[strspn(rest, "0")] == '\0');
}

bool elf_check_build(const struct elf_image *image, const char *build_id, struct text *diagnosis)
{
    if (!*build_id || is_same_build(build_id, image->build_id))
        return true;
    if (diagnosis)
        text_printf(diagnosis, "%s: %s%s\n", image->host_path,
                    *image->build_id ? HAS_OTHER_BUILD_ID : "it has no build id", image->build_id);
    return false;
}

bool elf_has_lines(const struct elf_image *image)
{
    const struct elf_image *debug_file = image->details->debug_file;
    return image->details->debug_line || (debug_file && debug_file->details->debug_line);
}
