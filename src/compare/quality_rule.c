/* The limits of <quality>: max-loss and min-samples. */
#include <math.h>

#include "compare/rules.h"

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

static const struct run *find_worst_run(const struct evaluation *evaluation, enum limit_kind kind)
{
    const struct limit *limit = &evaluation->budget->limits[kind];
    const struct run *worst = ARRAY_LAST(&evaluation->run_group->members);
    for (size_t i = 0; i < evaluation->run_group->members.count; i++)
        if (badness(evaluation->run_group->members.items[i], limit, kind) >
            badness(worst, limit, kind))
            worst = evaluation->run_group->members.items[i];
    return worst;
}

void check_quality(const struct evaluation *evaluation, enum limit_kind kind)
{
    const struct limit *limit = &evaluation->budget->limits[kind];
    struct table *table = &evaluation->findings->table;
    const struct run *run = find_worst_run(evaluation, kind);
    const char *input_name = run->path;
    uint64_t value = kind == MAX_LOSS ? run->samples.lost : run->samples.kept;
    uint64_t whole = samples_taken(&run->samples);
    struct formatted amount = format_amount(value, UNIT_SAMPLES);
    struct finding finding = evaluation_begin_finding(evaluation, kind);
    if (kind == MIN_SAMPLES && run->is_traced) {
        evaluation_skip(evaluation, finding,
                        "The runs are exact and not sampled, so min-samples does not apply.");
        return;
    }
    finding.metric = (struct metric){METRIC_SAMPLES, UNIT_SAMPLES, ACCURACY_SAMPLED};
    finding.value = number_cell(value);
    finding.measured =
        kind == MAX_LOSS ? table_printf(table, "%.2f%% (%s)", percent_of(value, whole), amount.text)
                         : table_printf(table, "%s", amount.text);
    bool is_broken =
        kind == MAX_LOSS ? limit_is_exceeded(limit, value, whole) : value < limit->quantity.amount;
    bool lacks_input = runs_lack_input(evaluation->run_group->runs);
    if (kind == MAX_LOSS && (run->samples.has_loss_of_unknown_size || lacks_input)) {
        input_name = lacks_input ? "An unreadable input" : input_name;
        finding.value.is_set = false;
        finding.measured = "an unknown amount";
        is_broken = true;
    }
    finding.status = is_broken ? STATUS_FAILED : STATUS_PASSED;
    finding.message = table_printf(table, "%s %s %s, and %s is %s.", input_name,
                                   kind == MAX_LOSS ? "lost" : "has", finding.measured,
                                   finding.rule, finding.limit);
    findings_add(evaluation->findings, finding);
}
