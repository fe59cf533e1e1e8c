/* Creates a temporary directory for the files of a qtrace, reads it through the registry of formats
 * as a command would, and removes it. */
#include "tests/unit/support/scratch_trace.h"

#include <unistd.h>

#include "base/path.h"
#include "base/temporary_file.h"
#include "formats/registry.h"
#include "tests/unit/support/test.h"

void scratch_trace_begin(struct scratch_trace *trace)
{
    *trace = (struct scratch_trace){0};
    path_join(&trace->directory, temporary_directory(), "trace-XXXXXX");
    ck_assert_ptr_nonnull(mkdtemp(trace->directory.data));
}

void scratch_trace_put(struct scratch_trace *trace, const char *name, struct span content)
{
    FILE *file = fopen(path_join(&trace->path, trace->directory.data, name), "wb");
    ck_assert(file && fwrite(content.data, 1, content.size, file) == content.size &&
              fclose(file) == 0);
}

struct profile *scratch_trace_read(const struct scratch_trace *trace, struct error *error)
{
    const struct symbol_options no_symbols = {0};
    const struct read_options options = {.needs = NEED_TIMELINE};
    struct symbols symbols;
    assert_ok(symbols_open(&symbols, &no_symbols, error), error);
    struct profile *profile = format_read_path(trace->directory.data, &options, &symbols, error);
    symbols_close(&symbols);
    return profile;
}

static enum walk_choice remove_file(void *context, const char *path, bool is_directory)
{
    (void)context;
    return is_directory || unlink(path) == 0 ? WALK_ON : WALK_FAILED;
}

void scratch_trace_end(struct scratch_trace *trace)
{
    struct error error = {0};
    ck_assert(path_walk(trace->directory.data, remove_file, NULL, &error) &&
              rmdir(trace->directory.data) == 0);
    text_free(&trace->directory);
    text_free(&trace->path);
}
