/* A thread's call stack as inference believes it to be. Each change is passed on to the stack that
 * the profile shows. call_rules.h and kernel_rules.h decide what the changes are. */
#ifndef INFERENCE_SHADOW_STACK_H
#define INFERENCE_SHADOW_STACK_H

#include "inference/code_map.h"
#include "inference/visible_stack.h"

/* How control left a block. The kind is the block's own, unless a rule has overridden it. Block 0
 * stands for an unknown block. */
struct transfer {
    uint32_t from;
    enum exit_kind kind;
};

/* How an activation began, which says how it ends. */
enum entry {
    ENTRY_JUMP, /* a tail call: its return also ends its caller */
    ENTRY_CALL,
    ENTRY_UNKNOWN,   /* began before the trace, so its return address is unknown */
    ENTRY_EXCEPTION, /* the marker that calls the kernel's frames */
    ENTRY_SIGNAL,    /* the marker that calls a signal handler */
    ENTRY_HANDLER,
};

/* One running instance of a routine. */
struct activation {
    /* For a call, where it returns to. For an exception or a signal, where the interrupted code
     * goes on. */
    uint64_t return_address;
    /* How the interrupted code's last block ended, which takes effect only when it goes on. */
    struct transfer interrupted;
    routine_id routine;
    frame_id frame; /* 0 if it is not shown */
    enum entry entry;
    bool may_be_jump : 1; /* it began with a call instruction that perhaps served as a jump */
    bool is_from_unmatched_return : 1;
    bool is_resolver : 1; /* the dynamic linker, which the PLT has asked to bind a function */
    bool has_called_setjmp : 1;
    bool has_looked_up_frame : 1; /* see landing.h */
};

/* The entry to a Java method, or its end. The interpreter reports it from within a function of its
 * own, so it is held back until that function has returned. */
struct waiting_method {
    uint64_t address; /* 0 if none waits */
    frame_id frame;
    bool is_entry;
};

/* How far the latest pass of the unwinder has gone: see landing.h. */
struct unwinder_pass {
    routine_id walker; /* the routine that loops over the frames */
    routine_id finder; /* its callee, which looks each one up */
    uint32_t frame_count;
    bool is_llvm;
    bool is_at_own_frame; /* the next look-up is of the unwinder itself, and does not count */
};

struct shadow_stack {
    ARRAY(struct activation) activations; /* the outermost first; depth = index + 1 */
    struct visible_stack visible;
    struct waiting_method waiting_method;
    struct transfer pending; /* in user mode: how its last block ended, while another thread runs */
    struct unwinder_pass unwinder_pass;
    /* with `counts_part`: the depth of the outermost counted routine, or 0 */
    uint32_t counted_depth;
    bool has_execed; /* its user frames end when it next leaves the kernel */
};

/* The running thread, and all that the rules need to follow it. */
struct call_tracker {
    struct code_map code;
    struct cycle_counter counter;
    struct shadow_stack *stack;
    bool counts_part;                /* see inference_options */
    uint64_t unmatched_method_count; /* ends of Java methods that were not on the stack */
};

static inline uint32_t shadow_depth(const struct call_tracker *tracker)
{
    return (uint32_t)tracker->stack->activations.count;
}

/* The stack must not be empty. */
static inline struct activation *shadow_top(const struct call_tracker *tracker)
{
    return &ARRAY_LAST(&tracker->stack->activations);
}

static inline const struct routine *routine_of(const struct call_tracker *tracker, routine_id id)
{
    return &tracker->code.routines.items[id];
}

static inline const struct block_exit *exit_of(const struct call_tracker *tracker,
                                               struct transfer transfer)
{
    return &tracker->code.blocks[transfer.from].exit;
}

static inline bool shadow_is_counting(const struct call_tracker *tracker)
{
    return !tracker->counts_part || tracker->stack->counted_depth != 0;
}

/* The frame that an activation at `block` would show. A stub shows none, if it has a caller. */
frame_id shadow_frame_at(struct call_tracker *tracker, struct block_info *block);

void shadow_push(struct call_tracker *tracker, struct activation activation, bool is_call);
/* Pushes the activation for the code at `block`. */
void shadow_enter(struct call_tracker *tracker, struct block_info *block, enum entry entry,
                  bool is_call);
/* Pops activations until `depth` remain. */
void shadow_pop_to(struct call_tracker *tracker, uint32_t depth);
/* Empties the stack, and starts it again at `block`. With `is_caller`, that block is the caller of
 * the old outermost frame. */
void shadow_restart(struct call_tracker *tracker, struct block_info *block, bool is_caller);

/* Ends the frames of any thread: all of them, or only its Java methods. */
void shadow_clear(struct call_tracker *tracker, struct shadow_stack *stack, bool only_methods);
/* Copies the running thread's activations from `first_depth` to `last_depth` to a new thread. */
void shadow_inherit(struct call_tracker *tracker, struct shadow_stack *child, uint32_t first_depth,
                    uint32_t last_depth);

/* Lets a waiting Java method begin or end. */
void shadow_apply_method(struct call_tracker *tracker);

#endif
