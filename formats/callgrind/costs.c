/* Flattens the call tree into costs by line and by callee. A backward pass sums the subtrees, and a
 * depth-first walk then counts each function's frames on the stack to recognize recursion. */
#include "formats/callgrind/costs.h"

struct function_state {
    uint32_t frame_count; /* in the stack that is being walked */
    bool is_called;
};

struct summing {
    struct callgrind_costs *costs;
    struct profile *profile;
    struct interner keys;
    struct function_state *functions;
    uint64_t *totals; /* node by node, for each metric */
    function_id root;
};

/* `weights` may be NULL. */
static bool add(struct summing *summing, struct callgrind_cost line, const uint64_t *weights)
{
    struct callgrind_costs *costs = summing->costs;
    size_t width = summing->profile->metric_count;
    const uint64_t key[] = {map_pair(line.function, line.callee), (uintptr_t)line.file, line.line};
    uint32_t number = interner_add(&summing->keys, INTERNER_KEY(key));
    if (number == 0 || !ARRAY_EXTEND(&costs->weights, number * width) ||
        !ARRAY_EXTEND(&costs->lines, number))
        return false;
    line.first_weight = (number - 1) * width;
    line.calls += costs->lines.items[number - 1].calls;
    costs->lines.items[number - 1] = line;
    for (size_t i = 0; weights && i < width; i++)
        costs->weights.items[line.first_weight + i] += weights[i];
    return true;
}

static struct callgrind_cost line_of(const struct profile *profile, node_id node)
{
    const struct frame *frame = frame_at(profile, node_at(profile, node)->frame);
    return (struct callgrind_cost){
        .function = frame->function, .file = frame->file, .line = frame->line};
}

static bool add_node(struct summing *summing, node_id node)
{
    struct profile *profile = summing->profile;
    const uint64_t *weights = node_weights(profile, node);
    struct callgrind_cost own = line_of(profile, node);
    const struct function_state *state = &summing->functions[own.function];
    struct callgrind_cost call = {.function = summing->root, .file = ""};
    if (node_at(profile, node)->depth > 1)
        call = line_of(profile, node_at(profile, node)->parent);
    call.callee = own.function;
    call.calls = profile->calls_metric == NO_METRIC ? 0 : weights[profile->calls_metric];
    const uint64_t *total = &summing->totals[(size_t)node * profile->metric_count];
    return add(summing, own, weights) &&
           (!state->is_called || add(summing, call, state->frame_count == 0 ? total : NULL));
}

static void sum_subtrees(struct summing *summing)
{
    const struct profile *profile = summing->profile;
    size_t width = profile->metric_count;
    for (size_t id = profile->tree.nodes.count; id-- > 1;) {
        const struct node *node = node_at(profile, (node_id)id);
        summing->functions[node_function(profile, (node_id)id)].is_called |= node->depth > 1;
        for (size_t i = 0; i < width; i++) {
            summing->totals[id * width + i] += node_weights(profile, (node_id)id)[i];
            summing->totals[node->parent * width + i] += summing->totals[id * width + i];
        }
    }
}

/* Lines that made calls come first among those with one callee. */
static int compare_lines(const void *left, const void *right)
{
    const struct callgrind_cost *a = left, *b = right;
    int order = COMPARE(map_pair(a->function, a->callee), map_pair(b->function, b->callee));
    order = order ? order : COMPARE(a->calls == 0, b->calls == 0);
    order = order ? order : strcmp(a->file, b->file);
    return order ? order : COMPARE(a->line, b->line);
}

/* The format cannot give cost to a line that made no call, as when a signal struck there. If
 * another line did call that callee, it takes the cost, which keeps the count true. */
static void fold_lines_without_calls(struct callgrind_costs *costs, size_t width)
{
    size_t kept = 0;
    for (size_t i = 0; i < costs->lines.count; i++) {
        const struct callgrind_cost line = costs->lines.items[i];
        const struct callgrind_cost *last = &costs->lines.items[kept ? kept - 1 : 0];
        if (!line.callee || line.calls > 0 || last->calls == 0 || last->function != line.function ||
            last->callee != line.callee) {
            costs->lines.items[kept++] = line;
            continue;
        }
        for (size_t metric = 0; metric < width; metric++)
            costs->weights.items[last->first_weight + metric] +=
                costs->weights.items[line.first_weight + metric];
    }
    costs->lines.count = kept;
}

bool callgrind_costs_sum(struct callgrind_costs *costs, struct profile *profile)
{
    struct summing summing = {.costs = costs, .profile = profile};
    summing.root =
        profile_function(profile, (struct function){.name = "(root)", .kind = FUNCTION_MARKER});
    summing.functions = calloc(profile->names.functions.count, sizeof *summing.functions);
    summing.totals = calloc(profile->tree.nodes.count, profile->metric_count * sizeof(uint64_t));
    struct tree_walk walk;
    bool ok = tree_walk_begin(&walk, &profile->tree) && summing.functions && summing.totals;
    if (ok)
        sum_subtrees(&summing);
    while (ok && tree_walk_next(&walk)) {
        struct function_state *state = &summing.functions[node_function(profile, walk.node)];
        ok = walk.is_leaving || add_node(&summing, walk.node);
        state->frame_count += walk.is_leaving ? UINT32_MAX : 1;
    }
    tree_walk_free(&walk);
    interner_free(&summing.keys);
    free(summing.functions);
    free(summing.totals);
    if (ok) {
        ARRAY_SORT(&costs->lines, compare_lines);
        fold_lines_without_calls(costs, profile->metric_count);
    }
    return profile_check(profile, ok);
}

void callgrind_costs_free(struct callgrind_costs *costs)
{
    ARRAY_FREE(&costs->lines);
    ARRAY_FREE(&costs->weights);
}
