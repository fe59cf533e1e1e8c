/* Clips a profile by replaying its timeline into a new tree and timeline. A step that crosses the
 * edge of a range keeps a proportional share of its weights. */
#include "model/clip.h"

#include "base/binary_search.h"
#include "model/builder.h"

static int compare_ranges(const void *a, const void *b)
{
    return COMPARE(((const struct time_range *)a)->start, ((const struct time_range *)b)->start);
}

void time_ranges_normalize(time_range_list *ranges)
{
    ARRAY_SORT(ranges, compare_ranges);
    size_t count = 0;
    for (size_t i = 0; i < ranges->count; i++) {
        struct time_range next = ranges->items[i];
        if (count > 0 && next.start <= ranges->items[count - 1].end)
            ranges->items[count - 1].end = MAX_OF(ranges->items[count - 1].end, next.end);
        else if (next.start < next.end)
            ranges->items[count++] = next;
    }
    ranges->count = count;
}

struct clip {
    struct profile *profile;
    struct profile old; /* the profile before clipping; it shares all but the tree and timeline */
    const time_range_list *ranges;
    node_id *copies;  /* by old node; 0 until it is needed */
    size_t *occupied; /* by thread: 1 + the range in which it last had a step */
    ARRAY(node_id) path;
};

/* The first range that ends after `time`. */
static size_t find_range(const time_range_list *ranges, uint64_t time)
{
    return COUNT_AT_OR_BEFORE(ranges, end, time);
}

static node_id copy_node(struct clip *clip, node_id old)
{
    for (; !clip->copies[old] && node_at(&clip->old, old)->depth > 0;
         old = node_at(&clip->old, old)->parent)
        profile_check(clip->profile, ARRAY_PUSH(&clip->path, old));
    node_id copy = clip->copies[old];
    if (!copy)
        copy = thread_at(clip->profile, node_at(&clip->old, old)->thread)->root;
    while (clip->path.count > 0) {
        old = clip->path.items[--clip->path.count];
        copy = clip->copies[old] = tree_child(clip->profile, copy, node_at(&clip->old, old)->frame);
    }
    return copy;
}

/* The part of `weight` spent after `elapsed` of `length`. The parts of a step add up exactly. */
static uint64_t share(uint64_t weight, uint64_t elapsed, uint64_t length)
{
    if (elapsed == length || weight == length)
        return elapsed == length ? weight : elapsed;
    return (uint64_t)((long double)weight * (long double)elapsed / (long double)length);
}

static void add_part(struct clip *clip, const struct step *whole, uint64_t length, size_t index)
{
    struct time_range range = clip->ranges->items[index];
    struct step part = *whole;
    part.node = copy_node(clip, whole->node);
    part.time = MAX_OF(whole->time, range.start);
    uint64_t skipped = part.time - whole->time;
    uint64_t reached = MIN_OF(length, range.end - whole->time);
    for (size_t metric = 0; length > 0 && metric < clip->profile->metric_count; metric++)
        part.weights[metric] = share(whole->weights[metric], reached, length) -
                               share(whole->weights[metric], skipped, length);
    if (skipped > 0)
        part.called = 0;
    size_t *occupied = &clip->occupied[part.thread];
    if (*occupied != index + 1) {
        /* An empty stack in between keeps the frames of two ranges apart. */
        struct step gap = {.node = thread_at(clip->profile, part.thread)->root, .time = part.time};
        if (*occupied != 0 && clip->old.timeline.kind == TIMELINE_EXACT)
            builder_add_step(clip->profile, &gap);
        part.kept = 0;
        *occupied = index + 1;
    }
    builder_add_step(clip->profile, &part);
}

static void clip_steps(struct clip *clip)
{
    const struct timeline *timeline = &clip->old.timeline;
    const time_range_list *ranges = clip->ranges;
    struct replay replay;
    struct step step;
    replay_open(&replay, &clip->old);
    while (!profile_failed(clip->profile) && replay_next(&replay, &step)) {
        uint64_t length =
            timeline->kind == TIMELINE_EXACT ? step.weights[timeline->length_metric] : 0;
        for (size_t i = find_range(ranges, step.time);
             i < ranges->count && ranges->items[i].start < step.time + MAX_OF(length, 1); i++)
            add_part(clip, &step, length, i);
    }
    replay_close(&replay, &clip->profile->failure);
}

static void clip_losses(struct clip *clip)
{
    for (thread_id thread = 0; thread < clip->profile->threads.count; thread++)
        thread_at(clip->profile, thread)->lost_samples = 0;
    struct input losses;
    struct loss loss;
    spool_read(&clip->old.timeline.losses, 0, &losses);
    while (timeline_next_loss(&losses, &loss)) {
        size_t i = find_range(clip->ranges, loss.time);
        if (i < clip->ranges->count && clip->ranges->items[i].start <= loss.time)
            builder_add_loss(clip->profile, (thread_id)loss.thread, loss.time, loss.count);
    }
    error_forward(&clip->profile->failure, &losses.failure);
    input_close(&losses);
}

/* Adds the part of `whole` that lies in each range, from the one at `index` on. */
static void add_interval_parts(struct profile *profile, const struct interval *whole,
                               const time_range_list *ranges, size_t index)
{
    for (;
         index < ranges->count && ranges->items[index].start < MAX_OF(whole->end, whole->start + 1);
         index++) {
        struct interval part = *whole;
        part.start = MAX_OF(whole->start, ranges->items[index].start);
        part.end = MIN_OF(whole->end, ranges->items[index].end);
        part.flags |= part.start > whole->start ? INTERVAL_IS_RESUMED : 0;
        if (part.kind == INTERVAL_STATE)
            thread_at(profile, part.thread)->state_ns[part.state] += interval_length(&part);
        profile_add_interval(profile, &part);
    }
}

/* The length of a frame or a startup is what is measured, so a part of one would mislead. */
static void clip_interval(struct profile *profile, struct interval interval, void *context)
{
    const time_range_list *ranges = ((const struct clip *)context)->ranges;
    size_t index = find_range(ranges, interval.start);
    uint64_t entered = index < ranges->count ? ranges->items[index].start : UINT64_MAX;
    switch (interval.kind) {
    case INTERVAL_EXPECTED_FRAME:
    case INTERVAL_ACTUAL_FRAME:
    case INTERVAL_FRAME:
        if (entered <= interval.start)
            profile_add_interval(profile, &interval);
        break;
    case INTERVAL_STARTUP:
    case INTERVAL_STARTUP_TIME:
        if (entered < interval.end)
            profile_add_interval(profile, &interval);
        break;
    case INTERVAL_TEST:
        profile_add_interval(profile, &interval);
        break;
    default:
        add_interval_parts(profile, &interval, ranges, index);
    }
}

/* The threads' totals of states are counted anew from what is left. */
static void clip_intervals(struct clip *clip)
{
    for (thread_id id = 0; id < clip->profile->threads.count; id++)
        memset(thread_at(clip->profile, id)->state_ns, 0, sizeof(uint64_t[STATE_COUNT]));
    intervals_rewrite(clip->profile, clip_interval, clip);
}

bool profile_clip(struct profile *profile, const time_range_list *ranges)
{
    struct clip clip = {.profile = profile,
                        .old = *profile,
                        .ranges = ranges,
                        .copies = calloc(profile->tree.nodes.count, sizeof *clip.copies),
                        .occupied = calloc(profile->threads.count, sizeof *clip.occupied)};
    profile->timeline = (struct timeline){.kind = clip.old.timeline.kind,
                                          .unit = clip.old.timeline.unit,
                                          .length_metric = clip.old.timeline.length_metric,
                                          .is_kept = true};
    if (tree_restart(profile) && profile_check(profile, clip.copies && clip.occupied)) {
        clip_steps(&clip);
        clip_losses(&clip);
        clip_intervals(&clip);
    }
    tree_free(&clip.old.tree);
    timeline_free(&clip.old.timeline);
    free(clip.copies);
    free(clip.occupied);
    ARRAY_FREE(&clip.path);
    return !profile_failed(profile);
}
