/* Classifies a module by its path, since the kind decides whether an ELF file is looked for and
 * what kind of functions the module has. */
#include "symbols/native/module_kind.h"

#include "base/path.h"
#include "symbols/java/managed_code.h"

enum module_kind module_kind(const struct module *module)
{
    struct span name = span_of(path_base_name(module->path));
    enum tier tier = tier_of_module(module->path);
    if (tier == TIER_AHEAD_OF_TIME)
        return MODULE_OAT;
    if (span_is(name, "kernel") || span_starts_with(name, "[kernel") ||
        span_starts_with(name, "vmlinux"))
        return MODULE_KERNEL;
    if (tier == TIER_JIT || strcmp(module->path, "//anon") == 0)
        return MODULE_JIT;
    return span_starts_with(name, "[") && !*module->build_id ? MODULE_MEMORY : MODULE_FILE;
}
