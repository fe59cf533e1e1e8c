/* A task's stack as the profile shows it, and the cycles that it spends there.
 *
 * Java frames do not nest with the interpreter's own, which come and go beneath a running method.
 * So the shown stack is not simply the native one. A method that another method calls goes straight
 * on top of that one, and the native frames between them are no longer shown. A native frame that
 * returns while a method is on top of it stays until that method ends. */
#ifndef FORMATS_QTRACE_STACKS_SHOWN_H
#define FORMATS_QTRACE_STACKS_SHOWN_H

#include "formats/format.h"
#include "formats/qtrace/stacks/older_frames.h"
#include "model/builder.h"

/* The order of a qtrace's metrics. */
enum { CYCLES, INSTRUCTIONS, KERNEL_CYCLES, ELAPSED, CALLS, QTRACE_METRIC_COUNT };

struct shown_frame {
    frame_id frame;
    /* Native: its depth in the native stack, from 1. Java: the least depth that has since returned.
     */
    uint32_t depth;
    uint32_t method_address; /* 0 for a native frame */
    uint32_t open_native_methods;
};

struct shown_stack {
    thread_id thread; /* 0 until it is needed */
    struct live_stack live;
    ARRAY(struct shown_frame) frames;
    uint32_t method_count;
    uint32_t stand_in;      /* for what is older than its frames, or was when it last had any */
    bool is_revealing;      /* the next frame at the bottom is the caller of the one before */
    uint64_t off_cpu_since; /* 0 until it has run */
};

/* The processor: there is one, and it always runs some task. */
struct meter {
    struct profile *profile;
    enum frames_mode mode;
    struct older_frames older;
    struct shown_stack *stack;
    uint64_t now, instructions; /* the reader moves these on */
    bool is_in_kernel;
    uint64_t since; /* what came before is in the profile */
};

/* Puts what has been spent so far on the present stack. */
void meter_settle(struct meter *meter);
void meter_switch(struct meter *meter, struct shown_stack *stack);
void meter_set_mode(struct meter *meter, bool is_in_kernel);

/* These work on the running task. */
void show_native(struct meter *meter, frame_id frame, uint32_t depth, bool is_call);
/* The native frames from `depth` up have returned. */
void unshow_native(struct meter *meter, uint32_t depth);
/* The node beneath the native frame at `depth` if that frame is shown on top, and else 0. */
node_id shown_caller(const struct meter *meter, uint32_t depth);
/* The top frame has moved on to another line, whose node has the same parent. */
void move_native(struct meter *meter, node_id sibling);
void show_method(struct meter *meter, frame_id frame, uint32_t address);
/* False if the method is not on the stack. */
bool unshow_method(struct meter *meter, uint32_t address);
/* The top method has called a native method (+1), or got back from one (-1). */
void count_native_method(struct meter *meter, int change);

/* These work on any task. */
/* Ends its frames, where its last instruction was: all of them, or those from its first method up.
 */
void shown_clear(struct meter *meter, struct shown_stack *stack, bool only_methods);
/* Gives a new task, which has a thread, the running task's frames between two native depths. */
void shown_inherit(struct meter *meter, struct shown_stack *child, uint32_t first_depth,
                   uint32_t last_depth);

#endif
