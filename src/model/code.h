/* The machine code of an instruction trace, and how often each piece ran.
 *
 * One address can have several entries, for other threads or recordings: add them up. Transforms
 * keep the frames current. An entry whose frame is 0 has been filtered out. */
#ifndef MODEL_CODE_H
#define MODEL_CODE_H

#include "model/tree.h"

/* A basic block, as the emulator translated it. Blocks can overlap. */
struct code_block {
    frame_id frame;
    thread_id thread;
    uint64_t address; /* in the module's file */
    uint32_t length;  /* in instructions */
    uint64_t runs, cycles, instructions;
};

struct instruction {
    frame_id frame; /* the innermost, once inlining is known */
    thread_id thread;
    uint64_t address; /* in the module's file */
    uint8_t bytes[4];
    uint8_t size;
    bool is_thumb;
    uint64_t runs, cycles;
};

struct code {
    ARRAY(struct code_block) blocks;        /* with NEED_BLOCKS */
    ARRAY(struct instruction) instructions; /* with NEED_INSTRUCTIONS */
    frame_list functions; /* with NEED_ALL_FUNCTIONS: every function known, whether it ran or not */
};

#endif
