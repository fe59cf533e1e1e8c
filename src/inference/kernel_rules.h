/* Follows a task into the kernel and out again, in a trace of a whole ARM Linux system.
 *
 * A system call, fault or interrupt pushes a marker such as "(interrupt)", which calls the kernel's
 * frames. The marker remembers how the interrupted block ended, and that takes effect when the task
 * comes back. If it comes back somewhere else, the kernel has started a signal handler. */
#ifndef INFERENCE_KERNEL_RULES_H
#define INFERENCE_KERNEL_RULES_H

#include "inference/call_rules.h"

/* How the previous block ended, and what came after it. */
struct departure {
    struct transfer transfer;
    bool is_exception;
    uint64_t target; /* where the program was going when the exception struck */
};

/* Brings the stack up to date for the block `to`, whatever came between. */
void follow_with_kernel(struct call_tracker *tracker, const struct departure *departure,
                        struct block_info *to);

/* The running task has just been switched in, in the scheduler's block `at`. */
void follow_task_switch(struct call_tracker *tracker, struct block_info *at);

/* The depth of the exception by which the running task left user mode, or 0. */
uint32_t kernel_entry_depth(const struct call_tracker *tracker);

#endif
