/* Following a task into the kernel and out again: system calls, faults, interrupts and signals. */
#ifndef FORMATS_QTRACE_STACKS_EXCEPTIONS_H
#define FORMATS_QTRACE_STACKS_EXCEPTIONS_H

#include "formats/qtrace/stacks/native.h"

/* How the previous block ended. */
struct departure {
    struct block_exit exit;
    bool is_exception;
    uint32_t target; /* of the exception */
};

/* Brings the stack up to date for the block at `site`, whatever came between. */
void follow(struct follower *follower, const struct departure *departure,
            struct site_details *site);

/* The depth of the exception by which the running task left user mode, or 0. */
uint32_t kernel_entry_depth(const struct follower *follower);

#endif
