/* Rebuilds the call tree in order of node number, so that each parent is mapped before its
 * children. A frame rule is called once for each frame, and a one-to-one result only relabels the
 * tree. */
#include "model/remap.h"

/* Where the replacements of one frame lie in a shared list. */
struct replacement {
    uint32_t first, count;
    bool is_known;
};

struct remap {
    struct profile *profile;
    struct old_tree old;
    struct origin *node_map; /* by old node */

    frame_rule *rule;
    void *context;
    struct replacement *replacements; /* by old frame */
    frame_list frames;
    bool changes_anything;
};

static bool begin_node_map(struct remap *remap)
{
    struct profile *profile = remap->profile;
    remap->node_map = calloc(profile->tree.nodes.count, sizeof *remap->node_map);
    if (!profile_check(profile, remap->node_map != NULL) || profile_failed(profile))
        return false;
    for (node_id id = 1; id < profile->tree.nodes.count; id++) {
        const struct node *node = node_at(profile, id);
        /* In a new tree, a thread's root has the thread's number. */
        remap->node_map[id] =
            (struct origin){node->parent, node->depth == 0 ? node->thread : 0, false};
    }
    return true;
}

/* Gives an old node's calls to `callee` and its other weights to `mapped->now`. */
static inline void move_weights(struct remap *remap, node_id old, node_id callee)
{
    struct profile *profile = remap->profile;
    struct origin *mapped = &remap->node_map[old];
    size_t count = profile->metric_count;
    size_t calls = profile->calls_metric;
    const uint64_t *weights = &remap->old.weights[(size_t)old * count];
    mapped->is_muted |= node_at(profile, mapped->now)->depth == 0;
    uint64_t *sums = node_weights(profile, mapped->now);
    for (size_t metric = 0, end = mapped->is_muted ? 0 : count; metric < end; metric++)
        sums[metric] += metric == calls ? 0 : weights[metric];
    if (calls != NO_METRIC && callee != 0)
        node_weights(profile, callee)[calls] += weights[calls];
}

/* Stored steps are never rewritten: they are translated as they are replayed. */
static void redirect_timeline(struct remap *remap)
{
    struct timeline *timeline = &remap->profile->timeline;
    if (timeline->origins.count == 0) {
        timeline->origins.items = remap->node_map;
        timeline->origins.count = timeline->origins.capacity = remap->old.count;
        remap->node_map = NULL;
        return;
    }
    for (size_t i = 0; i < timeline->origins.count; i++) {
        struct origin *origin = &timeline->origins.items[i];
        origin->is_muted |= remap->node_map[origin->now].is_muted;
        origin->now = remap->node_map[origin->now].now;
    }
}

static bool finish(struct remap *remap)
{
    if (remap->node_map && remap->profile->timeline.is_kept && !profile_failed(remap->profile))
        redirect_timeline(remap);
    free(remap->node_map);
    free(remap->replacements);
    ARRAY_FREE(&remap->frames);
    return !profile_failed(remap->profile);
}

static struct replacement replacement_of(struct remap *remap, frame_id frame)
{
    struct replacement *known = &remap->replacements[frame];
    if (!known->is_known && frame != 0) {
        size_t first = remap->frames.count;
        remap->rule(remap->profile, frame, &remap->frames, remap->context);
        *known =
            (struct replacement){(uint32_t)first, (uint32_t)(remap->frames.count - first), true};
        remap->changes_anything |= known->count != 1 || remap->frames.items[first] != frame;
    }
    return *known;
}

static void replace_in_place(struct remap *remap, frame_id *frame, bool takes_innermost)
{
    struct replacement with = replacement_of(remap, *frame);
    uint32_t chosen = with.first + (takes_innermost ? with.count - 1 : 0);
    *frame = with.count > 0 ? remap->frames.items[chosen] : 0;
}

static void replace_in_code(struct remap *remap)
{
    struct code *code = &remap->profile->code;
    for (size_t i = 0; i < code->blocks.count; i++)
        replace_in_place(remap, &code->blocks.items[i].frame, false);
    for (size_t i = 0; i < code->instructions.count; i++)
        replace_in_place(remap, &code->instructions.items[i].frame, true);
    for (size_t i = 0; i < code->functions.count; i++)
        replace_in_place(remap, &code->functions.items[i], false);
}

static void replace_in_tree(struct remap *remap)
{
    const struct call_tree *tree = &remap->profile->tree;
    size_t surplus = 0;
    for (node_id id = 1; id < tree->nodes.count; id++)
        surplus += MAX_OF(remap->replacements[tree->nodes.items[id].frame].count, 1) - 1;
    if (!begin_node_map(remap) || !tree_recycle(remap->profile, surplus, &remap->old))
        return;
    for (node_id id = 1; id < remap->old.count; id++) {
        const struct node *node = &remap->old.nodes[id];
        if (node->depth == 0)
            continue;
        struct replacement with = remap->replacements[node->frame];
        node_id top = remap->node_map[node->parent].now;
        node_id callee = 0;
        for (uint32_t i = 0; i < with.count; i++) {
            top = tree_child(remap->profile, top, remap->frames.items[with.first + i]);
            callee = i == 0 ? top : callee;
        }
        remap->node_map[id].now = top;
        move_weights(remap, id, callee);
    }
}

/* Whether each frame of the tree has one replacement, and no two have the same. */
static bool is_one_to_one(const struct remap *remap, size_t old_frame_count)
{
    bool *is_taken = calloc(remap->profile->names.frames.count, sizeof *is_taken);
    bool is_so = is_taken != NULL;
    for (frame_id id = 1; is_so && id < old_frame_count; id++) {
        struct replacement with = remap->replacements[id];
        if (!with.is_known)
            continue;
        is_so = with.count == 1 && !is_taken[remap->frames.items[with.first]];
        if (is_so)
            is_taken[remap->frames.items[with.first]] = true;
    }
    free(is_taken);
    return is_so;
}

/* Replaces frames in place. The tree keeps its shape, which is far cheaper than building
 * another. */
static void relabel(struct remap *remap)
{
    struct call_tree *tree = &remap->profile->tree;
    for (node_id id = 1; id < tree->nodes.count; id++)
        replace_in_place(remap, &tree->nodes.items[id].frame, false);
    tree_forget_slots(tree);
}

bool remap_frames(struct profile *profile, frame_rule *rule, void *context)
{
    struct remap remap = {.profile = profile, .rule = rule, .context = context};
    size_t frame_count = profile->names.frames.count;
    remap.replacements = calloc(frame_count, sizeof *remap.replacements);
    if (profile_check(profile, remap.replacements != NULL) && !profile_failed(profile)) {
        for (node_id id = 1; id < profile->tree.nodes.count; id++)
            replacement_of(&remap, node_at(profile, id)->frame);
        if (remap.changes_anything && is_one_to_one(&remap, frame_count))
            relabel(&remap);
        else if (remap.changes_anything)
            replace_in_tree(&remap);
        replace_in_code(&remap);
    }
    return finish(&remap);
}

bool remap_nodes(struct profile *profile, node_rule *rule, void *context)
{
    struct remap remap = {.profile = profile};
    /* A rule can add any number of nodes, so the old tree cannot be recycled. */
    struct call_tree old = {0};
    if (begin_node_map(&remap)) {
        old = profile->tree;
        remap.old = (struct old_tree){old.nodes.items, old.weights.items, old.nodes.count};
        tree_restart(profile);
        for (node_id id = 1; id < remap.old.count && !profile_failed(profile); id++) {
            const struct node *node = &remap.old.nodes[id];
            if (node->depth == 0)
                continue;
            node_id caller = remap.node_map[node->parent].now;
            node_id target = remap.node_map[id].now =
                rule(profile, id, node->frame, caller, context);
            move_weights(&remap, id, target != caller ? target : 0);
        }
    }
    tree_free(&old);
    return finish(&remap);
}

bool remap_drop(struct profile *profile, const bool *is_dropped)
{
    struct remap remap = {.profile = profile};
    bool *stays = calloc(profile->tree.nodes.count, sizeof *stays);
    if (profile_check(profile, stays != NULL) && begin_node_map(&remap) &&
        tree_recycle(profile, 0, &remap.old)) {
        const struct node *nodes = remap.old.nodes;
        for (node_id id = (node_id)remap.old.count - 1; id > 0; id--) {
            stays[id] |= !is_dropped[id];
            stays[nodes[id].parent] |= stays[id];
        }
        for (node_id id = 1; id < remap.old.count; id++) {
            if (nodes[id].depth == 0)
                continue;
            node_id caller = remap.node_map[nodes[id].parent].now;
            node_id same = stays[id] ? tree_child(profile, caller, nodes[id].frame) : 0;
            remap.node_map[id].now = stays[id] ? same : caller;
            remap.node_map[id].is_muted = is_dropped[id];
            move_weights(&remap, id, same);
        }
    }
    free(stays);
    return finish(&remap);
}
