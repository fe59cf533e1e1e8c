/* Turns the steps of the timeline, or a walk of the call tree, into exits and entries. The events
 * are made in batches, on a second thread if the timeline is long enough to be in a file. */
#include "model/playback.h"

#include "base/batch_queue.h"

enum {
    /* A thread has stopped running when its next sample is this many sample lengths away. */
    IDLE_AFTER_SAMPLES = 2,
    BATCH_EVENTS = 4096,
};

struct event_batch {
    size_t count;
    struct call_event items[BATCH_EVENTS];
};

struct thread_clock {
    node_id node;
    uint32_t depth;
    uint64_t time, step_time;
    uint64_t spent[COUNTED_METRICS];
};

struct player {
    const struct profile *profile;
    struct playback playback;
    struct thread_clock *clocks; /* by thread */
    bool has_timeline, is_sampled, shares_unit, follows_recording;
    struct replay replay;
    struct tree_walk walk;
    thread_id closed_count; /* threads that have had their last step */

    /* The step that is being played. Its exits come first, and then its entries. */
    struct step step;
    enum call_edge exit_edge;
    uint64_t earliest_entry;
    ARRAY(node_id) entries; /* that are still to come, the last first */
    bool is_out_of_memory;
};

/* A sample of another event is passed over, as if it had not been taken. */
static bool read_sample(struct player *player)
{
    struct step *step = &player->step;
    while (replay_next(&player->replay, step)) {
        if (step->weights[player->playback.metric] != 0)
            return true;
        player->replay.latest[step->thread] = player->clocks[step->thread].node;
    }
    return false;
}

/* The next step, and the time with which its thread's clock catches up. */
static inline bool read_timeline(struct player *player)
{
    struct step *step = &player->step;
    if (!(player->is_sampled ? read_sample(player) : replay_next(&player->replay, step)))
        return false;
    struct thread_clock *clock = &player->clocks[step->thread];
    uint64_t time = step->time - MIN_OF(step->time, profile_start(player->profile));
    bool catches_up = player->follows_recording && step->kept == 0;
    if (player->is_sampled) {
        uint64_t length = step->weights[player->playback.metric];
        catches_up =
            player->follows_recording && time > clock->step_time + length * IDLE_AFTER_SAMPLES;
        step->kept = catches_up ? 0 : step->kept;
    }
    clock->step_time = time;
    player->earliest_entry = catches_up || (player->shares_unit && clock->node == 0) ? time : 0;
    return true;
}

static bool read_tree(struct player *player)
{
    const struct profile *profile = player->profile;
    if (!tree_walk_next(&player->walk))
        return false;
    const struct node *node = node_at(profile, player->walk.node);
    player->step = (struct step){.thread = node->thread,
                                 .node = player->walk.is_leaving ? node->parent : player->walk.node,
                                 .kept = node->depth - 1};
    if (!player->walk.is_leaving)
        memcpy(player->step.weights, node_weights(profile, player->walk.node),
               profile->metric_count * sizeof *player->step.weights);
    return true;
}

/* After the last stored step, each thread gets a step with an empty stack. */
static bool close_thread(struct player *player)
{
    player->exit_edge = CALL_CUT;
    player->earliest_entry = 0;
    player->step = (struct step){.thread = player->closed_count};
    return ++player->closed_count <= player->profile->threads.count;
}

static inline void finish_step(struct player *player, struct thread_clock *clock)
{
    const uint64_t *weights = player->step.weights;
    clock->time = MAX_OF(clock->time, player->earliest_entry) + weights[player->playback.metric];
    for (size_t i = 0; i < COUNTED_METRICS; i++)
        clock->spent[i] += weights[player->playback.counted[i]];
}

/* Reads the next step. Returns false after the last, when there is nothing more to play. */
static inline bool begin_step(struct player *player)
{
    const struct step *step = &player->step;
    bool is_read = player->closed_count == 0 &&
                   (player->has_timeline ? read_timeline(player) : read_tree(player));
    if (UNLIKELY(!is_read) && !close_thread(player)) {
        player->step.thread = 0;
        return false;
    }
    const struct node *nodes = player->profile->tree.nodes.items;
    for (node_id node = step->node; nodes[node].depth > step->kept; node = nodes[node].parent)
        player->is_out_of_memory |= !ARRAY_PUSH(&player->entries, node);
    return !player->is_out_of_memory;
}

static inline struct call_event leave(struct player *player, struct thread_clock *clock)
{
    node_id node = clock->node;
    clock->node = node_at(player->profile, node)->parent;
    clock->depth--;
    return (struct call_event){
        player->exit_edge, player->step.thread, node,
        clock->time,       clock->step_time,    {clock->spent[0], clock->spent[1]}};
}

static inline struct call_event enter(struct player *player, struct thread_clock *clock)
{
    enum call_edge edge = player->entries.count <= player->step.called ? CALL_ENTER : CALL_RESUME;
    clock->node = player->entries.items[--player->entries.count];
    player->step.kept = ++clock->depth;
    return (struct call_event){edge,
                               player->step.thread,
                               clock->node,
                               MAX_OF(clock->time, player->earliest_entry),
                               clock->step_time,
                               {clock->spent[0], clock->spent[1]}};
}

static bool fill_batch(void *context, void *room)
{
    struct player *player = context;
    struct event_batch *batch = room;
    size_t count = 0;
    while (count < BATCH_EVENTS && !player->is_out_of_memory) {
        struct thread_clock *clock = &player->clocks[player->step.thread];
        if (clock->depth > player->step.kept) {
            batch->items[count++] = leave(player, clock);
        } else if (player->entries.count > 0) {
            batch->items[count++] = enter(player, clock);
        } else {
            finish_step(player, clock);
            if (!begin_step(player))
                break;
        }
    }
    batch->count = count;
    return count > 0;
}

/* False when memory runs out. */
static bool play(struct player *player)
{
    const struct playback playback = player->playback;
    bool is_short = !player->has_timeline || player->profile->timeline.steps.file_bytes == 0;
    struct batch_queue *batch_queue = batch_queue_start(
        (struct batch_queue_job){fill_batch, player, sizeof(struct event_batch), is_short});
    if (!batch_queue)
        return false;
    bool goes_on = true;
    for (const struct event_batch *batch; goes_on && (batch = batch_queue_next(batch_queue));)
        for (size_t i = 0; goes_on && i < batch->count; i++)
            goes_on = playback.on_event(playback.context, &batch->items[i]);
    batch_queue_free(batch_queue);
    return !player->is_out_of_memory;
}

static bool play_timeline(struct player *player, struct error *error)
{
    const struct profile *profile = player->profile;
    const struct timeline *timeline = &profile->timeline;
    size_t metric = player->playback.metric;
    player->is_sampled = timeline->kind == TIMELINE_SAMPLED;
    player->shares_unit = strcmp(profile->metrics[metric].unit, timeline->unit) == 0;
    player->follows_recording =
        player->is_sampled ? player->shares_unit : metric == timeline->length_metric;
    replay_open(&player->replay, profile);
    bool ok = play(player) || error_no_memory(error);
    return replay_close(&player->replay, error) && ok;
}

static bool play_tree(struct player *player, struct error *error)
{
    bool ok = tree_walk_begin(&player->walk, &player->profile->tree) && play(player);
    tree_walk_free(&player->walk);
    return ok || error_no_memory(error);
}

bool playback_run(const struct profile *profile, const struct playback *playback,
                  struct error *error)
{
    struct player player = {
        .profile = profile,
        .playback = *playback,
        .clocks = calloc(profile->threads.count, sizeof *player.clocks),
        /* Steps hold no weight for calls, so that metric is laid out from the tree. */
        .has_timeline = profile->timeline.is_kept && profile->timeline.kind != TIMELINE_NONE &&
                        playback->metric != profile->calls_metric,
        .exit_edge = CALL_LEAVE};
    if (!player.clocks)
        return error_no_memory(error);
    bool ok = player.has_timeline ? play_timeline(&player, error) : play_tree(&player, error);
    free(player.clocks);
    ARRAY_FREE(&player.entries);
    return ok;
}
