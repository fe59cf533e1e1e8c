/* Converts Java types from source form to descriptors, and splits the symbols of various tools into
 * a method's name and signature. C symbols with dots, such as "draw.cold", are told apart. */
#include "symbols/java/spelling.h"

/* ART adds this where several methods were compiled to the same code. */
#define SHARED_CODE_MARK " [DEDUPED]"

static const struct primitive {
    const char *name;
    char letter;
} primitives[] = {{"void", 'V'}, {"boolean", 'Z'}, {"byte", 'B'},  {"char", 'C'},  {"short", 'S'},
                  {"int", 'I'},  {"long", 'J'},    {"float", 'F'}, {"double", 'D'}};

void append_class(struct text *out, struct span name, char separator)
{
    size_t start = out->size;
    text_append(out, name);
    for (size_t i = start; i < out->size; i++)
        if (out->data[i] == '.' || out->data[i] == '/')
            out->data[i] = separator;
}

static void append_type(struct text *out, struct span type)
{
    for (type = span_trim(type); span_ends_with(type, "[]"); type.size -= strlen("[]"))
        text_add_char(out, '[');
    for (size_t i = 0; i < COUNT_OF(primitives); i++) {
        if (span_is(type, primitives[i].name)) {
            text_add_char(out, primitives[i].letter);
            return;
        }
    }
    text_add_char(out, 'L');
    append_class(out, type, '/');
    text_add_char(out, ';');
}

void append_descriptor(struct text *out, struct span parameters, struct span result)
{
    text_add_char(out, '(');
    while (parameters.size > 0)
        append_type(out, span_take_field(&parameters, ','));
    text_add_char(out, ')');
    if (result.size > 0)
        append_type(out, result);
}

static bool take_type(struct span *rest)
{
    while (span_take_prefix(rest, "["))
        continue;
    size_t size = 0;
    if (span_starts_with(*rest, "L"))
        size = span_find(*rest, ";") + 1; /* 0 if absent */
    for (size_t i = 0; rest->size > 0 && i < COUNT_OF(primitives); i++)
        size += rest->data[0] == primitives[i].letter;
    *rest = span_after(*rest, size);
    return size > 0;
}

size_t descriptor_size(struct span text)
{
    struct span rest = text;
    if (!span_take_prefix(&rest, "("))
        return 0;
    while (!span_take_prefix(&rest, ")"))
        if (!take_type(&rest))
            return 0;
    return take_type(&rest) ? text.size - rest.size : 0;
}

/* C compilers put dots in symbols too, as in "draw.part.0" and "draw.cold". */
static bool is_qualified_method(struct span name)
{
    size_t dot = span_find_last(name, '.');
    if (dot == SPAN_ABSENT || dot == 0 || dot + 1 == name.size || span_starts_with(name, "_Z") ||
        span_find(name, " ") != SPAN_ABSENT || span_find(name, ":") != SPAN_ABSENT)
        return false;
    struct span method = span_after(name, dot + 1);
    return (method.data[0] < '0' || method.data[0] > '9') && !span_is(method, "cold") &&
           !span_is(method, "cfi");
}

/* The form of JVMTI agents. `head` is what stands before the descriptor. */
static bool parse_agent_name(struct span head, struct text *name)
{
    if (!span_take_prefix(&head, "L") || span_find(head, ";") == SPAN_ABSENT)
        return false;
    append_class(name, span_take_field(&head, ';'), '.');
    span_take_prefix(&head, "::");
    text_add_char(name, '.');
    text_append(name, head);
    return true;
}

bool parse_java_method(struct span symbol, struct text *name, struct text *signature)
{
    bool is_shared = span_ends_with(symbol, SHARED_CODE_MARK);
    symbol.size -= is_shared ? strlen(SHARED_CODE_MARK) : 0;
    struct span head = span_first(symbol, span_find(symbol, "("));
    struct span tail = span_after(symbol, head.size), result = {0};
    bool has_descriptor = descriptor_size(tail) == tail.size;
    if (!has_descriptor && !span_ends_with(tail, ")"))
        return false;
    if (!has_descriptor && span_find(head, " ") != SPAN_ABSENT)
        result = span_take_field(&head, ' ');
    if (!parse_agent_name(head, name)) {
        if (!is_qualified_method(head))
            return false;
        text_append(name, head);
    }
    text_add(name, is_shared ? SHARED_CODE_MARK : "");
    if (has_descriptor)
        text_append(signature, tail);
    else if (result.size > 0)
        append_descriptor(signature, span_first(span_after(tail, 1), tail.size - 2), result);
    return true;
}
