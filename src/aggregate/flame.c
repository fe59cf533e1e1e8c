/* Builds a flame graph's boxes depth first, from a stack of pending groups of call paths. Whenever
 * there are too many boxes, the least share is raised and the narrowest boxes are dropped. */
#include "aggregate/flame.h"

#define LEAST_RAISED_SHARE 1e-9
#define SHARE_RAISING_FACTOR 1.25

/* The stacks that will make one box. Each cursor's source is a chain, and it stands for that
 * chain's subtree or, when inverted, for the one stack that ends there. */
struct group {
    struct flame_box box;
    const char *name;
    struct path_group path_group;
};

struct builder {
    struct merged_paths *paths;
    const struct flame_options *options;
    struct flame *flame;
    double scales[LIMIT_METRICS]; /* from a weight to its share */
    ARRAY(struct group) pending;
};

static uint64_t weigh(const struct merged_paths *paths, struct path_group path_group, size_t metric)
{
    const struct compressed_tree *compressed = &paths->compressed;
    const uint64_t *weights = paths->direction == TOWARD_CALLERS ? compressed->weights[metric]
                                                                 : compressed->totals[metric];
    uint64_t sum = 0;
    for (uint32_t i = path_group.first; i < path_group.end; i++)
        sum += weights[paths->all.items[i].source];
    return sum;
}

static double share_of(const struct builder *builder, struct path_group path_group)
{
    double share = 0;
    for (size_t metric = 0; metric < builder->flame->metric_count; metric++)
        if (builder->scales[metric] > 0)
            share += (double)weigh(builder->paths, path_group, metric) * builder->scales[metric];
    return share;
}

static bool has_weight(const struct compressed_tree *compressed, chain_id chain)
{
    for (size_t metric = 0; metric < compressed->profile->metric_count; metric++)
        if (compressed->weights[metric][chain] > 0)
            return true;
    return false;
}

static bool group_first_row(struct merged_paths *paths, chain_id root)
{
    const struct compressed_tree *compressed = &paths->compressed;
    bool ok = true;
    if (paths->direction == TOWARD_CALLERS) {
        for (chain_id id = root; ok && id < compressed->items[root].end; id++)
            if (has_weight(compressed, id))
                ok = merged_paths_add(paths, compressed->items[id].last, id);
    } else {
        for (chain_id thread = MAX_OF(root, 1U); ok && thread < compressed->items[root].end;
             thread = compressed->items[thread].end)
            ok = merged_paths_add_callees(paths, thread);
    }
    return ok && merged_paths_group(paths);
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

/* Makes pending groups of the latest path groups. */
static bool add_groups(struct builder *builder, const struct flame_box *parent)
{
    const struct merged_paths *paths = builder->paths;
    size_t first = builder->pending.count;
    for (size_t i = 0; i < paths->path_groups.count; i++) {
        struct path_group path_group = paths->path_groups.items[i];
        double share = share_of(builder, path_group);
        /* Rounding must not make a box wider than its parent. */
        struct flame_box box = {path_group.function, parent->depth + 1,
                                MIN_OF(share, parent->share)};
        if (share == 0 || !is_wide_enough(builder->flame, &box))
            continue;
        const char *name = function_at(paths->compressed.profile, box.function)->name;
        if (box.depth > builder->options->max_depth)
            builder->flame->omits_deep = true;
        else if (!ARRAY_PUSH(&builder->pending, (struct group){box, name, path_group}))
            return false;
    }
    if (builder->pending.count > first)
        array_sort(&builder->pending.items[first], builder->pending.count - first,
                   sizeof(struct group), compare_groups);
    return true;
}

static void drop_narrowest(struct flame *flame)
{
    double narrowest = flame->boxes.items[0].share;
    for (size_t i = 1; i < flame->boxes.count; i++)
        narrowest = MIN_OF(narrowest, flame->boxes.items[i].share);
    while (flame->min_share <= narrowest)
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

/* Adds a box, and returns its zeroed weights, or NULL when memory runs out. */
static uint64_t *add_box(struct flame *flame, struct flame_box box)
{
    size_t first = flame->weights.count;
    bool ok = ARRAY_PUSH(&flame->boxes, box) &&
              ARRAY_EXTEND(&flame->weights, first + flame->metric_count);
    return ok ? &flame->weights.items[first] : NULL;
}

static bool add_root(struct builder *builder)
{
    const struct flame_options *options = builder->options;
    const struct compressed_tree *compressed = &builder->paths->compressed;
    chain_id root = compressed->roots[options->thread];
    uint64_t *weights = add_box(builder->flame, (struct flame_box){0});
    if (!weights)
        return false;
    struct flame_box *box = &builder->flame->boxes.items[0];
    for (size_t metric = 0; metric < builder->flame->metric_count; metric++) {
        weights[metric] = compressed->totals[metric][root];
        if (weights[metric] > 0 && (options->metric == NO_METRIC || options->metric == metric)) {
            builder->scales[metric] = 1 / (double)weights[metric];
            box->share++;
        }
    }
    return group_first_row(builder->paths, root) && add_groups(builder, box);
}

static bool add_next_box(struct builder *builder)
{
    struct flame *flame = builder->flame;
    struct group group = builder->pending.items[--builder->pending.count];
    if (!is_wide_enough(flame, &group.box))
        return true;
    uint64_t *weights = add_box(flame, group.box);
    for (size_t metric = 0; weights && metric < flame->metric_count; metric++)
        weights[metric] = weigh(builder->paths, group.path_group, metric);
    if (!weights || !merged_paths_split(builder->paths, group.path_group) ||
        !add_groups(builder, &group.box))
        return false;
    /* There is always room for one stack. */
    if (flame->boxes.count - 1 > MAX_OF(builder->options->max_boxes, builder->options->max_depth))
        drop_narrowest(flame);
    return true;
}

bool flame_build(struct merged_paths *paths, const struct flame_options *options,
                 struct flame *flame)
{
    *flame = (struct flame){.metric_count = paths->compressed.profile->metric_count,
                            .min_share = options->min_share};
    struct builder builder = {.paths = paths, .options = options, .flame = flame};
    bool ok = add_root(&builder);
    while (ok && builder.pending.count > 0)
        ok = add_next_box(&builder);
    ARRAY_FREE(&builder.pending);
    return ok;
}

void flame_free(struct flame *flame)
{
    ARRAY_FREE(&flame->boxes);
    ARRAY_FREE(&flame->weights);
}
