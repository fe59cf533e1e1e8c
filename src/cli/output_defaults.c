/* Chooses a table's format from the extension of the output's name. A name that suggests a
 * recording or a picture is refused, with advice on the command that writes such a file. */
#include "cli/output_defaults.h"

#include "base/path.h"
#include "formats/registry.h"

enum table_format format_of_path(const char *path)
{
    static const struct {
        const char *extension;
        enum table_format format;
    } known[] = {{".tsv", FORMAT_TSV},     {".csv", FORMAT_CSV},           {".json", FORMAT_JSON},
                 {".md", FORMAT_MARKDOWN}, {".markdown", FORMAT_MARKDOWN}, {".html", FORMAT_HTML},
                 {".htm", FORMAT_HTML}};
    for (size_t i = 0; path && i < COUNT_OF(known); i++)
        if (path_has_extension(path_without_gzip(path), known[i].extension))
            return known[i].format;
    return FORMAT_TEXT;
}

static bool has_any_extension(const char *path, const char *const *extensions)
{
    while (*extensions && !path_has_extension(path_without_gzip(path), *extensions))
        extensions++;
    return *extensions != NULL;
}

bool check_table_path(const char *path, struct error *error)
{
    static const char *const pictures[] = {".svg", ".png", ".jpg", ".jpeg", ".gif",
                                           ".pdf", ".dot", ".gv",  NULL};
    if (format_of_path(path) != FORMAT_TEXT || path_has_extension(path_without_gzip(path), ".txt"))
        return true;
    const char *advice = NULL;
    if (format_writer_of_path(path))
        advice = "use convert for a recording";
    else if (has_any_extension(path, pictures))
        advice = "use flame or graph for a picture";
    else if (format_is_named_like_other_file(path))
        advice = "end the name in .txt, .tsv, .csv, .json, .md or .html";
    return !advice ||
           error_set(
               error, ERROR_USAGE,
               "%s is named like another kind of file; %s, or give --format to write a table there",
               path, advice);
}
