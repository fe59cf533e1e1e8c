/* Replays the log of entries, exits and state changes into the profile's builder. The time between
 * two edges goes to the innermost slice, as `wall` and as the metric of its thread's state. */
#include "import/slice_tree.h"

#include "model/builder.h"

/* How many unfinished slices are resumed for a callee, which keeps the work linear. */
enum { MAX_RESUMED_DEPTH = 64 };
/* Slices have `wall` first, then `calls` and up to five metrics for states. */
enum { WALL = 0, MAX_METRICS = 7 };

/* One stack of the tracker, as its edges are put into the profile. */
struct stack_builder {
    struct live_stack live; /* its node is 0 until it has a slice */
    uint64_t since;
    size_t unfinished_count; /* of the slices that never end, how many have begun */
    uint64_t open_ns;        /* the own time so far of the latest of those */
};

struct tree_builder {
    struct importer *importer;
    struct profile *profile;
    enum stack_kind kind;
    struct stack_builder *stacks; /* by number */
    uint8_t *states;              /* an enum thread_state, by the tracker's thread */
    /* The metric that time in each state goes to, beside `wall`; else `wall` itself. */
    size_t state_metrics[STATE_COUNT + 1];
    size_t own_cpu_metric; /* for the CPU time that slices carry themselves; else `wall` */
    struct map frames;     /* by peer and name */
    struct text scratch;
};

static size_t add_time_metric(struct profile *profile, const char *name)
{
    return profile_add_metric(profile, (struct metric){name, UNIT_NS, ACCURACY_EXACT});
}

void slice_tree_add_metrics(struct profile *profile)
{
    add_time_metric(profile, METRIC_WALL);
    profile_add_metric(profile, (struct metric){METRIC_CALLS, METRIC_CALLS, ACCURACY_EXACT});
    profile->timeline.kind = TIMELINE_EXACT;
}

/* An async slice belongs to no thread, so it neither runs nor waits. */
static void add_state_metrics(struct tree_builder *builder)
{
    struct profile *profile = builder->profile;
    struct scheduling_data scheduling = latest_recording(profile)->scheduling;
    size_t *metrics = builder->state_metrics;
    if (builder->kind == STACK_ASYNC)
        return;
    if (!scheduling.has_switches) {
        if (builder->importer->slices.has_cpu_times)
            builder->own_cpu_metric = add_time_metric(profile, METRIC_CPU);
        return;
    }
    metrics[STATE_RUNNING] = add_time_metric(profile, METRIC_CPU);
    if (scheduling.has_wakeups) {
        metrics[STATE_RUNNABLE] = add_time_metric(profile, METRIC_RUNNABLE);
        metrics[STATE_PREEMPTED] = metrics[STATE_RUNNABLE];
        metrics[STATE_SLEEPING] = add_time_metric(profile, METRIC_SLEEPING);
    }
    metrics[STATE_UNINTERRUPTIBLE] = add_time_metric(profile, METRIC_UNINTERRUPTIBLE);
    metrics[STATE_IO] = add_time_metric(profile, METRIC_IO);
}

static const char *peer_name(struct tree_builder *builder, uint32_t process)
{
    const struct tracked_process *peer = tracked_process(&builder->importer->threads, process);
    text_clear(&builder->scratch);
    text_printf(&builder->scratch, "pid %d", peer->pid);
    return peer->name ? string_at(builder->profile, peer->name) : text_string(&builder->scratch);
}

/* Jetpack names a method "package.Class.method: descriptor". */
static frame_id make_frame(struct tree_builder *builder, const struct slice_edge *edge,
                           bool is_unfinished)
{
    struct profile *profile = builder->profile;
    string_id shown = slice_name_shown(&builder->importer->names, edge->entry.name);
    struct span name = span_of(shown ? string_at(profile, shown) : "(no name)");
    bool is_method = builder->kind == STACK_OF_METHODS;
    size_t colon = is_method ? span_find(name, ": (") : SPAN_ABSENT;
    struct function function = {.kind = is_method ? FUNCTION_JAVA : FUNCTION_SLICE};
    if (colon != SPAN_ABSENT) {
        function.signature = name.data + colon + strlen(": ");
        name.size = colon;
    }
    text_clear(&builder->scratch);
    text_append(&builder->scratch, name);
    text_add(&builder->scratch, is_unfinished ? UNFINISHED_SUFFIX : "");
    function.name = text_string(&builder->scratch);
    struct frame frame = {.function = profile_function(profile, function)};
    string_id place = slice_name_place(&builder->importer->names, edge->entry.name);
    frame.file = place ? string_at(profile, place) : NULL;
    frame.peer = edge->entry.peer ? peer_name(builder, edge->entry.peer) : NULL;
    return profile_frame(profile, frame);
}

static frame_id find_frame(struct tree_builder *builder, const struct slice_edge *edge,
                           uint64_t edge_number)
{
    const struct slice_stack *left = slice_stack_at(&builder->importer->slices, edge->owner);
    size_t *unfinished_count = &builder->stacks[edge->owner].unfinished_count;
    if (*unfinished_count < left->slices.count &&
        left->slices.items[*unfinished_count].entry_edge == edge_number) {
        ++*unfinished_count;
        builder->stacks[edge->owner].open_ns = 0;
        builder->importer->counts->unfinished_slices++;
        return make_frame(builder, edge, true);
    }
    uint64_t key = map_pair(edge->entry.peer, edge->entry.name);
    frame_id frame = map_get(&builder->frames, key);
    if (frame == 0 && (frame = make_frame(builder, edge, false)) != 0)
        profile_check(builder->profile, map_put(&builder->frames, key, frame));
    return frame;
}

/* Each stack is a thread of the profile, since the timeline has one stack for a thread. */
static thread_id add_thread(struct tree_builder *builder, uint32_t number)
{
    struct importer *importer = builder->importer;
    const struct slice_stack *stack = slice_stack_at(&importer->slices, number);
    if (importer->slices.by_thread.items[stack->thread].own == number)
        return thread_tracker_in_profile(&importer->threads, stack->thread);
    thread_id id = thread_tracker_add_copy(&importer->threads, stack->thread);
    struct thread *thread = thread_at(builder->profile, id);
    if (stack->kind == STACK_ASYNC) {
        thread->tid = NO_TASK_ID;
        thread->name = profile_copy(builder->profile, "(async)");
    }
    if (stack->name != 0)
        thread->name = string_at(builder->profile, stack->name);
    return id;
}

/* Slices that never end are always the outermost of their stack. */
static bool is_in_unfinished(const struct tree_builder *builder, const struct stack_builder *stack)
{
    return stack->unfinished_count > 0 &&
           stack_depth(builder->profile, &stack->live) == stack->unfinished_count;
}

/* Gives the stack's innermost slice the time up to `time`, unless its length is unknown. */
static void spend_until(struct tree_builder *builder, uint32_t number, uint64_t time,
                        uint64_t own_cpu_ns)
{
    struct stack_builder *stack = &builder->stacks[number];
    time = MAX_OF(time, stack->since);
    if (is_in_unfinished(builder, stack)) {
        struct function *slice = &builder->profile->names.functions
                                      .items[node_function(builder->profile, stack->live.node)];
        stack->open_ns += time - stack->since;
        slice->open_ns = MAX_OF(slice->open_ns, stack->open_ns);
        stack_finish(builder->profile, &stack->live, stack->since);
    } else if (time > stack->since || own_cpu_ns > 0) {
        uint8_t state = builder->states[slice_stack_at(&builder->importer->slices, number)->thread];
        uint64_t weights[MAX_METRICS] = {0};
        weights[builder->own_cpu_metric] = own_cpu_ns;
        weights[WALL] = weights[builder->state_metrics[state]] = time - stack->since;
        if (state == STATE_IO)
            weights[builder->state_metrics[STATE_UNINTERRUPTIBLE]] = weights[WALL];
        stack_spend(builder->profile, &stack->live, stack->since, weights);
    }
    stack->since = time;
}

static void enter(struct tree_builder *builder, const struct slice_edge *edge, uint64_t edge_number)
{
    struct stack_builder *stack = &builder->stacks[edge->owner];
    if (stack->live.node == 0)
        stack->live = stack_begin(builder->profile, add_thread(builder, edge->owner));
    spend_until(builder, edge->owner, edge->time, 0);
    /* A timeline has gaps only where a stack begins anew. So that a callee keeps its place in time,
     * the slices that never end are resumed for it. */
    if (is_in_unfinished(builder, stack) && stack->unfinished_count <= MAX_RESUMED_DEPTH) {
        struct live_stack empty =
            stack_begin(builder->profile, node_at(builder->profile, stack->live.node)->thread);
        empty.has_changed = true;
        stack_finish(builder->profile, &empty, stack->since);
        stack->live.fresh = (uint32_t)stack->unfinished_count;
    }
    stack_call(builder->profile, &stack->live, find_frame(builder, edge, edge_number));
}

static void change_state(struct tree_builder *builder, const struct slice_edge *edge)
{
    const struct slice_tracker *slices = &builder->importer->slices;
    for (uint32_t number = slice_tracker_first_stack(slices, edge->owner); number != 0;
         number = slice_stack_at(slices, number)->next)
        if (builder->stacks[number].live.node != 0)
            spend_until(builder, number, edge->time, 0);
    builder->states[edge->owner] = (uint8_t)edge->state;
}

static void take_edge(struct tree_builder *builder, const struct slice_edge *edge,
                      uint64_t edge_number)
{
    if (edge->kind == EDGE_STATE) {
        change_state(builder, edge);
    } else if (slice_stack_at(&builder->importer->slices, edge->owner)->kind != builder->kind) {
        return;
    } else if (edge->kind == EDGE_ENTRY) {
        enter(builder, edge, edge_number);
    } else {
        struct stack_builder *stack = &builder->stacks[edge->owner];
        spend_until(builder, edge->owner, edge->time,
                    builder->own_cpu_metric != WALL ? edge->own_cpu_ns : 0);
        stack_leave(builder->profile, &stack->live, stack->since);
    }
}

static void take_edges(struct tree_builder *builder)
{
    struct importer *importer = builder->importer;
    struct input log;
    struct slice_edge edge;
    spool_read(&importer->slices.log, 0, &log);
    for (uint64_t number = 0; !profile_failed(builder->profile); number++) {
        struct span bytes = input_take(&log, sizeof edge);
        if (bytes.size < sizeof edge)
            break;
        memcpy(&edge, bytes.data, sizeof edge);
        edge.time = importer_timeline_time(importer, edge.time);
        take_edge(builder, &edge, number);
    }
    error_forward(&builder->profile->failure, &log.failure);
    input_close(&log);
}

static void finish_stack(struct tree_builder *builder, uint32_t number)
{
    struct stack_builder *stack = &builder->stacks[number];
    if (is_in_unfinished(builder, stack))
        spend_until(builder, number, latest_recording(builder->profile)->end, 0);
    else
        stack_finish(builder->profile, &stack->live, stack->since);
}

void slice_tree_build(struct importer *importer, enum stack_kind kind)
{
    struct profile *profile = importer->profile;
    size_t stack_count = importer->slices.stacks.count;
    struct tree_builder builder = {.importer = importer,
                                   .profile = profile,
                                   .kind = kind,
                                   .stacks = calloc(stack_count + 1, sizeof *builder.stacks),
                                   .states = malloc(importer->threads.threads.count)};
    slice_tree_add_metrics(profile);
    add_state_metrics(&builder);
    if (builder.stacks && builder.states) {
        memset(builder.states, STATE_UNKNOWN, importer->threads.threads.count);
        take_edges(&builder);
        for (size_t number = 1; number <= stack_count && !profile_failed(profile); number++)
            finish_stack(&builder, (uint32_t)number);
    }
    profile_check(profile, builder.stacks && builder.states && !builder.scratch.failed);
    free(builder.stacks);
    free(builder.states);
    map_free(&builder.frames);
    text_free(&builder.scratch);
}
