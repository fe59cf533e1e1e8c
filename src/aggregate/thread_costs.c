/* Sums functions and edges for one thread after another, in a single pass over the compressed tree.
 * The rows for all threads together are then added up from the threads' rows. */
#include "aggregate/thread_costs.h"

struct row_finder {
    struct thread_costs *thread_costs;
    struct map pooled; /* from a caller, or 0, and a function to their row */

    /* The thread that the pass has reached, and its rows. */
    thread_id thread;
    uint32_t first_function_row;
    uint32_t *functions; /* by function; rows before the first are of other threads */
    struct map edges;
};

/* 0 when memory runs out. */
static uint32_t add_row(struct thread_costs *thread_costs, thread_id thread,
                        struct thread_cost_row row)
{
    row.next = thread_costs->first_rows[thread];
    if (!ARRAY_PUSH(&thread_costs->rows, row))
        return 0;
    thread_costs->row_counts[thread]++;
    return thread_costs->first_rows[thread] = (uint32_t)thread_costs->rows.count - 1;
}

static uint32_t add_to_thread(struct row_finder *finder, function_id caller, function_id function)
{
    struct thread_costs *thread_costs = &finder->thread_costs[caller ? BY_EDGE : BY_FUNCTION];
    struct thread_cost_row row = {.caller = caller, .function = function};
    uint64_t key = map_pair(caller, function);
    uint32_t pooled = map_get(&finder->pooled, key);
    row.pooled = pooled ? pooled : add_row(thread_costs, 0, row);
    uint32_t index = add_row(thread_costs, finder->thread, row);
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

static bool add_thread(struct row_finder *finder, const struct compressed_tree *compressed,
                       chain_id root)
{
    struct thread_costs *functions = &finder->thread_costs[BY_FUNCTION];
    struct thread_costs *edges = &finder->thread_costs[BY_EDGE];
    finder->thread = node_at(compressed->profile, compressed->items[root].first)->thread;
    finder->first_function_row = (uint32_t)functions->rows.count;
    bool ok = true;
    for (chain_id id = root + 1; ok && id < compressed->items[root].end; id++) {
        compressed_tree_look_ahead(compressed, id);
        ok = group_costs_add_chain(&functions->group_costs, compressed, id, row_of_function,
                                   finder) &&
             group_costs_add_chain(&edges->group_costs, compressed, id, row_of_edge, finder);
    }
    map_free(&finder->edges);
    return ok;
}

static bool begin(struct thread_costs *thread_costs, enum thread_cost_kind kind,
                  const struct profile *profile)
{
    *thread_costs = (struct thread_costs){
        .kind = kind,
        .first_rows = calloc(profile->threads.count, sizeof(uint32_t)),
        .row_counts = calloc(profile->threads.count, sizeof(uint32_t)),
        .group_costs = {.profile = profile},
    };
    return thread_costs->first_rows && thread_costs->row_counts &&
           ARRAY_EXTEND(&thread_costs->rows, 1);
}

/* No stack is in two threads, so totals add up too. */
static bool pool_threads(struct thread_costs *thread_costs)
{
    bool ok = true;
    for (uint32_t row = 1; ok && row < thread_costs->rows.count; row++) {
        uint32_t pooled = thread_costs->rows.items[row].pooled;
        ok = pooled == 0 || group_costs_pool(&thread_costs->group_costs, row, pooled);
    }
    return ok;
}

bool thread_costs_build(struct thread_costs thread_costs[THREAD_COST_KINDS],
                        const struct compressed_tree *compressed)
{
    const struct profile *profile = compressed->profile;
    struct row_finder finder = {
        .thread_costs = thread_costs,
        .functions = calloc(profile->names.functions.count, sizeof(uint32_t)),
    };
    bool ok = finder.functions && begin(&thread_costs[BY_FUNCTION], BY_FUNCTION, profile) &&
              begin(&thread_costs[BY_EDGE], BY_EDGE, profile);
    for (chain_id root = 1; ok && root < compressed->count; root = compressed->items[root].end)
        ok = add_thread(&finder, compressed, root);
    free(finder.functions);
    map_free(&finder.pooled);
    return ok && pool_threads(&thread_costs[BY_FUNCTION]) && pool_threads(&thread_costs[BY_EDGE]);
}

void thread_costs_free(struct thread_costs *thread_costs)
{
    ARRAY_FREE(&thread_costs->rows);
    free(thread_costs->first_rows);
    free(thread_costs->row_counts);
    group_costs_free(&thread_costs->group_costs);
}
