#include "formats/qtrace/classic/block_costs.h"

#include "formats/qtrace/classic/walk.h"

struct tally {
    struct gap_pattern pattern; /* with the block's slot_count from the start */
    uint64_t runs;              /* apart from the pattern's repeats */
    uint64_t *slot_cycles;      /* the block's part of meter.cycles */
};

struct meter {
    struct trace *trace;
    struct slot_times *times;
    struct tally *tallies; /* by block */
    uint64_t *cycles;      /* by slot of the table */
    /* The latest slot that was timed on its own, and its cycles. */
    uint64_t *last_slot, last_cycles;
    struct slot_schedule schedule;
};

static bool meter_begin(struct meter *meter)
{
    const struct block_table *table = &meter->trace->table;
    meter->tallies = calloc(table->blocks.count, sizeof *meter->tallies);
    meter->cycles = calloc(table->slots.count + 1, sizeof *meter->cycles);
    for (size_t i = 0; meter->tallies && meter->cycles && i < table->blocks.count; i++) {
        struct tally *tally = &meter->tallies[i];
        tally->slot_cycles = meter->cycles + table->blocks.items[i].first_slot;
        tally->pattern.slot_count = table->blocks.items[i].slot_count;
    }
    return meter->tallies && meter->cycles;
}

static inline void add_gaps(struct tally *tally, const uint8_t *gaps, uint64_t runs)
{
    uint64_t *cycles = tally->slot_cycles;
    for (uint32_t i = 0, count = tally->pattern.slot_count; i < count; i++)
        cycles[i] += gaps[i] * runs;
    tally->runs += runs;
}

static void add_repeats(struct tally *tally)
{
    if (tally->pattern.repeats > 0)
        add_gaps(tally, (const uint8_t *)tally->pattern.gaps, tally->pattern.repeats);
    tally->pattern.repeats = 0;
}

/* Adds an execution if one gap for each slot fills its time exactly. */
static NOINLINE bool add_new_pattern(struct meter *meter, const struct execution *item,
                                     const uint8_t *gaps)
{
    struct tally *tally = &meter->tallies[item->block];
    if (tally->pattern.slot_count > (size_t)(meter->times->gaps + meter->times->end - gaps))
        return false;
    uint32_t sum = 0;
    for (uint32_t i = 0; i < tally->pattern.slot_count; i++)
        sum += gaps[i];
    if (sum != item->cycles)
        return false;
    if (tally->pattern.slot_count > GAP_READ_AHEAD) {
        add_gaps(tally, gaps, 1);
        return true;
    }
    add_repeats(tally);
    gap_pattern_begin(&tally->pattern, gaps, tally->pattern.slot_count, sum);
    return true;
}

/* Adds executions, the first of which starts at times->next, up to one that needs more care. */
static NOINLINE const struct execution *add_usual(struct meter *meter, const struct execution *item,
                                                  const struct execution *end)
{
    struct slot_times *times = meter->times;
    struct tally *tallies = meter->tallies;
    const uint8_t *gaps = times->gaps + times->at;
    uint64_t time = times->next;
    for (; item < end; item++) {
        struct tally *tally = &tallies[item->block];
        size_t slot_count = tally->pattern.slot_count;
        uint32_t cycles = item->cycles;
        if (gap_pattern_matches(&tally->pattern, gaps, cycles))
            tally->pattern.repeats++;
        else if (!add_new_pattern(meter, item, gaps))
            break;
        gaps += slot_count;
        time += cycles;
    }
    times->at = (size_t)(gaps - times->gaps);
    times->next = time;
    return item;
}

static void add_by_slot(struct meter *meter, const struct run *run, size_t index, uint64_t start)
{
    const struct execution *item = &run->items[index];
    const struct block *block = run_block(meter->trace, run, index);
    struct slot_schedule *schedule = &meter->schedule;
    slot_times_schedule(meter->times, &meter->trace->table, block,
                        run_slot_count(meter->trace, run, index), start, start + item->cycles,
                        schedule);
    for (uint32_t i = 0; i < schedule->count; i++) {
        meter->last_slot = &meter->tallies[item->block].slot_cycles[i];
        meter->last_cycles = schedule->starts[i + 1] - schedule->starts[i];
        *meter->last_slot += meter->last_cycles;
    }
    meter->tallies[item->block].runs++;
}

static void add_run(struct meter *meter, const struct run *run)
{
    uint64_t time = run->start;
    for (size_t i = 0; i < run->count; time += run->items[i++].cycles) {
        if (meter->times->next == time) {
            /* The last can be cut short. */
            i = (size_t)(add_usual(meter, run->items + i, run->items + run->count - 1) -
                         run->items);
            time = meter->times->next;
        }
        add_by_slot(meter, run, i, time);
    }
}

/* A block's slots go, one for one, to its piece and those that it runs on into. If these have too
 * few, their last slot gets the rest. */
static void share_slots(struct block_costs *costs, const struct meter *meter)
{
    size_t chain_end = 0;
    for (size_t i = costs->pieces.count; i-- > 0;) {
        const struct piece *piece = &costs->pieces.items[i];
        const struct block *block = &meter->trace->table.blocks.items[piece->block];
        chain_end = piece->runs_on ? chain_end : piece->first_slot + piece->slot_count;
        for (uint32_t slot = 0; slot < block->slot_count && piece->first_slot < chain_end; slot++)
            costs->slot_cycles.items[MIN_OF(piece->first_slot + slot, chain_end - 1)] +=
                meter->cycles[block->first_slot + slot];
    }
}

static void sum_pieces(struct block_costs *costs, const struct meter *meter)
{
    uint64_t arriving_runs = 0;
    for (size_t i = 0; i < costs->pieces.count; i++) {
        struct piece *piece = &costs->pieces.items[i];
        piece->runs = arriving_runs + meter->tallies[piece->block].runs;
        arriving_runs = piece->runs_on ? piece->runs : 0;
        for (uint32_t slot = 0; slot < piece->slot_count; slot++)
            piece->cycles += costs->slot_cycles.items[piece->first_slot + slot];
    }
}

static int compare_cycles(const void *a, const void *b)
{
    const struct piece *first = a;
    const struct piece *second = b;
    return first->cycles != second->cycles ? COMPARE(second->cycles, first->cycles)
                                           : COMPARE(first->block, second->block);
}

static void measure(struct block_costs *costs, struct meter *meter, bool is_exact)
{
    while (trace_next_run(meter->trace))
        add_run(meter, &meter->trace->run);
    meter->tallies[0].runs += trace_is_closed(meter->trace);
    if (!is_exact && meter->last_cycles > 0)
        *meter->last_slot -= meter->last_cycles - 1;
    for (uint32_t block = 0; block < costs->pieces.count; block++)
        add_repeats(&meter->tallies[block]);
    share_slots(costs, meter);
    sum_pieces(costs, meter);
    ARRAY_SORT(&costs->pieces, compare_cycles);
}

bool block_costs_measure(struct block_costs *costs, struct trace *trace, struct slot_times *times,
                         bool is_exact)
{
    *costs = (struct block_costs){0};
    struct meter meter = {.trace = trace, .times = times};
    bool ok = meter_begin(&meter) && pieces_cut(&costs->pieces, &trace->table, is_exact) &&
              ARRAY_EXTEND(&costs->slot_cycles, trace->table.slots.count);
    if (ok)
        measure(costs, &meter, is_exact);
    free(meter.tallies);
    free(meter.cycles);
    return ok;
}

void block_costs_free(struct block_costs *costs)
{
    ARRAY_FREE(&costs->pieces);
    ARRAY_FREE(&costs->slot_cycles);
}
