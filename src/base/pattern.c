/* Compiles all the patterns of an option into one regular expression, and keeps those with special
 * characters as literal text too. A pattern that could exhaust regcomp() is refused first. */
#include "base/pattern.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

enum { MOST_NESTING = 256, MOST_COPIES = 1 << 16 };

#define SPECIAL_CHARACTERS "()[]{}*+?|$^\\"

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
static bool is_within_limits(const char *source)
{
    /* All sizes are in characters, with the repetitions expanded. */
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

/* Names such as Go's "(*Server).Serve", C++'s "{lambda(int)#1}" and Rust's "{closure#0}" begin a
 * repetition where no expression can. */
static bool has_false_repetition(const char *source)
{
    if (strpbrk(source, "\\|"))
        return false;
    for (const char *at = source; *at; at = end_of_item(at) + 1)
        if ((at[0] == '(' && at[1] == '*') ||
            (at[0] == '{' && (at[1] == '{' || islower((unsigned char)at[1]))))
            return true;
    return false;
}

/* As expressions, "operator|" would match every name, and "sum(int[])" is not valid. */
static bool is_only_name(const char *source)
{
    const char *operator_or = strstr(source, "operator|");
    const char *brackets = strstr(source, "[]");
    if (has_false_repetition(source) ||
        (operator_or && strchr("|=(< ", operator_or[strlen("operator|")])))
        return true;
    return brackets && brackets > source && !strchr(source, '\\') && !strchr(source, '|') &&
           (!strchr(brackets + 2, ']') || strchr("),[( ", brackets[2]));
}

static bool add_expression(struct pattern *pattern, const char *source, struct error *error)
{
    struct text *expression = &pattern->expression;
    if (expression->size > 0) {
        regfree(&pattern->compiled);
        text_add_char(expression, '|');
    }
    text_add(expression, source);
    int status = expression->failed
                     ? REG_ESPACE
                     : regcomp(&pattern->compiled, expression->data, REG_EXTENDED | REG_NOSUB);
    if (status == 0)
        return true;
    text_free(expression);
    if (status == REG_ESPACE)
        return error_no_memory(error);
    char cause[128];
    regerror(status, &pattern->compiled, cause, sizeof cause);
    return error_set(error, ERROR_USAGE, "'%s' is not a valid pattern: %s", source, cause);
}

bool pattern_add(struct pattern *pattern, const char *source, struct error *error)
{
    if (!is_within_limits(source))
        return error_set(error, ERROR_USAGE,
                         "a pattern may nest %d groups and repeat %d characters, which are the "
                         "limits; '%.60s' is past one",
                         MOST_NESTING, MOST_COPIES, source);
    struct text joined = {0};
    text_printf(&joined, "%s%s%s", pattern->source ? pattern->source : "",
                pattern->source ? "|" : "", *source ? source : "^");
    if (strpbrk(source, SPECIAL_CHARACTERS))
        text_append(&pattern->names, (struct span){source, strlen(source) + 1});
    bool ok = (!joined.failed && !pattern->names.failed) || error_no_memory(error);
    if (!ok || !(is_only_name(source) || add_expression(pattern, *source ? source : "^", error))) {
        text_free(&joined);
        pattern_free(pattern);
        return false;
    }
    free(pattern->source);
    pattern->source = joined.data;
    return true;
}

/* Reports show a Java method with its parameters, which are not part of its name. */
static bool is_method_of(const char *pasted, const char *string)
{
    size_t size = strlen(string);
    return strncmp(pasted, string, size) == 0 && pasted[size] == '(' && strchr(string, '.') &&
           !strchr(pasted, '|');
}

bool pattern_matches(const struct pattern *pattern, const char *string)
{
    for (size_t at = 0; at < pattern->names.size; at += strlen(pattern->names.data + at) + 1)
        if (strstr(string, pattern->names.data + at) ||
            is_method_of(pattern->names.data + at, string))
            return true;
    if (pattern->expression.size == 0)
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
    if (pattern->expression.size > 0)
        regfree(&pattern->compiled);
    text_free(&pattern->expression);
    text_free(&pattern->names);
    free(pattern->source);
    pattern->source = NULL;
}
