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

const char *trial_explain_noise(const struct trial *trial, const struct change *change)
{
    if (change->data_needed == 0)
        return " That may be noise.";
    return table_printf(&trial->findings->table,
                        " That may be noise; about %u times as many runs would tell.",
                        change->data_needed);
}

/* Why a growth that is over its limit does not fail, or else "". */
static const char *explain_mercy(const struct trial *trial, const struct change *change)
{
    const struct limit *limits = trial->budget->limits;
    struct table *table = &trial->findings->table;
    if (judge_growth(trial->budget, change) == STATUS_LACKS_DATA)
        return trial_explain_loss(trial, true);
    if (!limit_is_exceeded(&limits[MAX_GROWTH], growth_of(change), change->medians[SIDE_BASE]))
        return "";
    if (growth_of(change) < limits[MIN_DELTA].quantity.amount)
        return table_printf(table, " That is less than min-delta, which is %s.",
                            limits[MIN_DELTA].quantity.source);
    return change->verdict == VERDICT_SLOWER ? "" : trial_explain_noise(trial, change);
}

/* `id` is 0 for a measure. */
static struct finding describe_growth(const struct trial *trial, function_id id,
                                      const struct change *change)
{
    const struct function *function = function_at(trial->run_group->runs->shared, id);
    struct table *table = &trial->findings->table;
    struct finding finding = trial_begin_finding(trial, MAX_GROWTH);
    uint64_t base = change->medians[SIDE_BASE];
    uint64_t new = change->medians[SIDE_NEW];
    finding.status = judge_growth(trial->budget, change);
    const char *subject = trial_name_subject(trial);
    if (id != 0) {
        finding.function = table_printf(table, "%s%s", function->name, function->signature);
        subject = table_printf(table, "%s of %s", subject, finding.function);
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
    finding.message = table_printf(table, "%s went from %s (%s), and max-growth is %s.%s", subject,
                                   values, growth, finding.limit, explain_mercy(trial, change));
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
static function_id find_worst(const struct trial *trial, const struct comparison *comparison)
{
    function_id worst = 0;
    enum status worst_status = STATUS_SKIPPED;
    for (function_id id = 1; id < trial->run_group->runs->shared->names.functions.count; id++) {
        if (!trial->matches[id] || !comparison->is_present[id])
            continue;
        const struct change *change = &comparison->changes[id];
        enum status status = judge_growth(trial->budget, change);
        if (status > worst_status ||
            (status == worst_status && is_more_notable(change, &comparison->changes[worst]))) {
            worst = id;
            worst_status = status;
        }
    }
    return worst;
}

static bool add_growth_failures(const struct trial *trial, const struct comparison *comparison)
{
    const struct runs *runs = trial->run_group->runs;
    size_t function_count = runs->shared->names.functions.count;
    struct findings *findings = trial->findings;
    size_t first = findings->list.count;
    struct worst_path worst_path = {trial->run_group, trial->of,
                                    trial->normalizes ? comparison : NULL, .has_base = true};
    bool ok = worst_path_find(&worst_path, runs->functions, function_count);
    for (function_id id = 1; ok && id < function_count; id++) {
        const struct change *change = &comparison->changes[id];
        if (!trial->matches[id] || judge_growth(trial->budget, change) != STATUS_FAILED)
            continue;
        struct finding finding = describe_growth(trial, id, change);
        ok = trial_add_path(trial, &worst_path, id, &finding);
        findings_add(findings, finding);
    }
    worst_path_free(&worst_path);
    if (findings->list.count > first)
        array_sort(findings->list.items + first, findings->list.count - first,
                   sizeof(struct finding), compare_growth);
    return ok;
}

static bool check_function_growth(const struct trial *trial, double threshold, struct error *error)
{
    struct comparison comparison;
    const struct comparison_options options = {trial->of, trial->normalizes, threshold};
    bool ok = compare_run_group(trial->run_group, &options, &comparison, error);
    if (ok) {
        /* Function 0 has no cost, so it stands for a match that may lie wholly in a loss. */
        function_id worst = find_worst(trial, &comparison);
        struct finding finding = describe_growth(trial, worst, &comparison.changes[worst]);
        if (worst == 0 && finding.status == STATUS_PASSED) {
            finding = trial_begin_finding(trial, MAX_GROWTH);
            finding.message = "No match has any cost.";
        }
        if (finding.status == STATUS_FAILED)
            ok = add_growth_failures(trial, &comparison) || error_no_memory(error);
        else
            findings_add(trial->findings, finding);
    }
    comparison_free(&comparison);
    return ok;
}

double growth_threshold(const struct budget *budget)
{
    const struct limit *limit = &budget->limits[MAX_GROWTH];
    return limit->is_percent ? fmin(limit_fraction(limit), USUAL_THRESHOLD) : 0;
}

bool trial_has_base(const struct trial *trial)
{
    struct finding finding = trial_begin_finding(trial, MAX_GROWTH);
    if (trial->run_group->counts[SIDE_BASE] > 0)
        return true;
    if (side_lacks_input(trial->run_group, SIDE_BASE)) {
        finding.status = STATUS_LACKS_DATA;
        finding.message = table_printf(&trial->findings->table, "There is no base run.%s",
                                       trial_explain_loss(trial, true));
        findings_add(trial->findings, finding);
    } else {
        trial_skip(trial, finding, "There is no base run, so growth is not checked.");
    }
    return false;
}

bool check_growth(const struct trial *trial, struct error *error)
{
    double threshold = growth_threshold(trial->budget);
    struct change change;
    if (!trial_has_base(trial))
        return true;
    if (!trial->budget->measure)
        return check_function_growth(trial, threshold, error);
    if (trial->normalizes)
        trial_skip(trial, trial_begin_finding(trial, MAX_GROWTH),
                   "--normalize gives all runs one total, so its growth is not checked.");
    else if (compare_total(trial->run_group, threshold, &change, error))
        findings_add(trial->findings, describe_growth(trial, 0, &change));
    else
        return false;
    return true;
}
