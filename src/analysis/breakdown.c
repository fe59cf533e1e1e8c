#include "analysis/breakdown.h"

/* The row with that key, which is added to the thread's if it is new. 0 when memory runs out. */
static uint32_t find_row(struct breakdown *breakdown, struct map *known, uint64_t key,
                         thread_id thread, struct breakdown_row row)
{
    uint32_t index = map_get(known, key);
    if (index != 0)
        return index;
    index = (uint32_t)breakdown->rows.count;
    row.next = breakdown->first_rows[thread];
    if (!ARRAY_PUSH(&breakdown->rows, row) || !map_put(known, key, index))
        return 0;
    breakdown->first_rows[thread] = index;
    breakdown->row_counts[thread]++;
    return index;
}

static bool group_nodes(struct breakdown *breakdown, const struct profile *profile,
                        uint32_t *groups)
{
    struct map pooled = {0};
    struct map by_thread = {0};
    bool is_edge = breakdown->kind == BY_EDGE;
    bool ok = ARRAY_EXTEND(&breakdown->rows, 1);
    for (node_id id = 1; ok && id < profile->tree.nodes.count; id++) {
        const struct node *node = node_at(profile, id);
        if (node->depth < (is_edge ? 2 : 1))
            continue;
        struct breakdown_row row = {.caller = is_edge ? node_function(profile, node->parent) : 0,
                                    .function = node_function(profile, id)};
        row.pooled = find_row(breakdown, &pooled, map_pair(row.caller, row.function), 0, row);
        groups[id] =
            find_row(breakdown, &by_thread, map_pair(node->thread, row.pooled), node->thread, row);
        ok = row.pooled != 0 && groups[id] != 0;
    }
    map_free(&pooled);
    map_free(&by_thread);
    return ok;
}

/* No stack is in two threads, so totals add up too. */
static void pool_threads(const struct breakdown *breakdown, struct tally *tallies)
{
    for (size_t row = 1; row < breakdown->rows.count; row++) {
        struct tally *sum = &tallies[breakdown->rows.items[row].pooled];
        sum->self += tallies[row].self;
        sum->total += tallies[row].total;
        sum->calls += tallies[row].calls;
    }
}

bool breakdown_build(struct breakdown *breakdown, const struct profile *profile,
                     enum breakdown_kind kind)
{
    *breakdown = (struct breakdown){
        .kind = kind,
        .first_rows = calloc(profile->threads.count, sizeof(uint32_t)),
        .row_counts = calloc(profile->threads.count, sizeof(uint32_t)),
    };
    uint32_t *groups = calloc(profile->tree.nodes.count, sizeof *groups);
    bool ok = groups && breakdown->first_rows && breakdown->row_counts &&
              group_nodes(breakdown, profile, groups);
    for (size_t metric = 0; ok && metric < profile->metric_count; metric++) {
        breakdown->tallies[metric] = tally_groups(profile, metric, groups, breakdown->rows.count);
        ok = breakdown->tallies[metric] != NULL;
        if (ok)
            pool_threads(breakdown, breakdown->tallies[metric]);
    }
    free(groups);
    return ok;
}

void breakdown_free(struct breakdown *breakdown)
{
    ARRAY_FREE(&breakdown->rows);
    free(breakdown->first_rows);
    free(breakdown->row_counts);
    for (size_t metric = 0; metric < LIMIT_METRICS; metric++)
        free(breakdown->tallies[metric]);
}
