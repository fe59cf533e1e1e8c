/* A task's native call stack. The trace records neither calls nor returns, nor any register: they
 * are inferred from how each block ends and where the next one starts. */
#ifndef FORMATS_QTRACE_STACKS_NATIVE_H
#define FORMATS_QTRACE_STACKS_NATIVE_H

#include "formats/qtrace/stacks/routines.h"
#include "formats/qtrace/stacks/shown.h"

/* How an activation began, which says how it ends. */
enum entry {
    ENTRY_JUMP, /* it returns for the one below it too: with that, it is one chain */
    ENTRY_CALL,
    ENTRY_OLDER,     /* before we could see it, so where it returns to is unknown */
    ENTRY_EXCEPTION, /* the kernel's frames lie on top of this */
    ENTRY_SIGNAL,    /* and a handler's on top of this */
    ENTRY_HANDLER,
};

struct activation {
    routine_id routine;
    frame_id frame;
    enum entry entry;
    bool may_be_jump; /* it began with a BL that perhaps was none */
    bool is_stray;    /* it began with a return that matched nothing */
    /* For a call, where it returns to. For an exception or a signal, where the code beneath goes
     * on, and how its last block was left, which takes effect only then. */
    uint32_t return_address;
    struct block_exit interrupted;
};

struct native_stack {
    ARRAY(struct activation) activations;
    struct shown_stack shown;
    bool has_execed; /* its user frames end when it next leaves the kernel */
    /* A method record that waits until the function that wrote it has returned. */
    bool has_waiting_method;
    struct method_record waiting_method;
    frame_id waiting_frame;
};

/* The running task, and what is needed to follow it. */
struct follower {
    struct routines routines;
    struct meter meter;
    struct native_stack *stack;
    uint64_t unmatched_method_count;
};

static inline uint32_t native_depth(const struct follower *follower)
{
    return (uint32_t)follower->stack->activations.count;
}

/* The stack is not empty. */
static inline struct activation *native_top(const struct follower *follower)
{
    return &ARRAY_LAST(&follower->stack->activations);
}

static inline const struct routine *routine_of(const struct follower *follower, routine_id id)
{
    return routine_at(&follower->routines, id);
}

/* An activation with no frame is not shown. */
void native_push(struct follower *follower, struct activation activation, bool is_call);
/* The activation for code at `site`. */
void native_enter(struct follower *follower, struct site_details *site, enum entry entry,
                  bool is_call);
/* Leaves `depth` activations. */
void native_pop_to(struct follower *follower, uint32_t depth);
/* Empties the stack, and begins it again at `site`, as the caller of what was there or not. */
void native_restart(struct follower *follower, struct site_details *site, bool is_caller);

/* Control has passed to `site`, in the same mode. The stack is not empty. */
void native_transfer(struct follower *follower, struct block_exit exit, struct site_details *site);
/* Likewise, but it is known to be neither a call nor a return. */
void native_drift(struct follower *follower, struct site_details *site);

/* Lets a waiting method record take effect. */
void native_apply_method(struct follower *follower);

#endif
