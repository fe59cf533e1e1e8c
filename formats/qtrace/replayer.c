/* Keeps a shadow stack for each task, and tells inference what the trace says besides blocks. */
#include "formats/qtrace/replayer.h"

#include "base/path.h"

static struct machine_code code_of(void *context, uint32_t block)
{
    struct replayer *replayer = context;
    const struct block_table *table = &replayer->trace->table;
    return block_code(table, &table->blocks.items[block], replayer->routines.scratch);
}

static void locate(void *context, uint32_t block)
{
    block_routines_locate(&((struct replayer *)context)->routines, block);
}

static void attribute_lines(void *context, struct same_frame_run run)
{
    timed_lines_add(&((struct replayer *)context)->timed_lines, run);
}

bool replayer_open(struct replayer *replayer, struct qtrace *trace, const struct reading *reading)
{
    struct inference *inference = &replayer->inference;
    struct error *error = reading->error;
    unsigned needs = reading->options->needs;
    *replayer = (struct replayer){
        .trace = trace,
        .profile = reading->profile,
        .frames = (enum frames_mode)reading->options->frames,
        .methods = {.profile = reading->profile,
                    .java = {.directory = trace->directory, .symbols = reading->symbols}},
    };
    const struct inference_options options = {
        .source = {.context = replayer,
                   .block_count = trace->table.blocks.count,
                   .has_halfword_slots = true,
                   .code_of = code_of,
                   .locate = locate},
        .wants_lines = needs & NEED_LINES,
        .wants_blocks = needs & NEED_BLOCKS,
        .wants_instructions = needs & NEED_INSTRUCTIONS,
        .hides_native_frames = replayer->frames == FRAMES_JAVA,
        .attribute_lines = attribute_lines,
    };
    bool ok = inference_open(inference, reading->profile, options, error) &&
              block_routines_open(&replayer->routines, &inference->tracker.code, trace,
                                  reading->symbols, error);
    replayer->routines.wants_lines = options.wants_lines;
    return ok && (!(options.wants_lines || options.wants_instructions) ||
                  timed_lines_open(&replayer->timed_lines, inference, trace, error));
}

/* Inference knows a task by its index + 1, and all unknown tasks, for which `task` is NULL, by 0.
 */
static struct shadow_stack *stack_of(struct replayer *replayer, const struct task *task)
{
    return task ? inference_thread(&replayer->inference, (size_t)task->index + 1, task->tgid,
                                   task->pid)
                : inference_thread(&replayer->inference, 0, NO_TASK_ID, NO_TASK_ID);
}

static struct shadow_stack *existing_stack(const struct replayer *replayer, const struct task *task)
{
    return inference_find_thread(&replayer->inference, (size_t)task->index + 1);
}

static void notice_damage(struct replayer *replayer)
{
    const struct qtrace *trace = replayer->trace;
    if (!replayer->inference.has_lost_stacks &&
        !(trace_knows(trace, PID_FILE) && trace_knows(trace, EXC_FILE))) {
        replayer->inference.has_lost_stacks = replayer->has_lost_methods = true;
        inference_clear_stacks(&replayer->inference, false);
    }
    if (!replayer->has_lost_methods && !trace_knows(trace, METHOD_FILE)) {
        replayer->has_lost_methods = true;
        inference_clear_stacks(&replayer->inference, true);
    }
}

/* Whether a block has run since tracing was last switched on. */
static bool is_tracing(const struct replayer *replayer)
{
    return replayer->inference.departure.transfer.from != 0;
}

static void follow_run(struct replayer *replayer, const struct execution_run *run)
{
    struct inference *inference = &replayer->inference;
    const struct block *last =
        &replayer->trace->table.blocks.items[run->items[run->count - 1].block];
    inference_follow(inference, run->items, run->count,
                     last->slot_count - run_last_slot_count(replayer->trace, run));
    /* qtrace.insn is skipped now rather than when it is next needed, because code with few calls
     * leaves this thread waiting for batches. */
    if (inference->options.wants_lines)
        slot_times_skip(&replayer->timed_lines.times, run->end);
    inference->departure.is_exception = run->exception != NULL;
    inference->departure.target = run->exception ? run->exception->target & ~1U : 0;
    replayer->has_stopped =
        run->exception && run->exception->target == 0 && !inference->has_lost_stacks;
    if (replayer->has_stopped)
        inference->departure.transfer.from = 0;
}

static void take_run(struct replayer *replayer, const struct execution_run *run)
{
    struct cycle_counter *counter = &replayer->inference.tracker.counter;
    const struct task *task =
        trace_knows(replayer->trace, PID_FILE) ? replayer->trace->tasks.current : NULL;
    if (!counter->stack)
        replayer->start = counter->now = run->start;
    notice_damage(replayer);
    struct shadow_stack *stack = stack_of(replayer, task);
    if (profile_failed(replayer->profile))
        return;
    if (replayer->has_stopped) {
        replayer->restart_count++;
        inference_clear_stacks(&replayer->inference, false);
    }
    inference_switch(&replayer->inference, stack);
    block_routines_enter_task(&replayer->routines, task);
    follow_run(replayer, run);
}

/* A process starts with its parent's frames. A thread has a stack of its own, so it starts with
 * only the function that made it. Both are inside the system call. */
static void inherit_stack(struct replayer *replayer, const struct task *child)
{
    struct call_tracker *tracker = &replayer->inference.tracker;
    bool is_seen = tracker->stack && tracker->stack == existing_stack(replayer, child->parent) &&
                   is_tracing(replayer) && !replayer->inference.has_lost_stacks;
    uint32_t last = is_seen ? kernel_entry_depth(tracker) : 0;
    struct shadow_stack *stack = last > 0 ? stack_of(replayer, child) : NULL;
    if (!stack)
        return;
    shadow_inherit(tracker, stack, child->pid == child->tgid ? 1 : last - 1, last);
}

static void take_event(struct replayer *replayer, const struct task_event *event)
{
    const struct tasks *tasks = &replayer->trace->tasks;

    struct shadow_stack *stack;
    if (event->type == EVENT_FORK || event->type == EVENT_CLONE)
        inherit_stack(replayer, ARRAY_LAST(&tasks->all));
    else if (event->type == EVENT_EXEC && is_tracing(replayer) &&
             (stack = stack_of(replayer, tasks->current)))
        stack->has_execed = true;
}

static void take_method(struct replayer *replayer, const struct method_record *record)
{
    struct call_tracker *tracker = &replayer->inference.tracker;
    const struct task *task = replayer->trace->tasks.current;
    /* Every Dalvik VM enters address 0 as it starts, and never leaves it. */
    if (replayer->frames == FRAMES_NATIVE || replayer->has_lost_methods || record->address == 0 ||
        !tracker->stack || tracker->stack != existing_stack(replayer, task))
        return;
    shadow_apply_method(tracker);
    if (record->action >= NATIVE_ENTER) {
        visible_count_native_method(&tracker->counter, record->action == NATIVE_ENTER ? 1 : -1);
        return;
    }
    tracker->stack->waiting_method = (struct waiting_method){
        .address = record->address,
        .frame = method_frame(&replayer->methods, task->space, record->address),
        .is_entry = record->action == METHOD_ENTER};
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

static void name_threads(struct replayer *replayer)
{
    struct profile *profile = replayer->profile;
    for (size_t i = 0; i < replayer->inference.stacks.count; i++) {
        struct shadow_stack *stack = replayer->inference.stacks.items[i];
        if (!stack)
            continue;
        const struct task *task = i > 0 ? replayer->trace->tasks.all.items[i - 1] : NULL;
        struct thread *thread = thread_at(profile, stack->visible.thread);
        thread->name = profile_copy(profile, task ? name_of(task) : "(unknown task)");
        thread->process = task ? profile_copy(profile, name_of(task->leader)) : thread->name;
    }
}

void replayer_run(struct replayer *replayer)
{
    struct qtrace *trace = replayer->trace;
    enum trace_item item;
    while (!profile_failed(replayer->profile) && (item = trace_next(trace)) != TRACE_END) {
        if (item == TRACE_RUN)
            take_run(replayer, &trace->run);
        else if (item == TRACE_EVENT)
            take_event(replayer, &trace->event);
        else
            take_method(replayer, &trace->method);
    }
    if (!profile_failed(replayer->profile))
        name_threads(replayer);
}

void replayer_close(struct replayer *replayer)
{
    method_frames_free(&replayer->methods);
    timed_lines_close(&replayer->timed_lines);
    block_routines_close(&replayer->routines);
    inference_close(&replayer->inference);
}
