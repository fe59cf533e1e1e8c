/* Finds, for each group of nodes, the node whose mean cost grew most. For a total cost, the path
 * continues into callees for as long as one callee explains more than half of the growth. */
#include "compare/worst_path.h"

enum { SHOWN_FRAMES = 16 };

struct growth {
    double amount;
    node_id main_child; /* the one that grew most */
    node_id end;        /* the deepest callee such that each call explains most of the amount */
};

/* The mean of the new runs less that of the base. */
static void find_own_growth(const struct worst_path *worst_path, struct growth *growths)
{
    const struct run_group *run_group = worst_path->run_group;
    const struct profile *shared = run_group->runs->shared;
    for (size_t i = worst_path->has_base ? 0 : run_group->counts[SIDE_BASE];
         i < run_group->members.count; i++) {
        const struct run *run = run_group->members.items[i];
        uint64_t total = run_group_weigh(run_group, run);
        double factor = worst_path->scaling ? normalizing_factor(worst_path->scaling, total)
                                            : run_group_rate_factor(run_group, run);
        factor *= (run->side == SIDE_NEW ? 1 : -1) / (double)run_group->counts[run->side];
        for (node_id node = 1; node < shared->tree.nodes.count; node++)
            growths[node].amount += factor * (double)*node_weights(shared, node);
    }
}

static void add_callees(const struct profile *shared, struct growth *growths)
{
    for (node_id node = (node_id)shared->tree.nodes.count - 1; node > 0; node--) {
        struct growth *growth = &growths[node];
        struct growth *parent = &growths[node_at(shared, node)->parent];
        const struct growth *child = &growths[growth->main_child];
        growth->end = growth->main_child && child->amount > growth->amount / 2 ? child->end : node;
        parent->amount += growth->amount;
        if (!parent->main_child || growth->amount >= growths[parent->main_child].amount)
            parent->main_child = node;
    }
}

bool worst_path_find(struct worst_path *worst_path, const uint32_t *groups, size_t group_count)
{
    const struct profile *shared = worst_path->run_group->runs->shared;
    worst_path->has_base &= worst_path->run_group->counts[SIDE_BASE] > 0;
    worst_path->ends = calloc(group_count, sizeof *worst_path->ends);
    struct growth *growths = calloc(shared->tree.nodes.count, sizeof *growths);
    bool ok = worst_path->ends && growths;
    if (ok) {
        find_own_growth(worst_path, growths);
        if (worst_path->of == OF_TOTAL)
            add_callees(shared, growths);
        for (node_id node = 1; node < shared->tree.nodes.count; node++) {
            node_id *worst = &worst_path->ends[groups[node]];
            if (growths[node].amount > (*worst ? growths[*worst].amount : 0))
                *worst = node;
        }
        for (size_t group = 0; worst_path->of == OF_TOTAL && group < group_count; group++)
            worst_path->ends[group] = growths[worst_path->ends[group]].end;
    }
    free(growths);
    return ok;
}

void worst_path_free(struct worst_path *worst_path)
{
    free(worst_path->ends);
}

void worst_path_format(const struct worst_path *worst_path, uint32_t group, struct text *out)
{
    const struct profile *shared = worst_path->run_group->runs->shared;
    const char *names[SHOWN_FRAMES];
    size_t count = 0;
    node_id node = worst_path->ends[group];
    for (; node_at(shared, node)->depth > 0 && count < SHOWN_FRAMES;
         node = node_at(shared, node)->parent)
        names[count++] = function_at(shared, node_function(shared, node))->name;
    text_add(out, node_at(shared, node)->depth > 0 ? "... > " : "");
    while (count-- > 0)
        text_printf(out, "%s%s", names[count], count > 0 ? " > " : "");
}
