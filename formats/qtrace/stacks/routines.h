/* What each block is part of. A routine is a stretch of code with one identity: a function, a stub,
 * one of the kernel's fixed pages, or all that has no name between two symbols. */
#ifndef FORMATS_QTRACE_STACKS_ROUTINES_H
#define FORMATS_QTRACE_STACKS_ROUTINES_H

#include "formats/qtrace/placements.h"
#include "formats/qtrace/stacks/arm.h"
#include "formats/qtrace/stacks/line_frames.h"

#define VECTORS_START 0xFFFF0000U

typedef uint32_t routine_id;

#define NO_ROUTINE UINT32_MAX

enum routine_kind {
    ROUTINE_FUNCTION,
    ROUTINE_UNNAMED, /* its functions are known only by where they are entered */
    ROUTINE_STUB,    /* a PLT entry or a veneer, which is no frame */
    ROUTINE_VECTORS,
    ROUTINE_SIGNAL_RETURN,
};

struct routine {
    enum routine_kind kind;
    bool is_kernel;
    const struct elf_image *lines; /* its file, if that has lines and they are wanted */
    uint32_t start;                /* in the file */
    module_id module;
    frame_id frame; /* with no detail */
};

/* What the inner loop knows about a block. */
struct site {
    routine_id routine; /* 0 until the block has been placed in the present address space */
    /* Its routine, if nothing happens when the next block is in that too. Else NO_ROUTINE. */
    routine_id continues_in;
    uint32_t slot_count;
};

/* The rest, for when something may happen. */
struct site_details {
    routine_id routine;
    uint32_t address, file_address;
    struct block_exit exit;
    frame_id entry_frame; /* see routines_entry_frame() */
    bool is_start;        /* of a function that has a name */
    bool may_be_jump_target;
    struct placement placement;
};

struct routines {
    struct profile *profile;
    const struct block_table *table;
    struct placements placements;
    bool wants_lines;
    struct site *sites; /* these two by block */
    struct site_details *details;
    ARRAY(struct routine) all;
    struct interner keys;
    struct line_frames line_frames;
    ARRAY(module_id) modules; /* by guest file */

    uint64_t space_version;      /* that user code has been placed in; 0 for an unknown task */
    ARRAY(uint32_t) user_blocks; /* those that have been */
};

/* Close them either way. */
bool routines_open(struct routines *routines, struct profile *profile, const struct trace *trace,
                   struct symbols *symbols, struct error *error);
void routines_close(struct routines *routines);

/* Call before each run of executions. `task` is NULL if it is unknown. */
void routines_enter_task(struct routines *routines, const struct task *task);
/* Fills in a site whose routine is 0. */
void routines_place(struct routines *routines, const struct task *task, uint32_t block);

/* The frame for an activation that begins at a site. Unnamed code is named after that address. */
frame_id routines_entry_frame(struct routines *routines, struct site_details *site);

static inline const struct routine *routine_at(const struct routines *routines, routine_id id)
{
    return &routines->all.items[id];
}

/* A remark in the stack, such as "(interrupt)". */
frame_id marker_frame(struct profile *profile, const char *name);

/* Fills profile->code.functions from the symbols of every file whose code ran. */
void routines_list_functions(struct routines *routines);

#endif
