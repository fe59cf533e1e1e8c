/* The format and the length of a table, where the command line leaves them open. */
#ifndef CLI_OUTPUT_DEFAULTS_H
#define CLI_OUTPUT_DEFAULTS_H

#include "render/render.h"

#define UNCHOSEN_LIMIT UINT64_MAX
enum { UNCHOSEN_FORMAT = -1, ROWS_FOR_PEOPLE = 30 };

/* By the extension, in any case, before a ".gz". Text if that is unknown, or `path` is NULL. */
enum table_format format_of_path(const char *path);

/* Refuses a name that promises another kind of file than a table. This is for an output whose
 * format was not chosen. */
bool check_table_path(const char *path, struct error *error);

static inline bool format_is_for_people(enum table_format format)
{
    return format == FORMAT_TEXT || format == FORMAT_MARKDOWN;
}

#endif
