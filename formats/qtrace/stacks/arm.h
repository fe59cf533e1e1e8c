/* How a block of ARM or Thumb code is left, as far as its instructions tell. */
#ifndef FORMATS_QTRACE_STACKS_ARM_H
#define FORMATS_QTRACE_STACKS_ARM_H

#include "formats/qtrace/blocks.h"

/* Any of these may be conditional: the address of the next block shows whether it was taken. */
enum exit_kind {
    EXIT_PLAIN, /* to the next instruction, or by a branch with a fixed target */
    EXIT_CALL,
    EXIT_RETURN,
    EXIT_COMPUTED,         /* a switch, a tail call through a pointer, or an unusual return */
    EXIT_EXCEPTION_RETURN, /* it restores the processor's mode too */
    EXIT_LINK,             /* "mov lr, pc" at the end of a page: the next block is the call */
};

struct block_exit {
    enum exit_kind kind;
    uint32_t next;           /* the address after the block */
    uint32_t return_address; /* of a call */
};

struct block_exit block_exit_of(const struct block_table *table, const struct block *block);

/* Whether the code is that of a PLT entry or a linker's veneer. */
bool block_looks_like_stub(const struct block_table *table, const struct block *block);

/* Whether it is Thumb code that does not save the return address, as a function's start would if
 * it made calls. Long Thumb functions use BL to jump within themselves. */
bool block_may_be_jump_target(const struct block_table *table, const struct block *block);

#endif
