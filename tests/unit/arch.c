/* How blocks end, and how instructions are written. The bytes are from the GNU assembler. */
#include "arch/arch.h"

#include "arch/disassembler.h"
#include "tests/unit/support/test.h"

enum { START = 0x400000, MOST_BYTES = 32 };
enum { STUB = 1, PLT_HEADER = 2, SWITCHES_STACK = 4 };

static const struct {
    enum instruction_set set;
    const char *hex; /* in the order of memory, with a space between instructions */
    enum exit_kind kind;
    unsigned traits;
    uint64_t target;
} blocks[] = {
    /* bl start+0x400 */
    {ISA_AARCH64, "00010094", EXIT_CALL, 0, START + 0x400},
    /* nop; b start-8 */
    {ISA_AARCH64, "1f2003d5 fdffff17", EXIT_PLAIN, 0, START - 0x8},
    /* b.ne start-0x40 */
    {ISA_AARCH64, "01feff54", EXIT_PLAIN, 0, START - 0x40},
    /* cbz x3, start+0x20 */
    {ISA_AARCH64, "030100b4", EXIT_PLAIN, 0, START + 0x20},
    /* tbnz w1, 5, start-0x10 */
    {ISA_AARCH64, "81ff2f37", EXIT_PLAIN, 0, START - 0x10},
    /* blr x2 */
    {ISA_AARCH64, "40003fd6", EXIT_CALL, 0, 0},
    /* blraa x2, x3 */
    {ISA_AARCH64, "43083fd7", EXIT_CALL, 0, 0},
    /* blrabz x2 */
    {ISA_AARCH64, "5f0c3fd6", EXIT_CALL, 0, 0},
    /* ret */
    {ISA_AARCH64, "c0035fd6", EXIT_RETURN, 0, 0},
    /* retaa */
    {ISA_AARCH64, "ff0b5fd6", EXIT_RETURN, 0, 0},
    /* br x30 */
    {ISA_AARCH64, "c0031fd6", EXIT_RETURN, 0, 0},
    /* braa x1, x2 */
    {ISA_AARCH64, "22081fd7", EXIT_COMPUTED, 0, 0},
    /* svc 0 */
    {ISA_AARCH64, "010000d4", EXIT_PLAIN, 0, 0},
    /* adrp x16, start; ldr x17, [x16, 8]; add x16, x16, 8; br x17 */
    {ISA_AARCH64, "10000090 110640f9 10220091 20021fd6", EXIT_COMPUTED, STUB, 0},
    /* ldr x16, [x0]; br x16 */
    {ISA_AARCH64, "100040f9 00021fd6", EXIT_COMPUTED, 0, 0},
    /* stp x16, x30, [sp, -16]!; adrp x16, start; ldr x17, [x16]; br x17 */
    {ISA_AARCH64, "f07bbfa9 10000090 110240f9 20021fd6", EXIT_COMPUTED, STUB | PLT_HEADER, 0},
    /* mov sp, x5; br x1 */
    {ISA_AARCH64, "bf000091 20001fd6", EXIT_COMPUTED, SWITCHES_STACK, 0},
    /* mov sp, x29; br x1 */
    {ISA_AARCH64, "bf030091 20001fd6", EXIT_COMPUTED, 0, 0},
    /* call start+0x400 */
    {ISA_X86_64, "e8fb030000", EXIT_CALL, 0, START + 0x400},
    /* addr32 call start-0x400 */
    {ISA_X86_64, "e8fbfbffff", EXIT_CALL, 0, START - 0x400},
    /* nop; jmp start-8 */
    {ISA_X86_64, "90 ebf5", EXIT_PLAIN, 0, START - 0x8},
    /* jne start+0x1000 */
    {ISA_X86_64, "0f85fa0f0000", EXIT_PLAIN, 0, START + 0x1000},
    /* jb start+0x10 */
    {ISA_X86_64, "720e", EXIT_PLAIN, 0, START + 0x10},
    /* call *%r11 */
    {ISA_X86_64, "41ffd3", EXIT_CALL, 0, 0},
    /* call *8(%rip) */
    {ISA_X86_64, "ff1508000000", EXIT_CALL, 0, 0},
    /* rep ret */
    {ISA_X86_64, "f3c3", EXIT_RETURN, 0, 0},
    /* ret $8 */
    {ISA_X86_64, "c20800", EXIT_RETURN, 0, 0},
    /* notrack jmp *%rax */
    {ISA_X86_64, "3effe0", EXIT_COMPUTED, 0, 0},
    /* mov $0xc3000000, %eax */
    {ISA_X86_64, "b8000000c3", EXIT_PLAIN, 0, 0},
    /* incl (%rax) */
    {ISA_X86_64, "ff00", EXIT_PLAIN, 0, 0},
    /* endbr64; bnd jmp *8(%rip) */
    {ISA_X86_64, "f30f1efa f2ff2508000000", EXIT_COMPUTED, STUB, 0},
    /* push 8(%rip); jmp *8(%rip) */
    {ISA_X86_64, "ff3508000000 ff2508000000", EXIT_COMPUTED, STUB | PLT_HEADER, 0},
    /* mov %r8, %rsp; jmp *%rdx */
    {ISA_X86_64, "4c89c4 ffe2", EXIT_COMPUTED, SWITCHES_STACK, 0},
    /* mov %rbp, %rsp; jmp *%rdx */
    {ISA_X86_64, "4889ec ffe2", EXIT_COMPUTED, 0, 0},
    /* bl start+0x400 */
    {ISA_ARM, "fe0000eb", EXIT_CALL, 0, START + 0x400},
    /* blx start+0x402 */
    {ISA_ARM, "fe0000fb", EXIT_CALL, 0, START + 0x402},
    /* bne start-8 */
    {ISA_ARM, "fcffff1a", EXIT_PLAIN, 0, START - 0x8},
    /* blx r3 */
    {ISA_ARM, "33ff2fe1", EXIT_CALL, 0, 0},
    /* mov lr, pc; bx r3 */
    {ISA_ARM, "0fe0a0e1 13ff2fe1", EXIT_CALL, 0, 0},
    /* pop {r4, pc} */
    {ISA_ARM, "1080bde8", EXIT_RETURN, 0, 0},
    /* bx ip */
    {ISA_ARM, "1cff2fe1", EXIT_COMPUTED, 0, 0},
    /* subs pc, lr, #4 */
    {ISA_ARM, "04f05ee2", EXIT_EXCEPTION_RETURN, 0, 0},
    /* add ip, pc, #0; add ip, ip, #4096; ldr pc, [ip, #8]! */
    {ISA_ARM, "00c08fe2 01ca8ce2 08f0bce5", EXIT_COMPUTED, STUB, 0},
    /* push {lr}; ldr lr, [pc, #4]; add lr, pc, lr; ldr pc, [lr, #8]! */
    {ISA_ARM, "04e02de5 04e09fe5 0ee08fe0 08f0bee5", EXIT_COMPUTED, PLT_HEADER, 0},
    /* push {lr}; add lr, pc, #0, 12; add lr, lr, #0x20000; ldr pc, [lr, #8]! */
    {ISA_ARM, "04e02de5 00e68fe2 20ea8ee2 08f0bee5", EXIT_COMPUTED, PLT_HEADER, 0},
    /* bl start+0x4000 */
    {ISA_THUMB, "03f0feff", EXIT_CALL, 0, START + 0x4000},
    /* nop; blx start-0x400 */
    {ISA_THUMB, "00bf fff7feed", EXIT_CALL, 0, START - 0x400},
    /* b.w start-0x100000 */
    {ISA_THUMB, "fff6febf", EXIT_PLAIN, 0, START - 0x100000},
    /* bne.w start+0x40000 */
    {ISA_THUMB, "7ff0fe87", EXIT_PLAIN, 0, START + 0x40000},
    /* b.n start-8 */
    {ISA_THUMB, "fae7", EXIT_PLAIN, 0, START - 0x8},
    /* beq.n start+0x20 */
    {ISA_THUMB, "0ed0", EXIT_PLAIN, 0, START + 0x20},
    /* cbz r0, start+0x50 */
    {ISA_THUMB, "30b3", EXIT_PLAIN, 0, START + 0x50},
    /* pop.w {r4, r8, pc} */
    {ISA_THUMB, "bde81081", EXIT_RETURN, 0, 0},
    /* nop; bx lr */
    {ISA_THUMB, "00bf 7047", EXIT_RETURN, 0, 0},
    /* pop {r1}; bx r1 */
    {ISA_THUMB, "02bc 0847", EXIT_RETURN, 0, 0},
    /* ldr.w r4, [r0, #0x770] */
    {ISA_THUMB, "d0f87047", EXIT_PLAIN, 0, 0},
    /* dmb ish */
    {ISA_THUMB, "bff35b8f", EXIT_PLAIN, 0, 0},
    /* bx pc */
    {ISA_THUMB, "7847", EXIT_COMPUTED, STUB, 0},
};

struct room {
    uint8_t bytes[MOST_BYTES], sizes[MOST_BYTES];
};

static struct machine_code parse(enum instruction_set set, const char *hex, struct room *room)
{
    struct machine_code code = {set, START, 1, 0, room->sizes, room->bytes};
    *room = (struct room){0};
    for (; *hex; hex += 2) {
        code.instruction_count += *hex == ' ';
        hex += *hex == ' ';
        room->bytes[code.byte_count++] = (uint8_t)strtoul((char[]){hex[0], hex[1], 0}, NULL, 16);
        room->sizes[code.instruction_count - 1]++;
    }
    return code;
}

START_TEST(blocks_end_as_their_last_instruction_says)
{
    struct room room;
    struct machine_code code = parse(blocks[_i].set, blocks[_i].hex, &room);
    struct block_traits traits = arch_examine(&code);
    ck_assert_int_eq(traits.exit.kind, blocks[_i].kind);
    ck_assert_uint_eq(traits.exit.target, blocks[_i].target);
    ck_assert_uint_eq(exit_return_address(&traits.exit), START + code.byte_count);
    ck_assert_int_eq(traits.looks_like_stub * STUB + traits.looks_like_plt_header * PLT_HEADER +
                         traits.switches_stack * SWITCHES_STACK,
                     blocks[_i].traits);
}
END_TEST

/* Each block has memory of exactly its size, so that the sanitizers see any read past it. */
START_TEST(any_bytes_can_be_examined)
{
    uint64_t state = (uint64_t)_i;
    for (int round = 0; round < 5000; round++) {
        uint8_t sizes[3];
        struct machine_code code = {.set = (enum instruction_set)random_below(&state, ISA_COUNT),
                                    .address = START,
                                    .instruction_count = 1 + (uint32_t)random_below(&state, 3),
                                    .sizes = sizes};
        for (uint32_t i = 0; i < code.instruction_count; i++)
            code.byte_count += sizes[i] = (uint8_t)(1 + random_below(&state, 6));
        uint8_t *bytes = malloc(MAX_OF(code.byte_count, 1U));
        for (uint32_t i = 0; i < code.byte_count; i++)
            bytes[i] = (uint8_t)random_below(&state, 256);
        code.bytes = bytes;
        ck_assert_uint_eq(arch_examine(&code).exit.next, START + code.byte_count);
        free(bytes);
    }
}
END_TEST

START_TEST(instructions_are_disassembled)
{
    static const struct {
        enum instruction_set set;
        const char *hex, *decoded, *without_capstone;
    } cases[] = {
        {ISA_ARM, "1eff2fe1", "bx lr", ".inst 0xe12fff1e"},
        {ISA_THUMB, "7047", "bx lr", ".inst 0x4770"},
        {ISA_ARM, "feffffeb", "bl #0x8000", ".inst 0xebfffffe"},
        {ISA_AARCH64, "2000028b", "add x0, x1, x2", ".inst 0x8b020020"},
        {ISA_X86_64, "4889f7", "movq %rsi, %rdi", ".byte 0x48, 0x89, 0xf7"},
        {ISA_AARCH64, "ff0f5fd6", "retab", "retab"},
        {ISA_AARCH64, "43083fd7", "blraa x2, x3", "blraa x2, x3"},
        {ISA_AARCH64, "3f0c1fd7", "brab x1, sp", "brab x1, sp"},
        {ISA_AARCH64, "3f093fd6", "blraaz x9", "blraaz x9"},
        {ISA_AARCH64, "3f2303d5", "paciasp", "paciasp"},
        {ISA_AARCH64, "ff2303d5", "autibsp", "autibsp"},
        {ISA_ARM, "ffffffff", ".inst 0xffffffff", ".inst 0xffffffff"},
    };
    struct disassembler *disassembler = disassembler_new();
    struct text out = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct room room;
        struct machine_code code = parse(cases[i].set, cases[i].hex, &room);
        text_clear(&out);
        disassemble(disassembler, (struct span){(const char *)code.bytes, code.byte_count}, 0x8000,
                    code.set, &out);
        ck_assert_str_eq(text_string(&out),
                         disassembler_absence() ? cases[i].without_capstone : cases[i].decoded);
    }
    text_free(&out);
    disassembler_free(disassembler);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, blocks_end_as_their_last_instruction_says, 0, COUNT_OF(blocks));
    tcase_add_loop_test(tests, any_bytes_can_be_examined, 1, 3);
    tcase_add_test(tests, instructions_are_disassembled);
}
