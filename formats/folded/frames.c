/* Reads annotations, offsets and Java's spellings off the name of a frame. */
#include "formats/folded/frames.h"

#include "symbols/java/jit_frames.h"
#include "symbols/java/jvm_names.h"

/* A program's file starts with headers, so no code lies at a lower offset. */
enum { LOWEST_CODE_OFFSET = 0x200 };

/* The suffixes that FlameGraph's scripts and async-profiler write. Not only Java has a JIT. */
static const struct annotation {
    const char *suffix;
    enum function_kind kind;
    enum tier tier;
    bool is_inlined;
} annotations[] = {
    {"_[k]", FUNCTION_KERNEL, TIER_UNKNOWN, false},
    {"_[j]", FUNCTION_NATIVE, TIER_JIT, false},
    {"_[i]", FUNCTION_NATIVE, TIER_JIT, true},
    {"_[0]", FUNCTION_NATIVE, TIER_INTERPRETED, false},
    {"_[1]", FUNCTION_NATIVE, TIER_JIT, false},
};

static const struct annotation *find_annotation(struct span name)
{
    for (size_t i = 0; i < COUNT_OF(annotations); i++)
        if (span_ends_with(name, annotations[i].suffix) &&
            name.size > strlen(annotations[i].suffix))
            return &annotations[i];
    return NULL;
}

/* Splits "libfoo.so+0x1a2c" or "main+0x1a", only if spelled as the model would spell it again. */
static bool split_offset(struct span name, struct span *base, uint64_t *offset)
{
    size_t plus = span_find_last(name, '+');
    if (plus == SPAN_ABSENT || span_find(name, "/") != SPAN_ABSENT)
        return false;
    struct span digits = span_after(name, plus + 1);
    *base = span_first(name, plus);
    if (!span_take_prefix(&digits, "0x") || (digits.size > 1 && span_starts_with(digits, "0")))
        return false;
    for (size_t i = 0; i < digits.size; i++)
        if (digits.data[i] >= 'A' && digits.data[i] <= 'F')
            return false;
    return span_to_hex(digits, offset);
}

static bool is_file_name(struct span base)
{
    static const char *const endings[] = {".so",  ".oat",   ".odex", ".vdex",  ".dex",
                                          ".art", ".apk",   ".jar",  ".ko",    ".dll",
                                          ".exe", ".dylib", "]",     "vmlinux"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (span_ends_with(base, endings[i]))
            return true;
    return base.size == 0 || span_find(base, ".so.") != SPAN_ABSENT;
}

/* DTrace writes module`function, and WinDbg module!function. */
static bool is_surely_function(struct span base, uint64_t offset)
{
    return span_find(base, "`") != SPAN_ABSENT || span_find(base, "::") != SPAN_ABSENT ||
           span_starts_with(base, "_Z") ||
           (!is_file_name(base) &&
            (offset < LOWEST_CODE_OFFSET || span_find(base, "!") != SPAN_ABSENT));
}

bool folded_has_symbol_offsets(struct span head)
{
    struct span base;
    uint64_t offset;
    for (size_t end; (end = span_find(head, ";")) != SPAN_ABSENT;
         head = span_after(head, end + 1)) {
        struct span name = span_first(head, end);
        name = span_after(name, span_find_last(name, '\n') + 1); /* all of it, if there is none */
        if (split_offset(name, &base, &offset) && is_surely_function(base, offset))
            return true;
    }
    return false;
}

static frame_id named_frame(struct profile *profile, struct span name, struct frame frame,
                            enum function_kind kind, bool is_raw)
{
    struct text java = {0};
    bool is_java =
        kind != FUNCTION_KERNEL && respell_jvm_name(name, frame.tier != TIER_UNKNOWN, &java);
    profile_check(profile, !java.failed);
    /* V8 puts the tier in the name, which stays as it is. */
    if (find_v8_tier_sign(name) != SPAN_ABSENT)
        frame.tier = TIER_UNKNOWN;
    const struct function function = {
        .name = profile_string(profile, is_java && !is_raw ? text_span(&java) : name),
        .kind = is_java ? FUNCTION_JAVA : kind};
    text_free(&java);
    frame.function = profile_function(profile, function);
    return profile_frame(profile, frame);
}

frame_id folded_frame(struct profile *profile, struct span name, struct folded_style style)
{
    const struct annotation *annotation = find_annotation(name);
    enum function_kind kind = annotation ? annotation->kind : FUNCTION_NATIVE;
    struct frame frame = {0};
    if (annotation) {
        name.size -= style.is_raw ? 0 : strlen(annotation->suffix);
        frame = (struct frame){.tier = annotation->tier, .is_inlined = annotation->is_inlined};
    }
    struct span base;
    uint64_t offset;
    if (!split_offset(name, &base, &offset))
        return named_frame(profile, name, frame, kind, style.is_raw);
    if (is_surely_function(base, offset) || (style.has_symbol_offsets && !is_file_name(base)))
        return named_frame(profile, style.is_raw ? name : base, frame, kind, style.is_raw);
    module_id module = profile_module(profile, profile_string(profile, base), NULL);
    frame.address = offset;
    frame.function = profile_unnamed_function(profile, module, offset,
                                              frame.tier == TIER_UNKNOWN ? kind : FUNCTION_JAVA);
    return profile_frame(profile, frame);
}
