/* Opens the files of a trace, and reads the long forms of their varints. */
#include "formats/qtrace/file.h"

#include <inttypes.h>

#include "base/crlf.h"
#include "base/decode.h"
#include "base/path.h"
#include "base/quantity.h"

/* Nothing in these files shows a stray byte for sure, so the number of line ends has to decide.
 * Every qtrace.static has many. If it has come through a terminal, so have the small files. */
static void undo_crlf(struct qtrace_file *file, const char *directory)
{
    enum { CONVINCING_LINE_ENDS = 6 };
    if (!crlf_is_suspected(&file->input) || strcmp(file->name, "qtrace.dexlist") == 0)
        return;
    struct crlf_test test = {.convincing_count = CONVINCING_LINE_ENDS};
    char path[PATH_MAX];
    struct input blocks;
    if (path_find_compressed(directory, "qtrace.static", path) &&
        input_open_decoded(&blocks, path, &file->input.failure)) {
        if (crlf_is_suspected(&blocks))
            test.convincing_count = 1;
        input_close(&blocks);
    }
    crlf_undo(&file->input, test);
}

bool qtrace_file_open(struct qtrace_file *file, const char *directory, const char *name,
                      struct error *error)
{
    *file = (struct qtrace_file){.name = name};
    input_open_memory(&file->input, name, span_of(""));
    char path[PATH_MAX];
    bool exists = path_find_compressed(directory, name, path);
    text_add(&file->path, path);
    if (file->path.failed)
        return error_no_memory(error);
    if (!exists)
        file->state = FILE_MISSING;
    else if (input_open_decoded(&file->input, text_string(&file->path), error))
        undo_crlf(file, directory);
    else
        return false;
    return true;
}

void qtrace_file_close(struct qtrace_file *file)
{
    input_close(&file->input);
    text_free(&file->path);
}

bool qtrace_file_check(const struct qtrace_file *file, struct error *error)
{
    const struct error *failure = &file->input.failure;
    return failure->kind == ERROR_NONE ||
           error_set(error, failure->kind, "%s: %s", text_string(&file->path), failure->message);
}

void qtrace_file_describe(const struct qtrace_file *file, struct text *out)
{
    if (file->state == FILE_MISSING)
        text_printf(out, "%s is missing", file->name);
    else if (file->state == FILE_INVALID)
        text_printf(out, "%s is damaged near byte %" PRIu64 " (%s)", file->name,
                    input_offset(&file->input), file->fault);
    else if (file->input.buffer_offset + file->input.end == 0)
        text_printf(out, "%s is empty", file->name);
    else
        text_printf(out, "%s is cut off after %s", file->name,
                    format_amount(file->record_count, "records").text);
}

bool qtrace_file_end(struct qtrace_file *file, enum file_state state)
{
    if (file->state == FILE_READING)
        file->state = state;
    return false;
}

bool qtrace_file_refuse(struct qtrace_file *file, const char *fault)
{
    file->state = FILE_INVALID;
    file->fault = fault;
    return false;
}

bool qtrace_file_accept(struct qtrace_file *file, const struct cursor *cursor)
{
    if (cursor->overrun && cursor_left(cursor) > 0)
        return qtrace_file_refuse(file, "a number has an invalid first byte");
    if (cursor->overrun)
        return qtrace_file_end(file, FILE_CUT);
    input_consume(&file->input, input_peek(&file->input, 0).size - cursor_left(cursor));
    return true;
}

uint64_t qtrace_long_varint(struct cursor *cursor, unsigned *bits)
{
    enum { WIDEST_FORM = 0xFC };
    *bits = 64;
    if (cursor_left(cursor) > 0 && *cursor->at > WIDEST_FORM) {
        cursor->overrun = true;
        return 0;
    }
    unsigned first = cursor_u8(cursor);
    if (first == WIDEST_FORM)
        return cursor_be(cursor, 8);
    unsigned more = 0;
    while (first & 0x80U >> more)
        more++;
    *bits = 7 * (more + 1);
    return (uint64_t)(first & 0x7FU >> more) << 8 * more | cursor_be(cursor, more);
}
