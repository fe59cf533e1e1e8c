#include "analysis/compare/rules.h"

#include <math.h>

#include "analysis/compare/blame.h"

enum { MATCHED = 1, GROUP_COUNT };

struct share {
    uint64_t part, whole;
};

static int compare_shares(const void *left, const void *right)
{
    const struct share *a = left;
    const struct share *b = right;
    int order = COMPARE(percent_of(a->part, a->whole), percent_of(b->part, b->whole));
    return order ? order : COMPARE(a->whole, b->whole);
}

bool measure_cost(const struct cohort *cohort, enum weight_choice of, const uint32_t *groups,
                  struct cost *cost)
{
    size_t count = cohort->counts[SIDE_NEW];
    uint64_t *amounts = calloc(count, sizeof *amounts);
    struct share *shares = calloc(count, sizeof *shares);
    bool ok = amounts && shares;
    for (size_t i = 0; ok && i < count; i++) {
        shares[i].whole =
            cohort_weigh(cohort, cohort->members.items[cohort->counts[SIDE_BASE] + i]);
        struct tally *tallies = tally_groups(cohort->runs->shared, 0, groups, GROUP_COUNT);
        ok = tallies != NULL;
        amounts[i] = shares[i].part = ok ? chosen_weight(&tallies[MATCHED], of) : 0;
        free(tallies);
    }
    if (ok) {
        array_sort(shares, count, sizeof *shares, compare_shares);
        struct share middle = shares[(count - 1) / 2];
        *cost = (struct cost){sort_for_median(amounts, count), middle.part, middle.whole};
    }
    free(amounts);
    free(shares);
    return ok;
}

static struct finding begin_finding(const struct trial *trial, enum limit_kind kind)
{
    return (struct finding){.budget = trial->budget,
                            .benchmark = trial->cohort->benchmark,
                            .status = STATUS_PASSED,
                            .rule = limit_name(kind),
                            .limit = trial->budget->limits[kind].quantity.source,
                            .metric = trial->cohort->metric};
}

static void skip(const struct trial *trial, struct finding finding, const char *reason)
{
    finding.status = STATUS_SKIPPED;
    finding.message = reason;
    findings_add(trial->findings, finding);
}

static const char *name_weight(const struct trial *trial)
{
    return trial->of == OF_SELF ? "self" : "total";
}

static bool add_path(const struct trial *trial, const struct blame *blame, uint32_t group,
                     struct finding *finding)
{
    struct text path = {0};
    blame_spell(blame, group, &path);
    finding->path = table_printf(&trial->findings->table, "%s", text_string(&path));
    finding->path_grew = blame->has_base;
    bool ok = !path.failed;
    text_free(&path);
    return ok;
}

/* A budget can be broken although nothing grew; the costliest path is then the one to show. */
static bool blame_matches(const struct trial *trial, struct finding *finding)
{
    struct blame blame = {.cohort = trial->cohort, .of = trial->of, .has_base = true};
    bool ok = blame_find(&blame, trial->groups, GROUP_COUNT);
    if (ok && !blame.ends[MATCHED]) {
        blame_free(&blame);
        blame.has_base = false;
        ok = blame_find(&blame, trial->groups, GROUP_COUNT);
    }
    ok = ok && add_path(trial, &blame, MATCHED, finding);
    blame_free(&blame);
    return ok;
}

static bool check_cost(const struct trial *trial, enum limit_kind kind)
{
    const struct limit *limit = &trial->budget->limits[kind];
    struct table *table = &trial->findings->table;
    struct finding finding = begin_finding(trial, kind);
    struct cost cost;
    if (!measure_cost(trial->cohort, trial->of, trial->groups, &cost))
        return false;
    uint64_t value = kind == MAX_SHARE ? cost.part : cost.amount;
    struct spelled amount = spell_amount(value, finding.metric.unit);
    finding.value = number_cell(value);
    finding.measured = kind == MAX_SHARE ? table_printf(table, "%.2f%% (%s)",
                                                        percent_of(value, cost.whole), amount.text)
                                         : table_printf(table, "%s", amount.text);
    finding.message = table_printf(table, "The %s cost is %s, and %s is %s.", name_weight(trial),
                                   finding.measured, finding.rule, finding.limit);
    bool is_broken = limit_is_exceeded(limit, value, cost.whole);
    finding.status = is_broken ? STATUS_FAILED : STATUS_PASSED;
    bool ok = !is_broken || blame_matches(trial, &finding);
    findings_add(trial->findings, finding);
    return ok;
}

/* 0 if it did not grow. */
static uint64_t growth_of(const struct change *change)
{
    uint64_t new = change->medians[SIDE_NEW];
    return new - MIN_OF(new, change->medians[SIDE_BASE]);
}

static enum status judge_growth(const struct budget *budget, const struct change *change)
{
    uint64_t growth = growth_of(change);
    if (growth < budget->limits[MIN_DELTA].quantity.amount ||
        !limit_is_exceeded(&budget->limits[MAX_GROWTH], growth, change->medians[SIDE_BASE]))
        return STATUS_PASSED;
    if (change->verdict == VERDICT_SLOWER)
        return STATUS_FAILED;
    return change->verdict == VERDICT_INCONCLUSIVE ? STATUS_INCONCLUSIVE : STATUS_PASSED;
}

/* Why a growth that is over its limit does not fail, or else "". */
static const char *explain_mercy(const struct trial *trial, const struct change *change)
{
    const struct limit *limits = trial->budget->limits;
    struct table *table = &trial->findings->table;
    if (!limit_is_exceeded(&limits[MAX_GROWTH], growth_of(change), change->medians[SIDE_BASE]))
        return "";
    if (growth_of(change) < limits[MIN_DELTA].quantity.amount)
        return table_printf(table, " That is less than min-delta, which is %s.",
                            limits[MIN_DELTA].quantity.source);
    if (change->data_needed)
        return table_printf(table, " That may be noise; about %u times as many runs would tell.",
                            change->data_needed);
    return change->verdict == VERDICT_SLOWER ? "" : " That may be noise.";
}

static struct finding describe_growth(const struct trial *trial, function_id id,
                                      const struct change *change)
{
    const struct function *function = function_at(trial->cohort->runs->shared, id);
    struct table *table = &trial->findings->table;
    struct finding finding = begin_finding(trial, MAX_GROWTH);
    uint64_t base = change->medians[SIDE_BASE];
    uint64_t new = change->medians[SIDE_NEW];
    finding.status = judge_growth(trial->budget, change);
    finding.function = table_printf(table, "%s%s", function->name, function->signature);
    finding.base = number_cell(base);
    finding.value = number_cell(new);
    const char *growth = new > 0 ? "new" : "none";
    if (base > 0)
        growth = table_printf(table, "%+.1f%%", percent_of(new, base) - 100);
    const char *values =
        table_printf(table, "%s to %s", spell_number(base, finding.metric.unit).text,
                     spell_amount(new, finding.metric.unit).text);
    finding.measured = table_printf(table, "%s (%s)", growth, values);
    finding.message = table_printf(
        table, "The %s cost of %s went from %s (%s), and max-growth is %s.%s", name_weight(trial),
        finding.function, values, growth, finding.limit, explain_mercy(trial, change));
    return finding;
}

static int compare_growth(const void *left, const void *right)
{
    const struct finding *a = left;
    const struct finding *b = right;
    int order = COMPARE(b->value.number - b->base.number, a->value.number - a->base.number);
    return order ? order : strcmp(a->function, b->function);
}

/* The match that comes closest to failing, or 0 if none has any cost. */
static function_id find_worst(const struct trial *trial, const struct comparison *comparison)
{
    function_id worst = 0;
    enum status worst_status = STATUS_SKIPPED;
    for (function_id id = 1; id < trial->cohort->runs->shared->names.functions.count; id++) {
        if (!trial->matches[id] || !comparison->is_present[id])
            continue;
        const struct change *change = &comparison->changes[id];
        enum status status = judge_growth(trial->budget, change);
        if (status > worst_status || (status == worst_status &&
                                      growth_of(change) > growth_of(&comparison->changes[worst]))) {
            worst = id;
            worst_status = status;
        }
    }
    return worst;
}

static bool add_growth_failures(const struct trial *trial, const struct comparison *comparison)
{
    const struct runs *runs = trial->cohort->runs;
    size_t function_count = runs->shared->names.functions.count;
    struct findings *findings = trial->findings;
    size_t first = findings->list.count;
    struct blame blame = {trial->cohort, trial->of, trial->normalizes ? comparison : NULL,
                          .has_base = true};
    bool ok = blame_find(&blame, runs->functions, function_count);
    for (function_id id = 1; ok && id < function_count; id++) {
        const struct change *change = &comparison->changes[id];
        if (!trial->matches[id] || judge_growth(trial->budget, change) != STATUS_FAILED)
            continue;
        struct finding finding = describe_growth(trial, id, change);
        ok = add_path(trial, &blame, id, &finding);
        findings_add(findings, finding);
    }
    blame_free(&blame);
    if (findings->list.count > first)
        array_sort(findings->list.items + first, findings->list.count - first,
                   sizeof(struct finding), compare_growth);
    return ok;
}

static bool check_growth(const struct trial *trial, struct error *error)
{
    const struct limit *limit = &trial->budget->limits[MAX_GROWTH];
    struct finding finding = begin_finding(trial, MAX_GROWTH);
    if (trial->cohort->counts[SIDE_BASE] == 0) {
        skip(trial, finding, "There is no base run, so growth is not checked.");
        return true;
    }
    struct comparison comparison;
    const struct comparison_options options = {
        trial->of, trial->normalizes,
        limit->is_percent ? fmin(limit_fraction(limit), USUAL_THRESHOLD) : 0};
    bool ok = compare_cohort(trial->cohort, &options, &comparison, error);
    function_id worst = ok ? find_worst(trial, &comparison) : 0;
    finding.message = "No match has any cost.";
    if (worst)
        finding = describe_growth(trial, worst, &comparison.changes[worst]);
    if (finding.status == STATUS_FAILED)
        ok = add_growth_failures(trial, &comparison) || error_no_memory(error);
    else
        findings_add(trial->findings, finding);
    comparison_free(&comparison);
    return ok;
}

/* Higher is worse. */
static double badness(const struct run *run, const struct limit *limit, enum limit_kind kind)
{
    const struct sample_count *samples = &run->samples;
    if (kind == MIN_SAMPLES)
        return run->is_traced ? -INFINITY : -(double)samples->kept;
    if (samples->has_loss_of_unknown_size)
        return INFINITY;
    return limit->is_percent ? percent_of(samples->lost, samples_taken(samples))
                             : (double)samples->lost;
}

static const struct run *find_worst_run(const struct trial *trial, enum limit_kind kind)
{
    const struct limit *limit = &trial->budget->limits[kind];
    const struct run *worst = ARRAY_LAST(&trial->cohort->members);
    for (size_t i = 0; i < trial->cohort->members.count; i++)
        if (badness(trial->cohort->members.items[i], limit, kind) > badness(worst, limit, kind))
            worst = trial->cohort->members.items[i];
    return worst;
}

static void check_quality(const struct trial *trial, enum limit_kind kind)
{
    const struct limit *limit = &trial->budget->limits[kind];
    struct table *table = &trial->findings->table;
    const struct run *run = find_worst_run(trial, kind);
    const char *subject = run->path;
    uint64_t value = kind == MAX_LOSS ? run->samples.lost : run->samples.kept;
    uint64_t whole = samples_taken(&run->samples);
    struct spelled amount = spell_amount(value, UNIT_SAMPLES);
    struct finding finding = begin_finding(trial, kind);
    if (kind == MIN_SAMPLES && run->is_traced) {
        skip(trial, finding, "The runs are exact and not sampled, so min-samples does not apply.");
        return;
    }
    finding.metric = (struct metric){METRIC_SAMPLES, UNIT_SAMPLES, ACCURACY_SAMPLED};
    finding.value = number_cell(value);
    finding.measured =
        kind == MAX_LOSS ? table_printf(table, "%.2f%% (%s)", percent_of(value, whole), amount.text)
                         : table_printf(table, "%s", amount.text);
    bool is_broken =
        kind == MAX_LOSS ? limit_is_exceeded(limit, value, whole) : value < limit->quantity.amount;
    bool lacks_input = trial->cohort->runs->unreadable_count > 0;
    if (kind == MAX_LOSS && (run->samples.has_loss_of_unknown_size || lacks_input)) {
        subject = lacks_input ? "An unreadable input" : subject;
        finding.value.is_set = false;
        finding.measured = "an unknown amount";
        is_broken = true;
    }
    finding.status = is_broken ? STATUS_FAILED : STATUS_PASSED;
    finding.message =
        table_printf(table, "%s %s %s, and %s is %s.", subject, kind == MAX_LOSS ? "lost" : "has",
                     finding.measured, finding.rule, finding.limit);
    findings_add(trial->findings, finding);
}

bool rule_apply(const struct trial *trial, enum limit_kind kind, struct error *error)
{
    switch (kind) {
    case MAX_AMOUNT:
    case MAX_SHARE:
        return check_cost(trial, kind) || error_no_memory(error);
    case MAX_GROWTH:
        return check_growth(trial, error);
    case MAX_LOSS:
    case MIN_SAMPLES:
        check_quality(trial, kind);
        return true;
    default: /* min-delta is a part of max-growth */
        return true;
    }
}
