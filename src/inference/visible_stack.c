/* Passes entries, exits and costs on to the profile's builder. */
#include "inference/visible_stack.h"

void counter_add_metrics(struct cycle_counter *counter)
{
    static const struct metric metrics[SYSTEM_METRIC_COUNT] = {
        [CYCLES] = {METRIC_CYCLES, UNIT_CYCLES, ACCURACY_EXACT},
        [INSTRUCTIONS] = {METRIC_INSTRUCTIONS, UNIT_INSTRUCTIONS, ACCURACY_EXACT},
        [KERNEL_CYCLES] = {METRIC_KERNEL, UNIT_CYCLES, ACCURACY_EXACT},
        [ELAPSED] = {METRIC_ELAPSED, UNIT_CYCLES, ACCURACY_EXACT},
        [CALLS] = {METRIC_CALLS, "calls", ACCURACY_EXACT},
    };
    struct profile *profile = counter->profile;
    for (size_t i = 0; i < SYSTEM_METRIC_COUNT; i++)
        if (!counter->is_user_mode || i == INSTRUCTIONS || i == CALLS)
            profile_add_metric(profile, metrics[i]);
    profile->timeline.kind = TIMELINE_EXACT;
    profile->timeline.unit = counter->is_user_mode ? UNIT_INSTRUCTIONS : UNIT_CYCLES;
    profile->timeline.length_metric = counter->is_user_mode ? 0 : ELAPSED;
}

static ALWAYS_INLINE void settle(struct cycle_counter *counter)
{
    uint64_t cycles = counter->now - counter->since;
    if (cycles == 0)
        return;
    const uint64_t weights[SYSTEM_METRIC_COUNT] = {
        [CYCLES] = cycles,
        [INSTRUCTIONS] = counter->is_user_mode ? 0 : counter->instructions,
        [KERNEL_CYCLES] = counter->is_in_kernel ? cycles : 0,
        [ELAPSED] = counter->is_user_mode ? 0 : cycles,
    };
    stack_spend(counter->profile, &counter->stack->live, counter->since, weights);
    counter->since = counter->now;
    counter->instructions = 0;
}

void counter_settle(struct cycle_counter *counter)
{
    settle(counter);
}

void counter_switch(struct cycle_counter *counter, struct visible_stack *stack)
{
    if (counter->stack) {
        counter_settle(counter);
        counter->stack->off_cpu_since = counter->now;
    }
    counter->stack = stack;
    counter->since = counter->now;
    if (stack->off_cpu_since != 0 && !counter->is_user_mode) {
        const uint64_t weights[SYSTEM_METRIC_COUNT] = {[ELAPSED] =
                                                           counter->now - stack->off_cpu_since};
        stack_spend(counter->profile, &stack->live, stack->off_cpu_since, weights);
    }
}

void counter_set_mode(struct cycle_counter *counter, bool is_in_kernel)
{
    if (is_in_kernel != counter->is_in_kernel)
        counter_settle(counter);
    counter->is_in_kernel = is_in_kernel;
}

static void put_placeholder(struct cycle_counter *counter, struct visible_stack *stack)
{
    if (!profile_failed(counter->profile) && !counter->is_user_mode)
        stack_resume(counter->profile, &stack->live,
                     counter->unknown_callers.all.items[stack->placeholder].frame, counter->now);
}

static void push(struct cycle_counter *counter, struct visible_frame frame, bool is_call)
{
    struct visible_stack *stack = counter->stack;
    counter_settle(counter);
    if (stack->frames.count == 0 && !counter->is_user_mode) {
        stack->placeholder =
            unknown_callers_add(&counter->unknown_callers, counter->profile, frame.frame,
                                stack->is_revealing ? stack->placeholder : 0);
        put_placeholder(counter, stack);
    }
    if (!profile_check(counter->profile, ARRAY_PUSH(&stack->frames, frame)))
        return;
    stack->method_count += frame.method_address != 0;
    if (is_call)
        stack_call(counter->profile, &stack->live, frame.frame);
    else
        stack_resume(counter->profile, &stack->live, frame.frame, counter->now);
}

/* Pops frames until `count` remain. */
static void pop_to(struct cycle_counter *counter, struct visible_stack *stack, size_t count)
{
    bool is_running = stack == counter->stack;
    if (is_running && stack->frames.count > count)
        counter_settle(counter);
    uint64_t time = is_running ? counter->now : stack->off_cpu_since;
    while (stack->frames.count > count) {
        stack->method_count -= stack->frames.items[--stack->frames.count].method_address != 0;
        stack_leave(counter->profile, &stack->live, time);
        if (stack->frames.count == 0)
            stack_leave(counter->profile, &stack->live, time);
    }
}

void visible_push_native(struct cycle_counter *counter, frame_id frame, uint32_t depth,
                         bool is_call)
{
    /* What a return reveals while a method runs is the interpreter, which is not shown. */
    bool is_interpreter = depth == 1 && !is_call && counter->stack->method_count > 0;
    if (!counter->hides_native_frames && !is_interpreter)
        push(counter, (struct visible_frame){.frame = frame, .depth = depth}, is_call);
    counter->stack->is_revealing = false;
}

void visible_pop_native(struct cycle_counter *counter, uint32_t depth)
{
    struct visible_stack *stack = counter->stack;
    size_t count = stack->frames.count;
    for (; count > 0; count--) {
        struct visible_frame *top = &stack->frames.items[count - 1];
        if (top->method_address != 0)
            top->depth = MIN_OF(top->depth, depth);
        if (top->method_address != 0 || top->depth < depth)
            break;
    }
    pop_to(counter, stack, count);
}

void visible_call(struct cycle_counter *counter, frame_id frame, uint32_t depth)
{
    struct visible_stack *stack = counter->stack;
    if (UNLIKELY(stack->frames.count == 0 || stack->frames.count == stack->frames.capacity)) {
        visible_push_native(counter, frame, depth, true);
        return;
    }
    settle(counter);
    stack->frames.items[stack->frames.count++] =
        (struct visible_frame){.frame = frame, .depth = depth};
    stack_call(counter->profile, &stack->live, frame);
}

void visible_return(struct cycle_counter *counter, uint32_t depth)
{
    struct visible_stack *stack = counter->stack;
    if (UNLIKELY(stack->frames.count < 2 || ARRAY_LAST(&stack->frames).depth != depth ||
                 stack->frames.items[stack->frames.count - 2].depth >= depth)) {
        visible_pop_native(counter, depth);
        return;
    }
    settle(counter);
    stack->frames.count--;
    stack_leave(counter->profile, &stack->live, counter->now);
}

node_id visible_caller(const struct cycle_counter *counter, uint32_t depth)
{
    const struct visible_stack *stack = counter->stack;
    const struct visible_frame *top = stack->frames.count > 0 ? &ARRAY_LAST(&stack->frames) : NULL;
    bool is_shown = top && top->method_address == 0 && top->depth == depth;
    return is_shown ? node_at(counter->profile, stack->live.node)->parent : 0;
}

void visible_move(struct cycle_counter *counter, node_id sibling)
{
    struct visible_stack *stack = counter->stack;
    if (sibling == stack->live.node)
        return;
    counter_settle(counter);
    ARRAY_LAST(&stack->frames).frame = node_at(counter->profile, sibling)->frame;
    stack_move(counter->profile, &stack->live, sibling, counter->now);
}

static struct visible_frame *top_method(const struct visible_stack *stack)
{
    for (size_t i = stack->frames.count; stack->method_count > 0 && i-- > 0;)
        if (stack->frames.items[i].method_address != 0)
            return &stack->frames.items[i];
    return NULL;
}

void visible_push_method(struct cycle_counter *counter, frame_id frame, uint64_t address)
{
    struct visible_stack *stack = counter->stack;
    const struct visible_frame *caller = top_method(stack);
    /* Native code that calls back into Java is the program's own, and stays. */
    if (caller && caller->open_native_methods == 0)
        pop_to(counter, stack, (size_t)(caller - stack->frames.items) + 1);
    push(counter, (struct visible_frame){address, frame, UINT32_MAX, 0}, true);
}

/* Ends the method at `index` with its callees, then the native frames that have returned since. */
static void end_method(struct cycle_counter *counter, size_t index)
{
    const struct visible_stack *stack = counter->stack;
    uint32_t returned_depth = UINT32_MAX;
    for (size_t i = index; i < stack->frames.count; i++)
        if (stack->frames.items[i].method_address != 0)
            returned_depth = MIN_OF(returned_depth, stack->frames.items[i].depth);
    pop_to(counter, counter->stack, index);
    visible_pop_native(counter, returned_depth);
}

bool visible_pop_method(struct cycle_counter *counter, uint64_t address)
{
    const struct visible_stack *stack = counter->stack;
    for (size_t i = stack->frames.count; stack->method_count > 0 && i-- > 0;) {
        if (stack->frames.items[i].method_address == address) {
            end_method(counter, i);
            return true;
        }
    }
    return false;
}

void visible_count_native_method(struct cycle_counter *counter, int change)
{
    struct visible_frame *method = top_method(counter->stack);
    if (method && (change > 0 || method->open_native_methods > 0))
        method->open_native_methods += (uint32_t)change;
}

void visible_clear(struct cycle_counter *counter, struct visible_stack *stack, bool only_methods)
{
    size_t count = 0;
    while (only_methods && count < stack->frames.count &&
           !stack->frames.items[count].method_address)
        count++;
    pop_to(counter, stack, count);
    stack->is_revealing = false;
}

void visible_inherit(struct cycle_counter *counter, struct visible_stack *child,
                     uint32_t first_depth, uint32_t last_depth)
{
    const struct visible_stack *parent = counter->stack;
    bool is_whole = first_depth == 1;
    child->placeholder = is_whole ? parent->placeholder : 0;
    for (size_t i = 0; i < parent->frames.count; i++) {
        struct visible_frame frame = parent->frames.items[i];
        bool is_method = frame.method_address != 0;
        if (is_method ? !is_whole : frame.depth < first_depth || frame.depth > last_depth)
            continue;
        frame.depth -= first_depth - 1;
        if (child->frames.count == 0)
            put_placeholder(counter, child);
        if (!profile_check(counter->profile, ARRAY_PUSH(&child->frames, frame)))
            return;
        child->method_count += is_method;
        stack_resume(counter->profile, &child->live, frame.frame, counter->now);
    }
}
