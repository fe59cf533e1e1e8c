/* A user's pattern: POSIX extended, and unanchored. People also paste names from a report, such as
 * "hash_all(int)", which mean something else as an expression. So a pattern matches its own text
 * too. */
#ifndef BASE_PATTERN_H
#define BASE_PATTERN_H

#include <regex.h>

#include "base/error.h"
#include "base/text.h"

/* Starts as {0}, which means none was given. */
struct pattern {
    char *source;           /* NULL when there is no pattern */
    struct text expression; /* what is compiled; empty if every part is only a name */
    regex_t compiled;
    struct text names;     /* the parts that may be pasted names, each with its terminator */
    struct error *failure; /* if set, it is told when matching runs out of memory */
};

/* Adds an alternative to the pattern. A bad expression is an ERROR_USAGE. */
bool pattern_add(struct pattern *pattern, const char *source, struct error *error);
/* False when there is no pattern. */
bool pattern_matches(const struct pattern *pattern, const char *string);
void pattern_free(struct pattern *pattern);

#endif
