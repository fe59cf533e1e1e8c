#include "analysis/flame.h"

#define LEAST_RAISED_SHARE 1e-9
#define SHARE_RAISING_FACTOR 1.25

/* What will make one box. Each strand's source is a chain, and it stands for that chain's subtree
 * or, when inverted, for the one stack that ends there. */
struct group {
    struct flame_box box;
    const char *name;
    struct bundle bundle;
};

struct growth {
    struct strands *strands;
    const struct flame_options *options;
    struct flame *flame;
    double scales[LIMIT_METRICS]; /* from a weight to its share */
    ARRAY(struct group) pending;
};

static uint64_t weigh(const struct strands *strands, struct bundle bundle, size_t metric)
{
    const struct chains *chains = &strands->chains;
    const uint64_t *weights =
        strands->direction == TOWARD_CALLERS ? chains->weights[metric] : chains->totals[metric];
    uint64_t sum = 0;
    for (uint32_t i = bundle.first; i < bundle.end; i++)
        sum += weights[strands->all.items[i].source];
    return sum;
}

static double share_of(const struct growth *growth, struct bundle bundle)
{
    double share = 0;
    for (size_t metric = 0; metric < growth->flame->metric_count; metric++)
        if (growth->scales[metric] > 0)
            share += (double)weigh(growth->strands, bundle, metric) * growth->scales[metric];
    return share;
}

static bool has_weight(const struct chains *chains, chain_id chain)
{
    for (size_t metric = 0; metric < chains->profile->metric_count; metric++)
        if (chains->weights[metric][chain] > 0)
            return true;
    return false;
}

static bool bundle_first_row(struct strands *strands, chain_id root)
{
    const struct chains *chains = &strands->chains;
    bool ok = true;
    if (strands->direction == TOWARD_CALLERS) {
        for (chain_id id = root; ok && id < chains->items[root].end; id++)
            if (has_weight(chains, id))
                ok = strands_add(strands, chains->items[id].last, id);
    } else {
        for (chain_id thread = MAX_OF(root, 1U); ok && thread < chains->items[root].end;
             thread = chains->items[thread].end)
            ok = strands_add_callees(strands, thread);
    }
    return ok && strands_bundle(strands);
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

/* Makes pending groups of the latest bundles. */
static bool add_groups(struct growth *growth, const struct flame_box *parent)
{
    const struct strands *strands = growth->strands;
    size_t first = growth->pending.count;
    for (size_t i = 0; i < strands->bundles.count; i++) {
        struct bundle bundle = strands->bundles.items[i];
        double share = share_of(growth, bundle);
        /* Rounding must not let a box outlast its parent. */
        struct flame_box box = {bundle.function, parent->depth + 1, MIN_OF(share, parent->share)};
        if (share == 0 || !is_wide_enough(growth->flame, &box))
            continue;
        const char *name = function_at(strands->chains.profile, box.function)->name;
        if (box.depth > growth->options->max_depth)
            growth->flame->omits_deep = true;
        else if (!ARRAY_PUSH(&growth->pending, (struct group){box, name, bundle}))
            return false;
    }
    if (growth->pending.count > first)
        array_sort(&growth->pending.items[first], growth->pending.count - first,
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
    const struct chains *chains = &growth->strands->chains;
    chain_id root = chains->roots[options->thread];
    uint64_t *weights = add_box(growth->flame, (struct flame_box){0});
    if (!weights)
        return false;
    struct flame_box *box = &growth->flame->boxes.items[0];
    for (size_t metric = 0; metric < growth->flame->metric_count; metric++) {
        weights[metric] = chains->totals[metric][root];
        if (weights[metric] > 0 && (options->metric == NO_METRIC || options->metric == metric)) {
            growth->scales[metric] = 1 / (double)weights[metric];
            box->share++;
        }
    }
    return bundle_first_row(growth->strands, root) && add_groups(growth, box);
}

static bool add_next_box(struct growth *growth)
{
    struct flame *flame = growth->flame;
    struct group group = growth->pending.items[--growth->pending.count];
    if (!is_wide_enough(flame, &group.box))
        return true;
    uint64_t *weights = add_box(flame, group.box);
    for (size_t metric = 0; weights && metric < flame->metric_count; metric++)
        weights[metric] = weigh(growth->strands, group.bundle, metric);
    if (!weights || !strands_split(growth->strands, group.bundle) ||
        !add_groups(growth, &group.box))
        return false;
    /* There is always room for one stack. */
    if (flame->boxes.count - 1 > MAX_OF(growth->options->max_boxes, growth->options->max_depth))
        drop_narrowest(flame);
    return true;
}

bool flame_build(struct strands *strands, const struct flame_options *options, struct flame *flame)
{
    *flame = (struct flame){.metric_count = strands->chains.profile->metric_count,
                            .min_share = options->min_share};
    struct growth growth = {.strands = strands, .options = options, .flame = flame};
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
