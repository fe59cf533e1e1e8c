/* Formats and forwards errors. The first error is the one that stays, and its message has a fixed
 * buffer, so that reporting a lack of memory needs none. */
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_record(struct error *error, enum error_kind kind, const char *format, ...)
{
    if (error->kind != ERROR_NONE)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->kind = kind;
}

bool error_forward(struct error *error, const struct error *cause)
{
    return cause->kind == ERROR_NONE || error_set(error, cause->kind, "%s", cause->message);
}

void error_add_context(struct error *error, const char *context)
{
    struct error wider = {0};
    error_record(&wider, error->kind, "%s: %s", context, error->message);
    *error = wider;
}
