#include "cli/table_choices.h"

#include <strings.h>

#include "base/path.h"

enum table_format format_of_path(const char *path)
{
    static const struct {
        const char *extension;
        enum table_format format;
    } known[] = {{".tsv", FORMAT_TSV},           {".json", FORMAT_JSON}, {".md", FORMAT_MARKDOWN},
                 {".markdown", FORMAT_MARKDOWN}, {".html", FORMAT_HTML}, {".htm", FORMAT_HTML}};
    const char *extension = path ? strrchr(path_base_name(path), '.') : NULL;
    for (size_t i = 0; extension && i < COUNT_OF(known); i++)
        if (strcasecmp(extension, known[i].extension) == 0)
            return known[i].format;
    return FORMAT_TEXT;
}
