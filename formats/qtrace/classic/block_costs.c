/* There are hundreds of millions of slots to add up, so the usual execution is taken eight slots at
 * a time: their gaps are the bytes of one word, and are summed in lanes of 16 bits. */
#include "formats/qtrace/classic/block_costs.h"

#include "formats/qtrace/classic/walk.h"

enum { GROUP_SLOTS = 8, LANE_BITS = 16, RUNS_PER_DRAIN = 256 };

#define EVEN_BYTES UINT64_C(0x00FF00FF00FF00FF)
#define EACH_LANE UINT64_C(0x0001000100010001)

/* The recent cycles of eight slots. */
struct lanes {
    uint64_t even, odd;
};

struct tally {
    uint64_t runs;
    uint64_t last_mask; /* the bytes of its last group that are slots */
    struct lanes *lanes;
    uint32_t slot_count, last_group;
};

struct meter {
    struct trace *trace;
    struct slot_times *times;
    struct tally *tallies; /* by block */
    struct lanes *lanes;
    uint64_t *cycles; /* by slot of the table */
    /* The latest slot that was timed on its own, and its cycles. */
    uint64_t *last_slot, last_cycles;
    struct slot_schedule schedule;
};

static bool meter_begin(struct meter *meter)
{
    const struct block_table *table = &meter->trace->table;
    meter->tallies = calloc(table->blocks.count, sizeof *meter->tallies);
    meter->lanes =
        calloc(table->blocks.count + table->slots.count / GROUP_SLOTS, sizeof *meter->lanes);
    meter->cycles = calloc(table->slots.count + 1, sizeof *meter->cycles);
    if (!meter->tallies || !meter->lanes || !meter->cycles)
        return false;
    struct lanes *lanes = meter->lanes;
    for (size_t i = 0; i < table->blocks.count; i++) {
        uint32_t count = table->blocks.items[i].slot_count;
        uint32_t last_group = count ? (count - 1) / GROUP_SLOTS : 0;
        uint32_t unused_bits = 8 * (-count % GROUP_SLOTS);
        meter->tallies[i] =
            (struct tally){0, count ? UINT64_MAX >> unused_bits : 0, lanes, count, last_group};
        lanes += last_group + 1;
    }
    return true;
}

/* Empties a block's lanes before they can overflow. */
static NOINLINE void drain(struct meter *meter, uint32_t block)
{
    const struct tally *tally = &meter->tallies[block];
    uint64_t *cycles = meter->cycles + meter->trace->table.blocks.items[block].first_slot;
    for (uint32_t i = 0; i < tally->slot_count; i++) {
        const struct lanes *lanes = &tally->lanes[i / GROUP_SLOTS];
        cycles[i] += (uint16_t)((i % 2 ? lanes->odd : lanes->even) >> i / 2 % 4 * LANE_BITS);
    }
    memset(tally->lanes, 0, (tally->last_group + 1) * sizeof *tally->lanes);
}

static inline void count_run(struct meter *meter, struct tally *tally, uint32_t block)
{
    if (UNLIKELY(++tally->runs % RUNS_PER_DRAIN == 0))
        drain(meter, block);
}

static inline struct lanes spread(uint64_t gaps)
{
    return (struct lanes){gaps & EVEN_BYTES, gaps >> 8 & EVEN_BYTES};
}

static inline uint64_t sum_of(struct lanes lanes)
{
    return (lanes.even + lanes.odd) * EACH_LANE >> 3 * LANE_BITS;
}

static inline void add_to(struct lanes *sums, struct lanes lanes)
{
    sums->even += lanes.even;
    sums->odd += lanes.odd;
}

/* Adds an execution if one gap for each slot fills its time exactly. */
static inline bool add_if_usual(const struct tally *tally, const uint8_t *gaps, uint32_t cycles)
{
    size_t last_group = tally->last_group;
    struct lanes last = spread(load_le64(gaps + last_group * GROUP_SLOTS) & tally->last_mask);
    uint64_t sum = sum_of(last);
    for (size_t i = 0; i < last_group; i++)
        sum += sum_of(spread(load_le64(gaps + i * GROUP_SLOTS)));
    if (UNLIKELY(sum != cycles))
        return false;
    for (size_t i = 0; i < last_group; i++)
        add_to(&tally->lanes[i], spread(load_le64(gaps + i * GROUP_SLOTS)));
    add_to(&tally->lanes[last_group], last);
    return true;
}

/* Adds executions, the first of which starts at times->next, up to one that is not usual. */
static const struct execution *add_usual(struct meter *meter, const struct execution *item,
                                         const struct execution *end)
{
    struct slot_times *times = meter->times;
    struct tally *tallies = meter->tallies;
    const uint8_t *gaps = times->gaps + times->at;
    const uint8_t *gaps_end = times->gaps + times->end;
    uint64_t time = times->next;
    for (; item < end; item++) {
        struct tally *tally = &tallies[item->block];
        if (tally->slot_count > (size_t)(gaps_end - gaps) ||
            !add_if_usual(tally, gaps, item->cycles))
            break;
        gaps += tally->slot_count;
        time += item->cycles;
        count_run(meter, tally, item->block);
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
        meter->last_slot = &meter->cycles[block->first_slot + i];
        meter->last_cycles = schedule->starts[i + 1] - schedule->starts[i];
        *meter->last_slot += meter->last_cycles;
    }
    count_run(meter, &meter->tallies[item->block], item->block);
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
    for (const struct run *run; (run = trace_next_run(meter->trace));)
        add_run(meter, run);
    meter->tallies[0].runs += trace_is_closed(meter->trace);
    if (!is_exact && meter->last_cycles > 0)
        *meter->last_slot -= meter->last_cycles - 1;
    for (uint32_t block = 0; block < costs->pieces.count; block++)
        drain(meter, block);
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
    free(meter.lanes);
    free(meter.cycles);
    return ok;
}

void block_costs_free(struct block_costs *costs)
{
    ARRAY_FREE(&costs->pieces);
    ARRAY_FREE(&costs->slot_cycles);
}
