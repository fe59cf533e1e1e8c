/* Turns a method's line in the key into a function. The format does not say whether code is Java,
 * native or the kernel's, so that is inferred from the signature, the class and the name. */
#include "formats/dmtrace/method_names.h"

#include <ctype.h>

#include "base/modified_utf8.h"
#include "symbols/native/module_kind.h"

#define UNKNOWN_FIELD "?"
#define NO_SIGNATURE "()"
#define Q2DM_KERNEL_MARK " [kernel]"

enum { MAX_FIELDS = 5 };

/* The fields of a method's line. Any may be empty. */
struct method_fields {
    struct span class, name, signature, source, line;
};

static void append_name(struct text *out, struct span name)
{
    for (size_t at; (at = span_find(name, "\\x")) != SPAN_ABSENT;) {
        struct span digits = span_first(span_after(name, at + 2), 2);
        uint64_t byte = 0;
        bool is_escape = digits.size == 2 && span_to_hex(digits, &byte) && byte != 0;
        modified_utf8_append(out, span_first(name, at));
        text_add_char(out, (char)(is_escape ? byte : '\\'));
        name = span_after(name, at + (is_escape ? 4 : 1));
    }
    modified_utf8_append(out, name);
}

/* class.name, where Dalvik separates the class's packages with slashes. */
static const char *qualify(struct profile *profile, struct span class, struct span name)
{
    struct text whole = {0};
    append_name(&whole, class);
    for (size_t i = 0; i < whole.size; i++)
        if (whole.data[i] == '/')
            whole.data[i] = '.';
    text_add(&whole, whole.size > 0 ? "." : "");
    append_name(&whole, name);
    const char *kept = profile_string(profile, text_span(&whole));
    profile_check(profile, !whole.failed);
    text_free(&whole);
    return kept;
}

const char *parse_key_name(struct profile *profile, struct span name)
{
    return qualify(profile, span_of(""), name);
}

static struct method_fields split_fields(struct span rest)
{
    struct span field[MAX_FIELDS] = {{0}};
    size_t count = 0;
    while (count < MAX_FIELDS && rest.size > 0)
        field[count++] = span_take_field(&rest, '\t');
    if (count == 1)
        return (struct method_fields){.name = field[0]};
    uint64_t line;
    if (count == 3 && span_to_decimal(field[2], &line))
        return (struct method_fields){.name = field[0], .source = field[1], .line = field[2]};
    return (struct method_fields){field[0], field[1], field[2], field[3], field[4]};
}

/* Tells a Java class from the base name of a module. */
static bool is_java_class(const char *class)
{
    static const char *const file_endings[] = {".so", ".ko", ".oat", ".odex", ".apk", ".out"};
    const char *last_part = strrchr(class, '.');
    for (size_t i = 0; last_part && i < COUNT_OF(file_endings); i++)
        if (strcmp(last_part, file_endings[i]) == 0)
            return false;
    return !strpbrk(class, " -+@[(") && !strstr(class, ".so.") &&
           (last_part || isupper((unsigned char)*class));
}

/* A converter writes () where there is no descriptor. The class is then a Java class, the name of
 * a module, or a word for a frame that is not code. q2dm gives only a name. */
static enum function_kind find_kind(const struct method_fields *fields, const char *class)
{
    if (fields->signature.size > 0 && !span_is(fields->signature, NO_SIGNATURE))
        return FUNCTION_JAVA;
    if (strcmp(class, "slice") == 0)
        return FUNCTION_SLICE;
    if (strcmp(class, "event") == 0)
        return FUNCTION_MARKER;
    if (span_ends_with(fields->name, Q2DM_KERNEL_MARK) ||
        module_kind(&(struct module){.path = class, .build_id = ""}) == MODULE_KERNEL)
        return FUNCTION_KERNEL;
    bool is_cpp = span_find(fields->name, "::") != SPAN_ABSENT;
    return is_java_class(class) && !is_cpp ? FUNCTION_JAVA : FUNCTION_NATIVE;
}

/* Leaves the name and the signature that the function had before it was converted. */
static void drop_stand_ins(struct method_fields *fields, enum function_kind kind)
{
    if (kind != FUNCTION_JAVA || span_is(fields->class, UNKNOWN_FIELD))
        fields->class.size = 0;
    if (span_is(fields->signature, NO_SIGNATURE))
        fields->signature.size = 0;
    if (span_ends_with(fields->name, Q2DM_KERNEL_MARK))
        fields->name.size -= strlen(Q2DM_KERNEL_MARK);
}

struct function parse_method(struct profile *profile, struct span line, bool is_raw)
{
    struct method_fields fields = split_fields(line);
    const char *class = parse_key_name(profile, fields.class);
    struct function function = {.kind = find_kind(&fields, class)};
    bool is_machine_code = function.kind == FUNCTION_NATIVE || function.kind == FUNCTION_KERNEL;
    if (is_machine_code && !span_is(fields.class, UNKNOWN_FIELD))
        function.module = profile_module(profile, class, NULL);
    if (!is_raw)
        drop_stand_ins(&fields, function.kind);
    function.name = qualify(profile, fields.class, fields.name);
    function.signature = parse_key_name(profile, fields.signature);
    if (!span_is(fields.source, UNKNOWN_FIELD))
        function.file = parse_key_name(profile, fields.source);
    uint64_t number;
    if (span_to_decimal(fields.line, &number) && number <= INT32_MAX)
        function.line = (uint32_t)number;
    return function;
}
