#include "symbols/native/module_kind.h"

#include "base/path.h"

enum module_kind module_kind(const struct module *module)
{
    struct span name = span_of(path_base_name(module->path));
    if (span_ends_with(name, ".oat") || span_ends_with(name, ".odex") ||
        span_ends_with(name, "@classes.dex"))
        return MODULE_OAT;
    if (span_is(name, "kernel") || span_starts_with(name, "[kernel") ||
        span_starts_with(name, "vmlinux"))
        return MODULE_KERNEL;
    if (span_starts_with(name, "[JIT") || span_starts_with(name, "memfd:jit") ||
        strstr(name.data, "jit-code-cache") || strcmp(module->path, "//anon") == 0)
        return MODULE_JIT;
    return span_starts_with(name, "[") && !*module->build_id ? MODULE_MEMORY : MODULE_FILE;
}
