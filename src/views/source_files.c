/* Finds a source file by its base name, and prefers the file whose path ends most like the recorded
 * one. A Java or Kotlin file must also declare the right package, and its name may have to be
 * guessed from the class. */
#include "views/source_files.h"

#include "base/escape.h"
#include "base/lines.h"
#include "base/path.h"
#include "base/text_width.h"

enum { TAB_COLUMNS = 4 };

static bool check(struct sources *sources, bool is_allocated)
{
    sources->is_out_of_memory |= !is_allocated;
    return is_allocated;
}

static const char *keep(struct sources *sources, struct span string)
{
    uint32_t number = string.size ? interner_add(&sources->strings, string) : 0;
    check(sources, number || !string.size);
    return interner_get(&sources->strings, number).data;
}

static void expand_tabs(struct span line, struct text *out)
{
    text_clear(out);
    for (size_t column = 0; line.size > 0;) {
        struct span piece = span_take_field(&line, '\t');
        column += text_width(piece);
        int padding = line.size > 0 ? TAB_COLUMNS - (int)(column % TAB_COLUMNS) : 0;
        text_append(out, piece);
        text_printf(out, "%*s", padding, "");
        column += (size_t)padding;
    }
}

static struct span declared_package(const char *line)
{
    struct span rest = span_of(line);
    if (!span_is(span_take_word(&rest), "package"))
        return (struct span){0};
    struct span name = span_take_word(&rest);
    return span_take_field(&name, ';');
}

static void read_lines(struct sources *sources, struct source_file *file)
{
    struct error error = {0};
    struct input input;
    if (input_open(&input, file->path, &error)) {
        struct lines lines = {.input = &input};
        struct text expanded = {0};
        for (struct span line; !sources->is_out_of_memory && lines_next(&lines, &line);) {
            expand_tabs(line, &expanded);
            const char *kept = keep(sources, text_span(&expanded));
            check(sources, !expanded.failed && ARRAY_PUSH(&file->lines, kept));
            file->package = file->package.size ? file->package : declared_package(kept);
        }
        text_free(&expanded);
        if (!error_forward(&error, &input.failure))
            error_add_context(&error, file->path);
        input_close(&input);
    }
    if (check(sources, error.kind != ERROR_MEMORY) && error.kind != ERROR_NONE)
        file->trouble = keep(sources, span_of(error.message));
}

/* NULL when memory runs out. */
static const struct source_file *load(struct sources *sources, const char *path)
{
    uint32_t number = interner_add(&sources->paths, span_of(path));
    if (!check(sources, number && ARRAY_EXTEND(&sources->files, (size_t)number + 1)))
        return NULL;
    struct source_file *file = &sources->files.items[number];
    if (!file->path) {
        file->path = interner_get(&sources->paths, number).data;
        read_lines(sources, file);
    }
    return file;
}

struct wanted {
    struct text path;
    struct span package;
    bool is_java;
};

/* Many packages have a Builder.java or a Utils.kt, and Kotlin files can lie anywhere. */
static bool is_in_package(struct sources *sources, const char *path, struct span package)
{
    const struct source_file *file = load(sources, path);
    return file && (file->trouble || span_same(file->package, package));
}

static struct source_match search(struct sources *sources, const struct wanted *wanted)
{
    const char *name = path_base_name(text_string(&wanted->path));
    const char *best = NULL;
    const char *rival = NULL;
    size_t best_tail = 0;
    const struct indexed_file *file = file_index_first(&sources->index, name);
    for (; file; file = file_index_next(&sources->index, file)) {
        size_t tail = shared_path_tail(span_of(file->path), text_span(&wanted->path));
        if (tail < best_tail ||
            (wanted->is_java && !is_in_package(sources, file->path, wanted->package)))
            continue;
        if (tail > best_tail) {
            best = file->path;
            rival = NULL;
            best_tail = tail;
        } else if (best && !rival && !path_is_same_file(best, file->path)) {
            rival = file->path;
        }
    }
    return (struct source_match){best ? load(sources, best) : NULL, rival};
}

static void add_with_slashes(struct text *path, struct span name, char separator)
{
    for (size_t i = 0; i < name.size; i++)
        text_add_char(path, (char)(name.data[i] == separator ? '/' : name.data[i]));
}

static struct span before_last_dot(struct span name)
{
    size_t dot = span_find_last(name, '.');
    return span_first(name, dot == SPAN_ABSENT ? 0 : dot);
}

/* Where no file is recorded, or a mapping had to assume Java, the file's name is guessed from the
 * class. */
static struct source_match search_java(struct sources *sources, struct wanted *wanted,
                                       const char *method, const char *recorded)
{
    struct span class = before_last_dot(span_of(method));
    wanted->package = before_last_dot(class);
    struct span simple = span_after(class, wanted->package.size + (wanted->package.size > 0));
    struct span outer = span_take_field(&simple, '$'), facade = outer;
    /* Kotlin puts the top-level functions of Cart.kt into a class CartKt. */
    facade.size -= span_ends_with(outer, "Kt") ? strlen("Kt") : 0;
    const struct {
        struct span stem;
        const char *extension;
    } names[] = {
        {span_of(path_base_name(recorded)), ""}, {outer, ".java"}, {outer, ".kt"}, {facade, ".kt"}};
    bool is_doubtful = !*recorded || span_same(before_last_dot(names[0].stem), outer);
    struct source_match match = {0};
    for (size_t i = 0; i < (is_doubtful ? COUNT_OF(names) : 1) && !match.file; i++) {
        text_clear(&wanted->path);
        add_with_slashes(&wanted->path, wanted->package, '.');
        text_printf(&wanted->path, "/%.*s%s", SPAN_ARGS(names[i].stem), names[i].extension);
        match = search(sources, wanted);
    }
    return match;
}

/* A recording must not be able to have any file at all copied into a report. */
static bool is_named_like_source(const char *path)
{
    static const char *const extensions[] = {".c",   ".cc", ".cpp", ".cxx", ".h",    ".hh", ".hpp",
                                             ".inc", ".rs", ".s",   ".S",   ".java", ".kt", ".tcc"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (span_ends_with(span_of(path), extensions[i]))
            return true;
    return false;
}

struct source_match sources_find(struct sources *sources, const struct function *function,
                                 const char *recorded)
{
    for (size_t i = 0; !sources->is_indexed && i < sources->directories->count; i++)
        check(sources, file_index_add_tree(&sources->index, sources->directories->items[i], NULL));
    sources->is_indexed = true;
    struct wanted wanted = {.is_java = function->kind == FUNCTION_JAVA};
    struct source_match match;
    if (wanted.is_java) {
        match = search_java(sources, &wanted, function->name, recorded);
    } else {
        add_with_slashes(&wanted.path, span_of(recorded), '\\'); /* as built on Windows */
        match = search(sources, &wanted);
    }
    check(sources, !wanted.path.failed);
    text_free(&wanted.path);
    if (!match.file && is_named_like_source(recorded) && path_is_file(recorded))
        match.file = load(sources, recorded);
    return match;
}

void sources_free(struct sources *sources)
{
    for (size_t i = 0; i < sources->files.count; i++)
        ARRAY_FREE(&sources->files.items[i].lines);
    ARRAY_FREE(&sources->files);
    interner_free(&sources->paths);
    interner_free(&sources->strings);
    file_index_free(&sources->index);
}
