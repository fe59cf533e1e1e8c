/* The target for any reader of one file. READER names it. */
#include "tests/fuzz/exercise.h"

#ifndef READER
#define READER folded_reader
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct span bytes = {(const char *)data, size};
    const struct symbol_options no_symbols = {0};
    struct read_options options = options_for(size);
    struct symbols symbols;
    struct input input;
    struct error error = {0};
    struct profile *profile = profile_new("fuzz", NULL);
    if (size % 3 == 0)
        options.needs |= NEED_SYSTEM_INTERVALS | NEED_STATE_TOTALS;
    input_open_memory(&input, "fuzz", bytes);
    if (symbols_open(&symbols, &no_symbols, &error) && profile &&
        READER.probe(span_first(bytes, PROBE_BYTES)) != PROBE_NO) {
        profile->timeline.is_kept = true;
        if (format_read_input(&(struct reading){&input, profile, &options, &symbols, &error},
                              &READER))
            exercise(profile, &options, &symbols);
        else if (error.kind == ERROR_NONE)
            abort();
    }
    input_close(&input);
    symbols_close(&symbols);
    profile_free(profile);
    return 0;
}
