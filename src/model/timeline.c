#include "model/timeline.h"

#include "base/cursor.h"
#include "model/profile.h"

/* A stored step is a row of numbers: these four, then its weights. They come in pairs, each led by
 * a byte that gives both lengths. Unlike varints, that is written and read with no branches. */
enum { FIELD_NODE, FIELD_DISTANCE, FIELD_FRESH, FIELD_CALLED, FIXED_FIELD_COUNT };
/* Metrics can be added later, so each step says how many it has, beside its fresh frames. */
enum { COUNT_RANGE = 2 * LIMIT_METRICS };
enum { STEP_MAX_BYTES = (FIXED_FIELD_COUNT + LIMIT_METRICS + 1) * (sizeof(uint64_t) + 1) };

static inline unsigned byte_count(uint64_t value)
{
    return (unsigned)(71 - __builtin_clzll(value | 1)) / 8 - (value == 0);
}

/* These two touch up to eight bytes beyond the pair. */
static inline uint8_t *put_pair(uint8_t *out, uint64_t first, uint64_t second)
{
    unsigned first_bytes = byte_count(first);
    unsigned second_bytes = byte_count(second);
    *out++ = (uint8_t)(first_bytes << 4 | second_bytes);
    store_le64(out, first);
    store_le64(out + first_bytes, second);
    return out + first_bytes + second_bytes;
}

static inline const uint8_t *take_pair(const uint8_t *in, uint64_t *pair)
{
    static const uint64_t masks[16] = {0,          0xFF,         0xFFFF,         0xFFFFFF,
                                       0xFFFFFFFF, 0xFFFFFFFFFF, 0xFFFFFFFFFFFF, 0xFFFFFFFFFFFFFF,
                                       UINT64_MAX};
    unsigned first_bytes = *in >> 4;
    unsigned second_bytes = *in & 0xFU;
    pair[0] = load_le64(in + 1) & masks[first_bytes];
    pair[1] = load_le64(in + 1 + first_bytes) & masks[second_bytes];
    return in + 1 + first_bytes + second_bytes;
}

void timeline_append(struct profile *profile, node_id node, uint32_t fresh, uint32_t called,
                     uint64_t time, const uint64_t *weights)
{
    static const uint64_t no_weights[LIMIT_METRICS];
    struct timeline *timeline = &profile->timeline;
    if (profile_failed(profile))
        return;
    uint8_t *out = spool_reserve(&timeline->steps, STEP_MAX_BYTES, &profile->failure);
    if (!out)
        return;
    size_t count = profile->metric_count;
    uint64_t distance = time - timeline->last_time;
    timeline->last_time = time;
    weights = weights ? weights : no_weights;
    out = put_pair(out, node, distance << 1 ^ (0 - (distance >> 63)));
    out = put_pair(out, (uint64_t)fresh * COUNT_RANGE + count, called);
    for (size_t metric = 0; metric < count; metric += 2)
        out = put_pair(out, weights[metric], metric + 1 < count ? weights[metric + 1] : 0);
    spool_commit(&timeline->steps, out);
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
    uint64_t fields[FIXED_FIELD_COUNT];
    const uint8_t *in = take_pair(take_pair(start, fields), fields + 2);
    size_t metric = 0;
    for (size_t count = fields[FIELD_FRESH] % COUNT_RANGE; metric < count; metric += 2)
        in = take_pair(in, step->weights + metric);
    for (; metric < replay->profile->metric_count; metric++)
        step->weights[metric] = 0;
    input_consume(&replay->stored, (size_t)(in - start));
    step->node = (node_id)fields[FIELD_NODE];
    step->time = replay->time += fields[FIELD_DISTANCE] >> 1 ^ (0 - (fields[FIELD_DISTANCE] & 1));
    step->called = (uint32_t)fields[FIELD_CALLED];
    return (uint32_t)(fields[FIELD_FRESH] / COUNT_RANGE);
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
