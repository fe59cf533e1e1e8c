#include "cli/output_defaults.h"

#include "base/path.h"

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
