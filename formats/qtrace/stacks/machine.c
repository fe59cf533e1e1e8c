#include "formats/qtrace/stacks/machine.h"

#include "base/path.h"
#include "formats/qtrace/stacks/executions.h"

static void add_metrics(struct profile *profile)
{
    static const struct metric metrics[QTRACE_METRIC_COUNT] = {
        [CYCLES] = {METRIC_CYCLES, UNIT_CYCLES, ACCURACY_EXACT},
        [INSTRUCTIONS] = {METRIC_INSTRUCTIONS, "instructions", ACCURACY_EXACT},
        [KERNEL_CYCLES] = {METRIC_KERNEL, UNIT_CYCLES, ACCURACY_EXACT},
        [ELAPSED] = {METRIC_ELAPSED, UNIT_CYCLES, ACCURACY_EXACT},
        [CALLS] = {METRIC_CALLS, "calls", ACCURACY_EXACT},
    };
    for (size_t i = 0; i < QTRACE_METRIC_COUNT; i++)
        profile_add_metric(profile, metrics[i]);
    profile->timeline.kind = TIMELINE_EXACT;
    profile->timeline.unit = UNIT_CYCLES;
    profile->timeline.length_metric = ELAPSED;
}

bool machine_open(struct machine *machine, struct trace *trace, const struct reading *reading)
{
    struct profile *profile = reading->profile;
    *machine = (struct machine){
        .trace = trace,
        .profile = profile,
        .follower.meter = {.profile = profile, .mode = (enum frames_mode)reading->options->frames},
        .methods = {.profile = profile,
                    .java = {.directory = trace->directory, .symbols = reading->symbols}},
        .link_address = 1,
    };
    add_metrics(profile);
    struct routines *routines = &machine->follower.routines;
    bool ok = routines_open(routines, profile, trace, reading->symbols, reading->error);
    routines->wants_lines = reading->options->needs & NEED_LINES;
    return ok && detail_open(&machine->detail, trace, reading->options->needs, reading->error);
}

/* `task` is NULL for the stand-in for all unknown ones. NULL when memory runs out. */
static struct native_stack *stack_of(struct machine *machine, const struct task *task)
{
    struct profile *profile = machine->profile;
    size_t index = task ? (size_t)task->index + 1 : 0;
    if (!profile_check(profile, ARRAY_EXTEND(&machine->stacks, index + 1)))
        return NULL;
    struct native_stack **stack = &machine->stacks.items[index];
    if (!*stack && profile_check(profile, (*stack = calloc(1, sizeof **stack)) != NULL)) {
        (*stack)->shown.thread = task ? profile_add_thread(profile, task->tgid, task->pid)
                                      : profile_add_thread(profile, NO_TASK_ID, NO_TASK_ID);
        (*stack)->shown.live = stack_begin(profile, (*stack)->shown.thread);
    }
    return *stack;
}

static struct native_stack *existing_stack(const struct machine *machine, const struct task *task)
{
    size_t index = (size_t)task->index + 1;
    return index < machine->stacks.count ? machine->stacks.items[index] : NULL;
}

static void switch_to(struct machine *machine, struct native_stack *stack)
{
    struct follower *follower = &machine->follower;
    if (stack == follower->stack)
        return;
    follower->stack = stack;
    meter_switch(&follower->meter, &stack->shown);
    if (machine->previous_block == 0 || machine->has_lost_stacks)
        return;
    /* The new task goes on from the same place in the scheduler. Usually its stack says so too. */
    struct site_details *site = &follower->routines.details[machine->previous_block];
    if (!routine_of(follower, site->routine)->is_kernel)
        return;
    if (native_depth(follower) > 0 &&
        routine_of(follower, native_top(follower)->routine)->is_kernel)
        native_drift(follower, site);
    else
        follow(follower, &(struct departure){0}, site);
}

/* Ends every task's frames, or its methods, because what happens to them is not recorded. */
static void clear_stacks(struct machine *machine, bool only_methods)
{
    for (size_t i = 0; i < machine->stacks.count; i++) {
        struct native_stack *stack = machine->stacks.items[i];
        if (!stack)
            continue;
        shown_clear(&machine->follower.meter, &stack->shown, only_methods);
        stack->has_waiting_method = false;
        if (!only_methods) {
            stack->activations.count = 0;
            stack->has_execed = false;
        }
    }
    if (!only_methods) {
        machine->previous_block = 0;
        machine->departure = (struct departure){0};
    }
}

static void notice_damage(struct machine *machine)
{
    const struct trace *trace = machine->trace;
    if (!machine->has_lost_stacks &&
        !(trace_knows(trace, PID_FILE) && trace_knows(trace, EXC_FILE))) {
        machine->has_lost_stacks = machine->has_lost_methods = true;
        clear_stacks(machine, false);
    }
    if (!machine->has_lost_methods && !trace_knows(trace, METHOD_FILE)) {
        machine->has_lost_methods = true;
        clear_stacks(machine, true);
    }
}

static void take_run(struct machine *machine, const struct run *run)
{
    struct meter *meter = &machine->follower.meter;
    const struct task *task =
        trace_knows(machine->trace, PID_FILE) ? machine->trace->tasks.current : NULL;
    if (!meter->stack)
        machine->start = meter->now = run->start;
    notice_damage(machine);
    struct native_stack *stack = stack_of(machine, task);
    if (profile_failed(machine->profile))
        return;
    if (machine->has_stopped) {
        machine->restart_count++;
        clear_stacks(machine, false);
    }
    switch_to(machine, stack);
    follow_run(machine, task, run);
    machine->has_stopped =
        run->exception && run->exception->target == 0 && !machine->has_lost_stacks;
    machine->previous_block = machine->has_stopped ? 0 : machine->previous_block;
}

/* A process starts with its parent's frames. A thread has a stack of its own, so it starts with
 * only the function that made it. Both are inside the system call. */
static void inherit_stack(struct machine *machine, const struct task *child)
{
    struct follower *follower = &machine->follower;
    bool is_seen = follower->stack && follower->stack == existing_stack(machine, child->parent) &&
                   machine->previous_block != 0 && !machine->has_lost_stacks;
    uint32_t last = is_seen ? kernel_entry_depth(follower) : 0;
    struct native_stack *stack = last > 0 ? stack_of(machine, child) : NULL;
    if (!stack)
        return;
    uint32_t first = child->pid == child->tgid ? 1 : last - 1;
    for (uint32_t depth = first; depth <= last; depth++)
        profile_check(machine->profile, ARRAY_PUSH(&stack->activations,
                                                   follower->stack->activations.items[depth - 1]));
    if (first > 1 && stack->activations.count > 0)
        stack->activations.items[0].entry = ENTRY_OLDER;
    shown_inherit(&follower->meter, &stack->shown, first, last);
}

static void take_event(struct machine *machine, const struct task_event *event)
{
    const struct tasks *tasks = &machine->trace->tasks;
    bool is_traced = machine->previous_block != 0;
    struct native_stack *stack;
    if (event->type == EVENT_FORK || event->type == EVENT_CLONE)
        inherit_stack(machine, ARRAY_LAST(&tasks->all));
    else if (event->type == EVENT_EXEC && is_traced && (stack = stack_of(machine, tasks->current)))
        stack->has_execed = true;
}

static void take_method(struct machine *machine, const struct method_record *record)
{
    struct follower *follower = &machine->follower;
    const struct task *task = machine->trace->tasks.current;
    /* Every Dalvik VM enters address 0 as it starts, and never leaves it. */
    if (follower->meter.mode == FRAMES_NATIVE || machine->has_lost_methods ||
        record->address == 0 || !follower->stack ||
        follower->stack != existing_stack(machine, task))
        return;
    native_apply_method(follower);
    if (record->action >= NATIVE_ENTER) {
        count_native_method(&follower->meter, record->action == NATIVE_ENTER ? 1 : -1);
        return;
    }
    follower->stack->has_waiting_method = true;
    follower->stack->waiting_method = *record;
    follower->stack->waiting_frame = method_frame(&machine->methods, task->space, record->address);
}

/* Later emulators record every name as empty, but the arguments of exec are there. */
static const char *name_of(const struct task *task)
{
    if (*task->name)
        return task->name;
    if (*task->program)
        return path_base_name(task->program);
    return task->index == 0 ? "swapper" : "";
}

static void finish_threads(struct machine *machine)
{
    struct profile *profile = machine->profile;
    struct meter *meter = &machine->follower.meter;
    if (meter->stack) {
        meter_settle(meter);
        meter->stack->off_cpu_since = meter->now;
    }
    for (size_t i = 0; i < machine->stacks.count; i++) {
        struct native_stack *stack = machine->stacks.items[i];
        if (!stack)
            continue;
        const struct task *task = i > 0 ? machine->trace->tasks.all.items[i - 1] : NULL;
        struct thread *thread = thread_at(profile, stack->shown.thread);
        thread->name = profile_copy(profile, task ? name_of(task) : "(unknown task)");
        thread->process = task ? profile_copy(profile, name_of(task->leader)) : thread->name;
        if (stack->shown.off_cpu_since != 0)
            stack_finish(profile, &stack->shown.live, stack->shown.off_cpu_since);
    }
}

void machine_run(struct machine *machine)
{
    struct trace *trace = machine->trace;
    enum trace_item item;
    while (!profile_failed(machine->profile) && (item = trace_next(trace)) != TRACE_END) {
        if (item == TRACE_RUN)
            take_run(machine, &trace->run);
        else if (item == TRACE_EVENT)
            take_event(machine, &trace->event);
        else
            take_method(machine, &trace->method);
    }
    if (!profile_failed(machine->profile))
        finish_threads(machine);
}

void machine_close(struct machine *machine)
{
    for (size_t i = 0; i < machine->stacks.count; i++) {
        struct native_stack *stack = machine->stacks.items[i];
        if (stack) {
            ARRAY_FREE(&stack->activations);
            ARRAY_FREE(&stack->shown.frames);
        }
        free(stack);
    }
    ARRAY_FREE(&machine->stacks);
    ARRAY_FREE(&machine->follower.meter.older.all);
    method_frames_free(&machine->methods);
    detail_close(&machine->detail);
    routines_close(&machine->follower.routines);
}
