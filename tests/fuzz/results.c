#include "analysis/testrun/catalog.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct catalog catalog = {0};
    struct error error = {0};
    struct input input;
    input_open_memory(&input, "fuzz", (struct span){(const char *)data, size});
    catalog_read_results(&catalog, &input, &error);
    catalog_free(&catalog);
    input_close(&input);
    return 0;
}
