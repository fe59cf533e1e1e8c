#include "model/timeline.h"

#include "base/cursor.h"
#include "model/profile.h"

/* A stored step is these varints: its node; its distance in time from the step before, zigzagged;
 * fresh frames; called frames; a bit for each weight that is not zero; and those weights. */
enum { STEP_MAX_BYTES = (5 + LIMIT_METRICS) * VARINT_MAX_BYTES };

void timeline_append(struct profile *profile, node_id node, uint32_t fresh, uint32_t called,
                     uint64_t time, const uint64_t *weights)
{
    struct timeline *timeline = &profile->timeline;
    if (profile_failed(profile))
        return;
    uint8_t *out = spool_reserve(&timeline->steps, STEP_MAX_BYTES, &profile->failure);
    if (!out)
        return;
    size_t metric_count = weights ? profile->metric_count : 0;
    uint32_t present = 0;
    for (size_t metric = 0; metric < metric_count; metric++)
        present |= (uint32_t)(weights[metric] != 0) << metric;
    uint64_t distance = time - timeline->last_time;
    out = store_varint(out, node);
    out = store_varint(out, distance << 1 ^ (0 - (distance >> 63)));
    out = store_varint(out, fresh);
    out = store_varint(out, called);
    out = store_varint(out, present);
    for (size_t metric = 0; metric < metric_count; metric++)
        if (weights[metric] != 0)
            out = store_varint(out, weights[metric]);
    spool_commit(&timeline->steps, out);
    timeline->last_time = time;
}

void replay_open(struct replay *replay, const struct profile *profile)
{
    *replay = (struct replay){.profile = profile,
                              .latest = calloc(profile->threads.count, sizeof(node_id))};
    spool_read(&profile->timeline.steps, 0, &replay->stored);
    if (!replay->latest)
        error_no_memory(&replay->stored.failure);
}

/* The present depth of what was `levels` above a stored node. */
static uint32_t depth_above(const struct profile *profile, node_id stored, uint32_t levels)
{
    const struct origin *origins = profile->timeline.origins.items;
    for (; levels > 0; levels--)
        stored = origins[stored].parent;
    return node_at(profile, origins[stored].now)->depth;
}

static void place(const struct profile *profile, struct step *step, uint32_t fresh)
{
    if (profile->timeline.origins.count == 0) {
        step->kept = node_at(profile, step->node)->depth - fresh;
        return;
    }
    node_id stored = step->node;
    struct origin origin = profile->timeline.origins.items[stored];
    step->node = origin.now;
    step->kept = depth_above(profile, stored, fresh);
    step->called = node_at(profile, origin.now)->depth - depth_above(profile, stored, step->called);
    if (origin.is_muted)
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

bool replay_next(struct replay *replay, struct step *step)
{
    const struct profile *profile = replay->profile;
    struct span ahead = input_peek(&replay->stored, STEP_MAX_BYTES);
    if (ahead.size == 0 || replay->stored.failure.kind != ERROR_NONE)
        return false;
    struct cursor in = cursor_over(ahead);
    step->node = (node_id)cursor_varint(&in);
    uint64_t zigzag = cursor_varint(&in);
    step->time = replay->time += zigzag >> 1 ^ (0 - (zigzag & 1));
    uint32_t fresh = (uint32_t)cursor_varint(&in);
    step->called = (uint32_t)cursor_varint(&in);
    uint64_t present = cursor_varint(&in);
    for (size_t metric = 0; metric < profile->metric_count; metric++)
        step->weights[metric] = present >> metric & 1 ? cursor_varint(&in) : 0;
    input_consume(&replay->stored, ahead.size - cursor_left(&in));

    place(profile, step, fresh);
    step->thread = node_at(profile, step->node)->thread;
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
