/* The machine code of an instruction trace, and how often each piece ran.
 *
 * One address can have several entries, for other threads or recordings: add them up. Transforms
 * keep the frames current. An entry whose frame is 0 has been filtered out. */
#ifndef MODEL_CODE_H
#define MODEL_CODE_H

#include "model/tree.h"

enum instruction_set { ISA_ARM, ISA_THUMB, ISA_AARCH64, ISA_X86_64, ISA_COUNT };

/* The longest instruction of x86-64. */
enum { INSTRUCTION_MAX_BYTES = 15 };

/* One run of a basic block. An instruction trace has millions of these, so it has to stay small. */
struct execution {
    uint32_t block;  /* its number in the trace */
    uint32_t cycles; /* until the next one starts; in a trace with no clock, its instructions */
};

_Static_assert(sizeof(struct execution) == 8, "executions pass through the caches by the million");

/* A basic block, as the emulator translated it. Blocks can overlap. */
struct code_block {
    frame_id frame;
    thread_id thread;
    uint64_t address;     /* in the module's file */
    uint64_t run_address; /* at run time */
    uint32_t number;      /* in the trace */
    uint32_t length;      /* in instructions */
    uint64_t runs, cycles, instructions;
};

struct instruction {
    frame_id frame; /* the innermost, once inlining is known */
    thread_id thread;
    uint64_t address; /* in the module's file */
    uint8_t bytes[INSTRUCTION_MAX_BYTES];
    unsigned size : 4;
    unsigned set : 4; /* an enum instruction_set */
    uint64_t runs, cycles;
};

/* When both lists are present, `instructions` holds those of each block in turn, `length` of them.
 * An instruction that a fault always kept from running has no runs. */
struct code {
    ARRAY(struct code_block) blocks;        /* with NEED_BLOCKS */
    ARRAY(struct instruction) instructions; /* with NEED_INSTRUCTIONS */
    frame_list functions; /* with NEED_ALL_FUNCTIONS: every function known, whether it ran or not */
};

#endif
