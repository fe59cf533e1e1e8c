/* ELF files: their symbols, and the debug information at each symbol and throughout their code. A
 * stack is unwound from each of those addresses, with the file's own bytes as its content. */
#include "symbols/native/demangle.h"
#include "symbols/native/dwarf_index.h"
#include "symbols/native/elf_details.h"
#include "symbols/native/plt_stubs.h"
#include "symbols/native/unwind_table.h"
#include "symbols/unwind/unwind.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { ADDRESSES_PER_SECTION = 16 };

/* Any return address leads back into the file's first section, so that the walk goes on. */
static struct code_place find_code(void *context, uint64_t address)
{
    const struct elf_image *image = context;
    if (!elf_section_at(image, address) && image->sections.count > 0)
        address = image->sections.items[0].address + address % image->sections.items[0].size;
    return (struct code_place){CODE_OF_FILE, image, address};
}

static void unwind_from(struct elf_image *image, uint64_t address)
{
    enum { STACK_START = 0x1000, STACK_BYTES = 256 };
    struct span file = {0};
    file.data = elf_rawfile(image->details->file.elf, &file.size);
    struct stack_snapshot snapshot = {
        .processor = image->details->machine == EM_AARCH64 ? UNWIND_AARCH64 : UNWIND_X86_64,
        .program_counter = address,
        .bytes = span_first(file, STACK_BYTES)};
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        register_set(&snapshot.registers, i, STACK_START + 8 * (i % 7));
    struct frame_rules rules = {0};
    address_list frames = {0};
    unwind_stack(&rules, &snapshot, (struct code_finder){find_code, image}, &frames);
    frame_rules_free(&rules);
    ARRAY_FREE(&frames);
}

static void look_up(struct elf_image *image, uint64_t address)
{
    source_stack stack = {0};
    struct text formatted = {0};
    const struct elf_symbol *symbol = elf_function_at(image, address);
    if (symbol)
        demangle_name(&formatted, symbol->name);
    text_append(&formatted, span_first(elf_code_at(image, address), sizeof(uint32_t)));
    bool ok = dwarf_locate(image, address, &stack);
    for (size_t i = 0; ok && i < stack.count; i++) {
        const struct source_frame *frame = &stack.items[i];
        text_add(&formatted, frame->function ? frame->function : "");
        text_add(&formatted, frame->place.file ? frame->place.file : "");
    }
    const char *target;
    if (elf_plt_target(image, address, &target) && target)
        text_add(&formatted, target);
    struct elf_extent extent;
    if (elf_function_extent(image, address, &extent))
        elf_load_bias(image, (struct elf_mapping){extent.start, extent.end - extent.start});
    unwind_from(image, address);
    text_free(&formatted);
    ARRAY_FREE(&stack);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *bytes = malloc(size + !size);
    if (!bytes)
        return 0;
    memcpy(bytes, data, size);
    elf_version(EV_CURRENT);
    struct error error = {0};
    struct elf_image *image =
        elf_image_new("input", (struct elf_handle){elf_memory(bytes, size), bytes}, &error);
    if (image && elf_load_symbols(image)) {
        for (size_t i = 0; i < image->symbols.count; i++)
            look_up(image, image->symbols.items[i].address);
        for (size_t i = 0; i < image->sections.count * ADDRESSES_PER_SECTION; i++) {
            const struct elf_section *section = &image->sections.items[i / ADDRESSES_PER_SECTION];
            look_up(image, section->address +
                               section->size / ADDRESSES_PER_SECTION * (i % ADDRESSES_PER_SECTION));
        }
    }
    elf_image_free(image);
    return 0;
}
