#include "model/playback.h"

/* A thread has stopped running when its next sample is this many sample lengths away. */
enum { IDLE_AFTER_SAMPLES = 2 };

struct thread_clock {
    node_id node;
    uint64_t time, last_step_time;
    uint64_t spent[LIMIT_METRICS];
};

struct player {
    const struct profile *profile;
    const struct playback *playback;
    struct thread_clock *clocks; /* by thread */
    ARRAY(node_id) path;
    bool shares_unit, follows_recording;
    bool is_stopped, is_out_of_memory;
};

static void emit(struct player *player, thread_id thread, enum call_edge edge, node_id node)
{
    const struct thread_clock *clock = &player->clocks[thread];
    struct call_event event = {edge, thread, node, clock->time, clock->spent};
    if (!player->is_stopped)
        player->is_stopped = !player->playback->on_event(player->playback->context, &event);
}

static void unwind(struct player *player, thread_id thread, uint32_t depth, enum call_edge edge)
{
    struct thread_clock *clock = &player->clocks[thread];
    while (node_at(player->profile, clock->node)->depth > depth) {
        emit(player, thread, edge, clock->node);
        clock->node = node_at(player->profile, clock->node)->parent;
    }
}

static void wind(struct player *player, const struct step *step)
{
    size_t fresh = node_at(player->profile, step->node)->depth - step->kept;
    if (!ARRAY_RESERVE(&player->path, fresh)) {
        player->is_stopped = player->is_out_of_memory = true;
        return;
    }
    node_id node = step->node;
    for (size_t i = 0; i < fresh; i++, node = node_at(player->profile, node)->parent)
        player->path.items[i] = node;
    for (size_t i = fresh; i-- > 0;)
        emit(player, step->thread, i < step->called ? CALL_ENTER : CALL_RESUME,
             player->path.items[i]);
    player->clocks[step->thread].node = step->node;
}

static void spend(struct player *player, thread_id thread, const uint64_t *weights)
{
    struct thread_clock *clock = &player->clocks[thread];
    clock->time += weights[player->playback->metric];
    for (size_t metric = 0, count = player->profile->metric_count; metric < count; metric++)
        clock->spent[metric] += weights[metric];
}

static void play_step(struct player *player, struct step *step)
{
    const struct profile *profile = player->profile;
    struct thread_clock *clock = &player->clocks[step->thread];
    uint64_t time = step->time - MIN_OF(step->time, profile_start(profile));
    bool catches_up = player->follows_recording && step->kept == 0;
    if (profile->timeline.kind == TIMELINE_SAMPLED) {
        uint64_t length = step->weights[player->playback->metric];
        catches_up =
            player->follows_recording && time > clock->last_step_time + length * IDLE_AFTER_SAMPLES;
        step->kept = catches_up ? 0 : step->kept;
        clock->last_step_time = time;
    }
    unwind(player, step->thread, step->kept, CALL_LEAVE);
    if (catches_up || (player->shares_unit && clock->node == 0))
        clock->time = MAX_OF(clock->time, time);
    wind(player, step);
    if (player->playback->on_step && !player->is_stopped)
        player->is_stopped = !player->playback->on_step(player->playback->context, step);
    spend(player, step->thread, step->weights);
}

static bool play_timeline(struct player *player, struct error *error)
{
    const struct profile *profile = player->profile;
    const struct timeline *timeline = &profile->timeline;
    size_t metric = player->playback->metric;
    bool is_sampled = timeline->kind == TIMELINE_SAMPLED;
    player->shares_unit = strcmp(profile->metrics[metric].unit, timeline->unit) == 0;
    player->follows_recording =
        is_sampled ? player->shares_unit : metric == timeline->length_metric;

    struct replay replay;
    struct step step;
    replay_open(&replay, profile);
    while (!player->is_stopped && replay_next(&replay, &step)) {
        /* A sample of another event is passed over, as if it had not been taken. */
        if (is_sampled && step.weights[metric] == 0)
            replay.latest[step.thread] = player->clocks[step.thread].node;
        else
            play_step(player, &step);
    }
    for (thread_id thread = 1; thread < profile->threads.count; thread++)
        unwind(player, thread, 0, CALL_CUT);
    return replay_close(&replay, error);
}

static void play_tree(struct player *player)
{
    const struct profile *profile = player->profile;
    struct tree_walk walk;
    player->is_stopped = player->is_out_of_memory = !tree_walk_begin(&walk, &profile->tree);
    while (!player->is_stopped && tree_walk_next(&walk)) {
        thread_id thread = node_at(profile, walk.node)->thread;
        emit(player, thread, walk.is_leaving ? CALL_LEAVE : CALL_RESUME, walk.node);
        if (!walk.is_leaving)
            spend(player, thread, node_weights(profile, walk.node));
    }
    tree_walk_free(&walk);
}

bool playback_run(const struct profile *profile, const struct playback *playback,
                  struct error *error)
{
    struct player player = {.profile = profile,
                            .playback = playback,
                            .clocks = calloc(profile->threads.count, sizeof *player.clocks)};
    if (!player.clocks)
        return error_no_memory(error);
    bool ok = true;
    /* Steps hold no weight for calls, so that metric is laid out from the tree. */
    if (profile->timeline.is_kept && profile->timeline.kind != TIMELINE_NONE &&
        playback->metric != profile->calls_metric)
        ok = play_timeline(&player, error);
    else
        play_tree(&player);
    free(player.clocks);
    ARRAY_FREE(&player.path);
    return ok && (!player.is_out_of_memory || error_no_memory(error));
}
