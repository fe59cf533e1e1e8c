/* The target for a trace directory. An input is its files, with SEPARATOR between them. */
#include <unistd.h>

#include "base/path.h"
#include "base/temporary_file.h"
#include "formats/qtrace/file.h"
#include "tests/fuzz/exercise.h"

#define SEPARATOR "NEXTFILE"

/* A few bytes can rightly stand for billions of executions, which would only time the fuzzer out.
 */
enum { MOST_REPEATS = 100000 };

static bool is_quick(struct span executions)
{
    struct cursor cursor = cursor_over(executions);
    uint64_t total = 0;
    while (!cursor.overrun && total <= MOST_REPEATS) {
        qtrace_unsigned(&cursor);
        qtrace_unsigned(&cursor);
        uint64_t repeats = qtrace_unsigned(&cursor);
        total += MIN_OF(repeats, UINT32_MAX);
        if (repeats > 0)
            qtrace_unsigned(&cursor);
    }
    return total <= MOST_REPEATS;
}

static void read_trace(const char *directory, size_t size)
{
    const char *root = "testdata/qtrace-bare/symbols";
    const struct symbol_options names = {.directories = {&root, 1, 1},
                                         .kernel = "testdata/qtrace-bare/symbols/kernel"};
    const struct read_options options = options_for(size);
    struct symbols symbols;
    struct error error = {0};
    if (!symbols_open(&symbols, &names, &error))
        abort();
    struct profile *profile = format_read_path(directory, &options, &symbols, &error);
    if (profile)
        exercise(profile, &options, &symbols);
    profile_free(profile);
    symbols_close(&symbols);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"qtrace.bb",  "qtrace.static", "qtrace.exc",
                                        "qtrace.pid", "qtrace.method", "qtrace.insn"};
    struct span rest = {(const char *)data, size};
    struct text directory = {0};
    struct text path = {0};
    if (!is_quick(span_first(rest, span_find(rest, SEPARATOR))))
        return 0;
    path_join(&directory, temporary_directory(), "tracemill-fuzz-XXXXXX");
    if (!mkdtemp(directory.data))
        abort();
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct span content = span_first(rest, span_find(rest, SEPARATOR));
        FILE *file = fopen(path_join(&path, directory.data, names[i]), "wb");
        if (!file)
            abort();
        if (content.size > 0)
            fwrite(content.data, 1, content.size, file);
        fclose(file);
        rest = span_after(rest, content.size + strlen(SEPARATOR));
    }
    read_trace(directory.data, size);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        unlink(path_join(&path, directory.data, names[i]));
    rmdir(directory.data);
    text_free(&directory);
    text_free(&path);
    return 0;
}
