/* 32-bit ARM, with its two instruction sets: ARM and Thumb. The program counter is an ordinary
 * register there, so many kinds of instruction can call, return or jump. */
#include "arch/bits.h"

enum { IP = 12, SP = 13, LR = 14, PC = 15 };

/* In ARM words or Thumb halfwords. */
enum { LONGEST_STUB = 4 };

static uint32_t register_at(uint32_t word, unsigned shift)
{
    return word >> shift & 0xF;
}

static enum exit_kind through_register(uint32_t number)
{
    return number == LR ? EXIT_RETURN : EXIT_COMPUTED;
}

static bool is_arm_data_processing(uint32_t word)
{
    bool is_multiply_or_halfword_access = matches(word, 0x02000090, 0x00000090);
    bool is_comparison_or_status = matches(word, 0x01800000, 0x01000000);
    return matches(word, 0x0C000000, 0) && !is_multiply_or_halfword_access &&
           !is_comparison_or_status;
}

static enum exit_kind classify_arm(uint32_t word)
{
    if (matches(word, 0xFE000000, 0xFA000000)) /* blx label */
        return EXIT_CALL;
    if (word >> 28 == 0xF) /* rfe, among instructions that have no condition */
        return matches(word, 0xFE50FFFF, 0xF8100A00) ? EXIT_EXCEPTION_RETURN : EXIT_PLAIN;
    if (matches(word, 0x0F000000, 0x0B000000) || matches(word, 0x0FFFFFF0, 0x012FFF30))
        return EXIT_CALL; /* bl label; blx register */
    if (matches(word, 0x0FFFFFF0, 0x012FFF10) || matches(word, 0x0FFFFFF0, 0x01A0F000))
        return through_register(register_at(word, 0)); /* bx register; mov pc, register */
    if (matches(word, 0x0E108000, 0x08108000))         /* ldm {..., pc}, perhaps with ^ */
        return word & 1U << 22 ? EXIT_EXCEPTION_RETURN : EXIT_RETURN;
    if (matches(word, 0x0C50F000, 0x0410F000) && !matches(word, 0x02000010, 0x02000010))
        return register_at(word, 16) == SP ? EXIT_RETURN : EXIT_COMPUTED; /* ldr pc */
    if (is_arm_data_processing(word) && register_at(word, 12) == PC)
        return word & 1U << 20 ? EXIT_EXCEPTION_RETURN : EXIT_COMPUTED;
    return EXIT_PLAIN;
}

/* Where b, bl or blx at `address` leads, or 0 for another instruction. */
static uint32_t arm_target(uint32_t word, uint32_t address)
{
    if (!matches(word, 0x0E000000, 0x0A000000))
        return 0;
    uint32_t halfword_offset = word >> 28 == 0xF ? word >> 23 & 2 : 0;
    return address + 8 + 4 * (uint32_t)sign_extend(word, 24) + halfword_offset;
}

static uint32_t arm_immediate(uint32_t word)
{
    uint32_t value = word & 0xFF;
    unsigned rotation = (word >> 8 & 0xF) * 2;
    return value >> rotation | value << (32 - rotation) % 32;
}

/* The return address that "mov lr, pc" or "adr lr, label" at `index` sets, or 0. */
static uint32_t arm_link_address(const struct machine_code *code, uint32_t index)
{
    uint32_t word = word_at(code, index);
    uint32_t pc = (uint32_t)code->address + 4 * index + 8;
    if (matches(word, 0x0FFFFFFF, 0x01A0E00F))
        return pc;
    if (matches(word, 0x0FFFF000, 0x028FE000))
        return pc + arm_immediate(word);
    return matches(word, 0x0FFFF000, 0x024FE000) ? pc - arm_immediate(word) : 0;
}

/* A jump is a call if the block has set the return address by hand. */
static void find_arm_exit(const struct machine_code *code, uint32_t last, struct block_exit *exit)
{
    uint32_t word = word_at(code, last);
    exit->kind = classify_arm(word);
    exit->target = arm_target(word, (uint32_t)code->address + 4 * last);
    if (arm_link_address(code, last) == (uint32_t)exit->next + 4) {
        exit->kind = EXIT_LINK;
        return;
    }
    bool is_branch = matches(word, 0x0F000000, 0x0A000000);
    bool loads_pc = exit->kind == EXIT_RETURN && (word & 0x0C000000) != 0;
    if (exit->kind != EXIT_COMPUTED && !is_branch && !loads_pc)
        return;
    for (uint32_t i = last; i-- > 0;) {
        uint32_t link = arm_link_address(code, i);
        if (link != 0 && (i + 1 == last || !loads_pc)) {
            exit->kind = EXIT_CALL;
            exit->return_offset = (int32_t)(link - (uint32_t)exit->next);
            return;
        }
    }
}

/* A stub forms an address from the PC, touches no register but IP, and jumps there. */
static bool is_arm_stub(const struct machine_code *code, uint32_t last)
{
    if (last >= LONGEST_STUB)
        return false;
    for (uint32_t i = 0; i < last; i++)
        if (register_at(word_at(code, i), 12) != IP)
            return false;
    bool loads_next_word = word_at(code, 0) == 0xE51FF004;
    return register_at(word_at(code, 0), 16) == PC &&
           classify_arm(word_at(code, last)) == EXIT_COMPUTED && (last > 0 || loads_next_word);
}

void arm_examine(const struct machine_code *code, struct block_traits *traits)
{
    uint32_t last = code->byte_count / 4 - 1;
    /* push {lr}; ...; ldr pc, [lr, #offset]! Here LR points at the GOT, and is no return address.
     */
    traits->looks_like_plt_header =
        word_at(code, 0) == 0xE52DE004 && matches(word_at(code, last), 0xFFFFF000, 0xE5BEF000);
    traits->looks_like_stub = is_arm_stub(code, last);
    if (traits->looks_like_plt_header)
        traits->exit.kind = EXIT_COMPUTED;
    else
        find_arm_exit(code, last, &traits->exit);
}

static uint32_t halfword_at(const struct machine_code *code, uint32_t index)
{
    return code->bytes[2 * (size_t)index] | (uint32_t)code->bytes[2 * (size_t)index + 1] << 8;
}

static enum exit_kind classify_thumb_pair(uint32_t first, uint32_t second)
{
    if (matches(first, 0xF800, 0xF000) && matches(second, 0xC000, 0xC000)) /* bl, blx label */
        return EXIT_CALL;
    if ((first == 0xF3DE && matches(second, 0xFF00, 0x8F00)) || /* subs pc, lr; rfe */
        ((matches(first, 0xFFD0, 0xE810) || matches(first, 0xFFD0, 0xE990)) && second == 0xC000))
        return EXIT_EXCEPTION_RETURN;
    if (matches(first, 0xFFD0, 0xE890) || matches(first, 0xFFD0, 0xE910)) /* ldm */
        return second & 1U << PC ? EXIT_RETURN : EXIT_PLAIN;
    if (matches(first, 0xFF70, 0xF850) && register_at(second, 12) == PC) /* ldr.w pc */
        return register_at(first, 0) == SP ? EXIT_RETURN : EXIT_COMPUTED;
    return EXIT_PLAIN;
}

/* Where a 32-bit b, bl or blx leads, or 0. `pc` is the instruction's address + 4. */
static uint32_t thumb_pair_target(uint32_t first, uint32_t second, uint32_t pc)
{
    if (!matches(first, 0xF800, 0xF000) || !(second & 0x8000))
        return 0;
    uint32_t sign = first >> 10 & 1;
    uint32_t j1 = second >> 13 & 1;
    uint32_t j2 = second >> 11 & 1;
    uint32_t low = (second & 0x7FF) << 1;
    if (second & 0x5000) {
        uint32_t offset = sign << 24 | (j1 ^ sign ^ 1) << 23 | (j2 ^ sign ^ 1) << 22 |
                          (first & 0x3FF) << 12 | low;
        bool is_to_arm = !(second & 0x1000);
        return (is_to_arm ? pc & ~3U : pc) + (uint32_t)sign_extend(offset, 25);
    }
    if (matches(first, 0x0380, 0x0380)) /* other instructions take the two highest conditions */
        return 0;
    return pc +
           (uint32_t)sign_extend(sign << 20 | j2 << 19 | j1 << 18 | (first & 0x3F) << 12 | low, 21);
}

/* `popped` has a bit for each low register that the block has taken from the stack. */
static enum exit_kind classify_thumb(uint32_t halfword, uint32_t before, uint32_t popped)
{
    enum { MOV_LR_PC = 0x46FE };
    uint32_t source = register_at(halfword, 3);
    if (matches(halfword, 0xFF87, 0x4780)) /* blx register */
        return EXIT_CALL;
    if (matches(halfword, 0xFF00, 0xBD00)) /* pop {..., pc} */
        return EXIT_RETURN;
    if (!matches(halfword, 0xFF87, 0x4700) && !matches(halfword, 0xFF87, 0x4687))
        return EXIT_PLAIN; /* neither bx register nor mov pc, register */
    if (before == MOV_LR_PC)
        return EXIT_CALL;
    return popped & 1U << source ? EXIT_RETURN : through_register(source);
}

/* Where a 16-bit branch leads, or 0. `pc` is the instruction's address + 4. */
static uint32_t thumb_target(uint32_t halfword, uint32_t pc)
{
    if (matches(halfword, 0xF800, 0xE000)) /* b */
        return pc + 2 * (uint32_t)sign_extend(halfword, 11);
    if (matches(halfword, 0xF000, 0xD000) && halfword < 0xDE00) /* b with a condition */
        return pc + 2 * (uint32_t)sign_extend(halfword, 8);
    if (matches(halfword, 0xF500, 0xB100)) /* cbz, cbnz */
        return pc + ((halfword >> 3 & 0x40) | (halfword >> 2 & 0x3E));
    return 0;
}

/* A second halfword can look like any instruction, so the last one is found from the start. */
static void find_thumb_exit(const struct machine_code *code, struct block_exit *exit)
{
    uint32_t count = code->byte_count / 2;
    uint32_t before = 0;
    uint32_t popped = 0;
    uint32_t at = 0;
    uint32_t last = halfword_at(code, 0);
    while (at + 1 + thumb_opens_pair(last) < count) {
        popped = matches(last, 0xFF00, 0xBC00) ? last & 0xFF : popped;
        before = last;
        at += 1U + thumb_opens_pair(last);
        last = halfword_at(code, at);
    }
    uint32_t pc = (uint32_t)code->address + 2 * at + 4;
    if (!thumb_opens_pair(last)) {
        exit->kind = classify_thumb(last, before, popped);
        exit->target = thumb_target(last, pc);
    } else if (at + 1 < count) {
        exit->kind = classify_thumb_pair(last, halfword_at(code, at + 1));
        exit->target = thumb_pair_target(last, halfword_at(code, at + 1), pc);
    } else if (!matches(last, 0xF800, 0xF000)) {
        /* On ARMv5, a BL that straddles a page ends one block, and its second half is the next. */
        exit->kind = EXIT_CALL;
    }
}

static bool saves_return_address(const struct machine_code *code)
{
    for (uint32_t i = 0; i < code->byte_count / 2; i++) {
        uint32_t halfword = halfword_at(code, i);
        if (matches(halfword, 0xFF00, 0xB500) || halfword == 0xE92D || halfword == 0xF84D)
            return true; /* push {..., lr}, in its short and long forms */
    }
    return false;
}

void thumb_examine(const struct machine_code *code, struct block_traits *traits)
{
    enum { BX_PC = 0x4778 };
    uint32_t first = halfword_at(code, 0);
    find_thumb_exit(code, &traits->exit);
    /* ARMv4T has no BLX, so Thumb code calls a pointer by a BL to a lone "bx register". */
    bool is_lone_bx = matches(first, 0xFF87, 0x4700) && register_at(first, 3) != LR;
    traits->looks_like_stub =
        code->byte_count <= 2 * LONGEST_STUB && (first == BX_PC || is_lone_bx);
    traits->may_be_jump_target = !saves_return_address(code);
}
