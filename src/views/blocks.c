/* The view `blocks`: the basic blocks of an instruction trace, with their counts. */
#include "views/view_options.h"

/* The entries of one block, for all chosen threads and recordings. */
struct block_sum {
    function_id function;
    uint32_t length;
    uint64_t address, runs, weight;
};

typedef ARRAY(struct block_sum) block_sums;

static bool check_request(const struct view_request *request, struct error *error)
{
    const struct profile *profile = request->profile;
    const char *metric = profile->metrics[request->metric].name;
    if (profile->code.blocks.count == 0 && strcmp(profile->timeline.unit, UNIT_NS) == 0)
        return error_set(error, ERROR_USAGE,
                         "this input has no basic blocks: only a qtrace and tracemill record "
                         "have them; try --view lines or --view annotate");
    if (is_narrowed_by_time(request) || request->load->idle == IDLE_DROP)
        return error_set(error, ERROR_USAGE,
                         "blocks are counted over the whole trace, and cannot be narrowed by time "
                         "or with --idle; --view lines can");
    if (strcmp(metric, METRIC_CYCLES) != 0 && strcmp(metric, METRIC_INSTRUCTIONS) != 0)
        return error_set(error, ERROR_USAGE,
                         "blocks are measured in cycles or instructions, and not in %s", metric);
    return true;
}

static bool sum_blocks(const struct view_request *request, const bool *is_chosen, block_sums *sums)
{
    const struct profile *profile = request->profile;
    bool is_in_cycles = request->metric == profile_find_metric(profile, METRIC_CYCLES);
    struct interner keys = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < profile->code.blocks.count; i++) {
        const struct code_block *block = &profile->code.blocks.items[i];
        function_id function = frame_at(profile, block->frame)->function;
        if (!is_chosen[function] || block->runs == 0 ||
            !task_is_chosen(&request->load->tasks, thread_at(profile, block->thread)))
            continue;
        const uint64_t key[] = {function, block->address, block->length};
        uint32_t number = interner_add(&keys, INTERNER_KEY(key));
        ok = number != 0 &&
             (number <= sums->count ||
              ARRAY_PUSH(sums, (struct block_sum){function, block->length, block->address, 0, 0}));
        if (ok) {
            sums->items[number - 1].runs += block->runs;
            sums->items[number - 1].weight += is_in_cycles ? block->cycles : block->instructions;
        }
    }
    interner_free(&keys);
    return ok;
}

static bool build(const struct view_request *request, struct table *table, struct error *error)
{
    static const struct column columns[] = {
        {.key = "address", .type = COLUMN_ADDRESS},
        {.key = "length", .type = COLUMN_COUNT, .legend = "length: in instructions."},
        {.key = "runs", .type = COLUMN_COUNT},
        {.key = "self", .type = COLUMN_WEIGHT},
    };
    if (!check_request(request, error))
        return false;
    block_sums sums = {0};
    bool *is_chosen = choose_functions(request);
    bool ok = (is_chosen && sum_blocks(request, is_chosen, &sums)) || error_no_memory(error);
    table_add_function_columns(table);
    table_add_columns(table, columns, COUNT_OF(columns));
    for (size_t i = 0; ok && i < sums.count; i++) {
        const struct block_sum *sum = &sums.items[i];
        struct cell row[TABLE_MAX_COLUMNS];
        struct cell *cell = function_cells(row, request->profile, sum->function);
        *cell++ = number_cell(sum->address);
        *cell++ = number_cell(sum->length);
        *cell++ = number_cell(sum->runs);
        *cell = number_cell(sum->weight);
        table_add_row(table, row);
    }
    table_sort_by(table, &(size_t){table_find_column(table, "self")}, 1);
    ARRAY_FREE(&sums);
    free(is_chosen);
    return ok;
}

const struct view blocks_view = {.name = "blocks",
                                 .summary = "Basic blocks of machine code",
                                 .needs = NEED_BLOCKS,
                                 .chooses_rows = true,
                                 .build = build};
