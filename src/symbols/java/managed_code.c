/* Tells from a table of path patterns whether a module holds bytecode, JIT code or code that was
 * compiled ahead of time. The symbols in such modules are then parsed as Java methods. */
#include "symbols/java/managed_code.h"

#include "model/remap.h"
#include "symbols/java/spelling.h"

/* The first that fits decides. Dalvik's .odex files and its cache hold bytecode. ART's hold machine
 * code, and lie in a directory that is named after the processor. */
static const struct {
    const char *within, *ending;
    enum tier tier;
} module_tiers[] = {
    {"", ".so", TIER_UNKNOWN},
    {"[JIT ", "", TIER_JIT},
    {"jit-cache", "", TIER_JIT},
    {"jit-code-cache", "", TIER_JIT},
    {"jit-zygote-cache", "", TIER_JIT},
    {"_jit_app_cache", "", TIER_JIT},
    {"_jit_zygote_cache", "", TIER_JIT},
    {"/TemporaryFile-", "", TIER_JIT},
    {"", ".oat", TIER_AHEAD_OF_TIME},
    {"/oat/", ".odex", TIER_AHEAD_OF_TIME},
    {"/arm", ".odex", TIER_AHEAD_OF_TIME},
    {"/x86", ".odex", TIER_AHEAD_OF_TIME},
    {"/system/", ".odex", TIER_INTERPRETED},
    {"", ".odex", TIER_AHEAD_OF_TIME},
    {"/dalvik-cache/arm", ".dex", TIER_AHEAD_OF_TIME},
    {"/dalvik-cache/x86", ".dex", TIER_AHEAD_OF_TIME},
    {"", ".dex", TIER_INTERPRETED},
    {"", ".vdex", TIER_INTERPRETED},
    {"", ".jar", TIER_INTERPRETED},
    {"", ".apk", TIER_INTERPRETED},
    {".dex extracted in memory", "", TIER_INTERPRETED},
    {"dexfile_in_memory", "", TIER_INTERPRETED},
    {"[anon:dalvik-DEX", "", TIER_INTERPRETED},
};

enum tier tier_of_module(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(module_tiers); i++)
        if (span_ends_with(span_of(path), module_tiers[i].ending) &&
            strstr(path, module_tiers[i].within))
            return module_tiers[i].tier;
    return TIER_UNKNOWN;
}

function_id java_function(struct profile *profile, struct span symbol, struct function function)
{
    struct text name = {0}, signature = {0};
    function_id id = 0;
    if (parse_java_method(symbol, &name, &signature)) {
        function.name = text_string(&name);
        function.signature = signature.size > 0 ? text_string(&signature) : function.signature;
        function.kind = FUNCTION_JAVA;
        function.address = 0;
        id = profile_function(profile, function);
    }
    profile_check(profile, !name.failed && !signature.failed);
    text_free(&name);
    text_free(&signature);
    return id;
}

/* The function as Java, or 0 if it is something else, such as a trampoline. */
static function_id as_java(struct profile *profile, function_id id)
{
    struct function function = *function_at(profile, id);
    if (function.kind == FUNCTION_JAVA)
        return strchr(function.name, '(') && !function.is_unnamed
                   ? java_function(profile, span_of(function.name), function)
                   : id;
    if (function.kind != FUNCTION_NATIVE)
        return 0;
    if (!function.is_unnamed)
        return java_function(profile, span_of(function.name), function);
    /* Native libraries run straight from an apk too. */
    if (span_ends_with(span_of(module_at(profile, function.module)->path), ".apk"))
        return 0;
    function.kind = FUNCTION_JAVA;
    return profile_function(profile, function);
}

static void mark_frame(struct profile *profile, frame_id id, frame_list *out, void *context)
{
    const enum tier *tiers = context;
    struct frame frame = *frame_at(profile, id);
    enum tier tier = tiers[function_at(profile, frame.function)->module];
    function_id function = tier != TIER_UNKNOWN ? as_java(profile, frame.function) : 0;
    if (function) {
        frame.function = function;
        frame.tier = frame.tier != TIER_UNKNOWN ? frame.tier : tier;
        id = profile_frame(profile, frame);
    }
    remap_put(profile, out, id);
}

bool mark_java_frames(struct profile *profile)
{
    enum tier *tiers = calloc(profile->names.modules.count, sizeof *tiers);
    if (!tiers)
        return profile_check(profile, false);
    bool has_java = false;
    for (module_id id = 1; id < profile->names.modules.count; id++) {
        tiers[id] = tier_of_module(module_at(profile, id)->path);
        has_java |= tiers[id] != TIER_UNKNOWN;
    }
    bool ok = !has_java || remap_frames(profile, mark_frame, tiers);
    free(tiers);
    return ok;
}
