#include "analysis/flame.h"

#define LEAST_RAISED_SHARE 1e-9
#define SHARE_RAISING_FACTOR 1.25

/* Nodes that will make one box, in a list through `next_member`. */
struct group {
    struct flame_box box;
    const char *name;
    node_id first_member;
};

struct growth {
    struct flame_builder *builder;
    const struct flame_options *options;
    struct flame *flame;
    double scales[LIMIT_METRICS]; /* from a weight to its share */
    ARRAY(struct group) pending;
    size_t first_sibling; /* among the pending groups */
};

static void sum_subtrees(const struct profile *profile, uint64_t *sums)
{
    size_t count = profile->metric_count;
    for (node_id node = (node_id)profile->tree.nodes.count - 1; node > 0; node--) {
        uint64_t *own = &sums[node * count];
        uint64_t *parents = &sums[node_at(profile, node)->parent * count];
        for (size_t metric = 0; metric < count; metric++) {
            own[metric] += node_weights(profile, node)[metric];
            parents[metric] += own[metric];
        }
    }
}

bool flame_builder_begin(struct flame_builder *builder, const struct profile *profile,
                         bool is_inverted)
{
    size_t node_count = profile->tree.nodes.count;
    *builder = (struct flame_builder){
        .profile = profile,
        .is_inverted = is_inverted,
        .subtrees = calloc(node_count, profile->metric_count * sizeof(uint64_t)),
        .next_member = calloc(node_count, sizeof(node_id)),
        .cursors = is_inverted ? calloc(node_count, sizeof(node_id)) : NULL,
        .group_of = calloc(profile->names.functions.count, sizeof(uint32_t)),
    };
    if (!builder->subtrees || !builder->next_member || !builder->group_of)
        return false;
    sum_subtrees(profile, builder->subtrees);
    return is_inverted ? builder->cursors != NULL
                       : tree_walk_begin(&builder->links, &profile->tree);
}

void flame_builder_free(struct flame_builder *builder)
{
    free(builder->subtrees);
    tree_walk_free(&builder->links);
    free(builder->next_member);
    free(builder->cursors);
    free(builder->group_of);
}

/* A member stands for its subtree or, when inverted, for the one stack that ends in it. */
static const uint64_t *member_weights(const struct flame_builder *builder, node_id member)
{
    return builder->is_inverted ? node_weights(builder->profile, member)
                                : flame_subtree(builder, member);
}

static bool join_group(struct growth *growth, node_id member, function_id function)
{
    struct flame_builder *builder = growth->builder;
    const uint64_t *weights = member_weights(builder, member);
    double share = 0;
    for (size_t metric = 0; metric < growth->flame->metric_count; metric++)
        share += (double)weights[metric] * growth->scales[metric];
    if (share == 0)
        return true;
    size_t at = builder->group_of[function];
    if (at < growth->first_sibling || at >= growth->pending.count ||
        growth->pending.items[at].box.function != function) {
        at = builder->group_of[function] = (uint32_t)growth->pending.count;
        if (!ARRAY_PUSH(&growth->pending, (struct group){.box.function = function}))
            return false;
    }
    struct group *group = &growth->pending.items[at];
    builder->next_member[member] = group->first_member;
    group->first_member = member;
    group->box.share += share;
    return true;
}

static bool group_callees(struct growth *growth, node_id caller)
{
    const struct flame_builder *builder = growth->builder;
    for (node_id callee = builder->links.first_child[caller]; callee != 0;
         callee = builder->links.next_sibling[callee])
        if (!join_group(growth, callee, node_function(builder->profile, callee)))
            return false;
    return true;
}

static bool group_by_frame(struct growth *growth, node_id stack, node_id frame)
{
    const struct profile *profile = growth->builder->profile;
    growth->builder->cursors[stack] = node_at(profile, frame)->parent;
    return node_at(profile, frame)->depth == 0 ||
           join_group(growth, stack, node_function(profile, frame));
}

static bool group_first_row(struct growth *growth)
{
    const struct profile *profile = growth->builder->profile;
    thread_id only = growth->options->thread;
    bool ok = true;
    if (growth->builder->is_inverted) {
        for (node_id node = 1; ok && node < profile->tree.nodes.count; node++)
            if (!only || node_at(profile, node)->thread == only)
                ok = group_by_frame(growth, node, node);
        return ok;
    }
    for (thread_id thread = 1; ok && thread < profile->threads.count; thread++)
        if (!only || thread == only)
            ok = group_callees(growth, thread_at(profile, thread)->root);
    return ok;
}

/* Adds up the members' weights, and hands them on to the groups of the next row. */
static bool split_group(struct growth *growth, const struct group *group, uint64_t *sums)
{
    struct flame_builder *builder = growth->builder;
    for (node_id member = group->first_member, next; member != 0; member = next) {
        next = builder->next_member[member];
        for (size_t metric = 0; metric < growth->flame->metric_count; metric++)
            sums[metric] += member_weights(builder, member)[metric];
        if (!(builder->is_inverted ? group_by_frame(growth, member, builder->cursors[member])
                                   : group_callees(growth, member)))
            return false;
    }
    return true;
}

/* Backwards, since pending groups are taken from the end. */
static int compare_groups(const void *left, const void *right)
{
    const struct group *a = left;
    const struct group *b = right;
    int order = strcmp(b->name, a->name);
    return order ? order : COMPARE(b->box.function, a->box.function);
}

static bool is_wide_enough(struct flame *flame, const struct flame_box *box)
{
    flame->omits_narrow |= box->share < flame->min_share;
    return box->share >= flame->min_share;
}

static void settle_siblings(struct growth *growth, const struct flame_box *parent)
{
    size_t kept = growth->first_sibling;
    for (size_t i = kept; i < growth->pending.count; i++) {
        struct group group = growth->pending.items[i];
        group.box.depth = parent->depth + 1;
        /* Rounding must not let a box outlast its parent. */
        group.box.share = MIN_OF(group.box.share, parent->share);
        if (!is_wide_enough(growth->flame, &group.box))
            continue;
        group.name = function_at(growth->builder->profile, group.box.function)->name;
        if (parent->depth < growth->options->max_depth)
            growth->pending.items[kept++] = group;
        else
            growth->flame->omits_deep = true;
    }
    growth->pending.count = kept;
    if (kept > growth->first_sibling)
        array_sort(&growth->pending.items[growth->first_sibling], kept - growth->first_sibling,
                   sizeof(struct group), compare_groups);
}

static void drop_narrowest(struct flame *flame)
{
    flame->min_share = MAX_OF(flame->min_share * SHARE_RAISING_FACTOR, LEAST_RAISED_SHARE);
    size_t kept = 1;
    for (size_t i = 1; i < flame->boxes.count; i++) {
        if (!is_wide_enough(flame, &flame->boxes.items[i]))
            continue;
        memmove(&flame->weights.items[kept * flame->metric_count], flame_weights(flame, i),
                flame->metric_count * sizeof(uint64_t));
        flame->boxes.items[kept++] = flame->boxes.items[i];
    }
    flame->boxes.count = kept;
    flame->weights.count = kept * flame->metric_count;
}

/* Returns its weights, which are zero, or NULL. */
static uint64_t *add_box(struct flame *flame, struct flame_box box)
{
    size_t first = flame->weights.count;
    bool ok = ARRAY_PUSH(&flame->boxes, box) &&
              ARRAY_EXTEND(&flame->weights, first + flame->metric_count);
    return ok ? &flame->weights.items[first] : NULL;
}

static bool add_root(struct growth *growth)
{
    const struct flame_options *options = growth->options;
    const struct flame_builder *builder = growth->builder;
    /* The roots of the threads have node 0 for their parent. */
    const uint64_t *totals =
        flame_subtree(builder, thread_at(builder->profile, options->thread)->root);
    struct flame_box root = {0};
    for (size_t metric = 0; metric < growth->flame->metric_count; metric++) {
        if (totals[metric] > 0 && (options->metric == NO_METRIC || options->metric == metric)) {
            growth->scales[metric] = 1 / (double)totals[metric];
            root.share++;
        }
    }
    uint64_t *weights = add_box(growth->flame, root);
    if (!weights || !group_first_row(growth))
        return false;
    memcpy(weights, totals, growth->flame->metric_count * sizeof *weights);
    settle_siblings(growth, &root);
    return true;
}

static bool add_next_box(struct growth *growth)
{
    struct flame *flame = growth->flame;
    struct group group = growth->pending.items[--growth->pending.count];
    if (!is_wide_enough(flame, &group.box))
        return true;
    growth->first_sibling = growth->pending.count;
    uint64_t *weights = add_box(flame, group.box);
    if (!weights || !split_group(growth, &group, weights))
        return false;
    settle_siblings(growth, &group.box);
    /* There is always room for one stack. */
    while (flame->boxes.count - 1 > MAX_OF(growth->options->max_boxes, growth->options->max_depth))
        drop_narrowest(flame);
    return true;
}

bool flame_build(struct flame_builder *builder, const struct flame_options *options,
                 struct flame *flame)
{
    *flame = (struct flame){.metric_count = builder->profile->metric_count,
                            .min_share = options->min_share};
    struct growth growth = {.builder = builder, .options = options, .flame = flame};
    bool ok = add_root(&growth);
    while (ok && growth.pending.count > 0)
        ok = add_next_box(&growth);
    ARRAY_FREE(&growth.pending);
    return ok;
}

void flame_free(struct flame *flame)
{
    ARRAY_FREE(&flame->boxes);
    ARRAY_FREE(&flame->weights);
}
