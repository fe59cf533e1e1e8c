/* Builds frames from the symbols and paths that perf script prints. The text does not mark kernel
 * or JIT code, so those are recognized by the path or the address. */
#include "formats/perfscript/frames.h"

#include "base/path.h"
#include "symbols/java/jvm_names.h"
#include "symbols/java/managed_code.h"

/* perf-map-agent names a Java method and those inlined into it as one symbol: "a->b->c". */
#define INLINING_ARROW "->"

/* The upper half of the address space is the kernel's, but for x86's page of system calls. */
static bool is_in_kernel(const struct script_frame *frame, const char *path)
{
    struct span name = span_of(path_base_name(path));
    return span_starts_with(name, "[kernel.") || span_starts_with(name, "vmlinux") ||
           span_ends_with(name, ".ko") || span_find(name, ".ko.") != SPAN_ABSENT ||
           (frame->address >> 48 == UINT16_MAX && !span_is(name, "[vsyscall]"));
}

/* The names that a virtual machine has told perf, in a map file or through perf inject. */
static bool is_generated(const char *path)
{
    struct span name = span_of(path_base_name(path));
    return (span_starts_with(name, "perf-") && span_ends_with(name, ".map")) ||
           span_starts_with(name, "jitted-");
}

/* simpleperf writes "libfoo.so[+1a2c]" for code without a name, with the address in the file. */
static bool parse_file_address(struct span symbol, uint64_t *address)
{
    if (!span_ends_with(symbol, "]"))
        return false;
    symbol = span_after(span_first(symbol, symbol.size - 1), span_find_last(symbol, '['));
    return span_take_prefix(&symbol, "[+") && span_to_hex(symbol, address);
}

/* perf's own address may be one in memory or an offset in the file, depending on its version. So it
 * only serves as a name, and is never looked up in a file of symbols. */
static function_id name_by_address(struct profile *profile, struct function function,
                                   uint64_t address)
{
    struct text name = {0};
    const char *path = module_at(profile, function.module)->path;
    text_printf(&name, "%s+0x%llx", *path ? path_base_name(path) : "[unknown]",
                (unsigned long long)address);
    profile_check(profile, !name.failed);
    function.name = text_string(&name);
    function_id id = profile_function(profile, function);
    text_free(&name);
    return id;
}

static frame_id generated_frame(struct profile *profile, struct function function, struct span name,
                                bool is_raw, bool is_inlined)
{
    struct text java = {0};
    struct frame frame = {.is_inlined = is_inlined};
    bool is_chain = span_find(name, INLINING_ARROW) != SPAN_ABSENT;
    bool is_java =
        respell_jvm_name(span_first(name, span_find(name, INLINING_ARROW)), false, &java);
    if (is_java) {
        function.kind = FUNCTION_JAVA;
        frame.tier = TIER_JIT;
    }
    profile_check(profile, !java.failed);
    function.name =
        profile_string(profile, is_java && !is_raw && !is_chain ? text_span(&java) : name);
    frame.function = profile_function(profile, function);
    text_free(&java);
    return profile_frame(profile, frame);
}

frame_id script_frame_add(struct profile *profile, const struct script_frame *parsed, bool is_raw)
{
    const char *path = profile_string(profile, parsed->path);
    struct function function = {.module = *path ? profile_module(profile, path, NULL) : 0,
                                .kind =
                                    is_in_kernel(parsed, path) ? FUNCTION_KERNEL : FUNCTION_NATIVE};
    struct frame frame = {.is_inlined = parsed->is_inlined};
    if (parsed->symbol.size == 0) {
        frame.function = name_by_address(profile, function, parsed->address);
    } else if (parse_file_address(parsed->symbol, &frame.address)) {
        frame.function =
            profile_unnamed_function(profile, function.module, frame.address, function.kind);
    } else if (is_generated(path)) {
        return generated_frame(profile, function, parsed->symbol, is_raw, false);
    } else {
        function.name = profile_string(profile, parsed->symbol);
        frame.function = profile_function(profile, function);
    }
    return profile_frame(profile, frame);
}

frame_id script_frame_place(struct profile *profile, frame_id id, struct span srcline)
{
    static const char inlined[] = " (inlined)";
    struct frame frame = *frame_at(profile, id);
    uint64_t line;
    srcline = span_trim(srcline);
    if (span_ends_with(srcline, inlined)) {
        frame.is_inlined = true;
        srcline.size -= strlen(inlined);
    }
    size_t colon = span_find_last(srcline, ':');
    if (colon != SPAN_ABSENT && span_to_decimal(span_after(srcline, colon + 1), &line) &&
        line > 0 && line <= UINT32_MAX) {
        frame.file = profile_string(profile, span_first(srcline, colon));
        frame.line = (uint32_t)line;
    }
    return profile_frame(profile, frame);
}

/* perf names no file for an inlined frame, which lies in that of its caller. */
static frame_id inline_into(struct profile *profile, frame_id id, frame_id caller)
{
    struct frame frame = *frame_at(profile, id);
    struct function function = *function_at(profile, frame.function);
    if (function.module == 0)
        function.module = function_at(profile, frame_at(profile, caller)->function)->module;
    frame.function = profile_function(profile, function);
    return profile_frame(profile, frame);
}

node_id script_frame_descend(struct profile *profile, node_id caller, frame_id frame, bool is_raw)
{
    if (frame_at(profile, frame)->is_inlined)
        frame = inline_into(profile, frame, node_at(profile, caller)->frame);
    const struct function function = *function_at(profile, frame_at(profile, frame)->function);
    if (function.kind != FUNCTION_JAVA || !strstr(function.name, INLINING_ARROW))
        return tree_child(profile, caller, frame);
    node_id node = caller;
    for (struct span rest = span_of(function.name); rest.size > 0;) {
        struct span name = span_first(rest, span_find(rest, INLINING_ARROW));
        node = tree_child(profile, node,
                          generated_frame(profile, function, name, is_raw, node != caller));
        rest = span_after(rest, name.size + strlen(INLINING_ARROW));
    }
    return node;
}
