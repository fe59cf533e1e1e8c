/* Tells call inference which routine each block of a qtrace is in.
 *
 * The emulator translates code once for all processes, so one block number can stand for the same
 * bytes in different files. User blocks are therefore located again in each address space. */
#ifndef FORMATS_QTRACE_BLOCK_ROUTINES_H
#define FORMATS_QTRACE_BLOCK_ROUTINES_H

#include "formats/qtrace/block_locator.h"
#include "inference/code_map.h"

/* Where a block was last found. */
struct known_location {
    uint32_t file; /* 1 + its index, or 0 */
    uint32_t bias;
};

struct block_routines {
    struct code_map *map;
    struct block_locator locator;
    bool wants_lines;
    struct known_location *locations; /* by block */
    ARRAY(module_id) modules;         /* by guest file */
    struct block_bytes *scratch;

    const struct task *task; /* the running one, or NULL if that is unknown */
    /* of the address space that user blocks are located in; 0 if unknown */
    uint64_t space_version;
    ARRAY(uint32_t) user_blocks; /* the user blocks that have been located in it */
};

/* Close `routines` even after a failure. */
bool block_routines_open(struct block_routines *routines, struct code_map *map,
                         const struct qtrace *trace, struct symbols *symbols, struct error *error);
void block_routines_close(struct block_routines *routines);

/* Call before each run of executions. `task` is NULL if it is unknown. */
void block_routines_enter_task(struct block_routines *routines, const struct task *task);

/* For code_source.locate. */
void block_routines_locate(struct block_routines *routines, uint32_t block);

/* Fills profile->code.functions from the symbols of every file whose code ran. */
void block_routines_list_functions(struct block_routines *routines);

#endif
