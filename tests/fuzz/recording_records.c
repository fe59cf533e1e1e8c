/* Checksums and compression keep a fuzzer away from the records of a recording. So this target's
 * input is the records themselves: those of the tables, NEXTPART, and those of the events. */
#include "formats/recording/chunks.h"
#include "tests/fuzz/exercise.h"

#define SEPARATOR "NEXTPART"

static void read_file(struct span file, size_t choice)
{
    const struct symbol_options no_symbols = {0};
    struct read_options options = options_for(choice);
    struct symbols symbols;
    struct input input;
    struct error error = {0};
    struct profile *profile = profile_new("fuzz", NULL);
    input_open_memory(&input, "fuzz", file);
    if (symbols_open(&symbols, &no_symbols, &error) && profile) {
        profile->timeline.is_kept = true;
        if (format_read_input(&(struct reading){&input, profile, &options, &symbols, &error}, NULL))
            exercise(profile, &options, &symbols);
    }
    input_close(&input);
    symbols_close(&symbols);
    profile_free(profile);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct span bytes = {(const char *)data, size};
    struct span tables = span_first(bytes, span_find(bytes, SEPARATOR));
    char *file = NULL;
    size_t file_bytes = 0;
    struct chunk_writer writer = {.stream = open_memstream(&file, &file_bytes)};
    if (!writer.stream || !chunk_write(&writer, CHUNK_TABLES, tables) ||
        !chunk_write(&writer, CHUNK_EVENTS, span_after(bytes, tables.size + strlen(SEPARATOR))) ||
        !chunk_write(&writer, CHUNK_LAST, span_of("")) || fclose(writer.stream) != 0)
        abort();
    chunk_writer_free(&writer);
    read_file((struct span){file, file_bytes}, size);
    free(file);
    return 0;
}
