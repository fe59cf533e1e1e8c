/* A thread's stack as the profile shows it, and the cycles that it spends there.
 *
 * It differs from the shadow stack in two ways. Stubs are left out. And Java methods are put in,
 * though they do not nest with the interpreter's native frames, which come and go while a method
 * runs. So a method that another method calls becomes the direct callee of that one, and the native
 * frames between them are no longer shown. A native frame that returns while a method that it
 * started is still running stays until that method ends. */
#ifndef INFERENCE_VISIBLE_STACK_H
#define INFERENCE_VISIBLE_STACK_H

#include "inference/unknown_callers.h"
#include "model/builder.h"

/* The order of the metrics of a whole system. In user mode, instructions take the place of cycles,
 * and calls come second. */
enum { CYCLES, INSTRUCTIONS, KERNEL_CYCLES, ELAPSED, CALLS, SYSTEM_METRIC_COUNT };

struct visible_frame {
    uint64_t method_address; /* 0 for a native frame */
    frame_id frame;
    /* A native frame's depth in the shadow stack. For a Java method, the least depth that has
     * returned since it began. */
    uint32_t depth;
    uint32_t open_native_methods;
};

struct visible_stack {
    thread_id thread;
    struct live_stack live;
    ARRAY(struct visible_frame) frames;
    uint32_t method_count;
    uint32_t placeholder;   /* for the unknown callers of its outermost frame, or of the latest */
    bool is_revealing;      /* the next outermost frame is the caller of the one before */
    uint64_t off_cpu_since; /* 0 until it has run */
};

/* The processor's clock, which starts above 0. There is one, and it always runs some thread. */
struct cycle_counter {
    struct profile *profile;
    bool is_user_mode; /* see inference_options */
    bool hides_native_frames;
    struct unknown_callers unknown_callers;
    struct visible_stack *stack;
    uint64_t now;
    uint64_t since;        /* costs before this time are in the profile */
    uint64_t instructions; /* from `since` until `now` */
    bool is_in_kernel;
};

void counter_add_metrics(struct cycle_counter *counter);
/* Charges what has been spent so far to the present stack. */
void counter_settle(struct cycle_counter *counter);
void counter_switch(struct cycle_counter *counter, struct visible_stack *stack);
void counter_set_mode(struct cycle_counter *counter, bool is_in_kernel);

/* The visible_* functions work on the running thread. Depths are those of the shadow stack. */
void visible_push_native(struct cycle_counter *counter, frame_id frame, uint32_t depth,
                         bool is_call);
/* Pops the native frame at `depth`, with its callees. */
void visible_pop_native(struct cycle_counter *counter, uint32_t depth);
/* Fast paths for a stack with no Java method: one call, and one return. */
void visible_call(struct cycle_counter *counter, frame_id frame, uint32_t depth);
void visible_return(struct cycle_counter *counter, uint32_t depth);
/* The node of the caller of the native frame at `depth`, if that frame is the innermost; else 0. */
node_id visible_caller(const struct cycle_counter *counter, uint32_t depth);
/* The innermost frame has moved on to another line, whose node has the same parent. */
void visible_move(struct cycle_counter *counter, node_id sibling);
void visible_push_method(struct cycle_counter *counter, frame_id frame, uint64_t address);
/* False if the method is not on the stack. */
bool visible_pop_method(struct cycle_counter *counter, uint64_t address);
/* The innermost method has called a native method (+1), or got back from one (-1). */
void visible_count_native_method(struct cycle_counter *counter, int change);

/* Ends the frames of any thread, at the time of its last instruction: all of them, or its outermost
 * method with its callees. */
void visible_clear(struct cycle_counter *counter, struct visible_stack *stack, bool only_methods);
/* Copies the running thread's frames from `first_depth` to `last_depth` to a new thread. */
void visible_inherit(struct cycle_counter *counter, struct visible_stack *child,
                     uint32_t first_depth, uint32_t last_depth);

#endif
