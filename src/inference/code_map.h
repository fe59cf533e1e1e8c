/* What call inference knows about each block: the routine that it is in, and how it ends.
 *
 * A routine is a range of code with one identity: a function, a linker's stub, one of the kernel's
 * fixed pages, or all the code that has no name between two symbols. A block is looked up when it
 * first runs, through the reader, which alone knows what was mapped where. */
#ifndef INFERENCE_CODE_MAP_H
#define INFERENCE_CODE_MAP_H

#include "arch/arch.h"
#include "inference/line_frames.h"
#include "inference/routine_lookup.h"

typedef uint32_t routine_id;

#define NO_ROUTINE UINT32_MAX

struct routine {
    enum routine_kind kind;
    enum routine_role role;
    bool is_kernel;
    bool is_counted;               /* see inference_options.counts_part */
    const struct elf_image *lines; /* its file, if that has lines and they are wanted */
    uint64_t start;                /* in the file */
    module_id module;
    frame_id frame; /* with no line */
};

/* The little that the inner loop reads about a block. A slot is what the trace counts as one
 * instruction: see code_source.has_halfword_slots. */
struct block_summary {
    routine_id routine; /* 0 until the block has been located */
    /* The block's routine if a next block in that routine leaves the stack as it is; else
     * NO_ROUTINE. */
    routine_id continues_in;
    uint32_t slot_count;
};

/* The rest of what is known about a block, read only when the stack may change. */
struct block_info {
    uint64_t address; /* at run time */
    struct block_exit exit;
    routine_id routine;
    frame_id entry_frame; /* see code_map_entry_frame() */
    uint64_t file_address;
    bool is_start; /* of a function */
    /* A call that leads here does nothing but push the function's frame. */
    bool is_ordinary_callee;
    bool is_kernel;
    bool is_signal_handler; /* the start of one, in a trace that does not show the kernel */
    bool follows_setjmp;    /* a call of setjmp has returned here */
    bool may_be_jump_target, is_plt_header, switches_stack; /* see struct block_traits */
};

/* What the reader of a trace provides. Blocks are numbered from 1. */
struct code_source {
    void *context;
    size_t block_count;      /* with block 0, which is no code */
    bool has_halfword_slots; /* a 32-bit Thumb instruction counts as two */
    /* The block's instructions, which are valid until the next call. */
    struct machine_code (*code_of)(void *context, uint32_t block);
    /* Calls code_map_set_block() or code_map_restore(), or else sets the profile's failure. */
    void (*locate)(void *context, uint32_t block);
};

struct code_map {
    struct profile *profile;
    struct code_source source;
    struct block_summary *summaries; /* `summaries` and `blocks` are indexed by block */
    struct block_info *blocks;
    ARRAY(struct routine) routines; /* from 1 */
    struct interner routine_keys;
    struct line_frames line_frames;
};

/* False when memory runs out. Close the map either way. */
bool code_map_open(struct code_map *map, struct profile *profile, struct code_source source);
void code_map_close(struct code_map *map);

/* The routine of that name, made if it is new. `routine` supplies the fields that `name` lacks. */
routine_id code_map_routine(struct code_map *map, struct routine routine, struct routine_name name);

struct block_description {
    routine_id routine;
    uint64_t address, file_address;
    uint32_t slot_count;
    struct block_traits traits;
    bool is_entry_point; /* a function is known to start here, in code that has no name */
    bool is_signal_handler;
};

void code_map_set_block(struct code_map *map, uint32_t block, struct block_description description);

/* Makes a block be located again when it next runs, since it may then be in another file. */
static inline void code_map_forget(struct code_map *map, uint32_t block)
{
    map->summaries[block].routine = 0;
}

/* Undoes code_map_forget(), for a block that has turned out to be where it was. */
static inline void code_map_restore(struct code_map *map, uint32_t block)
{
    map->summaries[block].routine = map->blocks[block].routine;
}

frame_id code_map_make_entry_frame(struct code_map *map, struct block_info *block);

/* The frame for an activation that begins at a block. Unnamed code is named after that address. */
static inline frame_id code_map_entry_frame(struct code_map *map, struct block_info *block)
{
    return block->entry_frame != 0 ? block->entry_frame : code_map_make_entry_frame(map, block);
}

/* Adds every function among the image's symbols to profile->code.functions. `routine` gives their
 * module and mode. */
void code_map_list_functions(struct code_map *map, struct routine routine,
                             const struct elf_image *image);

/* A frame that is no code but says what happened, such as "(interrupt)". */
frame_id marker_frame(struct profile *profile, const char *name);

#endif
