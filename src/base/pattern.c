#include "base/pattern.h"

#include <errno.h>
#include <stdlib.h>

#include "base/text.h"

bool pattern_add(struct pattern *pattern, const char *source, struct error *error)
{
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
