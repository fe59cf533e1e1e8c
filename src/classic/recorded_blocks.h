/* What bb2sym, bbprof and profile_trace show of a file from tracemill record. Functions in stripped
 * code are known only through call inference, so these come from a profile and not from the file.
 */
#ifndef CLASSIC_RECORDED_BLOCKS_H
#define CLASSIC_RECORDED_BLOCKS_H

#include "classic/block_names.h"
#include "model/profile.h"

struct counted_block {
    uint32_t number;
    uint32_t function; /* in `functions` */
    uint64_t address;  /* at run time */
    uint64_t cost;     /* in cycles, which for a recording are instructions */
    size_t first_instruction, instruction_count;
};

/* Start it with the first three fields, and the rest zero. */
struct recorded_blocks {
    const struct selection *selection;
    bool keeps_mangled;
    bool keeps_whole; /* otherwise a block is cut off where another starts */

    ARRAY(struct counted_block) blocks;     /* of the selected threads, by address */
    ARRAY(struct instruction) instructions; /* with their addresses at run time */
    named_function_list functions;          /* with their costs, as cycles */
    struct interner strings;
};

/* Gathers the blocks of a profile that has blocks and instructions, and has had no transform. False
 * when memory runs out. Free the blocks either way. */
bool recorded_blocks_gather(struct recorded_blocks *gathered, const struct profile *profile);
void recorded_blocks_free(struct recorded_blocks *gathered);

#endif
