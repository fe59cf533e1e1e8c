/* 64-bit ARM. Its branches are few and regular, and pointer authentication only adds variants of
 * those that go through a register. */
#include "arch/bits.h"

/* Linkers may use IP0 and IP1 between a caller and its callee. */
enum { IP0 = 16, IP1 = 17, FP = 29, LR = 30 };

enum { LONGEST_STUB = 6 };

static bool is_linker_register(uint32_t number)
{
    return number == IP0 || number == IP1;
}

/* br, blr and ret, and the forms that authenticate first: braa, blraa, retaa and their kin. */
static enum exit_kind classify_register_branch(uint32_t word)
{
    switch (word >> 21 & 7) {
    case 0:
        return (word >> 5 & 0x1F) == LR ? EXIT_RETURN : EXIT_COMPUTED;
    case 1:
        return EXIT_CALL;
    case 2:
        return EXIT_RETURN;
    default:
        return EXIT_EXCEPTION_RETURN;
    }
}

static void find_exit(uint32_t word, uint64_t address, struct block_exit *exit)
{
    if (matches(word, 0x7C000000, 0x14000000)) { /* b, bl */
        exit->kind = word >> 31 ? EXIT_CALL : EXIT_PLAIN;
        exit->target = address + 4 * sign_extend(word, 26);
    } else if (matches(word, 0xFF000000, 0x54000000) || matches(word, 0x7E000000, 0x34000000)) {
        exit->target = address + 4 * sign_extend(word >> 5, 19); /* b.cond, cbz, cbnz */
    } else if (matches(word, 0x7E000000, 0x36000000)) {
        exit->target = address + 4 * sign_extend(word >> 5, 14); /* tbz, tbnz */
    } else if (matches(word, 0xFE1F0000, 0xD61F0000)) {
        exit->kind = classify_register_branch(word);
    }
}

/* A stub forms an address from the PC in the linker's registers, and jumps there. Hints, such as
 * bti and autia1716, may come between. */
static bool is_stub(const struct machine_code *code, uint32_t first, uint32_t last)
{
    bool uses_pc = false;
    for (uint32_t i = first; i < last; i++) {
        uint32_t word = word_at(code, i);
        if (!matches(word, 0xFFFFF01F, 0xD503201F) && !is_linker_register(word & 0x1F))
            return false;
        /* adr, adrp; ldr of a literal */
        uses_pc |= matches(word, 0x1F000000, 0x10000000) || matches(word, 0xFF000000, 0x58000000);
    }
    return uses_pc && is_linker_register(word_at(code, last) >> 5 & 0x1F);
}

/* "mov sp, xN" from any register but the frame pointer, or "add sp, sp, xN". */
static bool loads_stack_pointer(const struct machine_code *code, uint32_t last)
{
    for (uint32_t i = 0; i < last; i++) {
        uint32_t word = word_at(code, i);
        if ((matches(word, 0xFFFFFC1F, 0x9100001F) && (word >> 5 & 0x1F) != FP) ||
            matches(word, 0xFFE0FFFF, 0x8B2063FF))
            return true;
    }
    return false;
}

void aarch64_examine(const struct machine_code *code, struct block_traits *traits)
{
    const uint32_t bti_c = 0xD503245F;
    const uint32_t push_ip0_and_lr = 0xA9BF7BF0;
    uint32_t last = code->byte_count / 4 - 1;
    find_exit(word_at(code, last), code->address + 4 * (uint64_t)last, &traits->exit);
    if (traits->exit.kind != EXIT_COMPUTED)
        return;
    traits->switches_stack = loads_stack_pointer(code, last);
    if (last >= LONGEST_STUB)
        return;
    uint32_t first = word_at(code, 0) == bti_c;
    bool pushes = word_at(code, first) == push_ip0_and_lr;
    traits->looks_like_stub = is_stub(code, first + pushes, last);
    traits->looks_like_plt_header = pushes && traits->looks_like_stub;
}
