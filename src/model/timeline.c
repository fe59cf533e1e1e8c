#include "model/timeline.h"

#include "base/cursor.h"
#include "model/profile.h"

/* A stored step is a head and a row of numbers: these three, then its weights. All of a row have
 * the width of its largest, which takes far fewer instructions than varints do. */
enum { FIELD_DISTANCE, FIELD_FRESH, FIELD_CALLED, FIXED_FIELD_COUNT };

/* The node; the width; and the number of weights, since metrics can be added later. */
enum { WIDTH_AT = sizeof(node_id), COUNT_AT, HEAD_BYTES };
enum { STEP_MAX_BYTES = HEAD_BYTES + (FIXED_FIELD_COUNT + LIMIT_METRICS) * sizeof(uint64_t) };

/* It writes whole words, each over the spare end of the one before. */
static inline uint8_t *put_numbers(uint8_t *out, const uint64_t *numbers, size_t count,
                                   size_t width)
{
    for (size_t i = 0; i < count; i++, out += width)
        store_le64(out, numbers[i]);
    return out;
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
    size_t count = weights ? profile->metric_count : 0;
    count -= count > 0 && weights[count - 1] == 0;
    uint64_t distance = time - timeline->last_time;
    distance = distance << 1 ^ (0 - (distance >> 63));
    timeline->last_time = time;
    uint64_t all_bits = distance | fresh | called;
    for (size_t metric = 0; metric < count; metric++)
        all_bits |= weights[metric];
    size_t width = (size_t)(71 - __builtin_clzll(all_bits | 1)) / 8;
    store_le64(out, node | (uint64_t)width << 8 * WIDTH_AT | (uint64_t)count << 8 * COUNT_AT);
    out += HEAD_BYTES;
    store_le64(out + FIELD_DISTANCE * width, distance);
    store_le64(out + FIELD_FRESH * width, fresh);
    store_le64(out + FIELD_CALLED * width, called);
    spool_commit(&timeline->steps,
                 put_numbers(out + FIXED_FIELD_COUNT * width, weights, count, width));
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

/* Gives the step's fresh frames. */
static uint32_t decode(struct replay *replay, struct span ahead, struct step *step)
{
    uint8_t padded[STEP_MAX_BYTES];
    const uint8_t *start = (const uint8_t *)ahead.data;
    if (UNLIKELY(ahead.size < sizeof padded))
        start = memcpy(memset(padded, 0, sizeof padded), ahead.data, ahead.size);
    size_t width = start[WIDTH_AT];
    size_t count = start[COUNT_AT];
    uint64_t mask = UINT64_MAX >> (64 - 8 * width);
    const uint8_t *row = start + HEAD_BYTES;
    const uint8_t *in = row + FIXED_FIELD_COUNT * width;
    for (size_t metric = 0, all = replay->profile->metric_count; metric < all; metric++)
        step->weights[metric] = load_le64(in + metric * width) & (metric < count ? mask : 0);
    input_consume(&replay->stored, (size_t)(in - start) + count * width);
    uint64_t distance = load_le64(row + FIELD_DISTANCE * width) & mask;
    step->node = load_le32(start);
    step->time = replay->time += distance >> 1 ^ (0 - (distance & 1));
    step->called = (uint32_t)(load_le64(row + FIELD_CALLED * width) & mask);
    return (uint32_t)(load_le64(row + FIELD_FRESH * width) & mask);
}

bool replay_next(struct replay *replay, struct step *step)
{
    const struct profile *profile = replay->profile;
    struct span ahead = input_peek(&replay->stored, STEP_MAX_BYTES);
    if (ahead.size == 0 || replay->stored.failure.kind != ERROR_NONE)
        return false;
    place(profile, step, decode(replay, ahead, step));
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
