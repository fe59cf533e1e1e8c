/* Fuzzes the reader of the budgets files that the command check takes. */
#include "compare/budgets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct budgets budgets = {0};
    struct error error = {0};
    struct input input;
    input_open_memory(&input, "fuzz", (struct span){(const char *)data, size});
    budgets_read(&budgets, &input, &error);
    budgets_free(&budgets);
    input_close(&input);
    return 0;
}
