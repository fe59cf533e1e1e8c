/* Shortens a name by applying a list of steps, each of which drops more, until the name fits. The
 * steps match brackets and separators, and do not parse C++ or Java in full. */
#include "render/short_name.h"

#include <ctype.h>

#include "base/escape.h"
#include "base/text_width.h"

/* A step appends a shorter form of `name`, which is `excess` columns too long. */
typedef void shortening(struct text *out, struct span name, size_t excess);

static bool is_word_byte(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

/* The size of the group that `text` begins with, brackets included. All, if it never closes. */
static size_t group_size(struct span text, char open, char close)
{
    size_t depth = 0;
    for (size_t i = 0; i < text.size; i++) {
        depth += text.data[i] == open;
        if (text.data[i] == close && --depth == 0)
            return i + 1;
    }
    return text.size;
}

/* Whether a bracket after `before` opens arguments. It does not in "operator()", "operator<",
 * "(anonymous namespace)" and "List.<init>". */
static bool takes_arguments(struct span before)
{
    if (before.size == 0)
        return false;
    if (span_ends_with(before, "operator"))
        return before.size > strlen("operator") &&
               is_word_byte(before.data[before.size - strlen("operator") - 1]);
    char last = before.data[before.size - 1];
    return is_word_byte(last) || strchr(">)]=*+-!/%^&|~,", last) ||
           span_ends_with(before, "operator<") || span_ends_with(before, "operator<<");
}

/* What follows a list of parameters and belongs to it: "const", or a Java return type. */
static size_t qualifier_size(struct span rest)
{
    if (rest.size > 0 && strchr("BCDFIJLSVZ[", rest.data[0]))
        return rest.size;
    return span_starts_with(rest, " const") ? strlen(" const") : 0;
}

static void drop_parameters(struct text *out, struct span name, size_t excess)
{
    (void)excess;
    for (size_t i = 0; i < name.size;) {
        if (name.data[i] == '(' && takes_arguments(span_first(name, i))) {
            i += group_size(span_after(name, i), '(', ')');
            i += qualifier_size(span_after(name, i));
        } else {
            text_add_char(out, name.data[i++]);
        }
    }
}

/* The size of the name of the operator that starts at `at`, such as "operator<<"; or 0. */
static size_t operator_size(struct span name, size_t at)
{
    static const char *const with_angles[] = {"<=>", "<<=", ">>=", "->*", "<<", ">>",
                                              "<=",  ">=",  "->",  "<",   ">"};
    struct span rest = span_after(name, at);
    if ((at > 0 && is_word_byte(name.data[at - 1])) || !span_take_prefix(&rest, "operator") ||
        (rest.size > 0 && is_word_byte(rest.data[0])))
        return 0;
    for (size_t i = 0; i < COUNT_OF(with_angles); i++)
        if (span_starts_with(rest, with_angles[i]))
            return strlen("operator") + strlen(with_angles[i]);
    return strlen("operator");
}

/* Only a template's name has its return type in front, up to the last space outside brackets. */
static void drop_templates(struct text *out, struct span name, size_t excess)
{
    (void)excess;
    bool has_return_type = span_ends_with(name, ">");
    for (size_t i = 0, size; i < name.size; i += size) {
        struct span before = span_first(name, i);
        struct span rest = span_after(name, i);
        if ((size = operator_size(name, i)) > 0) {
            text_append(out, span_first(rest, size));
            has_return_type = false;
            continue;
        }
        /* The demangler sets the arguments of "operator<" off with a space. */
        bool opens_arguments = (rest.data[0] == '<' && takes_arguments(before)) ||
                               (span_starts_with(rest, " <") && span_ends_with(before, "<"));
        size = opens_arguments ? group_size(rest, '<', '>') : 1;
        if (rest.data[0] == ' ' && has_return_type && !span_ends_with(before, "(anonymous"))
            text_clear(out);
        else if (!opens_arguments)
            text_add_char(out, rest.data[0]);
    }
}

/* The size of the package, namespace or class that `name` begins with, and its separator; or 0. */
static size_t scope_size(struct span name)
{
    static const char anonymous[] = "(anonymous namespace)::";
    if (span_starts_with(name, anonymous))
        return strlen(anonymous);
    size_t size = 0;
    while (size < name.size && is_word_byte(name.data[size]))
        size++;
    struct span rest = span_after(name, size);
    if (span_starts_with(rest, "::"))
        return size + strlen("::");
    return span_starts_with(rest, ".") ? size + 1 : 0;
}

/* Like scope_size(), but 0 for the innermost scope, which is most often the class. */
static size_t outer_scope_size(struct span name)
{
    size_t size = scope_size(name);
    return size > 0 && scope_size(span_after(name, size)) > 0 ? size : 0;
}

/* Abbreviates packages from the left, and no more of them than needed: c.e.ui.List.draw. */
static void abbreviate_packages(struct text *out, struct span name, size_t excess)
{
    for (size_t size; excess > 0 && (size = outer_scope_size(name)) > 1;) {
        if (name.data[size - 1] != '.' || !islower((unsigned char)name.data[0]))
            break;
        text_printf(out, "%c.", name.data[0]);
        excess -= MIN_OF(excess, size - strlen("c."));
        name = span_after(name, size);
    }
    text_append(out, name);
}

static void drop_scopes(struct text *out, struct span name, size_t excess)
{
    size_t dropped = 0;
    for (size_t size; dropped <= excess && (size = outer_scope_size(name)) > 0;) {
        dropped += text_width(span_first(name, size));
        name = span_after(name, size);
    }
    text_add(out, dropped > 0 ? ELLIPSIS : "");
    text_append(out, name);
}

/* The end says more than the start: it holds the method, or the address. */
static void drop_middle(struct text *out, struct span name, size_t excess)
{
    size_t kept = text_width(name) - excess;
    if (kept == 0)
        return;
    span_take_prefix(&name, ELLIPSIS);
    size_t class_size = scope_size(name) > 0 ? strcspn(name.data, ".:") : 0;
    size_t method = text_width(span_after(name, class_size));
    size_t head = (kept - 1) * 2 / 5;
    if (method < kept)
        head = MIN_OF(head, kept - 1 - method);
    struct span start = text_start_within(name, head);
    text_append(out, start);
    text_add(out, ELLIPSIS);
    text_append(out, text_end_within(name, kept - 1 - text_width(start)));
}

static void drop_directories(struct text *out, struct span name, size_t excess)
{
    size_t last_slash = span_find_last(name, '/');
    if (name.data[0] == '/' && last_slash > 0) {
        size_t kept = text_width(name) - excess;
        size_t enough = name.size - text_end_within(name, kept - MIN_OF(kept, 1U)).size;
        text_add(out, ELLIPSIS);
        name = span_after(name, MIN_OF(enough, last_slash));
    }
    text_append(out, name);
}

static void drop_end(struct text *out, struct span name, size_t excess)
{
    size_t kept = text_width(name) - excess;
    if (kept == 0)
        return;
    text_append(out, text_start_within(name, kept - 1));
    text_add(out, ELLIPSIS);
}

static void shorten(struct text *out, const char *string, size_t max_columns,
                    shortening *const *steps)
{
    struct text name = {0};
    escape_printable(&name, string);
    for (size_t width; *steps && (width = text_width(text_span(&name))) > max_columns; steps++) {
        struct text shorter = {.failed = name.failed};
        (*steps)(&shorter, text_span(&name), width - max_columns);
        text_free(&name);
        name = shorter;
    }
    text_append(out, text_span(&name));
    out->failed |= name.failed;
    text_free(&name);
}

void shorten_name(struct text *out, const char *name, size_t max_columns)
{
    static shortening *const steps[] = {drop_parameters, drop_templates, abbreviate_packages,
                                        drop_scopes,     drop_middle,    NULL};
    shorten(out, name, max_columns, steps);
}

void strip_name(struct text *out, const char *name)
{
    static shortening *const steps[] = {drop_parameters, drop_templates, NULL};
    shorten(out, name, 0, steps);
}

void shorten_text(struct text *out, const char *string, size_t max_columns)
{
    static shortening *const steps[] = {drop_directories, drop_end, NULL};
    shorten(out, string, max_columns, steps);
}
