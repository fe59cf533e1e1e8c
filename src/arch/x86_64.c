/* x86-64. The recording gives the size of each instruction, so only opcodes need to be read. */
#include "arch/bits.h"

/* An instruction without its prefixes, such as bnd, notrack and REX. It has at least one byte. */
static struct span skip_prefixes(const uint8_t *bytes, size_t size)
{
    static const uint8_t legacy[] = {0x26, 0x2E, 0x36, 0x3E, 0x64, 0x65, 0x66, 0x67, 0xF2, 0xF3};
    for (; size > 1 && (bytes[0] >> 4 == 4 || memchr(legacy, bytes[0], sizeof legacy)); size--)
        bytes++;
    return (struct span){(const char *)bytes, size};
}

/* The first two bytes, the first in the high bits. */
static uint32_t opcode_of(struct span instruction)
{
    return (uint32_t)(uint8_t)instruction.data[0] << 8 |
           (instruction.size > 1 ? (uint8_t)instruction.data[1] : 0U);
}

/* The displacement of a branch is all that follows its opcode. */
static uint64_t target_of(struct span instruction, size_t opcode_bytes, uint64_t next)
{
    size_t size = instruction.size - MIN_OF(opcode_bytes, instruction.size);
    if (size == 0 || size > sizeof(uint32_t))
        return 0;
    struct cursor cursor = cursor_over((struct span){instruction.data + opcode_bytes, size});
    return next + sign_extend(cursor_le(&cursor, size), 8 * (unsigned)size);
}

static void find_exit(struct span instruction, struct block_exit *exit)
{
    uint32_t opcode = opcode_of(instruction);
    uint32_t first = opcode >> 8;
    if (first == 0xE8 || first == 0xE9 || first == 0xEB || matches(first, 0xF0, 0x70) ||
        matches(first, 0xFC, 0xE0)) { /* call, jmp, short jcc, loop and jrcxz */
        exit->kind = first == 0xE8 ? EXIT_CALL : EXIT_PLAIN;
        exit->target = target_of(instruction, 1, exit->next);
    } else if (matches(opcode, 0xFFF0, 0x0F80)) { /* near jcc */
        exit->target = target_of(instruction, 2, exit->next);
    } else if (matches(first, 0xF6, 0xC2)) { /* ret, near or far */
        exit->kind = EXIT_RETURN;
    } else if (matches(opcode, 0xFF30, 0xFF10)) { /* call through a register or memory */
        exit->kind = EXIT_CALL;
    } else if (matches(opcode, 0xFF30, 0xFF20)) { /* jmp likewise */
        exit->kind = EXIT_COMPUTED;
    }
}

/* A "mov" to %rsp, from memory or from any register but the frame pointer. */
static bool loads_stack_pointer(const struct machine_code *code)
{
    const uint8_t *at = code->bytes;
    for (uint32_t i = 0; i < code->instruction_count; at += code->sizes[i++]) {
        uint32_t head = code->sizes[i] >= 3 ? (uint32_t)(at[0] << 16 | at[1] << 8 | at[2]) : 0;
        if ((matches(head, 0xF9FFC7, 0x4889C4) && head != 0x4889EC) ||
            (matches(head, 0xFCFF38, 0x488B20) && head != 0x488BE5))
            return true;
    }
    return false;
}

/* A PLT entry is "jmp *slot(%rip)". Until the slot is bound, that leads to "push $index; jmp
 * header", and the header is "push slot(%rip); jmp *slot(%rip)". Each may begin with endbr64. */
void x86_64_examine(const struct machine_code *code, struct block_traits *traits)
{
    enum { ENDBR = 0x0F1E, JUMP_BY_SLOT = 0xFF25, PUSH_SLOT = 0xFF35, PUSH = 0x68, JUMP = 0xE9 };
    size_t last_size = code->sizes[code->instruction_count - 1];
    struct span last = skip_prefixes(code->bytes + code->byte_count - last_size, last_size);
    find_exit(last, &traits->exit);
    traits->switches_stack = traits->exit.kind == EXIT_COMPUTED && loads_stack_pointer(code);

    struct span first = skip_prefixes(code->bytes, code->sizes[0]);
    uint32_t count = code->instruction_count;
    if (count > 1 && opcode_of(first) == ENDBR) {
        first = skip_prefixes(code->bytes + code->sizes[0], code->sizes[1]);
        count--;
    }
    bool jumps_by_slot = opcode_of(last) == JUMP_BY_SLOT;
    traits->looks_like_plt_header = count == 2 && opcode_of(first) == PUSH_SLOT && jumps_by_slot;
    traits->looks_like_stub =
        traits->looks_like_plt_header || (count == 1 && jumps_by_slot) ||
        (count == 2 && opcode_of(first) >> 8 == PUSH && opcode_of(last) >> 8 == JUMP);
}
