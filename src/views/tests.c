/* The view `tests`: what ran during each test. */
#include "views/summary.h"
#include "views/test_costs.h"
#include "views/view.h"

enum { MOST_MODULE_FOOTNOTES = 20 };

static int compare_modules(const void *left, const void *right)
{
    const struct test_cost *a = left;
    const struct test_cost *b = right;
    return strcmp(a->module, b->module);
}

static int compare_weights(const void *left, const void *right)
{
    const struct test_cost *a = left;
    const struct test_cost *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : compare_modules(a, b);
}

static bool has_samples(const struct profile *profile)
{
    return profile_find_metric(profile, METRIC_SAMPLES) != NO_METRIC;
}

static void add_columns(struct table *table, const struct profile *profile)
{
    bool counts_samples = strcmp(table->metric.name, METRIC_SAMPLES) == 0;
    const struct column columns[] = {
        {.key = "outcome"},
        {.key = "module"},
        {.key = "test"},
        {.key = "self", .type = COLUMN_WEIGHT},
        {.key = "kept", .type = COLUMN_COUNT, .audience = counts_samples ? FOR_PROGRAMS : FOR_ALL},
        {.key = "lost", .type = COLUMN_COUNT},
        {.key = "runs", .type = COLUMN_COUNT, .audience = FOR_PROGRAMS},
        {.key = "duration", .type = COLUMN_AMOUNT, .unit = profile->timeline.unit},
        {.key = "cut_off", .type = COLUMN_FLAG, .title = "cut off"},
        {.key = "hottest", .type = COLUMN_FUNCTION},
        {.key = "module_self", .type = COLUMN_AMOUNT, .audience = FOR_PROGRAMS},
        {.key = "module_kept", .type = COLUMN_COUNT, .audience = FOR_PROGRAMS},
        {.key = "module_lost", .type = COLUMN_COUNT, .audience = FOR_PROGRAMS},
    };
    table_add_columns(table, columns, COUNT_OF(columns));
}

static void add_row(const struct view_request *request, struct table *table,
                    const struct test_cost *cost, const struct test_cost *module)
{
    const struct pattern *wanted = &request->load->testrun.test;
    bool is_test = *cost->name;
    bool is_sampled = has_samples(request->profile);
    bool is_wanted =
        (is_test || cost->is_cut_off) && (!wanted->source || pattern_matches(wanted, cost->name));
    if (!is_wanted && cost->weight + cost->lost == 0)
        return;
    const struct cell row[] = {
        text_cell(cost->outcome),
        text_cell(cost->module),
        text_cell(is_test ? cost->name : "(no test)"),
        number_cell(cost->weight),
        optional_cell(cost->kept, is_sampled),
        optional_cell(cost->lost, is_sampled),
        optional_cell(cost->runs, is_test),
        optional_cell(cost->duration, is_test),
        number_cell(cost->is_cut_off && (is_test || !module->is_cut_off)),
        text_cell(cost->hottest ? function_at(request->profile, cost->hottest)->name : NULL),
        number_cell(module->weight),
        optional_cell(module->kept, is_sampled),
        optional_cell(module->lost, is_sampled),
    };
    table_add_row(table, row);
}

/* Adds the rows of the module that `costs` begin with, and returns how many costs it has. Its sum
 * is cut off if one of its tests is. */
static size_t add_module(const struct view_request *request, struct table *table,
                         const struct test_cost *costs, size_t most, struct test_cost *sum)
{
    size_t count = 0;
    *sum = (struct test_cost){.module = costs->module};
    for (; count < most && compare_modules(&costs[count], sum) == 0; count++) {
        sum->weight += costs[count].weight;
        sum->kept += costs[count].kept;
        sum->lost += costs[count].lost;
        sum->is_cut_off |= costs[count].is_cut_off && *costs[count].name;
    }
    for (size_t i = 0; i < count; i++)
        add_row(request, table, &costs[i], sum);
    return count;
}

static void footnote_on_module(const struct profile *profile, struct table *table,
                               const struct test_cost *sum)
{
    const char *samples = has_samples(profile) ? table_printf(table, " (%s kept, %s lost)",
                                                              format_count(sum->kept).text,
                                                              format_count(sum->lost).text)
                                               : "";
    table_footnote(table,
                   table_printf(table, "Module %s: %s%s.", sum->module,
                                format_amount(sum->weight, table->metric.unit).text, samples));
}

/* Leaves the sums of the modules in `costs`. */
static void add_rows(const struct view_request *request, struct table *table, test_cost_list *costs)
{
    size_t module_count = 0;
    ARRAY_SORT(costs, compare_modules);
    for (size_t i = 0; i < costs->count;) {
        struct test_cost sum;
        i += add_module(request, table, &costs->items[i], costs->count - i, &sum);
        costs->items[module_count++] = sum;
    }
    costs->count = module_count;
    table_sort_by_text(table);
    table_sort(table, table_find_column(table, "self"));
}

static void add_footnotes(const struct profile *profile, struct table *table,
                          test_cost_list *modules)
{
    uint64_t placed = 0;
    ARRAY_SORT(modules, compare_weights);
    for (size_t i = 0; i < modules->count; i++) {
        const struct test_cost *sum = &modules->items[i];
        placed += sum->lost;
        if (*sum->module && sum->weight + sum->lost > 0 &&
            table->footnotes.count < MOST_MODULE_FOOTNOTES)
            footnote_on_module(profile, table, sum);
    }
    struct sample_count samples = count_samples(profile);
    if (samples.lost > placed || samples.has_loss_of_unknown_size)
        table_footnote(table, "More was lost than the rows show; the notes tell of it.");
}

static bool check(const struct view_request *request, struct error *error)
{
    const struct profile *profile = request->profile;
    const struct testrun_options *options = &request->load->testrun;
    if (profile->timeline.kind == TIMELINE_NONE || !profile->timeline.is_kept)
        return error_set(error, ERROR_USAGE,
                         "this input has no timeline, so it cannot tell when a test ran; Perfetto "
                         "traces, method traces and simpleperf recordings can");
    return options->logcats.count + options->host_logs.count > 0 ||
           profile_has_intervals(profile, INTERVAL_TEST) ||
           error_set(error, ERROR_USAGE,
                     "the recording has no log lines from TestRunner; record the data source "
                     "android.log too, or give the device's log with --logcat");
}

static bool build(const struct view_request *request, struct table *table, struct error *error)
{
    test_cost_list costs = {0};
    bool ok =
        check(request, error) && test_costs_find(request->profile, request->metric, &costs, error);
    if (ok) {
        add_columns(table, request->profile);
        add_rows(request, table, &costs);
        add_footnotes(request->profile, table, &costs);
    }
    ARRAY_FREE(&costs);
    return ok;
}

const struct view tests_view = {.name = "tests",
                                .summary = "Tests, by what ran while they did",
                                .needs = NEED_INTERVALS(INTERVAL_TEST) | NEED_TIMELINE,
                                .build = build};
