/* Finds the callers in a sample that holds a thread's registers and a copy of its stack.
 *
 * For each instruction, a file's call frame information gives a rule: how to compute the canonical
 * frame address (CFA), which was the caller's stack pointer, and where the return address and the
 * caller's other registers are saved. libdw works out such a rule, frame_rules.c keeps it for the
 * next sample, and unwind.c applies one rule after another. Code that has no rule is unwound by its
 * frame pointer. */
#ifndef SYMBOLS_UNWIND_UNWIND_H
#define SYMBOLS_UNWIND_UNWIND_H

#include "symbols/unwind/frame_rules.h"

enum unwind_processor { UNWIND_X86_64, UNWIND_AARCH64 };

struct stack_snapshot {
    enum unwind_processor processor;
    uint64_t program_counter;
    struct registers registers;
    struct span bytes; /* from the stack pointer up */
};

enum code_origin {
    CODE_UNMAPPED,
    CODE_OF_FILE,
    CODE_GENERATED, /* made at run time, by a compiler that may keep frame pointers */
};

struct code_place {
    enum code_origin origin;
    const struct elf_image *image; /* NULL if the file is not at hand */
    uint64_t address;              /* in that file */
};

/* Tells what the sampled process had at an address. */
struct code_finder {
    struct code_place (*find)(void *context, uint64_t address);
    void *context;
};

enum unwind_outcome {
    UNWIND_COMPLETE,
    UNWIND_COPY_ENDS, /* the stack goes on past the bytes that were copied */
    UNWIND_NO_FILE,   /* the outermost frame found is in a file that is not at hand */
    UNWIND_NO_RULE,   /* its code has no rule, or the rule leads nowhere */
    UNWIND_OUTCOMES
};

typedef ARRAY(uint64_t) address_list;

/* Replaces `frames` with the program counter and then an address inside each call, innermost first,
 * as far as they can be followed. Check rules->is_out_of_memory afterwards. */
enum unwind_outcome unwind_stack(struct frame_rules *rules, const struct stack_snapshot *snapshot,
                                 struct code_finder finder, address_list *frames);

#endif
