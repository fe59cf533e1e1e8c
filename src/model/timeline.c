/* Encodes steps into a spool, and decodes them for a replay. Stored steps keep the node numbers
 * that they were written with, so the replay translates them through any remapping since. */
#include "model/timeline.h"

#include "base/cursor.h"
#include "model/profile.h"

/* A step as it is stored, without its weights. */
struct stored_step {
    node_id node;
    uint32_t fresh, called;
    uint64_t distance; /* from the step before, with its sign in the lowest bit */
};

/* An instruction trace has millions of steps with small numbers, so those have a short form with
 * fixed places, which takes a fraction of the time. Any other step is a row of varints. The first
 * bit tells them apart. */
struct short_step {
    uint32_t twice_node;
    uint8_t fresh, called;
    uint16_t distance;
    uint16_t weights[4];
};

enum {
    SHORT_WEIGHTS = COUNT_OF(((struct short_step){0}).weights),
    STEP_MAX_BYTES = sizeof(node_id) + (4 + LIMIT_METRICS) * VARINT_MAX_BYTES,
};

/* The long form stores the number of its weights, since metrics can be added later. */
static NOINLINE uint8_t *put_long(uint8_t *out, struct stored_step step, const uint64_t *weights,
                                  size_t count)
{
    uint32_t head = step.node << 1 | 1;
    memcpy(out, &head, sizeof head);
    out = store_varint(out + sizeof head, step.fresh);
    out = store_varint(out, step.called);
    out = store_varint(out, step.distance);
    out = store_varint(out, count);
    for (size_t metric = 0; metric < count; metric++)
        out = store_varint(out, weights[metric]);
    return out;
}

static inline uint8_t *put_step(uint8_t *out, struct stored_step step, const uint64_t *weights,
                                size_t count)
{
    uint64_t few[SHORT_WEIGHTS] = {0};
    const uint64_t *w = weights;
    if (count < SHORT_WEIGHTS) {
        for (size_t metric = 0; metric < count; metric++)
            few[metric] = weights[metric];
        w = few;
    }
    uint64_t excess =
        (step.fresh | step.called) >> 8 | (step.distance | w[0] | w[1] | w[2] | w[3]) >> 16;
    for (size_t metric = SHORT_WEIGHTS; metric < count; metric++)
        excess |= weights[metric];
    if (excess != 0)
        return put_long(out, step, weights, count);
    const struct short_step packed = {
        step.node << 1,
        (uint8_t)step.fresh,
        (uint8_t)step.called,
        (uint16_t)step.distance,
        {(uint16_t)w[0], (uint16_t)w[1], (uint16_t)w[2], (uint16_t)w[3]}};
    memcpy(out, &packed, sizeof packed);
    return out + sizeof packed;
}

void timeline_append(struct profile *profile, node_id node, uint32_t fresh, uint32_t called,
                     uint64_t time, const uint64_t *weights)
{
    struct timeline *timeline = &profile->timeline;
    if (profile_failed(profile))
        return;
    uint8_t *out = spool_reserve(&timeline->steps, STEP_MAX_BYTES, &profile->failure);
    if (!out)
        return;
    uint64_t distance = time - timeline->last_time;
    timeline->last_time = time;
    struct stored_step step = {node, fresh, called, zigzag_encode(distance)};
    spool_commit(&timeline->steps,
                 put_step(out, step, weights, weights ? profile->metric_count : 0));
}

/* A sample is stored whole, since a playback may pass over the one before it. */
uint32_t timeline_fresh(const struct profile *profile, const struct step *step)
{
    uint32_t kept = profile->timeline.kind == TIMELINE_SAMPLED ? 0 : step->kept;
    return node_at(profile, step->node)->depth - kept;
}

void replay_open(struct replay *replay, const struct profile *profile)
{
    *replay = (struct replay){.profile = profile,
                              .latest = calloc(profile->threads.count, sizeof(node_id))};
    spool_read(&profile->timeline.steps, 0, &replay->stored);
    if (!replay->latest)
        error_no_memory(&replay->stored.failure);
}

/* The present depth of the frame that was `levels` callers out from a stored node. */
static uint32_t depth_of_caller(const struct profile *profile, node_id stored, uint32_t levels)
{
    const struct origin *origins = profile->timeline.origins.items;
    for (; levels > 0; levels--)
        stored = origins[stored].parent;
    return node_at(profile, origins[stored].now)->depth;
}

static void place(const struct profile *profile, struct stored_step stored, struct step *step)
{
    bool is_remapped = profile->timeline.origins.count > 0;
    const struct origin *origin =
        is_remapped ? &profile->timeline.origins.items[stored.node] : NULL;
    step->node = is_remapped ? origin->now : stored.node;
    const struct node *node = node_at(profile, step->node);
    step->thread = node->thread;
    if (!is_remapped || stored.fresh == 0) {
        step->kept = node->depth - stored.fresh;
        step->called = stored.called;
    } else {
        step->kept = depth_of_caller(profile, origin->parent, stored.fresh - 1);
        step->called = node->depth - (stored.called == stored.fresh
                                          ? step->kept
                                          : depth_of_caller(profile, stored.node, stored.called));
    }
    if (is_remapped && origin->is_muted)
        memset(step->weights, 0, profile->metric_count * sizeof *step->weights);
}

/* A frame that is not a call, and that was there in the previous step too, has gone on running. */
static void extend_kept(const struct call_tree *tree, struct step *step, node_id previous)
{
    uint32_t depth = MIN_OF(tree->nodes.items[step->node].depth - step->called,
                            tree->nodes.items[previous].depth);
    if (depth > step->kept) {
        node_id now = tree_ancestor(tree, step->node, depth);
        for (previous = tree_ancestor(tree, previous, depth); now != previous; depth--) {
            now = tree->nodes.items[now].parent;
            previous = tree->nodes.items[previous].parent;
        }
    }
    step->kept = depth;
}

static NOINLINE struct stored_step take_long(struct replay *replay, struct span ahead,
                                             uint64_t *weights)
{
    struct cursor cursor = cursor_over(ahead);
    struct stored_step step;
    memcpy(&step.node, cursor_take(&cursor, sizeof step.node).data, sizeof step.node);
    step.node >>= 1;
    step.fresh = (uint32_t)cursor_varint(&cursor);
    step.called = (uint32_t)cursor_varint(&cursor);
    step.distance = cursor_varint(&cursor);
    uint64_t count = cursor_varint(&cursor);
    for (size_t metric = 0; metric < replay->profile->metric_count; metric++)
        weights[metric] = metric < count ? cursor_varint(&cursor) : 0;
    /* A reader may have dropped its last metric since. */
    for (size_t metric = replay->profile->metric_count; metric < count; metric++)
        cursor_varint(&cursor);
    input_consume(&replay->stored, ahead.size - cursor_left(&cursor));
    return step;
}

static struct stored_step take_step(struct replay *replay, struct span ahead, uint64_t *weights)
{
    struct short_step packed;
    memcpy(&packed.twice_node, ahead.data, sizeof packed.twice_node);
    if (packed.twice_node & 1)
        return take_long(replay, ahead, weights);
    memcpy(&packed, ahead.data, sizeof packed);
    input_consume(&replay->stored, sizeof packed);
    weights[0] = packed.weights[0];
    weights[1] = packed.weights[1];
    weights[2] = packed.weights[2];
    weights[3] = packed.weights[3];
    for (size_t metric = SHORT_WEIGHTS; metric < replay->profile->metric_count; metric += 2)
        weights[metric] = weights[metric + 1] = 0; /* in pairs, or the compiler calls memset() */
    return (struct stored_step){packed.twice_node >> 1, packed.fresh, packed.called,
                                packed.distance};
}

bool replay_next(struct replay *replay, struct step *step)
{
    const struct profile *profile = replay->profile;
    struct span ahead = input_peek(&replay->stored, STEP_MAX_BYTES);
    if (ahead.size == 0 || replay->stored.failure.kind != ERROR_NONE)
        return false;
    struct stored_step stored = take_step(replay, ahead, step->weights);
    step->time = replay->time += zigzag_decode(stored.distance);
    place(profile, stored, step);
    if (stored.fresh > stored.called)
        extend_kept(&profile->tree, step, replay->latest[step->thread]);
    replay->latest[step->thread] = step->node;
    return true;
}

bool replay_close(struct replay *replay, struct error *error)
{
    bool ok = error_forward(error, &replay->stored.failure);
    input_close(&replay->stored);
    free(replay->latest);
    replay->latest = NULL;
    return ok;
}

bool timeline_next_loss(struct input *losses, struct loss *loss)
{
    struct span bytes = input_take(losses, sizeof *loss);
    if (bytes.size == sizeof *loss)
        memcpy(loss, bytes.data, sizeof *loss);
    return bytes.size == sizeof *loss;
}

void timeline_free(struct timeline *timeline)
{
    spool_free(&timeline->steps);
    spool_free(&timeline->losses);
    ARRAY_FREE(&timeline->origins);
}
