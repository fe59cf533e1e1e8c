/* Fuzzes the reader of test results in CTS and JUnit XML. */
#include "testrun/test_results.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct test_results results = {0};
    struct error error = {0};
    struct input input;
    input_open_memory(&input, "fuzz", (struct span){(const char *)data, size});
    test_results_read_results(&results, &input, &error);
    test_results_free(&results);
    input_close(&input);
    return 0;
}
