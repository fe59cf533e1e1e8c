/* Hands a block to its instruction set, and knows the names that linkers give to stubs. */
#include "arch/arch.h"

#include <fnmatch.h>

#include "base/attributes.h"

struct block_traits arch_examine(const struct machine_code *code)
{
    bool is_32_bit = code->set == ISA_ARM || code->set == ISA_THUMB;
    uint64_t next = (code->address + code->byte_count) & (is_32_bit ? UINT32_MAX : UINT64_MAX);
    struct block_traits traits = {.exit = {.next = next}};
    if (code->set == ISA_THUMB && code->byte_count >= 2)
        thumb_examine(code, &traits);
    else if (code->set == ISA_ARM && code->byte_count >= 4)
        arm_examine(code, &traits);
    else if (code->set == ISA_AARCH64 && code->byte_count >= 4)
        aarch64_examine(code, &traits);
    else if (code->set == ISA_X86_64 && code->instruction_count > 0)
        x86_64_examine(code, &traits);
    return traits;
}

bool arch_is_stub_name(const char *symbol)
{
    static const char *const patterns[] = {
        "__*_veneer",         "__*_from_arm",          "__*_from_thumb",
        "__*_change_to_arm",  "__ARM*Thunk_*",         "__Thumb*Thunk_*",
        "__AArch64*Thunk_*",  "__CortexA53843419_*",   "e843419@*",
        "_call_via_*",        "_interwork_call_via_*", "__x86_*_thunk*",
        "__llvm_retpoline_*", "__llvm_slsblr_thunk_*", "__call_indirect_x*",
    };
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (symbol[0] == patterns[i][0] && fnmatch(patterns[i], symbol, 0) == 0)
            return true;
    return false;
}
