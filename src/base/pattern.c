#include "base/pattern.h"

#include <errno.h>
#include <stdlib.h>

#include "base/text.h"

enum { MOST_NESTING = 256, MOST_COPIES = 1 << 16 };

/* The last character of the item at `at`, which can be an escape, a list in brackets or a bound in
 * braces. One that is not closed takes the rest. */
static const char *end_of_item(const char *at)
{
    const char *end = at;
    if (*at == '\\' && at[1])
        end = at + 1;
    else if (*at == '[' && at[1] && at[2])
        end = strchr(at + 2 + (at[1] == '^'), ']');
    else if (*at == '{')
        end = strchr(at, '}');
    return end ? end : at + strlen(at) - 1;
}

/* How many copies regcomp() makes, at most, of what stands before `at`. */
static double count_copies(const char *at)
{
    if (*at != '{')
        return *at == '+' ? 2 : 1;
    char *end;
    double least = (double)strtoul(at + 1, &end, 10);
    return 1 + MAX_OF(least, *end == ',' ? (double)strtoul(end + 1, NULL, 10) : 0);
}

/* regcomp() recurses into groups and spells repetitions out, so a short pattern can exhaust the
 * stack or the memory. */
static bool is_tame(const char *source)
{
    /* All are counts of characters, once spelled out. */
    double group_starts[MOST_NESTING];
    double size = 0;
    double item_start = 0;
    double most = (double)strlen(source) + MOST_COPIES;
    size_t depth = 0;
    for (const char *at = source; *at && size <= most; at = end_of_item(at) + 1) {
        if (*at == '(' && depth == MOST_NESTING)
            return false;
        if (*at == '(')
            group_starts[depth++] = size;
        if (strchr("*?+{", *at))
            size = item_start + (size - item_start) * count_copies(at);
        else
            item_start = *at == ')' && depth > 0 ? group_starts[--depth] : size++;
    }
    return size <= most;
}

bool pattern_add(struct pattern *pattern, const char *source, struct error *error)
{
    if (!is_tame(source))
        return error_set(error, ERROR_USAGE,
                         "a pattern may nest %d groups and repeat %d characters, which are the "
                         "limits; '%.60s' is past one",
                         MOST_NESTING, MOST_COPIES, source);
    struct text either = {0};
    if (pattern->source)
        text_printf(&either, "%s|", pattern->source);
    text_add(&either, *source ? source : "^");
    pattern_free(pattern);
    int status = either.failed ? REG_ESPACE
                               : regcomp(&pattern->compiled, either.data, REG_EXTENDED | REG_NOSUB);
    if (status == 0) {
        pattern->source = either.data;
        return true;
    }
    text_free(&either);
    if (status == REG_ESPACE)
        return error_no_memory(error);
    char cause[128];
    regerror(status, &pattern->compiled, cause, sizeof cause);
    return error_set(error, ERROR_USAGE, "'%s' is not a valid pattern: %s", source, cause);
}

bool pattern_matches(const struct pattern *pattern, const char *string)
{
    if (!pattern->source)
        return false;
    errno = 0;
    int status = regexec(&pattern->compiled, string, 0, NULL, 0);
    /* glibc gives REG_NOMATCH for any failure. */
    if (status != 0 && (status == REG_ESPACE || errno == ENOMEM) && pattern->failure)
        error_no_memory(pattern->failure);
    return status == 0;
}

void pattern_free(struct pattern *pattern)
{
    if (pattern->source)
        regfree(&pattern->compiled);
    free(pattern->source);
    pattern->source = NULL;
}
