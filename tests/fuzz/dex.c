/* Dex files, bare or within an archive: their methods, and the lines of each. */
#include "symbols/java/dex_archive.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct dex_archive archive;
    struct error error = {0};
    bool ok = dex_archive_read(&archive, (struct span){(const char *)data, size}, &error);
    for (size_t part = 0; ok && part < archive.count; part++) {
        const struct dex_file *dex = &archive.items[part].dex;
        for (size_t i = 0; i < dex->methods.count; i++) {
            const struct dex_method *method = &dex->methods.items[i];
            dex_line_at(dex, method, method->offset + method->size / 2);
        }
    }
    dex_archive_free(&archive);
    return 0;
}
