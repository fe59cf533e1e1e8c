/* Tells Java methods from the names of other languages, and gives them one spelling. */
#include "symbols/java/jvm_names.h"

#include <ctype.h>

#include "base/attributes.h"
#include "symbols/java/spelling.h"

struct jvm_name {
    struct span class, method, parameters;
    bool is_descriptor; /* the class stood between an L and a ';' */
};

/* FlameGraph's scripts turn the ';' that ends a class into a ':'. */
static bool split_name(struct span name, struct jvm_name *parts)
{
    static const char *const separators[] = {";::", ":::", ";.", "::"};
    struct span head = span_first(name, span_find(name, "("));
    *parts = (struct jvm_name){.parameters = span_after(name, head.size)};
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        size_t at = span_find(head, separators[i]);
        if (at == SPAN_ABSENT)
            continue;
        parts->class = span_first(head, at);
        parts->method = span_after(head, at + strlen(separators[i]));
        parts->is_descriptor = strcmp(separators[i], "::") != 0;
        return parts->is_descriptor || span_find(parts->class, "/") != SPAN_ABSENT;
    }
    size_t dot = span_find_last(head, '.');
    parts->class = span_first(head, dot);
    parts->method = span_after(head, parts->class.size + 1);
    return dot != SPAN_ABSENT;
}

static bool is_word(struct span text, const char *also_allowed)
{
    for (size_t i = 0; i < text.size; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if (!isalnum(c) && c != '_' && c != '$' && c < 0x80 && !strchr(also_allowed, c))
            return false;
    }
    return text.size > 0 && !isdigit((unsigned char)text.data[0]);
}

/* What follows the dot may be the end of a file's name, or a C compiler's mark, as in Parse.cold.
 */
static bool is_method(struct span method)
{
    static const char *const others[] = {"cold", "cfi", "so", "js",  "mjs", "py",
                                         "rb",   "php", "ts", "dll", "exe"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (span_is(method, others[i]))
            return false;
    return is_word(method, "-<>");
}

/* Go has both slashes and dots in a name. The JVM mixes them only in the classes that it makes. */
static bool is_class(struct span class)
{
    struct span written = span_first(class, span_find(class, "$$"));
    return is_word(class, "./-+") && !strchr("./", class.data[0]) &&
           (span_find(written, "/") == SPAN_ABSENT || span_find(written, ".") == SPAN_ABSENT);
}

static bool has_capitalized_part(struct span class)
{
    for (size_t i = 0; i < class.size; i++)
        if (isupper((unsigned char)class.data[i]) && (i == 0 || strchr("./", class.data[i - 1])))
            return class.data[0] != '_';
    return false;
}

bool respell_jvm_name(struct span name, bool is_managed, struct text *out)
{
    struct jvm_name parts;
    if (!split_name(name, &parts) || !is_class(parts.class) || !is_method(parts.method))
        return false;
    bool has_slash = span_find(parts.class, "/") != SPAN_ABSENT;
    if (has_slash ? islower((unsigned char)parts.class.data[1])
                  : parts.is_descriptor && parts.class.size > 1 &&
                        (isupper((unsigned char)parts.class.data[1]) ||
                         name.data[parts.class.size] == ';'))
        span_take_prefix(&parts.class, "L");
    bool is_initializer = span_is(parts.method, "<init>") || span_is(parts.method, "<clinit>");
    if (!is_managed && !parts.is_descriptor && !is_initializer &&
        (parts.parameters.size > 0 || !has_capitalized_part(parts.class)))
        return false;
    append_class(out, parts.class, '.');
    text_add_char(out, '.');
    text_append(out, parts.method);
    text_append(out, parts.parameters);
    return true;
}
