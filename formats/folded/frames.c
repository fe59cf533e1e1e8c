#include "formats/folded/frames.h"

#include <ctype.h>

#include "base/text.h"

/* As FlameGraph's scripts and async-profiler write them. */
static const struct annotation {
    const char *suffix;
    enum function_kind kind;
    enum tier tier;
    bool is_inlined;
} annotations[] = {
    {"_[k]", FUNCTION_KERNEL, TIER_UNKNOWN, false},
    {"_[j]", FUNCTION_JAVA, TIER_JIT, false},
    {"_[i]", FUNCTION_JAVA, TIER_JIT, true},
    {"_[0]", FUNCTION_JAVA, TIER_INTERPRETED, false},
    {"_[1]", FUNCTION_JAVA, TIER_JIT, false},
};

static const struct annotation *find_annotation(struct span name)
{
    for (size_t i = 0; i < COUNT_OF(annotations); i++)
        if (span_ends_with(name, annotations[i].suffix) &&
            name.size > strlen(annotations[i].suffix))
            return &annotations[i];
    return NULL;
}

/* A capitalized class and a method, but not a compiler's clone, such as Parse.part.0. */
static bool looks_like_java(const char *name)
{
    const char *method = strrchr(name, '.');
    if (!method || strpbrk(name, " :(") || *name == '_' || isdigit((unsigned char)method[1]) ||
        strcmp(method, ".cold") == 0 || strcmp(method, ".so") == 0)
        return false;
    for (const char *at = name; at < method; at++)
        if (isupper((unsigned char)*at) && (at == name || at[-1] == '.' || at[-1] == '/'))
            return true;
    return false;
}

/* Reads libfoo.so+0x1a2c, only if spelled as the model would spell it again. */
static bool split_unnamed(struct span name, struct span *module, uint64_t *address)
{
    size_t plus = span_find_last(name, '+');
    if (plus == SPAN_ABSENT || span_find(name, "/") != SPAN_ABSENT)
        return false;
    struct span digits = span_after(name, plus + 1);
    *module = span_first(name, plus);
    return span_take_prefix(&digits, "0x") &&
           (digits.size == 1 || !span_starts_with(digits, "0")) &&
           strspn(digits.data, "0123456789abcdef") == digits.size && span_to_hex(digits, address);
}

/* The JVM spells java.lang.Thread.run with slashes, and perf maps put an L in front. */
static const char *dotted(struct profile *profile, const char *name)
{
    struct text spelling = {0};
    bool is_descriptor = name[0] == 'L' && islower((unsigned char)name[1]) && strchr(name, '/');
    for (const char *at = name + is_descriptor; *at; at++)
        text_add_char(&spelling, (char)(*at == '/' ? '.' : *at));
    profile_check(profile, !spelling.failed);
    name = profile_string(profile, text_span(&spelling));
    text_free(&spelling);
    return name;
}

frame_id folded_frame(struct profile *profile, struct span name, bool is_raw)
{
    const struct annotation *annotation = find_annotation(name);
    struct function function = {0};
    struct frame frame = {0};
    if (annotation) {
        name.size -= is_raw ? 0 : strlen(annotation->suffix);
        function.kind = annotation->kind;
        frame = (struct frame){.tier = annotation->tier, .is_inlined = annotation->is_inlined};
    }
    function.name = profile_string(profile, name);
    struct span module;
    if (split_unnamed(span_of(function.name), &module, &frame.address)) {
        module_id id = profile_module(profile, profile_string(profile, module), NULL);
        frame.function = profile_unnamed_function(profile, id, frame.address, function.kind);
        return profile_frame(profile, frame);
    }
    if (!annotation && looks_like_java(function.name))
        function.kind = FUNCTION_JAVA;
    if (annotation && function.kind == FUNCTION_JAVA && !is_raw)
        function.name = dotted(profile, function.name);
    frame.function = profile_function(profile, function);
    return profile_frame(profile, frame);
}
