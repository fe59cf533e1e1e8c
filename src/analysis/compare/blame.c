#include "analysis/compare/blame.h"

enum { SHOWN_FRAMES = 16 };

struct growth {
    double amount;
    node_id main_child; /* the one that grew most */
    node_id end;        /* as far up as one call explains most of the amount */
};

/* The mean of the new runs less that of the base. */
static void find_own_growth(const struct blame *blame, struct growth *growths)
{
    const struct cohort *cohort = blame->cohort;
    const struct profile *shared = cohort->runs->shared;
    for (size_t i = blame->has_base ? 0 : cohort->counts[SIDE_BASE]; i < cohort->members.count;
         i++) {
        const struct run *run = cohort->members.items[i];
        uint64_t total = cohort_weigh(cohort, run);
        double factor = (blame->scaling ? normalizing_factor(blame->scaling, total) : 1) *
                        (run->side == SIDE_NEW ? 1 : -1) / (double)cohort->counts[run->side];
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

bool blame_find(struct blame *blame, const uint32_t *groups, size_t group_count)
{
    const struct profile *shared = blame->cohort->runs->shared;
    blame->has_base &= blame->cohort->counts[SIDE_BASE] > 0;
    blame->ends = calloc(group_count, sizeof *blame->ends);
    struct growth *growths = calloc(shared->tree.nodes.count, sizeof *growths);
    bool ok = blame->ends && growths;
    if (ok) {
        find_own_growth(blame, growths);
        if (blame->of == OF_TOTAL)
            add_callees(shared, growths);
        for (node_id node = 1; node < shared->tree.nodes.count; node++) {
            node_id *worst = &blame->ends[groups[node]];
            if (growths[node].amount > (*worst ? growths[*worst].amount : 0))
                *worst = node;
        }
        for (size_t group = 0; blame->of == OF_TOTAL && group < group_count; group++)
            blame->ends[group] = growths[blame->ends[group]].end;
    }
    free(growths);
    return ok;
}

void blame_free(struct blame *blame)
{
    free(blame->ends);
}

void blame_spell(const struct blame *blame, uint32_t group, struct text *out)
{
    const struct profile *shared = blame->cohort->runs->shared;
    const char *names[SHOWN_FRAMES];
    size_t count = 0;
    node_id node = blame->ends[group];
    for (; node_at(shared, node)->depth > 0 && count < SHOWN_FRAMES;
         node = node_at(shared, node)->parent)
        names[count++] = function_at(shared, node_function(shared, node))->name;
    text_add(out, node_at(shared, node)->depth > 0 ? "... > " : "");
    while (count-- > 0)
        text_printf(out, "%s%s", names[count], count > 0 ? " > " : "");
}
