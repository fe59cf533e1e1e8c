/* Adds up qtrace.insn by slot. Most executions repeat their block's last pattern of times, and are
 * only counted. */
#include "classic/block_costs.h"

#include "classic/trace_walk.h"

struct block_cost {
    struct gap_pattern pattern; /* with the block's slot_count from the start */
    uint64_t runs;              /* apart from the pattern's repeats */
    uint64_t *slot_cycles;      /* the block's part of counter.cycles */
};

struct cost_counter {
    struct qtrace *trace;
    struct slot_times *times;
    struct block_cost *by_block; /* by block */
    uint64_t *cycles;            /* by slot of the table */
    /* The latest slot that was timed on its own, and its cycles. */
    uint64_t *last_slot, last_cycles;
    struct slot_schedule schedule;
};

static bool counter_begin(struct cost_counter *counter)
{
    const struct block_table *table = &counter->trace->table;
    counter->by_block = calloc(table->blocks.count, sizeof *counter->by_block);
    counter->cycles = calloc(table->slots.count + 1, sizeof *counter->cycles);
    for (size_t i = 0; counter->by_block && counter->cycles && i < table->blocks.count; i++) {
        struct block_cost *cost = &counter->by_block[i];
        cost->slot_cycles = counter->cycles + table->blocks.items[i].first_slot;
        cost->pattern.slot_count = table->blocks.items[i].slot_count;
    }
    return counter->by_block && counter->cycles;
}

static inline void add_gaps(struct block_cost *cost, const uint8_t *gaps, uint64_t runs)
{
    uint64_t *cycles = cost->slot_cycles;
    for (uint32_t i = 0, count = cost->pattern.slot_count; i < count; i++)
        cycles[i] += gaps[i] * runs;
    cost->runs += runs;
}

static void add_repeats(struct block_cost *cost)
{
    if (cost->pattern.repeats > 0)
        add_gaps(cost, (const uint8_t *)cost->pattern.gaps, cost->pattern.repeats);
    cost->pattern.repeats = 0;
}

/* Adds an execution if one gap for each slot fills its time exactly. */
static NOINLINE bool add_new_pattern(struct cost_counter *counter, const struct execution *item,
                                     const uint8_t *gaps)
{
    struct block_cost *cost = &counter->by_block[item->block];
    if (!slot_times_fit(counter->times, gaps, cost->pattern.slot_count, item->cycles))
        return false;
    if (cost->pattern.slot_count > GAP_READ_AHEAD) {
        add_gaps(cost, gaps, 1);
        return true;
    }
    add_repeats(cost);
    gap_pattern_begin(&cost->pattern, gaps, cost->pattern.slot_count, item->cycles);
    return true;
}

/* Adds executions, the first of which starts at times->next, up to one that needs more care. */
static NOINLINE const struct execution *
add_usual(struct cost_counter *counter, const struct execution *item, const struct execution *end)
{
    struct slot_times *times = counter->times;
    struct block_cost *by_block = counter->by_block;
    const uint8_t *gaps = times->gaps + times->at;
    uint64_t time = times->next;
    for (; item < end; item++) {
        struct block_cost *cost = &by_block[item->block];
        size_t slot_count = cost->pattern.slot_count;
        uint32_t cycles = item->cycles;
        if (gap_pattern_matches(&cost->pattern, gaps, cycles))
            cost->pattern.repeats++;
        else if (!add_new_pattern(counter, item, gaps))
            break;
        gaps += slot_count;
        time += cycles;
    }
    times->at = (size_t)(gaps - times->gaps);
    times->next = time;
    return item;
}

static void add_by_slot(struct cost_counter *counter, const struct execution_run *run, size_t index,
                        uint64_t start)
{
    const struct execution *item = &run->items[index];
    const struct block *block = run_block(counter->trace, run, index);
    struct slot_schedule *schedule = &counter->schedule;
    slot_times_schedule(counter->times, &counter->trace->table, block,
                        run_slot_count(counter->trace, run, index), start, start + item->cycles,
                        schedule);
    for (uint32_t i = 0; i < schedule->count; i++) {
        counter->last_slot = &counter->by_block[item->block].slot_cycles[i];
        counter->last_cycles = schedule->starts[i + 1] - schedule->starts[i];
        *counter->last_slot += counter->last_cycles;
    }
    counter->by_block[item->block].runs++;
}

static void add_run(struct cost_counter *counter, const struct execution_run *run)
{
    uint64_t time = run->start;
    for (size_t i = 0; i < run->count; time += run->items[i++].cycles) {
        if (counter->times->next == time) {
            /* The last execution can be cut short. */
            i = (size_t)(add_usual(counter, run->items + i, run->items + run->count - 1) -
                         run->items);
            time = counter->times->next;
        }
        add_by_slot(counter, run, i, time);
    }
}

/* A block's slots go, one for one, to its disjoint block and those that it runs on into. If these
 * have too few, their last slot gets the rest. */
static void share_slots(struct block_costs *costs, const struct cost_counter *counter)
{
    size_t chain_end = 0;
    for (size_t i = costs->blocks.count; i-- > 0;) {
        const struct disjoint_block *disjoint = &costs->blocks.items[i];
        const struct block *block = &counter->trace->table.blocks.items[disjoint->block];
        chain_end = disjoint->runs_on ? chain_end : disjoint->first_slot + disjoint->slot_count;
        for (uint32_t slot = 0; slot < block->slot_count && disjoint->first_slot < chain_end;
             slot++)
            costs->slot_cycles.items[MIN_OF(disjoint->first_slot + slot, chain_end - 1)] +=
                counter->cycles[block->first_slot + slot];
    }
}

static void sum_blocks(struct block_costs *costs, const struct cost_counter *counter)
{
    uint64_t arriving_runs = 0;
    for (size_t i = 0; i < costs->blocks.count; i++) {
        struct disjoint_block *disjoint = &costs->blocks.items[i];
        disjoint->runs = arriving_runs + counter->by_block[disjoint->block].runs;
        arriving_runs = disjoint->runs_on ? disjoint->runs : 0;
        for (uint32_t slot = 0; slot < disjoint->slot_count; slot++)
            disjoint->cycles += costs->slot_cycles.items[disjoint->first_slot + slot];
    }
}

static int compare_cycles(const void *a, const void *b)
{
    const struct disjoint_block *first = a;
    const struct disjoint_block *second = b;
    return first->cycles != second->cycles ? COMPARE(second->cycles, first->cycles)
                                           : COMPARE(first->block, second->block);
}

static void measure(struct block_costs *costs, struct cost_counter *counter, bool is_exact)
{
    while (trace_next_run(counter->trace))
        add_run(counter, &counter->trace->run);
    counter->by_block[0].runs += trace_is_closed(counter->trace);
    if (!is_exact && counter->last_cycles > 0)
        *counter->last_slot -= counter->last_cycles - 1;
    for (uint32_t block = 0; block < costs->blocks.count; block++)
        add_repeats(&counter->by_block[block]);
    share_slots(costs, counter);
    sum_blocks(costs, counter);
    ARRAY_SORT(&costs->blocks, compare_cycles);
}

bool block_costs_measure(struct block_costs *costs, struct qtrace *trace, struct slot_times *times,
                         bool is_exact)
{
    *costs = (struct block_costs){0};
    struct cost_counter counter = {.trace = trace, .times = times};
    bool ok = counter_begin(&counter) &&
              disjoint_blocks_cut(&costs->blocks, &trace->table, is_exact) &&
              ARRAY_EXTEND(&costs->slot_cycles, trace->table.slots.count);
    if (ok)
        measure(costs, &counter, is_exact);
    free(counter.by_block);
    free(counter.cycles);
    return ok;
}

void block_costs_free(struct block_costs *costs)
{
    ARRAY_FREE(&costs->blocks);
    ARRAY_FREE(&costs->slot_cycles);
}
