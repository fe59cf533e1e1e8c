/* Adds costs to the groups of call paths that aggregate/merged_paths.h makes, one level of the tree
 * at a time. Toward callers, a recursive stack counts only for the function's innermost frame, so
 * that it counts once. */
#include "views/merged_tree.h"

/* The frame of a function that is innermost in a chain. Under recursion a stack counts for the
 * function's innermost frame, and so only once. */
struct innermost {
    uint64_t total;
    uint32_t outer; /* its nearest caller with the same function, or 0 */
    chain_id chain : 31;
    bool is_last : 1;
};

/* `latest` is the index of the function's latest entry in `sources`, or 0. */
static bool add_innermost(struct merged_tree *merged_tree, uint32_t *latest, chain_id chain,
                          node_id node)
{
    const struct compressed_tree *compressed = &merged_tree->paths.compressed;
    struct innermost *sources = merged_tree->sources.items;
    struct innermost source = {.total = compressed->totals[merged_tree->metric][chain],
                               .outer = *latest,
                               .chain = chain & INT32_MAX,
                               .is_last = node == compressed->items[chain].last};
    while (compressed->items[sources[source.outer].chain].end <= chain)
        source.outer = sources[source.outer].outer;
    sources[source.outer].total -= source.total;
    *latest = (uint32_t)merged_tree->sources.count;
    return ARRAY_PUSH(&merged_tree->sources, source) &&
           merged_paths_add(&merged_tree->paths, node, *latest);
}

static bool add_innermost_frames(struct merged_tree *merged_tree, const bool *is_chosen)
{
    const struct compressed_tree *compressed = &merged_tree->paths.compressed;
    const struct profile *profile = compressed->profile;
    uint32_t *latest = calloc(profile->names.functions.count, sizeof *latest);
    bool ok = latest && ARRAY_EXTEND(&merged_tree->sources, 1);
    for (chain_id id = 1; ok && id < compressed->count; id++) {
        const struct chain chain = compressed->items[id];
        size_t first_of_chain = merged_tree->sources.count;
        compressed_tree_look_ahead(compressed, id);
        for (node_id node = chain.last; ok && node >= chain.first; node--) {
            function_id function = node_function(profile, node);
            if (latest[function] < first_of_chain && is_chosen[function])
                ok = add_innermost(merged_tree, &latest[function], id, node);
        }
    }
    free(latest);
    return ok;
}

static bool add_outermost_frames(struct merged_tree *merged_tree, const bool *is_chosen)
{
    const struct compressed_tree *compressed = &merged_tree->paths.compressed;
    bool ok = true;
    for (chain_id id = 1; ok && id < compressed->count;) {
        const struct chain *chain = &compressed->items[id];
        node_id node = chain->first;
        while (node <= chain->last && !is_chosen[node_function(compressed->profile, node)])
            node++;
        ok = node > chain->last || merged_paths_add(&merged_tree->paths, node, id);
        id = node > chain->last ? id + 1 : chain->end;
    }
    return ok;
}

static void add_cost(const struct merged_tree *merged_tree, struct path_cursor path_cursor,
                     struct cost *sum)
{
    const struct compressed_tree *compressed = &merged_tree->paths.compressed;
    chain_id chain = path_cursor.source;
    bool is_last;
    if (merged_tree->paths.direction == TOWARD_CALLERS) {
        const struct innermost *source = &merged_tree->sources.items[path_cursor.source];
        sum->total += source->total;
        chain = source->chain;
        is_last = source->is_last;
    } else {
        sum->total += compressed->totals[merged_tree->metric][chain];
        is_last = path_cursor.node == compressed->items[chain].last;
    }
    if (!is_last)
        return;
    size_t calls = compressed->profile->calls_metric;
    sum->self += compressed->weights[merged_tree->metric][chain];
    sum->calls += calls == NO_METRIC ? 0 : compressed->weights[calls][chain];
}

/* Makes branches of the latest path groups. */
static bool add_branches(const struct merged_tree *merged_tree, uint32_t depth, branch_list *out)
{
    const struct merged_paths *paths = &merged_tree->paths;
    const struct profile *profile = paths->compressed.profile;
    bool may_lead_to_calls =
        profile->calls_metric != NO_METRIC && paths->direction == TOWARD_CALLEES;
    for (size_t i = 0; i < paths->path_groups.count; i++) {
        struct branch branch = {.depth = depth, .path_group = paths->path_groups.items[i]};
        branch.cost.id = branch.path_group.function;
        branch.is_inlined = function_at(profile, branch.cost.id)->inlining != INLINED_NEVER;
        for (uint32_t at = branch.path_group.first; at < branch.path_group.end; at++) {
            add_cost(merged_tree, paths->all.items[at], &branch.cost.cost);
            branch.is_inlined =
                branch.is_inlined &&
                frame_at(profile, node_at(profile, paths->all.items[at].node)->frame)->is_inlined;
        }
        if ((may_lead_to_calls || !cost_is_empty(&branch.cost.cost)) && !ARRAY_PUSH(out, branch))
            return false;
    }
    return true;
}

bool merged_tree_open(struct merged_tree *merged_tree, const struct view_request *request,
                      enum direction direction, const bool *is_chosen, branch_list *roots)
{
    *merged_tree = (struct merged_tree){.metric = request->metric};
    return merged_paths_open(&merged_tree->paths, request->profile, request->metric, direction) &&
           (direction == TOWARD_CALLEES ? add_outermost_frames(merged_tree, is_chosen)
                                        : add_innermost_frames(merged_tree, is_chosen)) &&
           merged_paths_group(&merged_tree->paths) && add_branches(merged_tree, 0, roots);
}

void merged_tree_close(struct merged_tree *merged_tree)
{
    merged_paths_close(&merged_tree->paths);
    ARRAY_FREE(&merged_tree->sources);
}

bool merged_tree_expand(struct merged_tree *merged_tree, struct branch branch, branch_list *out)
{
    return merged_paths_split(&merged_tree->paths, branch.path_group) &&
           add_branches(merged_tree, branch.depth + 1, out);
}
