#include "formats/qtrace/stacks/arm.h"

enum { SP = 13, LR = 14, PC = 15 };

static bool matches(uint32_t word, uint32_t mask, uint32_t bits)
{
    return (word & mask) == bits;
}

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

static uint32_t arm_immediate(uint32_t word)
{
    uint32_t value = word & 0xFF;
    unsigned rotation = (word >> 8 & 0xF) * 2;
    return value >> rotation | value << (32 - rotation) % 32;
}

/* The return address that "mov lr, pc" or "adr lr, label" at `address` sets, or 0. */
static uint32_t arm_link_address(uint32_t word, uint32_t address)
{
    uint32_t pc = address + 8;
    if (matches(word, 0x0FFFFFFF, 0x01A0E00F))
        return pc;
    if (matches(word, 0x0FFFF000, 0x028FE000))
        return pc + arm_immediate(word);
    return matches(word, 0x0FFFF000, 0x024FE000) ? pc - arm_immediate(word) : 0;
}

static void find_arm_exit(const struct block *block, const uint32_t *slots, struct block_exit *exit)
{
    uint32_t last = block->slot_count - 1;
    exit->kind = classify_arm(slots[last]);
    if (arm_link_address(slots[last], block->address + 4 * last) == exit->next + 4) {
        exit->kind = EXIT_LINK;
        return;
    }
    bool is_branch = matches(slots[last], 0x0F000000, 0x0A000000);
    bool loads_pc = exit->kind == EXIT_RETURN && (slots[last] & 0x0C000000) != 0;
    if (exit->kind != EXIT_COMPUTED && !is_branch && !loads_pc)
        return;
    for (uint32_t i = last; i-- > 0;) {
        uint32_t link = arm_link_address(slots[i], block->address + 4 * i);
        if (link != 0 && (i + 1 == last || !loads_pc)) {
            *exit = (struct block_exit){EXIT_CALL, exit->next, link};
            return;
        }
    }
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

/* A second halfword can look like any instruction, so the last one is found from the start. */
static enum exit_kind find_thumb_exit(const struct block *block, const uint32_t *slots)
{
    uint32_t before = 0;
    uint32_t popped = 0;
    for (uint32_t i = 0;; i += thumb_opens_pair(slots[i]) ? 2 : 1) {
        uint32_t left = block->slot_count - i;
        if (thumb_opens_pair(slots[i]) && left == 2)
            return classify_thumb_pair(slots[i], slots[i + 1]);
        /* On ARMv5, a BL that straddles a page ends one block, and its second half is the next. */
        if (thumb_opens_pair(slots[i]) && left == 1)
            return matches(slots[i], 0xF800, 0xF000) ? EXIT_PLAIN : EXIT_CALL;
        if (left == 1)
            return classify_thumb(slots[i], before, popped);
        popped = matches(slots[i], 0xFF00, 0xBC00) ? slots[i] & 0xFF : popped;
        before = slots[i];
    }
}

struct block_exit block_exit_of(const struct block_table *table, const struct block *block)
{
    struct block_exit exit = {EXIT_PLAIN, block_end(block), block_end(block)};
    if (block->slot_count > 0 && block->is_thumb)
        exit.kind = find_thumb_exit(block, block_slots(table, block));
    else if (block->slot_count > 0)
        find_arm_exit(block, block_slots(table, block), &exit);
    return exit;
}

bool block_looks_like_stub(const struct block_table *table, const struct block *block)
{
    enum { IP = 12, LONGEST_STUB = 4, THUMB_BX_PC = 0x4778 };
    if (block->slot_count == 0 || block->slot_count > LONGEST_STUB)
        return false;
    const uint32_t *slots = block_slots(table, block);
    uint32_t last = block->slot_count - 1;
    /* ARMv4T has no BLX, so Thumb code calls a pointer by a BL to a lone "bx register". */
    if (block->is_thumb)
        return slots[0] == THUMB_BX_PC ||
               (matches(slots[0], 0xFF87, 0x4700) && register_at(slots[0], 3) != LR);
    /* It forms an address from the PC, touches no register but IP, and jumps there. */
    for (uint32_t i = 0; i < last; i++)
        if (register_at(slots[i], 12) != IP)
            return false;
    bool loads_next_word = slots[0] == 0xE51FF004;
    return register_at(slots[0], 16) == PC && classify_arm(slots[last]) == EXIT_COMPUTED &&
           (last > 0 || loads_next_word);
}

bool block_may_be_jump_target(const struct block_table *table, const struct block *block)
{
    for (uint32_t i = 0; block->is_thumb && i < block->slot_count; i++) {
        uint32_t halfword = block_slots(table, block)[i];
        if (matches(halfword, 0xFF00, 0xB500) || halfword == 0xE92D || halfword == 0xF84D)
            return false; /* push {..., lr}, in its short and long forms */
    }
    return block->is_thumb;
}
