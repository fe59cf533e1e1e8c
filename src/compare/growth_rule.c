/* The limit max-growth, with its min-delta. */
#include <math.h>

#include "compare/rules.h"

/* 0 if it did not grow. */
static uint64_t growth_of(const struct change *change)
{
    uint64_t new = change->medians[SIDE_NEW];
    return new - MIN_OF(new, change->medians[SIDE_BASE]);
}

/* Whether the growth is over the limit, with those amounts added to the two medians. */
static bool is_over_limit(const struct budget *budget, const struct change *change, double to_base,
                          double to_new)
{
    uint64_t base = add_missing(change->medians[SIDE_BASE], to_base);
    uint64_t now = add_missing(change->medians[SIDE_NEW], to_new);
    return now > base && now - base >= budget->limits[MIN_DELTA].quantity.amount &&
           limit_is_exceeded(&budget->limits[MAX_GROWTH], now - base, base);
}

static enum status judge_growth(const struct budget *budget, const struct change *change)
{
    if (change->verdict == VERDICT_SLOWER &&
        is_over_limit(budget, change, change->missing[SIDE_BASE], 0))
        return STATUS_FAILED;
    if (change->may_hide_slowdown && is_over_limit(budget, change, 0, change->missing[SIDE_NEW]))
        return STATUS_LACKS_DATA;
    return change->verdict == VERDICT_INCONCLUSIVE && is_over_limit(budget, change, 0, 0)
               ? STATUS_INCONCLUSIVE
               : STATUS_PASSED;
}

const char *evaluation_explain_noise(const struct evaluation *evaluation,
                                     const struct change *change)
{
    if (change->data_needed == 0)
        return " That may be noise.";
    return table_printf(&evaluation->findings->table,
                        " That may be noise; about %u times as many runs would tell.",
                        change->data_needed);
}

/* Why a growth that is over its limit does not fail, or else "". */
static const char *explain_pass(const struct evaluation *evaluation, const struct change *change)
{
    const struct limit *limits = evaluation->budget->limits;
    struct table *table = &evaluation->findings->table;
    if (judge_growth(evaluation->budget, change) == STATUS_LACKS_DATA)
        return change->unfinished
                   ? evaluation_explain_unfinished(
                         evaluation, evaluation->run_group->runs->functions, change->unfinished)
                   : evaluation_explain_loss(evaluation, true);
    if (!limit_is_exceeded(&limits[MAX_GROWTH], growth_of(change), change->medians[SIDE_BASE]))
        return "";
    if (growth_of(change) < limits[MIN_DELTA].quantity.amount)
        return table_printf(table, " That is less than min-delta, which is %s.",
                            limits[MIN_DELTA].quantity.source);
    return change->verdict == VERDICT_SLOWER ? "" : evaluation_explain_noise(evaluation, change);
}

/* `id` is 0 for a measure. */
static struct finding describe_growth(const struct evaluation *evaluation, function_id id,
                                      const struct change *change)
{
    const struct function *function = function_at(evaluation->run_group->runs->shared, id);
    struct table *table = &evaluation->findings->table;
    struct finding finding = evaluation_begin_finding(evaluation, MAX_GROWTH);
    uint64_t base = change->medians[SIDE_BASE];
    uint64_t new = change->medians[SIDE_NEW];
    finding.status = judge_growth(evaluation->budget, change);
    const char *cost_name = evaluation_name_cost(evaluation);
    if (id != 0) {
        finding.function = table_printf(table, "%s%s", function->name, function->signature);
        cost_name = table_printf(table, "%s of %s", cost_name, finding.function);
    }
    finding.base = number_cell(base);
    finding.value = number_cell(new);
    const char *growth = new > 0 ? "new" : "none";
    if (base > 0)
        growth = table_printf(table, "%+.1f%%", percent_of(new, base) - 100);
    const char *values =
        table_printf(table, "%s to %s", format_number(base, finding.metric.unit).text,
                     format_amount(new, finding.metric.unit).text);
    finding.measured = table_printf(table, "%s (%s)", growth, values);
    finding.message =
        table_printf(table, "%s went from %s (%s), and max-growth is %s.%s", cost_name, values,
                     growth, finding.limit, explain_pass(evaluation, change));
    return finding;
}

static int compare_growth(const void *left, const void *right)
{
    const struct finding *a = left;
    const struct finding *b = right;
    int order = COMPARE(b->value.number - b->base.number, a->value.number - a->base.number);
    return order ? order : strcmp(a->function, b->function);
}

static bool is_more_notable(const struct change *a, const struct change *b)
{
    int order = COMPARE(growth_of(a), growth_of(b));
    return order ? order > 0 : a->medians[SIDE_BASE] > b->medians[SIDE_BASE];
}

/* The match that comes closest to failing, or 0 if none has any cost. */
static function_id find_worst(const struct evaluation *evaluation,
                              const struct comparison *comparison)
{
    function_id worst = 0;
    enum status worst_status = STATUS_SKIPPED;
    for (function_id id = 1; id < evaluation->run_group->runs->shared->names.functions.count;
         id++) {
        if (!evaluation->matches[id] || !comparison->is_present[id])
            continue;
        const struct change *change = &comparison->changes[id];
        enum status status = judge_growth(evaluation->budget, change);
        if (status > worst_status ||
            (status == worst_status && is_more_notable(change, &comparison->changes[worst]))) {
            worst = id;
            worst_status = status;
        }
    }
    return worst;
}

static bool add_growth_failures(const struct evaluation *evaluation,
                                const struct comparison *comparison)
{
    const struct runs *runs = evaluation->run_group->runs;
    size_t function_count = runs->shared->names.functions.count;
    struct findings *findings = evaluation->findings;
    size_t first = findings->list.count;
    struct worst_path worst_path = {evaluation->run_group, evaluation->of,
                                    evaluation->normalizes ? comparison : NULL, .has_base = true};
    bool ok = worst_path_find(&worst_path, runs->functions, function_count);
    for (function_id id = 1; ok && id < function_count; id++) {
        const struct change *change = &comparison->changes[id];
        if (!evaluation->matches[id] || judge_growth(evaluation->budget, change) != STATUS_FAILED)
            continue;
        struct finding finding = describe_growth(evaluation, id, change);
        ok = evaluation_add_path(evaluation, &worst_path, id, &finding);
        findings_add(findings, finding);
    }
    worst_path_free(&worst_path);
    if (findings->list.count > first)
        array_sort(findings->list.items + first, findings->list.count - first,
                   sizeof(struct finding), compare_growth);
    return ok;
}

static bool check_function_growth(const struct evaluation *evaluation, double threshold,
                                  struct error *error)
{
    struct comparison comparison;
    const struct comparison_options options = {evaluation->of, evaluation->normalizes, threshold};
    bool ok = compare_run_group(evaluation->run_group, &options, &comparison, error);
    if (ok) {
        /* Function 0 has no cost, so it stands for a match that may lie wholly in a loss. */
        function_id worst = find_worst(evaluation, &comparison);
        struct finding finding = describe_growth(evaluation, worst, &comparison.changes[worst]);
        if (worst == 0 && finding.status == STATUS_PASSED) {
            finding = evaluation_begin_finding(evaluation, MAX_GROWTH);
            finding.message = "No match has any cost.";
        }
        if (finding.status == STATUS_FAILED)
            ok = add_growth_failures(evaluation, &comparison) || error_no_memory(error);
        else
            findings_add(evaluation->findings, finding);
    }
    comparison_free(&comparison);
    return ok;
}

/* As in diff, the slices of the system and of a test's harness are no regression of the app. */
static bool check_growth_of_all(struct evaluation evaluation, double threshold, struct error *error)
{
    struct run_group narrowed = *evaluation.run_group;
    run_group_keep_to_app(&narrowed);
    evaluation.run_group = &narrowed;
    return check_function_growth(&evaluation, threshold, error);
}

double growth_threshold(const struct budget *budget)
{
    const struct limit *limit = &budget->limits[MAX_GROWTH];
    return limit->is_percent ? fmin(limit_fraction(limit), USUAL_THRESHOLD) : 0;
}

bool evaluation_has_base(const struct evaluation *evaluation)
{
    struct finding finding = evaluation_begin_finding(evaluation, MAX_GROWTH);
    if (evaluation->run_group->counts[SIDE_BASE] > 0)
        return true;
    if (side_lacks_input(evaluation->run_group, SIDE_BASE)) {
        finding.status = STATUS_LACKS_DATA;
        finding.message = table_printf(&evaluation->findings->table, "There is no base run.%s",
                                       evaluation_explain_loss(evaluation, true));
        findings_add(evaluation->findings, finding);
    } else {
        evaluation_skip(evaluation, finding, "There is no base run, so growth is not checked.");
    }
    return false;
}

bool check_growth(const struct evaluation *evaluation, struct error *error)
{
    double threshold = growth_threshold(evaluation->budget);
    struct change change;
    if (!evaluation_has_base(evaluation))
        return true;
    if (!evaluation->budget->measure)
        return budget_limits_all_growth(evaluation->budget)
                   ? check_growth_of_all(*evaluation, threshold, error)
                   : check_function_growth(evaluation, threshold, error);
    if (evaluation->normalizes)
        evaluation_skip(evaluation, evaluation_begin_finding(evaluation, MAX_GROWTH),
                        "--normalize gives all runs one total, so its growth is not checked.");
    else if (compare_total(evaluation->run_group, threshold, &change, error))
        findings_add(evaluation->findings, describe_growth(evaluation, 0, &change));
    else
        return false;
    return true;
}
