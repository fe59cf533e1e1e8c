/* The lists of methods in qtrace.dexlist. */
#include "symbols/java/dexlist.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input input;
    struct dexlist_damage damage;
    struct error error = {0};
    input_open_memory(&input, "input", (struct span){(const char *)data, size});
    struct dexlist *list = dexlist_read(&input, &damage, &error);
    const struct dex_methods *methods = list ? dexlist_find(list, "") : NULL;
    for (size_t i = 0; methods && i < methods->count; i++)
        dex_method_at(methods, methods->items[i].offset);
    dexlist_free(list);
    input_close(&input);
    return 0;
}
