#include "formats/qtrace/stacks/shown.h"

void meter_settle(struct meter *meter)
{
    uint64_t cycles = meter->now - meter->since;
    if (cycles == 0)
        return;
    const uint64_t weights[QTRACE_METRIC_COUNT] = {
        [CYCLES] = cycles,
        [INSTRUCTIONS] = meter->instructions,
        [KERNEL_CYCLES] = meter->is_in_kernel ? cycles : 0,
        [ELAPSED] = cycles,
    };
    stack_spend(meter->profile, &meter->stack->live, meter->since, weights);
    meter->since = meter->now;
    meter->instructions = 0;
}

void meter_switch(struct meter *meter, struct shown_stack *stack)
{
    if (meter->stack) {
        meter_settle(meter);
        meter->stack->off_cpu_since = meter->now;
    }
    meter->stack = stack;
    meter->since = meter->now;
    if (stack->off_cpu_since != 0) {
        const uint64_t weights[QTRACE_METRIC_COUNT] = {[ELAPSED] =
                                                           meter->now - stack->off_cpu_since};
        stack_spend(meter->profile, &stack->live, stack->off_cpu_since, weights);
    }
}

void meter_set_mode(struct meter *meter, bool is_in_kernel)
{
    if (is_in_kernel != meter->is_in_kernel)
        meter_settle(meter);
    meter->is_in_kernel = is_in_kernel;
}

static void put_stand_in(struct meter *meter, struct shown_stack *stack)
{
    if (!profile_failed(meter->profile))
        stack_resume(meter->profile, &stack->live, meter->older.all.items[stack->stand_in].frame,
                     meter->now);
}

static void push(struct meter *meter, struct shown_frame frame, bool is_call)
{
    struct shown_stack *stack = meter->stack;
    meter_settle(meter);
    if (stack->frames.count == 0) {
        stack->stand_in = older_frames_add(&meter->older, meter->profile, frame.frame,
                                           stack->is_revealing ? stack->stand_in : 0);
        put_stand_in(meter, stack);
    }
    if (!profile_check(meter->profile, ARRAY_PUSH(&stack->frames, frame)))
        return;
    stack->method_count += frame.method_address != 0;
    if (is_call)
        stack_call(meter->profile, &stack->live, frame.frame);
    else
        stack_resume(meter->profile, &stack->live, frame.frame, meter->now);
}

/* Leaves `count` frames. */
static void pop_to(struct meter *meter, struct shown_stack *stack, size_t count)
{
    bool is_running = stack == meter->stack;
    if (is_running && stack->frames.count > count)
        meter_settle(meter);
    uint64_t time = is_running ? meter->now : stack->off_cpu_since;
    while (stack->frames.count > count) {
        stack->method_count -= stack->frames.items[--stack->frames.count].method_address != 0;
        stack_leave(meter->profile, &stack->live, time);
        if (stack->frames.count == 0)
            stack_leave(meter->profile, &stack->live, time);
    }
}

void show_native(struct meter *meter, frame_id frame, uint32_t depth, bool is_call)
{
    /* What a return reveals while a method runs is the interpreter, which lies below it. */
    bool is_below_method = depth == 1 && !is_call && meter->stack->method_count > 0;
    if (meter->mode != FRAMES_JAVA && !is_below_method)
        push(meter, (struct shown_frame){.frame = frame, .depth = depth}, is_call);
    meter->stack->is_revealing = false;
}

void unshow_native(struct meter *meter, uint32_t depth)
{
    struct shown_stack *stack = meter->stack;
    size_t count = stack->frames.count;
    for (; count > 0; count--) {
        struct shown_frame *top = &stack->frames.items[count - 1];
        if (top->method_address != 0)
            top->depth = MIN_OF(top->depth, depth);
        if (top->method_address != 0 || top->depth < depth)
            break;
    }
    pop_to(meter, stack, count);
}

node_id shown_caller(const struct meter *meter, uint32_t depth)
{
    const struct shown_stack *stack = meter->stack;
    const struct shown_frame *top = stack->frames.count > 0 ? &ARRAY_LAST(&stack->frames) : NULL;
    bool is_shown = top && top->method_address == 0 && top->depth == depth;
    return is_shown ? node_at(meter->profile, stack->live.node)->parent : 0;
}

void move_native(struct meter *meter, node_id sibling)
{
    struct shown_stack *stack = meter->stack;
    if (sibling == stack->live.node)
        return;
    meter_settle(meter);
    ARRAY_LAST(&stack->frames).frame = node_at(meter->profile, sibling)->frame;
    stack_move(meter->profile, &stack->live, sibling, meter->now);
}

static struct shown_frame *top_method(const struct shown_stack *stack)
{
    for (size_t i = stack->frames.count; stack->method_count > 0 && i-- > 0;)
        if (stack->frames.items[i].method_address != 0)
            return &stack->frames.items[i];
    return NULL;
}

void show_method(struct meter *meter, frame_id frame, uint32_t address)
{
    struct shown_stack *stack = meter->stack;
    const struct shown_frame *caller = top_method(stack);
    /* Native code that calls back into Java is the program's own, and stays. */
    if (caller && caller->open_native_methods == 0)
        pop_to(meter, stack, (size_t)(caller - stack->frames.items) + 1);
    push(meter, (struct shown_frame){frame, UINT32_MAX, address, 0}, true);
}

/* Ends the method at `index` and all above it, then the native frames that have returned since. */
static void end_method(struct meter *meter, size_t index)
{
    const struct shown_stack *stack = meter->stack;
    uint32_t returned_depth = UINT32_MAX;
    for (size_t i = index; i < stack->frames.count; i++)
        if (stack->frames.items[i].method_address != 0)
            returned_depth = MIN_OF(returned_depth, stack->frames.items[i].depth);
    pop_to(meter, meter->stack, index);
    unshow_native(meter, returned_depth);
}

bool unshow_method(struct meter *meter, uint32_t address)
{
    const struct shown_stack *stack = meter->stack;
    for (size_t i = stack->frames.count; stack->method_count > 0 && i-- > 0;) {
        if (stack->frames.items[i].method_address == address) {
            end_method(meter, i);
            return true;
        }
    }
    return false;
}

void count_native_method(struct meter *meter, int change)
{
    struct shown_frame *method = top_method(meter->stack);
    if (method && (change > 0 || method->open_native_methods > 0))
        method->open_native_methods += (uint32_t)change;
}

void shown_clear(struct meter *meter, struct shown_stack *stack, bool only_methods)
{
    size_t count = 0;
    while (only_methods && count < stack->frames.count &&
           !stack->frames.items[count].method_address)
        count++;
    pop_to(meter, stack, count);
    stack->is_revealing = false;
}

void shown_inherit(struct meter *meter, struct shown_stack *child, uint32_t first_depth,
                   uint32_t last_depth)
{
    const struct shown_stack *parent = meter->stack;
    bool is_whole = first_depth == 1;
    child->stand_in = is_whole ? parent->stand_in : 0;
    for (size_t i = 0; i < parent->frames.count; i++) {
        struct shown_frame frame = parent->frames.items[i];
        bool is_method = frame.method_address != 0;
        if (is_method ? !is_whole : frame.depth < first_depth || frame.depth > last_depth)
            continue;
        frame.depth -= first_depth - 1;
        if (child->frames.count == 0)
            put_stand_in(meter, child);
        if (!profile_check(meter->profile, ARRAY_PUSH(&child->frames, frame)))
            return;
        child->method_count += is_method;
        stack_resume(meter->profile, &child->live, frame.frame, meter->now);
    }
}
