/* Call inference: from the basic blocks that a processor ran, to call stacks and their costs.
 *
 * An instruction trace records neither calls nor returns, nor any register. It only says which
 * block ran next. So each thread gets a shadow stack, which is moved by two clues: how one block
 * ends (src/arch), and where the next one starts.
 *
 *     block          ends with   the next one starts at   so it was     the stack becomes
 *     main+0x00      bl          parse+0x00               a call        main parse
 *     parse+0x00     b.ne        parse+0x18               a branch      main parse
 *     parse+0x18     b           lex+0x00                 a tail call   main parse lex
 *     lex+0x00       ret         main+0x0c                a return      main
 *
 * The last step ends two frames, because main+0x0c is the return address that the call of parse
 * left on the shadow stack. A return that matches no such address is longjmp or a C++ exception,
 * and unwinds to the function that it lands in (landing.h).
 *
 * Most blocks branch within their function, like the second. The inner loop only adds those up, and
 * looks at the rules when a block can call or return, or the next lies in another function.
 *
 *     executions --> inference.c      the inner loop
 *                      code_map       which function each block is in, and how it ends
 *                      call_rules     calls, returns and jumps                    \
 *                      kernel_rules   system calls and interrupts, with a kernel   > shadow_stack
 *                      signal_rules   signal handlers, without one                /
 *                      visible_stack  the frames that the profile shows, and their costs
 *                      block_counts, line_attribution: finer costs, for the views that need them
 *
 * Nothing here knows a file format. A reader provides a struct code_source, and calls
 * inference_switch() and inference_follow() in the order of its trace. */
#ifndef INFERENCE_INFERENCE_H
#define INFERENCE_INFERENCE_H

#include "inference/block_counts.h"
#include "inference/kernel_rules.h"
#include "inference/line_attribution.h"
#include "inference/signal_rules.h"

struct inference_options {
    struct code_source source;
    /* The trace shows programs from their start, without the kernel and without a clock. Each
     * instruction then counts as one cycle. If false, the trace is of a whole ARM Linux system. */
    bool is_user_mode;
    /* Only routines that have `is_counted`, and their callees, are in the profile. */
    bool counts_part;
    bool wants_lines, wants_blocks, wants_instructions;
    bool hides_native_frames; /* only Java methods are shown */
    /* With a clock: shares the cycles of a run among its lines. It gets source.context. */
    void (*attribute_lines)(void *context, struct same_frame_run run);
};

struct inference {
    struct inference_options options;
    struct call_tracker tracker;
    struct block_contexts contexts;
    struct block_counts counts;
    struct uniform_lines uniform_lines;  /* in user mode */
    ARRAY(struct shadow_stack *) stacks; /* by the reader's index of a thread; NULL until needed */

    /* In a whole system, execution continues across a task switch, so the next fields belong to the
     * processor. In user mode they belong to the running thread. */
    struct departure departure; /* from block 0 when tracing has just begun */
    uint64_t link_address;      /* of the branch that the latest EXIT_LINK makes a call */
    bool is_linking;            /* the running block is that branch */
    /* The reader sets this once switches or exceptions are missing from the trace. */
    bool has_lost_stacks;
};

/* Adds the metrics to the profile. Close the inference either way. */
bool inference_open(struct inference *inference, struct profile *profile,
                    struct inference_options options, struct error *error);
void inference_close(struct inference *inference);

/* The stack of the thread that the reader knows by `index`. If it is new, it is empty, and the
 * thread is added to the profile with these ids. NULL when memory runs out. */
struct shadow_stack *inference_thread(struct inference *inference, size_t index, int64_t pid,
                                      int64_t tid);

/* NULL if the thread has no stack yet. */
static inline struct shadow_stack *inference_find_thread(const struct inference *inference,
                                                         size_t index)
{
    return index < inference->stacks.count ? inference->stacks.items[index] : NULL;
}

/* The blocks that follow run on this stack. */
void inference_switch(struct inference *inference, struct shadow_stack *stack);

/* Processes `count` executions, at least one. If an exception kept the last from running
 * `cut_slot_count` of its slots, the reader then describes that exception in
 * inference->departure. */
void inference_follow(struct inference *inference, const struct execution *items, size_t count,
                      uint32_t cut_slot_count);

/* In user mode, these report the running thread's latest system call. */
void inference_sigreturn(struct inference *inference);
void inference_exec(struct inference *inference);
/* Starts the new thread `child` at the same place as the running one, with a copy of its stack. */
void inference_fork(struct inference *inference, struct shadow_stack *child);

/* Ends every thread's frames, or only its Java methods, when the trace no longer follows them. */
void inference_clear_stacks(struct inference *inference, bool only_methods);

/* After the last execution: puts all remaining costs in the profile. */
void inference_finish(struct inference *inference);

#endif
