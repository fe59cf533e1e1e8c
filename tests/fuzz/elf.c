/* ELF files: their symbols, and the debug information at each symbol. */
#include "symbols/native/dwarf_index.h"
#include "symbols/native/elf_details.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *bytes = malloc(size + 1);
    if (!bytes)
        return 0;
    memcpy(bytes, data, size);
    elf_version(EV_CURRENT);
    struct error error = {0};
    struct elf_image *image =
        elf_image_new("input", (struct elf_handle){elf_memory(bytes, size), bytes}, &error);
    source_stack stack = {0};
    if (image && elf_load_symbols(image))
        for (size_t i = 0; i < image->symbols.count; i++)
            dwarf_locate(image, image->symbols.items[i].address, &stack);
    ARRAY_FREE(&stack);
    elf_image_free(image);
    return 0;
}
