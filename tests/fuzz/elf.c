/* ELF files: their symbols, and the debug information at each symbol and throughout their code. */
#include "symbols/native/demangle.h"
#include "symbols/native/dwarf_index.h"
#include "symbols/native/elf_details.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { ADDRESSES_PER_SECTION = 16 };

static void look_up(const struct elf_image *image, uint64_t address)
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
