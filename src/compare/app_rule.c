/* The limits max and max-growth, for a measure of an app. */
#include <math.h>

#include "compare/app_measures.h"
#include "compare/rules.h"

/* Sentences that begin with a space. */
static const char *explain_loss(const struct evaluation *evaluation,
                                const struct app_values *values, enum side side)
{
    struct table *table = &evaluation->findings->table;
    struct text loss = {0};
    append_app_loss(&values[side], side, &loss);
    const char *sentences = table_printf(table, INCONCLUSIVE_BY_LOSS, text_string(&loss));
    if (loss.failed)
        error_no_memory(&table->failure);
    text_free(&loss);
    return sentences;
}

static const char *name_measure(const struct evaluation *evaluation)
{
    const char *app = evaluation->budget->process
                          ? evaluation->budget->process
                          : ARRAY_LAST(&evaluation->run_group->members)->record.app.name;
    return table_printf(&evaluation->findings->table, "%s%s%s", evaluation->budget->measure->name,
                        app && *app ? " of " : "", app ? app : "");
}

static void check_max(const struct evaluation *evaluation, const struct app_values *values)
{
    const struct limit *limit = &evaluation->budget->limits[MAX_AMOUNT];
    struct table *table = &evaluation->findings->table;
    struct finding finding = evaluation_begin_finding(evaluation, MAX_AMOUNT);
    int64_t most = (int64_t)MIN_OF(limit->quantity.amount, (uint64_t)INT64_MAX);
    int64_t value = values[SIDE_NEW].value;
    if (value > (limit->is_negative ? -most : most))
        finding.status = STATUS_FAILED;
    else if (app_values_are_doubtful(&values[SIDE_NEW], evaluation->run_group, SIDE_NEW))
        finding.status = STATUS_LACKS_DATA;
    finding.value = signed_cell(value);
    finding.measured = table_printf(table, "%s", format_signed(value, finding.metric.unit).text);
    finding.message = table_printf(
        table, "%s is %s, and max is %s.%s", name_measure(evaluation), finding.measured,
        finding.limit,
        finding.status == STATUS_LACKS_DATA ? explain_loss(evaluation, values, SIDE_NEW) : "");
    findings_add(evaluation->findings, finding);
}

/* A percentage is taken of the base's absolute value. */
static bool grows_too_much(const struct budget *budget, int64_t base, int64_t now)
{
    uint64_t growth = (uint64_t)now - (uint64_t)base;
    return now > base && growth >= budget->limits[MIN_DELTA].quantity.amount &&
           limit_is_exceeded(&budget->limits[MAX_GROWTH], growth,
                             base < 0 ? -(uint64_t)base : (uint64_t)base);
}

static bool check_app_growth(const struct evaluation *evaluation, const struct app_values *values)
{
    const struct run_group *run_group = evaluation->run_group;
    struct table *table = &evaluation->findings->table;
    struct finding finding = evaluation_begin_finding(evaluation, MAX_GROWTH);
    struct change change;
    if (!compare_app_values(values, evaluation->budget->measure, run_group,
                            growth_threshold(evaluation->budget), &change))
        return false;
    int64_t base = values[SIDE_BASE].value, new = values[SIDE_NEW].value;
    bool is_over = grows_too_much(evaluation->budget, base, new);
    const char *remark = "";
    if (is_over && change.verdict == VERDICT_SLOWER) {
        finding.status = STATUS_FAILED;
    } else if (change.missing[SIDE_NEW] > 0 || (is_over && change.depends_on_loss)) {
        finding.status = STATUS_LACKS_DATA;
        bool is_new = app_values_are_doubtful(&values[SIDE_NEW], run_group, SIDE_NEW);
        remark = explain_loss(evaluation, values, is_new ? SIDE_NEW : SIDE_BASE);
    } else if (is_over) {
        finding.status = change.verdict == VERDICT_SAME ? STATUS_PASSED : STATUS_INCONCLUSIVE;
        remark = evaluation_explain_noise(evaluation, &change);
    }
    finding.base = signed_cell(base);
    finding.value = signed_cell(new);
    const char *both =
        table_printf(table, "%s to %s", format_signed(base, finding.metric.unit).text,
                     format_signed(new, finding.metric.unit).text);
    finding.measured =
        base == 0 ? both
                  : table_printf(table, "%+.1f%% (%s)",
                                 100 * ((double)new - (double)base) / fabs((double)base), both);
    finding.message = table_printf(table, "%s went from %s, and max-growth is %s.%s",
                                   name_measure(evaluation), both, finding.limit, remark);
    findings_add(evaluation->findings, finding);
    return true;
}

/* Says where to look, since the views tell which lines of the config record what is missing. */
static const char *explain_lack(const struct evaluation *evaluation, const struct run *lacking)
{
    const struct measure *measure = evaluation->budget->measure;
    const char *hint = measure->kind == MEASURES_FULL_DISPLAY
                           ? " The app must call reportFullyDrawn() while it is traced."
                       : evaluation->budget->process || lacking->record.app.name
                           ? ""
                           : " It is about no app; name one with process=\"...\".";
    return table_printf(&evaluation->findings->table,
                        "%s has no %s.%s 'tracemill report --view %s' shows what it has.",
                        lacking->path, name_measure(evaluation), hint,
                        measure_is_of_startup(measure) ? "startups" : "jank");
}

bool check_app_measure(const struct evaluation *evaluation, struct error *error)
{
    const struct budget *budget = evaluation->budget;
    bool limits_growth = limit_is_set(&budget->limits[MAX_GROWTH]);
    struct app_values values[SIDE_COUNT] = {0};
    bool ok = true;
    for (enum side side = limits_growth ? SIDE_BASE : SIDE_NEW; ok && side < SIDE_COUNT; side++)
        ok = app_values_read(&values[side], budget->measure, evaluation->run_group, side);
    const struct run *lacking =
        values[SIDE_NEW].lacking ? values[SIDE_NEW].lacking : values[SIDE_BASE].lacking;
    if (ok && lacking) {
        evaluation_add_unmeasured(evaluation, explain_lack(evaluation, lacking));
    } else if (ok) {
        if (limit_is_set(&budget->limits[MAX_AMOUNT]))
            check_max(evaluation, values);
        if (limits_growth && evaluation_has_base(evaluation))
            ok = check_app_growth(evaluation, values);
    }
    for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++)
        ARRAY_FREE(&values[side].by_recording);
    return ok || error_no_memory(error);
}
