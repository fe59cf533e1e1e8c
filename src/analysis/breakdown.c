#include "analysis/breakdown.h"

struct row_finder {
    struct breakdown *breakdowns;
    struct map pooled; /* from a caller, or 0, and a function to their row */

    /* The thread that the pass has come to, and its rows. */
    thread_id thread;
    uint32_t first_function_row;
    uint32_t *functions; /* by function; rows before the first are of other threads */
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
    struct breakdown *breakdown = &finder->breakdowns[caller ? BY_EDGE : BY_FUNCTION];
    struct breakdown_row row = {.caller = caller, .function = function};
    uint64_t key = map_pair(caller, function);
    uint32_t pooled = map_get(&finder->pooled, key);
    row.pooled = pooled ? pooled : add_row(breakdown, 0, row);
    uint32_t index = add_row(breakdown, finder->thread, row);
    bool ok = row.pooled && index && (pooled || map_put(&finder->pooled, key, row.pooled));
    return ok ? index : GROUP_OUT_OF_MEMORY;
}

static inline uint32_t row_of_function(void *context, struct visit visit)
{
    struct row_finder *finder = context;
    uint32_t *row = &finder->functions[visit.function];
    if (UNLIKELY(*row < finder->first_function_row))
        *row = add_to_thread(finder, 0, visit.function);
    return *row;
}

static inline uint32_t row_of_edge(void *context, struct visit visit)
{
    struct row_finder *finder = context;
    uint64_t key = map_pair(visit.caller, visit.function);
    uint32_t row = map_get(&finder->edges, key);
    if (row != 0 || visit.caller == 0)
        return row;
    row = add_to_thread(finder, visit.caller, visit.function);
    return map_put(&finder->edges, key, row) ? row : GROUP_OUT_OF_MEMORY;
}

static bool add_thread(struct row_finder *finder, const struct chains *chains, chain_id root)
{
    struct breakdown *functions = &finder->breakdowns[BY_FUNCTION];
    struct breakdown *edges = &finder->breakdowns[BY_EDGE];
    finder->thread = node_at(chains->profile, chains->items[root].first)->thread;
    finder->first_function_row = (uint32_t)functions->rows.count;
    bool ok = true;
    for (chain_id id = root + 1; ok && id < chains->items[root].end; id++) {
        chains_look_ahead(chains, id);
        ok = ledger_add_chain(&functions->ledger, chains, id, row_of_function, finder) &&
             ledger_add_chain(&edges->ledger, chains, id, row_of_edge, finder);
    }
    map_free(&finder->edges);
    return ok;
}

static bool begin(struct breakdown *breakdown, enum breakdown_kind kind,
                  const struct profile *profile)
{
    *breakdown = (struct breakdown){
        .kind = kind,
        .first_rows = calloc(profile->threads.count, sizeof(uint32_t)),
        .row_counts = calloc(profile->threads.count, sizeof(uint32_t)),
        .ledger = {.profile = profile},
    };
    return breakdown->first_rows && breakdown->row_counts && ARRAY_EXTEND(&breakdown->rows, 1);
}

/* No stack is in two threads, so totals add up too. */
static bool pool_threads(struct breakdown *breakdown)
{
    bool ok = true;
    for (uint32_t row = 1; ok && row < breakdown->rows.count; row++) {
        uint32_t pooled = breakdown->rows.items[row].pooled;
        ok = pooled == 0 || ledger_pool(&breakdown->ledger, row, pooled);
    }
    return ok;
}

bool breakdowns_build(struct breakdown breakdowns[BREAKDOWN_KINDS], const struct chains *chains)
{
    const struct profile *profile = chains->profile;
    struct row_finder finder = {
        .breakdowns = breakdowns,
        .functions = calloc(profile->names.functions.count, sizeof(uint32_t)),
    };
    bool ok = finder.functions && begin(&breakdowns[BY_FUNCTION], BY_FUNCTION, profile) &&
              begin(&breakdowns[BY_EDGE], BY_EDGE, profile);
    for (chain_id root = 1; ok && root < chains->count; root = chains->items[root].end)
        ok = add_thread(&finder, chains, root);
    free(finder.functions);
    map_free(&finder.pooled);
    return ok && pool_threads(&breakdowns[BY_FUNCTION]) && pool_threads(&breakdowns[BY_EDGE]);
}

void breakdown_free(struct breakdown *breakdown)
{
    ARRAY_FREE(&breakdown->rows);
    free(breakdown->first_rows);
    free(breakdown->row_counts);
    ledger_free(&breakdown->ledger);
}
