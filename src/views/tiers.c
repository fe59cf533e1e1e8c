/* The view `tiers`: each Java method's cost, split by how its code ran. */
#include "views/cost_columns.h"

enum { TIER_COUNT = TIER_AHEAD_OF_TIME + 1 };

static const char *const tier_names[TIER_COUNT] = {
    [TIER_UNKNOWN] = "unknown",
    [TIER_INTERPRETED] = "interpreted",
    [TIER_JIT] = "jit",
    [TIER_AHEAD_OF_TIME] = "ahead-of-time",
};

/* By function and tier, or with `by_function` unset by tier alone, from 1. */
static struct cost *tally_tiers(const struct view_request *request, bool by_function)
{
    const struct profile *profile = request->profile;
    uint32_t *groups = calloc(profile->names.frames.count, sizeof *groups);
    if (!groups)
        return NULL;
    for (frame_id id = 1; id < profile->names.frames.count; id++) {
        const struct frame *frame = frame_at(profile, id);
        if (frame->tier != TIER_UNKNOWN ||
            function_at(profile, frame->function)->kind == FUNCTION_JAVA)
            groups[id] = (by_function ? frame->function : 1) * TIER_COUNT + frame->tier;
    }
    size_t row_count = by_function ? profile->names.functions.count : 2;
    struct cost *costs = sum_frames(profile, request->metric, groups, row_count * TIER_COUNT);
    free(groups);
    return costs;
}

static void add_rows(const struct profile *profile, const struct cost *costs, struct table *table)
{
    for (size_t group = TIER_COUNT; group < profile->names.functions.count * TIER_COUNT; group++) {
        if (cost_is_empty(&costs[group]))
            continue;
        struct cell row[TABLE_MAX_COLUMNS];
        struct cell *cell = function_cells(row, profile, (function_id)(group / TIER_COUNT));
        *cell++ = text_cell(tier_names[group % TIER_COUNT]);
        *cell++ = number_cell(costs[group].self);
        *cell = number_cell(costs[group].total);
        table_add_row(table, row);
    }
    sort_by_cost(table);
}

static void add_sums(const struct cost *by_tier, struct table *table)
{
    const char *unit = table->metric.unit;
    table_footnote(table,
                   table_printf(table, "Self in all: %s interpreted, %s JIT, %s ahead of time.",
                                format_amount(by_tier[TIER_INTERPRETED].self, unit).text,
                                format_amount(by_tier[TIER_JIT].self, unit).text,
                                format_amount(by_tier[TIER_AHEAD_OF_TIME].self, unit).text));
}

static bool tells_tiers(const struct profile *profile)
{
    for (frame_id id = 1; id < profile->names.frames.count; id++)
        if (frame_at(profile, id)->tier != TIER_UNKNOWN)
            return true;
    return false;
}

static bool build(const struct view_request *request, struct table *table, struct error *error)
{
    static const struct column columns[] = {
        {.key = "tier"},
        {.key = "self", .type = COLUMN_WEIGHT},
        {.key = "total", .type = COLUMN_WEIGHT},
    };
    if (!tells_tiers(request->profile))
        return error_set(error, ERROR_USAGE,
                         "this input does not tell how its methods ran; --view tiers is for "
                         "Perfetto or simpleperf samples of Java code, and for --jit-map");
    struct cost *costs = tally_tiers(request, true), *sums = tally_tiers(request, false);
    bool ok = costs && sums;
    if (ok) {
        table_add_function_columns(table);
        table_add_columns(table, columns, COUNT_OF(columns));
        add_rows(request->profile, costs, table);
        add_sums(sums + TIER_COUNT, table);
    }
    free(costs);
    free(sums);
    return ok || error_no_memory(error);
}

const struct view tiers_view = {.name = "tiers",
                                .summary = "Methods, split into interpreted, JIT and ahead-of-time",
                                .needs = NEED_TIERS,
                                .build = build};
