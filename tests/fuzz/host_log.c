/* Fuzzes the reader of Tradefed's host log. */
#include "tests/fuzz/test_logs.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    exercise_log(host_log_read, (struct span){(const char *)data, size});
    return 0;
}
