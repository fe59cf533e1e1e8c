#include "analysis/breakdown.h"

struct row_finder {
    const struct chains *chains;
    struct breakdown *breakdown;
    struct map pooled; /* from a caller and a function to their row */

    /* The thread that the pass has come to, and its rows. */
    thread_id thread;
    chain_id thread_end;
    uint32_t first_row;
    uint32_t *functions; /* by function; those before `first_row` are of other threads */
    struct map edges;
};

/* 0 when memory runs out. */
static uint32_t add_row(struct breakdown *breakdown, thread_id thread, struct breakdown_row row)
{
    row.next = breakdown->first_rows[thread];
    if (!ARRAY_PUSH(&breakdown->rows, row))
        return 0;
    breakdown->row_counts[thread]++;
    return breakdown->first_rows[thread] = (uint32_t)breakdown->rows.count - 1;
}

static uint32_t add_to_thread(struct row_finder *finder, function_id caller, function_id function)
{
    struct breakdown_row row = {.caller = caller, .function = function};
    uint64_t key = map_pair(caller, function);
    uint32_t pooled = map_get(&finder->pooled, key);
    row.pooled = pooled ? pooled : add_row(finder->breakdown, 0, row);
    uint32_t index = add_row(finder->breakdown, finder->thread, row);
    bool ok = row.pooled && index && (pooled || map_put(&finder->pooled, key, row.pooled));
    return ok ? index : GROUP_OUT_OF_MEMORY;
}

static void enter_thread(struct row_finder *finder, node_id node)
{
    const struct chains *chains = finder->chains;
    finder->thread = node_at(chains->profile, node)->thread;
    finder->thread_end = chains->items[chains->roots[finder->thread]].end;
    finder->first_row = (uint32_t)finder->breakdown->rows.count;
    map_free(&finder->edges);
}

static inline uint32_t row_of_function(void *context, struct visit visit)
{
    struct row_finder *finder = context;
    if (UNLIKELY(visit.chain >= finder->thread_end))
        enter_thread(finder, visit.node);
    uint32_t *row = &finder->functions[visit.function];
    if (UNLIKELY(*row < finder->first_row))
        *row = add_to_thread(finder, 0, visit.function);
    return *row;
}

static inline uint32_t row_of_edge(void *context, struct visit visit)
{
    struct row_finder *finder = context;
    if (UNLIKELY(visit.chain >= finder->thread_end))
        enter_thread(finder, visit.node);
    uint64_t key = map_pair(visit.caller, visit.function);
    uint32_t row = map_get(&finder->edges, key);
    if (row != 0 || visit.caller == 0)
        return row;
    row = add_to_thread(finder, visit.caller, visit.function);
    return map_put(&finder->edges, key, row) ? row : GROUP_OUT_OF_MEMORY;
}

static bool fill_ledger(struct breakdown *breakdown, const struct chains *chains)
{
    struct row_finder finder = {
        .chains = chains,
        .breakdown = breakdown,
        .functions = calloc(chains->profile->names.functions.count, sizeof(uint32_t)),
    };
    bool ok = finder.functions &&
              (breakdown->kind == BY_EDGE
                   ? ledger_fill(&breakdown->ledger, chains, row_of_edge, &finder)
                   : ledger_fill(&breakdown->ledger, chains, row_of_function, &finder));
    free(finder.functions);
    map_free(&finder.pooled);
    map_free(&finder.edges);
    return ok;
}

bool breakdown_build(struct breakdown *breakdown, const struct chains *chains,
                     enum breakdown_kind kind)
{
    size_t thread_count = chains->profile->threads.count;
    *breakdown = (struct breakdown){
        .kind = kind,
        .first_rows = calloc(thread_count, sizeof(uint32_t)),
        .row_counts = calloc(thread_count, sizeof(uint32_t)),
    };
    bool ok = breakdown->first_rows && breakdown->row_counts && ARRAY_EXTEND(&breakdown->rows, 1) &&
              fill_ledger(breakdown, chains);
    for (uint32_t row = 1; ok && row < breakdown->rows.count; row++) {
        uint32_t pooled = breakdown->rows.items[row].pooled;
        ok = pooled == 0 || ledger_pool(&breakdown->ledger, row, pooled);
    }
    return ok;
}

void breakdown_free(struct breakdown *breakdown)
{
    ARRAY_FREE(&breakdown->rows);
    free(breakdown->first_rows);
    free(breakdown->row_counts);
    ledger_free(&breakdown->ledger);
}
