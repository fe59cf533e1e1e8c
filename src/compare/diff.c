/* Compares the benchmarks one by one, and merges their functions into one table, with the certain
 * changes first. A benchmark that cannot be compared gets a note, and is an error only if no other
 * can be compared. */
#include "compare/diff.h"

#include <math.h>

#include "compare/losses.h"

/* Below this share of a run, a change is not worth recording again for. */
#define NOTABLE_SHARE 0.005

struct entry {
    const struct function *function;
    function_id id;
    const char *benchmark, *module;
    struct change change;
};

struct builder {
    const struct diff_request *request;
    struct diff *diff;
    ARRAY(struct entry) entries;
};

static double growth_of(const struct change *change)
{
    return (double)change->medians[SIDE_NEW] - (double)change->medians[SIDE_BASE];
}

/* Slower and then faster functions come first, and within a verdict the largest changes. */
static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    const int orders[] = {
        COMPARE(MIN_OF(a->change.verdict, VERDICT_INCONCLUSIVE),
                MIN_OF(b->change.verdict, VERDICT_INCONCLUSIVE)),
        COMPARE(fabs(growth_of(&b->change)), fabs(growth_of(&a->change))),
        COMPARE(b->change.medians[SIDE_NEW], a->change.medians[SIDE_NEW]),
        strcmp(a->benchmark, b->benchmark),
        strcmp(a->function->name, b->function->name),
        strcmp(a->function->signature, b->function->signature),
        strcmp(a->module, b->module),
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i] != 0)
            return orders[i];
    return COMPARE(a->id, b->id);
}

static bool add_entries(struct builder *builder, const struct run_group *run_group,
                        struct error *error)
{
    const struct profile *shared = run_group->runs->shared;
    struct diff *diff = builder->diff;
    struct comparison comparison;
    bool ok = compare_run_group(run_group, &builder->request->options, &comparison, error);
    diff->table.metric = run_group->metric;
    diff->table.total += comparison.totals[SIDE_NEW];
    diff->base_total += comparison.totals[SIDE_BASE];
    for (function_id id = 1; ok && id < shared->names.functions.count; id++) {
        const uint64_t *medians = comparison.changes[id].medians;
        if (!comparison.is_present[id] ||
            (builder->request->is_brief && medians[SIDE_BASE] + medians[SIDE_NEW] == 0))
            continue;
        const struct function *function = function_at(shared, id);
        struct entry entry = {function, id, run_group->benchmark,
                              module_at(shared, function->module)->path, comparison.changes[id]};
        diff->verdict_counts[entry.change.verdict]++;
        ok = ARRAY_PUSH(&builder->entries, entry) || error_no_memory(error);
    }
    comparison_free(&comparison);
    return ok;
}

static void footnote_on_loss(struct table *table, const struct run_group *run_group, enum side side)
{
    struct text loss = {0};
    append_loss(run_group, side, &loss);
    table_footnote(table,
                   table_printf(table, "Verdicts that a loss could change are inconclusive: %s.",
                                text_string(&loss)));
    if (loss.failed)
        error_no_memory(&table->failure);
    text_free(&loss);
}

static bool add_run_group(struct builder *builder, const struct run_group *run_group,
                          struct error *error)
{
    if (!add_entries(builder, run_group, error) ||
        !find_measure_changes(run_group, &builder->request->options, &builder->diff->measures,
                              &builder->diff->table, error))
        return false;
    for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++)
        if (side_has_loss(run_group, side))
            footnote_on_loss(&builder->diff->table, run_group, side);
    return true;
}

/* The first benchmark that can be compared chooses the metric for all. */
static bool can_compare(const struct builder *builder, struct run_group *run_group,
                        struct error *cause)
{
    const struct metric *chosen = &builder->diff->table.metric;
    if (run_group->counts[SIDE_BASE] == 0 || run_group->counts[SIDE_NEW] == 0)
        return error_set(cause, ERROR_USAGE, "it has no %s run",
                         run_group->counts[SIDE_BASE] == 0 ? "base" : "new");
    const char *name = chosen->name ? chosen->name : builder->request->metric;
    if (!run_group_choose_metric(run_group, name, "", cause))
        return false;
    if (!name && run_group_find_other_rate(run_group))
        run_group_prefer_time(run_group);
    run_group_keep_to_app(run_group);
    return true;
}

static bool add_benchmarks(struct builder *builder, struct error *error)
{
    const struct runs *runs = builder->request->runs;
    struct error first_cause = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < runs->benchmarks.count; i++) {
        const char *name = runs->benchmarks.items[i];
        if (!runs_benchmark_is_chosen(runs, builder->request->benchmark, name))
            continue;
        struct run_group run_group;
        struct error cause = {0};
        ok = run_group_open(&run_group, runs, name, error) &&
             (!can_compare(builder, &run_group, &cause) ||
              add_run_group(builder, &run_group, error));
        run_group_close(&run_group);
        if (cause.kind == ERROR_NONE)
            continue;
        if (runs->benchmarks.count > 1)
            error_add_context(&cause, *name ? name : NO_BENCHMARK_TITLE);
        error_forward(&first_cause, &cause);
        profile_note(runs->shared,
                     (struct note){.kind = NOTE_CAVEAT, .code = "benchmark-not-compared"},
                     "Not compared: %s.", cause.message);
    }
    if (!ok || builder->diff->table.metric.name)
        return ok;
    if (first_cause.kind == ERROR_NONE)
        return error_set(error, ERROR_USAGE, "--benchmark matches no benchmark");
    error_add_context(&first_cause, "nothing can be compared");
    return error_forward(error, &first_cause);
}

static void add_row(struct table *table, const struct profile *shared, const struct entry *entry)
{
    const struct change *change = &entry->change;
    const char *verdict = verdict_name(change->verdict);
    double base = (double)change->medians[SIDE_BASE];
    struct cell row[TABLE_MAX_COLUMNS];
    row[0] = text_cell(describe_verdict(table, change));
    struct cell *cell = function_cells(row + 1, shared, entry->id);
    *cell++ = number_cell(change->medians[SIDE_BASE]);
    *cell++ = number_cell(change->medians[SIDE_NEW]);
    *cell++ = text_cell(verdict);
    *cell++ = real_cell(growth_of(change));
    *cell++ = base > 0 ? real_cell(100 * growth_of(change) / base) : (struct cell){0};
    *cell++ = optional_cell(change->data_needed, change->data_needed > 0);
    *cell++ = text_cell(entry->benchmark);
    *cell = number_cell(change->depends_on_loss);
    table_add_row(table, row);
}

static void footnote_on_unfinished(const struct builder *builder)
{
    struct table *table = &builder->diff->table;
    for (size_t i = 0; i < builder->entries.count; i++) {
        const struct entry *entry = &builder->entries.items[i];
        if (entry->change.unfinished && entry->change.depends_on_loss) {
            table_footnote(table, table_printf(table,
                                               "A slice that never ends in a new run, such as "
                                               "'%s', has an unknown time, and is inconclusive.",
                                               entry->function->name));
            return;
        }
    }
}

static void add_footnotes(const struct builder *builder)
{
    const struct diff *diff = builder->diff;
    struct table *table = &builder->diff->table;
    const size_t *runs = builder->request->runs->counts;
    const size_t *counts = diff->verdict_counts;
    table_footnote(
        table,
        table_printf(table,
                     "%zu slower, %zu faster, %zu the same and %zu inconclusive, from %s "
                     "against %s of the base, which has %s.",
                     counts[VERDICT_SLOWER], counts[VERDICT_FASTER], counts[VERDICT_SAME],
                     counts[VERDICT_INCONCLUSIVE], format_amount(runs[SIDE_NEW], "runs").text,
                     format_amount(runs[SIDE_BASE], "runs").text,
                     format_amount(diff->base_total, table->metric.unit).text));
    if (builder->request->options.normalizes)
        table_footnote(table, "Shares are compared: every run is scaled to the total of the base.");
    for (size_t i = 0; i < builder->entries.count; i++) {
        const struct change *change = &builder->entries.items[i].change;
        if (change->data_needed &&
            fabs(growth_of(change)) >= NOTABLE_SHARE * (double)table->total) {
            table_footnote(table,
                           table_printf(table,
                                        "About %u times as many runs would settle the largest "
                                        "inconclusive change.",
                                        change->data_needed));
            return;
        }
    }
}

bool diff_build(const struct diff_request *request, struct diff *diff, struct error *error)
{
    static const struct column verdict_for_people = {.key = "verdict", .audience = FOR_PEOPLE};
    static const struct column columns[] = {
        {.key = "base", .type = COLUMN_AMOUNT},
        {.key = "new", .type = COLUMN_AMOUNT},
        {.key = "verdict", .audience = FOR_PROGRAMS},
        {.key = "change", .type = COLUMN_CHANGE},
        {.key = "change_percent", .type = COLUMN_PERCENT, .title = "%"},
        {.key = "data_needed", .type = COLUMN_COUNT, .audience = FOR_PROGRAMS},
        {.key = "benchmark"},
        {.key = "depends_on_loss", .type = COLUMN_FLAG, .audience = FOR_PROGRAMS},
    };
    struct builder builder = {.request = request, .diff = diff};
    struct table *table = &diff->table;
    bool ok = add_benchmarks(&builder, error);
    if (ok) {
        table->title = request->options.of == OF_SELF ? "Changes in self cost. Median new run"
                                                      : "Changes in total cost. Median new run";
        table_add_columns(table, &verdict_for_people, 1);
        table_add_function_columns(table);
        table_add_columns(table, columns, COUNT_OF(columns));
        ARRAY_SORT(&builder.entries, compare_entries);
        for (size_t i = 0; i < builder.entries.count; i++)
            add_row(table, request->runs->shared, &builder.entries.items[i]);
        show_measure_changes(&diff->measures, table);
        footnote_on_unfinished(&builder);
        add_footnotes(&builder);
    }
    ARRAY_FREE(&builder.entries);
    return ok && table_check(table, error) && error_forward(error, &request->runs->shared->failure);
}

void diff_free(struct diff *diff)
{
    table_free(&diff->table);
    ARRAY_FREE(&diff->measures);
}
