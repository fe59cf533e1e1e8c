/* Copies each part into the sum, translating its function, frame, thread and node numbers. The sum
 * is rebuilt when a part lacks one of its metrics, has another kind of timeline, or starts the
 * pooling. */
#include "model/merge.h"

#include "model/builder.h"
#include "model/merge_metadata.h"
#include "model/remap.h"

/* The state while one part is added to the sum. The arrays give the sum's number for each of the
 * part's. */
struct addition {
    struct merger *merger;
    struct profile *sum;
    const struct profile *part;
    struct position position;
    size_t part_metrics[LIMIT_METRICS]; /* by the sum's metric */
    function_id *functions;
    frame_id *frames;
    thread_id *threads;
    node_id *nodes;
};

static size_t find_same_metric(const struct profile *profile, const struct metric *metric)
{
    size_t found = profile_find_metric(profile, metric->name);
    bool agrees = found != NO_METRIC && strcmp(profile->metrics[found].unit, metric->unit) == 0;
    return agrees ? found : NO_METRIC;
}

static size_t count_common_metrics(const struct profile *a, const struct profile *b)
{
    size_t count = 0;
    for (size_t metric = 0; metric < a->metric_count; metric++)
        count += find_same_metric(b, &a->metrics[metric]) != NO_METRIC;
    return count;
}

static bool timelines_agree(const struct profile *a, const struct profile *b)
{
    if (a->timeline.kind != b->timeline.kind || strcmp(a->timeline.unit, b->timeline.unit) != 0)
        return false;
    return a->timeline.kind != TIMELINE_EXACT ||
           find_same_metric(b, &a->metrics[a->timeline.length_metric]) == b->timeline.length_metric;
}

/* The first thread of some name in one recording is pooled with the first of that name in the
 * others, and so on, because two threads that ran at once cannot share a timeline. */
static thread_id pooled_thread(struct addition *addition, const struct thread *thread,
                               struct interner *name_groups, struct map *ranks)
{
    struct profile *sum = addition->sum;
    uint64_t key[] = {(uintptr_t)profile_copy(sum, thread->process),
                      (uintptr_t)profile_copy(sum, thread->name), thread->recording};
    uint32_t group = interner_add(name_groups, INTERNER_KEY(key));
    uint32_t rank = map_get(ranks, group) + 1;
    key[2] = rank;
    if (!profile_check(sum, group != 0 && map_put(ranks, group, rank)))
        return 0;
    thread_id id = interner_add(&addition->merger->thread_keys, INTERNER_KEY(key));
    if (!profile_check(sum, id != 0) || id >= sum->threads.count)
        return id ? profile_add_thread(sum, thread->pid, thread->tid) : 0;
    struct thread *pooled = thread_at(sum, id);
    if (pooled->pid != thread->pid || pooled->tid != thread->tid)
        pooled->pid = pooled->tid = NO_TASK_ID;
    return id;
}

static void add_threads(struct addition *addition)
{
    struct profile *sum = addition->sum;
    bool is_pooled = addition->merger->is_pooled;
    struct interner name_groups = {0};
    struct map ranks = {0};
    thread_at(sum, 0)->lost_samples += thread_at(addition->part, 0)->lost_samples;
    for (thread_id id = 1; id < addition->part->threads.count && !profile_failed(sum); id++) {
        const struct thread *thread = thread_at(addition->part, id);
        addition->threads[id] = is_pooled ? pooled_thread(addition, thread, &name_groups, &ranks)
                                          : profile_add_thread(sum, thread->pid, thread->tid);
        struct thread *copy = thread_at(sum, addition->threads[id]);
        copy->process = profile_copy(sum, thread->process);
        copy->name = profile_copy(sum, thread->name);
        copy->recording = placed_recording(&addition->position, thread->recording);
        copy->lost_samples += thread->lost_samples;
        for (enum thread_state state = 0; state < STATE_COUNT; state++)
            copy->state_ns[state] += thread->state_ns[state];
    }
    interner_free(&name_groups);
    map_free(&ranks);
}

static frame_id add_frame(struct addition *addition, frame_id id)
{
    if (id != 0 && addition->frames[id] == 0) {
        struct frame frame = *frame_at(addition->part, id);
        frame.function = addition->functions[frame.function];
        addition->frames[id] = profile_frame(addition->sum, frame);
    }
    return addition->frames[id];
}

static void pick_weights(const struct addition *addition, const uint64_t *all, uint64_t *picked)
{
    for (size_t metric = 0; metric < addition->sum->metric_count; metric++)
        picked[metric] = all[addition->part_metrics[metric]];
}

static void add_tree(struct addition *addition)
{
    struct profile *sum = addition->sum;
    uint64_t weights[LIMIT_METRICS];
    for (node_id id = 1; id < addition->part->tree.nodes.count; id++) {
        const struct node *node = node_at(addition->part, id);
        addition->nodes[id] =
            node->depth == 0
                ? thread_at(sum, addition->threads[node->thread])->root
                : tree_child(sum, addition->nodes[node->parent], add_frame(addition, node->frame));
        pick_weights(addition, node_weights(addition->part, id), weights);
        builder_add_weights(sum, addition->nodes[id], weights);
    }
}

static void add_steps(struct addition *addition)
{
    struct profile *sum = addition->sum;
    uint64_t shift = addition->position.shift;
    uint64_t weights[LIMIT_METRICS];
    struct replay replay;
    struct step step;
    /* No frame of a pooled thread goes on from one recording into the next. */
    for (thread_id id = 1; addition->merger->is_pooled && id < addition->part->threads.count; id++)
        timeline_append(sum, thread_at(sum, addition->threads[id])->root, 0, 0,
                        profile_start(addition->part) + shift, NULL);
    replay_open(&replay, addition->part);
    while (!profile_failed(sum) && replay_next(&replay, &step)) {
        pick_weights(addition, step.weights, weights);
        timeline_append(sum, addition->nodes[step.node], timeline_fresh(addition->part, &step),
                        step.called, step.time + shift, weights);
    }
    replay_close(&replay, &sum->failure);
}

static void add_losses(struct addition *addition)
{
    struct input losses;
    struct loss loss;
    spool_read(&addition->part->timeline.losses, 0, &losses);
    while (timeline_next_loss(&losses, &loss)) {
        loss.time += addition->position.shift;
        loss.thread = addition->threads[loss.thread];
        spool_append(&addition->sum->timeline.losses, &loss, sizeof loss, &addition->sum->failure);
    }
    error_forward(&addition->sum->failure, &losses.failure);
    input_close(&losses);
}

static void add_interval(struct profile *sum, struct interval interval, void *context)
{
    const struct addition *addition = context;
    interval.start += addition->position.shift;
    interval.end += addition->position.shift;
    interval.thread = addition->threads[interval.thread];
    interval.link = addition->threads[interval.link];
    interval.name = profile_string_id(sum, span_of(string_at(addition->part, interval.name)));
    interval.detail = profile_string_id(sum, span_of(string_at(addition->part, interval.detail)));
    profile_add_interval(sum, &interval);
}

static void add_code(struct addition *addition)
{
    const struct code *from = &addition->part->code;
    struct code *to = &addition->sum->code;
    for (size_t i = 0; i < from->blocks.count; i++) {
        struct code_block block = from->blocks.items[i];
        block.frame = add_frame(addition, block.frame);
        block.thread = addition->threads[block.thread];
        profile_check(addition->sum, ARRAY_PUSH(&to->blocks, block));
    }
    for (size_t i = 0; i < from->instructions.count; i++) {
        struct instruction instruction = from->instructions.items[i];
        instruction.frame = add_frame(addition, instruction.frame);
        instruction.thread = addition->threads[instruction.thread];
        profile_check(addition->sum, ARRAY_PUSH(&to->instructions, instruction));
    }
    for (size_t i = 0; i < from->functions.count; i++)
        remap_put(addition->sum, &to->functions, add_frame(addition, from->functions.items[i]));
}

static void add_stacks(struct addition *addition)
{
    add_threads(addition);
    add_tree(addition);
    add_code(addition);
    intervals_copy(addition->sum, &addition->part->intervals, add_interval, addition);
    if (addition->sum->timeline.is_kept && !profile_failed(addition->sum)) {
        add_steps(addition);
        add_losses(addition);
    }
}

static void add_part(struct merger *merger, const struct profile *part, bool is_first)
{
    struct profile *sum = merger->sum;
    struct addition addition = {
        .merger = merger,
        .sum = sum,
        .part = part,
        .position = merge_metadata(sum, part, is_first, merger->is_pooled),
        .functions = matcher_match(&merger->matcher, part),
        .frames = calloc(part->names.frames.count, sizeof *addition.frames),
        .threads = calloc(part->threads.count, sizeof *addition.threads),
        .nodes = calloc(part->tree.nodes.count, sizeof *addition.nodes),
    };
    for (size_t metric = 0; metric < sum->metric_count; metric++) {
        size_t same = addition.part_metrics[metric] = find_same_metric(part, &sum->metrics[metric]);
        sum->metrics[metric].accuracy =
            MAX_OF(sum->metrics[metric].accuracy, part->metrics[same].accuracy);
    }
    if (addition.functions && addition.frames && addition.threads && addition.nodes)
        add_stacks(&addition);
    else
        error_no_memory(&sum->failure);
    free(addition.functions);
    free(addition.frames);
    free(addition.threads);
    free(addition.nodes);
}

/* Copies the sum so far into a new profile that `part` fits into. */
static bool rebuild_for(struct merger *merger, const struct profile *part, bool is_pooled)
{
    struct profile *old = merger->sum;
    struct profile *sum = profile_new(NULL, NULL);
    if (!profile_check(old, sum != NULL))
        return false;
    merger->sum = NULL;
    merger_free(merger);
    *merger = (struct merger){.sum = sum, .matcher = {.target = sum}, .is_pooled = is_pooled};
    for (size_t metric = 0; metric < old->metric_count; metric++)
        if (find_same_metric(part, &old->metrics[metric]) != NO_METRIC)
            profile_add_metric(sum, old->metrics[metric]);
    sum->timeline.unit = profile_copy(sum, old->timeline.unit);
    if (timelines_agree(old, part)) {
        sum->timeline.kind = old->timeline.kind;
        sum->timeline.is_kept = old->timeline.is_kept;
        sum->timeline.length_metric =
            find_same_metric(sum, &old->metrics[old->timeline.length_metric]);
        if (sum->timeline.kind != TIMELINE_EXACT)
            sum->timeline.length_metric = 0;
    }
    if (!profile_failed(sum))
        add_part(merger, old, true);
    profile_free(old);
    return !profile_failed(sum);
}

bool merger_add(struct merger *merger, struct profile *part, struct error *error)
{
    struct profile *sum = merger->sum;
    if (!sum) {
        merger->sum = part;
        return true;
    }
    size_t common = count_common_metrics(sum, part);
    bool is_pooled =
        profile_recording_count(sum) + profile_recording_count(part) > MERGE_APART_RECORDINGS;
    bool fits = merger->matcher.target && common == sum->metric_count &&
                is_pooled == merger->is_pooled &&
                (sum->timeline.kind == TIMELINE_NONE || timelines_agree(sum, part));
    if (common == 0)
        error_record(error, ERROR_USAGE,
                     "%s (%s) has no metric in common with %s (%s), so they cannot be merged",
                     latest_recording(part)->path, part->metrics[0].name,
                     latest_recording(sum)->path, sum->metrics[0].name);
    else if (fits || rebuild_for(merger, part, is_pooled))
        add_part(merger, part, false);
    profile_free(part);
    return common > 0 && error_forward(error, &merger->sum->failure);
}

static void settle_overloads(struct profile *sum, frame_id id, frame_list *out, void *matcher)
{
    struct frame frame = *frame_at(sum, id);
    frame.function = matcher_settle(matcher, frame.function);
    remap_put(sum, out, profile_frame(sum, frame));
}

struct profile *merger_finish(struct merger *merger, struct error *error)
{
    struct profile *sum = merger->sum;
    if (merger->matcher.target)
        remap_frames(sum, settle_overloads, &merger->matcher);
    if (!error_forward(error, &sum->failure))
        return NULL;
    merger->sum = NULL;
    return sum;
}

void merger_free(struct merger *merger)
{
    profile_free(merger->sum);
    matcher_free(&merger->matcher);
    interner_free(&merger->thread_keys);
    *merger = (struct merger){0};
}
