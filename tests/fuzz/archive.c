/* The target for what lies around recordings: compression, UTF-16, added CRs, zip and tar. */
#include "base/decode.h"
#include "formats/archive/contents.h"
#include "tests/fuzz/exercise.h"

static void read_next(struct archive_contents *contents, struct read_options *options,
                      struct symbols *symbols)
{
    struct error error = {0};
    struct profile *profile = profile_new("fuzz", NULL);
    if (!profile)
        abort();
    profile->timeline.is_kept = true;
    if (archive_read_next(contents, &(struct reading){NULL, profile, options, symbols, &error}))
        exercise(profile, options, symbols);
    else if (error.kind == ERROR_NONE)
        abort();
    profile_free(profile);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct symbol_options no_symbols = {0};
    struct read_options options = options_for(size);
    struct archive_contents contents = {0};
    struct symbols symbols;
    struct input input;
    struct error error = {0};
    input_open_memory(&input, "fuzz", (struct span){(const char *)data, size});
    input_decode(&input);
    bool ok = symbols_open(&symbols, &no_symbols, &error) &&
              archive_contents_open(&contents, &input, &error);
    while (ok && contents.read_count < contents.recordings.count)
        read_next(&contents, &options, &symbols);
    if (!ok && error.kind == ERROR_NONE)
        abort();
    archive_contents_close(&contents);
    input_close(&input);
    symbols_close(&symbols);
    return 0;
}
