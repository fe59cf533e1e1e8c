/* What the instructions of a basic block tell about the flow of control.
 *
 * Call inference works alike for every processor. It asks here how a block ends, and whether the
 * block is glue that a linker made. Each instruction set answers in a file of its own, from the
 * bit patterns of a few instructions. Only disassembler.h needs Capstone. */
#ifndef ARCH_ARCH_H
#define ARCH_ARCH_H

#include "model/code.h"

/* The instructions of one block. The arrays are borrowed. */
struct machine_code {
    enum instruction_set set;
    uint64_t address; /* at run time, without the Thumb bit */
    uint32_t instruction_count, byte_count;
    const uint8_t *sizes; /* of each instruction, in bytes */
    const uint8_t *bytes;
};

/* How a block ends. Any exit may be conditional: the address of the next block shows whether it was
 * taken. */
enum exit_kind {
    EXIT_PLAIN, /* to the next instruction, or by a branch with a fixed target */
    EXIT_CALL,
    EXIT_RETURN,
    EXIT_COMPUTED,         /* a switch, a tail call through a pointer, or an unusual return */
    EXIT_EXCEPTION_RETURN, /* it restores the processor's mode too */
    EXIT_LINK,             /* ARM's "mov lr, pc" at the end of a page: the next block is the call */
};

struct block_exit {
    uint64_t next; /* the address after the block */

    uint64_t target;       /* of a call or a branch that has a fixed one, and else 0 */
    int32_t return_offset; /* from `next` to where a call returns; ARM code can choose that */
    enum exit_kind kind;
};

static inline uint64_t exit_return_address(const struct block_exit *exit)
{
    return exit->next + (uint64_t)(int64_t)exit->return_offset;
}

struct block_traits {
    struct block_exit exit;
    /* The code is that of a PLT entry or a linker's veneer. */
    bool looks_like_stub;
    /* The code is that of the PLT's header, which leads to the dynamic linker's resolver. */
    bool looks_like_plt_header;
    /* A call instruction that leads here may really be a jump. Long Thumb functions use BL to jump
     * within themselves, so this holds for Thumb code that does not save the return address. */
    bool may_be_jump_target;
    /* The block ends in a computed jump after loading the stack pointer, as longjmp and unwinders
     * do. */
    bool switches_stack;
};

struct block_traits arch_examine(const struct machine_code *code);

/* Whether GNU ld, gold, lld or a compiler gives this name to code that only passes a call on. */
bool arch_is_stub_name(const char *symbol);

/* The parts of arch_examine() for each instruction set. On entry `exit` is set to fall through, and
 * the block is not empty. */
void arm_examine(const struct machine_code *code, struct block_traits *traits);
void thumb_examine(const struct machine_code *code, struct block_traits *traits);
void aarch64_examine(const struct machine_code *code, struct block_traits *traits);
void x86_64_examine(const struct machine_code *code, struct block_traits *traits);

/* Whether a halfword is the first of a 32-bit Thumb instruction. */
static inline bool thumb_opens_pair(uint32_t halfword)
{
    return halfword >= 0xE800;
}

#endif
