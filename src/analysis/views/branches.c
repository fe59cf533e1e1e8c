#include "analysis/views/branches.h"

/* The frame of a function that is innermost in a chain. Under recursion a stack counts for the
 * function's innermost frame, and so only once. */
struct innermost {
    uint64_t total;
    uint32_t outer; /* the nearest below it with the same function, or 0 */
    chain_id chain : 31;
    bool is_last : 1;
};

/* `latest` is the function's last so far. */
static bool add_innermost(struct grower *grower, uint32_t *latest, chain_id chain, node_id node)
{
    const struct chains *chains = &grower->strands.chains;
    struct innermost *sources = grower->sources.items;
    struct innermost source = {.total = chains->totals[grower->metric][chain],
                               .outer = *latest,
                               .chain = chain & INT32_MAX,
                               .is_last = node == chains->items[chain].last};
    while (chains->items[sources[source.outer].chain].end <= chain)
        source.outer = sources[source.outer].outer;
    sources[source.outer].total -= source.total;
    *latest = (uint32_t)grower->sources.count;
    return ARRAY_PUSH(&grower->sources, source) && strands_add(&grower->strands, node, *latest);
}

static bool add_innermost_frames(struct grower *grower, const bool *is_chosen)
{
    const struct chains *chains = &grower->strands.chains;
    const struct profile *profile = chains->profile;
    uint32_t *latest = calloc(profile->names.functions.count, sizeof *latest);
    bool ok = latest && ARRAY_EXTEND(&grower->sources, 1);
    for (chain_id id = 1; ok && id < chains->count; id++) {
        const struct chain chain = chains->items[id];
        size_t first_of_chain = grower->sources.count;
        chains_look_ahead(chains, id);
        for (node_id node = chain.last; ok && node >= chain.first; node--) {
            function_id function = node_function(profile, node);
            if (latest[function] < first_of_chain && is_chosen[function])
                ok = add_innermost(grower, &latest[function], id, node);
        }
    }
    free(latest);
    return ok;
}

static bool add_outermost_frames(struct grower *grower, const bool *is_chosen)
{
    const struct chains *chains = &grower->strands.chains;
    bool ok = true;
    for (chain_id id = 1; ok && id < chains->count;) {
        const struct chain *chain = &chains->items[id];
        node_id node = chain->first;
        while (node <= chain->last && !is_chosen[node_function(chains->profile, node)])
            node++;
        ok = node > chain->last || strands_add(&grower->strands, node, id);
        id = node > chain->last ? id + 1 : chain->end;
    }
    return ok;
}

static void add_cost(const struct grower *grower, struct strand strand, struct tally *sum)
{
    const struct chains *chains = &grower->strands.chains;
    chain_id chain = strand.source;
    bool is_last;
    if (grower->strands.direction == TOWARD_CALLERS) {
        const struct innermost *source = &grower->sources.items[strand.source];
        sum->total += source->total;
        chain = source->chain;
        is_last = source->is_last;
    } else {
        sum->total += chains->totals[grower->metric][chain];
        is_last = strand.node == chains->items[chain].last;
    }
    if (!is_last)
        return;
    size_t calls = chains->profile->calls_metric;
    sum->self += chains->weights[grower->metric][chain];
    sum->calls += calls == NO_METRIC ? 0 : chains->weights[calls][chain];
}

/* Makes branches of the latest bundles. */
static bool add_branches(const struct grower *grower, uint32_t depth, branch_list *out)
{
    const struct strands *strands = &grower->strands;
    bool may_lead_to_calls =
        strands->chains.profile->calls_metric != NO_METRIC && strands->direction == TOWARD_CALLEES;
    for (size_t i = 0; i < strands->bundles.count; i++) {
        struct branch branch = {.depth = depth, .bundle = strands->bundles.items[i]};
        branch.cost.id = branch.bundle.function;
        for (uint32_t at = branch.bundle.first; at < branch.bundle.end; at++)
            add_cost(grower, strands->all.items[at], &branch.cost.tally);
        if ((may_lead_to_calls || !tally_is_empty(&branch.cost.tally)) && !ARRAY_PUSH(out, branch))
            return false;
    }
    return true;
}

bool grower_open(struct grower *grower, const struct view_request *request,
                 enum direction direction, const bool *is_chosen, branch_list *roots)
{
    *grower = (struct grower){.metric = request->metric};
    return strands_open(&grower->strands, request->profile, request->metric, direction) &&
           (direction == TOWARD_CALLEES ? add_outermost_frames(grower, is_chosen)
                                        : add_innermost_frames(grower, is_chosen)) &&
           strands_bundle(&grower->strands) && add_branches(grower, 0, roots);
}

void grower_close(struct grower *grower)
{
    strands_close(&grower->strands);
    ARRAY_FREE(&grower->sources);
}

bool grow_branch(struct grower *grower, struct branch branch, branch_list *out)
{
    return strands_split(&grower->strands, branch.bundle) &&
           add_branches(grower, branch.depth + 1, out);
}
