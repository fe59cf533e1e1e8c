/* Compares the total, the startup times and the frames of whole runs for `diff`, and shows the
 * changes as footnotes or as a leading table. It also ranks their verdicts to give the overall
 * verdict. */
#include "compare/measure_changes.h"

#include <math.h>

#include "compare/app_measures.h"

struct search {
    const struct run_group *run_group;
    const struct comparison_options *options;
    measure_change_list *changes;
    struct table *table;
    bool has_told_loss;
};

static void footnote_on_loss(struct search *search, const struct app_values *values)
{
    enum side side = app_values_are_doubtful(&values[SIDE_NEW], search->run_group, SIDE_NEW)
                         ? SIDE_NEW
                         : SIDE_BASE;
    struct text loss = {0};
    append_app_loss(&values[side], side, &loss);
    table_footnote(search->table, table_printf(search->table, "Some measures are inconclusive: %s.",
                                               text_string(&loss)));
    if (loss.failed)
        error_no_memory(&search->table->failure);
    text_free(&loss);
    search->has_told_loss = true;
}

/* A measure that only some of the runs have is inconclusive. */
static bool add_app_change(struct search *search, struct measure_change entry)
{
    struct app_values values[SIDE_COUNT] = {0};
    bool ok = true;
    for (enum side side = SIDE_BASE; ok && side < SIDE_COUNT; side++) {
        ok = app_values_read(&values[side], entry.measure, search->run_group, side);
        entry.values[side] = values[side].value;
        entry.is_lacking[side] = values[side].lacking != NULL;
    }
    entry.change.verdict = VERDICT_INCONCLUSIVE;
    if (ok && !entry.is_lacking[SIDE_BASE] && !entry.is_lacking[SIDE_NEW])
        ok = compare_app_values(values, entry.measure, search->run_group,
                                search->options->threshold, &entry.change);
    if (ok && values[SIDE_BASE].by_recording.count + values[SIDE_NEW].by_recording.count > 0)
        ok = ARRAY_PUSH(search->changes, entry);
    if (entry.change.depends_on_loss && !search->has_told_loss)
        footnote_on_loss(search, values);
    for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++)
        ARRAY_FREE(&values[side].by_recording);
    return ok;
}

/* Normalizing gives all runs one total, which leaves no verdict on that. A run that measured
 * nothing has a total of 0 here, since its rows are compared as 0 too. */
static bool add_total_change(struct search *search, struct measure_change entry,
                             struct error *error)
{
    if (search->options->normalizes)
        return true;
    if (!compare_total(search->run_group, search->options->threshold, &entry.change, error))
        return false;
    for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++)
        entry.values[side] = (int64_t)entry.change.medians[side];
    return ARRAY_PUSH(search->changes, entry) || error_no_memory(error);
}

/* The sum of an app's slices holds idle waits too, so its own measures say more. */
bool find_measure_changes(const struct run_group *run_group,
                          const struct comparison_options *options, measure_change_list *changes,
                          struct table *table, struct error *error)
{
    struct search search = {run_group, options, changes, .table = table};
    size_t first = changes->count;
    bool ok = true;
    for (size_t i = 0; ok && measure_at(i); i++) {
        const struct measure *measure = measure_at(i);
        struct measure_change entry = {measure, run_group->benchmark,
                                       .unit = measure_metric(measure, run_group).unit};
        if (measure_is_of_app(measure)) {
            entry.app = ARRAY_LAST(&run_group->members)->record.app.name;
            entry.is_decisive = run_group_is_about_app(run_group);
            ok = add_app_change(&search, entry) || error_no_memory(error);
        } else {
            entry.is_decisive = true;
            ok = add_total_change(&search, entry, error);
        }
    }
    for (size_t i = first; i < changes->count; i++)
        if (!measure_is_of_app(changes->items[i].measure) && i + 1 < changes->count)
            changes->items[i].is_decisive = !run_group_is_about_app(run_group);
    return ok;
}

static bool is_compared(const struct measure_change *entry)
{
    return !entry->is_lacking[SIDE_BASE] && !entry->is_lacking[SIDE_NEW];
}

static struct formatted format_side(const struct measure_change *entry, enum side side)
{
    return entry->is_lacking[side] ? (struct formatted){"not in every run"}
                                   : format_signed(entry->values[side], entry->unit);
}

static double growth_of(const struct measure_change *entry)
{
    return (double)entry->values[SIDE_NEW] - (double)entry->values[SIDE_BASE];
}

/* An overrun has no percentage, since its zero is only the deadline. */
static struct cell percent_cell(const struct measure_change *entry)
{
    if (!is_compared(entry) || entry->values[SIDE_BASE] <= 0 ||
        entry->measure->kind == MEASURES_FRAME_OVERRUN)
        return (struct cell){0};
    return real_cell(100 * growth_of(entry) / (double)entry->values[SIDE_BASE]);
}

static void add_footnote(struct table *table, const struct measure_change *entry)
{
    bool is_total = !measure_is_of_app(entry->measure);
    struct cell percent = percent_cell(entry);
    struct formatted base = is_total
                                ? format_number((uint64_t)entry->values[SIDE_BASE], entry->unit)
                                : format_side(entry, SIDE_BASE);
    table_footnote(
        table, table_printf(table, "%s%s%s: %s, from %s to %s%s.",
                            is_total ? "The whole run" : entry->measure->name,
                            *entry->benchmark ? " of " : "", entry->benchmark,
                            verdict_name(entry->change.verdict), base.text,
                            format_side(entry, SIDE_NEW).text,
                            percent.is_set ? table_printf(table, " (%+.1f%%)", percent.real) : ""));
}

static struct table *add_leading_table(struct table *table, const measure_change_list *changes)
{
    static const struct column columns[] = {
        {.key = "verdict"},
        {.key = "measure"},
        {.key = "base"},
        {.key = "new"},
        {.key = "change"},
        {.key = "benchmark"},
        {.key = "app", .is_optional = true},
    };
    struct table *leading = table_add_detail(table, NULL);
    if (!leading)
        return NULL;
    leading->comes_first = true;
    leading->title = table_printf(table, "Startup and frames (%s)", worst_measure_verdict(changes));
    leading->metric = (struct metric){"measures", "measures", ACCURACY_EXACT};
    table_add_columns(leading, columns, COUNT_OF(columns));
    return leading;
}

static void add_row(struct table *table, const struct measure_change *entry)
{
    struct cell percent = percent_cell(entry);
    int64_t growth =
        (int64_t)((uint64_t)entry->values[SIDE_NEW] - (uint64_t)entry->values[SIDE_BASE]);
    const struct cell row[] = {
        text_cell(describe_verdict(table, &entry->change)),
        text_cell(entry->measure->name),
        text_cell(table_printf(table, "%s", format_side(entry, SIDE_BASE).text)),
        text_cell(table_printf(table, "%s", format_side(entry, SIDE_NEW).text)),
        text_cell(!is_compared(entry) ? NULL
                  : percent.is_set    ? table_printf(table, "%+.1f%%", percent.real)
                                      : table_printf(table, "%s%s", growth < 0 ? "" : "+",
                                                     format_signed(growth, entry->unit).text)),
        text_cell(entry->benchmark),
        text_cell(entry->app),
    };
    table->total++;
    table_add_row(table, row);
}

void show_measure_changes(const measure_change_list *changes, struct table *table)
{
    struct table *leading = NULL;
    for (size_t i = 0; i < changes->count; i++) {
        const struct measure_change *entry = &changes->items[i];
        bool is_of_app = measure_is_of_app(entry->measure);
        if (is_of_app && entry->is_decisive) {
            leading = leading ? leading : add_leading_table(table, changes);
            if (leading)
                add_row(leading, entry);
        } else if (is_of_app || entry->is_decisive) {
            add_footnote(table, entry);
        }
    }
}

/* An app has many measures, of which some are nearly always inconclusive, so one that is surely
 * faster outweighs those. Missing data is not outweighed. */
static int rank_of(const struct measure_change *entry)
{
    switch (entry->change.verdict) {
    case VERDICT_SLOWER:
        return 4;
    case VERDICT_INCONCLUSIVE:
        return measure_is_of_app(entry->measure) && !entry->change.depends_on_loss &&
                       is_compared(entry)
                   ? 1
                   : 3;
    case VERDICT_FASTER:
        return 2;
    default:
        return 0;
    }
}

const char *worst_measure_verdict(const measure_change_list *changes)
{
    const struct measure_change *worst = NULL;
    for (size_t i = 0; i < changes->count; i++)
        if (changes->items[i].is_decisive &&
            (!worst || rank_of(&changes->items[i]) > rank_of(worst)))
            worst = &changes->items[i];
    return worst ? verdict_name(worst->change.verdict) : NULL;
}
