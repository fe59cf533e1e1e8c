/* Tries each budget on each benchmark that it applies to: this file matches the functions and
 * chooses the metric, and the rules of rules.h test the limits. A budget that matches nothing fails
 * unless it allows that, so that a renamed function cannot pass unnoticed. */
#include "compare/check.h"

#include <stdio.h>

#include <inttypes.h>

#include "compare/rules.h"
#include "compare/unfinished.h"

static bool fail_at_line(const struct budgets *budgets, const struct budget *budget,
                         struct error *error)
{
    char place[sizeof error->message / 2];
    snprintf(place, sizeof place, "%s: line %" PRIu64, budgets->path, budget->line);
    error_add_context(error, place);
    return false;
}

static bool check_unit(const struct quantity *limit, enum limit_kind kind, const char *unit,
                       struct error *error)
{
    if (limit->source && strcmp(limit->unit, UNIT_NS) == 0 && strcmp(unit, UNIT_SAMPLES) == 0)
        return error_set(error, ERROR_USAGE,
                         "%s is '%s', but this input is measured in samples; write a bare number, "
                         "or for HPROF and folded stacks give --interval, the time between samples",
                         limit_name(kind), limit->source);
    return quantity_check_unit(limit, unit, limit_name(kind), error);
}

/* With no metric named, a limit such as "2ms" asks for the first that is a time. Runs that were
 * sampled at different rates ask for a time too, unless a bare number would change its meaning. */
static bool choose_metric(const struct check_request *request, const struct budget *budget,
                          struct run_group *run_group, struct error *error)
{
    const char *name = budget->metric ? budget->metric : request->metric;
    const char *unit = "";
    bool has_amount = false;
    for (enum limit_kind kind = MAX_AMOUNT; kind <= MIN_DELTA && !*unit; kind++) {
        const struct limit *limit = &budget->limits[kind];
        unit = limit_is_set(limit) ? limit->quantity.unit : "";
        has_amount |= limit_is_set(limit) && !limit->is_percent;
    }
    if (!run_group_choose_metric(run_group, name, unit, error))
        return false;
    if (!name && !has_amount && run_group_find_other_rate(run_group))
        run_group_prefer_time(run_group);
    struct metric metric =
        budget->measure ? measure_metric(budget->measure, run_group) : run_group->metric;
    bool ok = true;
    for (enum limit_kind kind = MAX_AMOUNT; ok && kind <= MIN_DELTA; kind++)
        ok = check_unit(&budget->limits[kind].quantity, kind, metric.unit, error);
    return ok;
}

static enum weight_choice choose_weight(const struct budget *budget, const struct metric *metric)
{
    if (budget->has_of)
        return budget->of;
    return strcmp(metric->name, METRIC_CALLS) == 0 ? OF_SELF : OF_TOTAL;
}

static bool apply_rules(const struct evaluation *evaluation, struct error *error)
{
    bool ok = true;
    for (enum limit_kind kind = MAX_AMOUNT; ok && kind < LIMIT_KIND_COUNT; kind++)
        ok =
            !limit_is_set(&evaluation->budget->limits[kind]) || rule_apply(evaluation, kind, error);
    return ok;
}

/* A run with no stack on the chosen threads measured nothing, which is not a cost of 0. The base
 * matters only if growth is limited. */
static bool try_total(const struct evaluation *evaluation, struct error *error)
{
    const struct budget *budget = evaluation->budget;
    const struct run_group *run_group = evaluation->run_group;
    const struct run *lacking = NULL;
    for (size_t i = 0; i < run_group->members.count; i++) {
        const struct run *run = run_group->members.items[i];
        if ((run->side == SIDE_NEW || limit_is_set(&budget->limits[MAX_GROWTH])) &&
            (!lacking || lacking->side != run->side) && run_group_weigh(run_group, run) == 0)
            lacking = run;
    }
    if (!lacking)
        return apply_rules(evaluation, error);
    evaluation_add_unmeasured(
        evaluation,
        table_printf(&evaluation->findings->table, "%s has no %s%s.", lacking->path,
                     budget->measure->name,
                     budget->process || budget->thread ? " in the chosen process or thread" : ""));
    return true;
}

/* The function may have run only in the part that was lost. That is worth a finding if it could
 * have broken the budget there. */
static bool try_absent_function(const struct evaluation *evaluation, struct error *error)
{
    struct findings *findings = evaluation->findings;
    size_t kept = findings->list.count;
    if (!side_has_loss(evaluation->run_group, SIDE_NEW))
        return true;
    bool ok = apply_rules(evaluation, error);
    for (size_t i = kept; i < findings->list.count; i++)
        if (findings->list.items[i].status == STATUS_LACKS_DATA)
            findings->list.items[kept++] = findings->list.items[i];
    findings->list.count = kept;
    return ok;
}

/* Whether the options choose nothing in any new run, as after a slip of the finger or a rename. If
 * they do so only in some, missing_from_run() allows for those. */
static bool chooses_nothing(const struct runs *runs)
{
    for (size_t i = runs->counts[SIDE_BASE]; i < runs->list.count; i++)
        if (runs->list.items[i].emptiness == NOT_EMPTY ||
            runs->list.items[i].emptiness == EMPTY_RECORDING)
            return false;
    return true;
}

/* A run of which nothing is left would pass any limit. The base matters only if growth is limited.
 * Returns whether there is such a run. */
static bool fail_empty_window(const struct evaluation *evaluation)
{
    const struct run_group *run_group = evaluation->run_group;
    bool is_all_empty = chooses_nothing(run_group->runs);
    for (size_t i = 0; i < run_group->members.count; i++) {
        const struct run *run = run_group->members.items[i];
        if (!(run->emptiness == EMPTY_BOUNDS || (is_all_empty && run->side == SIDE_NEW)) ||
            (run->side == SIDE_BASE && !limit_is_set(&evaluation->budget->limits[MAX_GROWTH])))
            continue;
        const char *message = table_printf(&evaluation->findings->table, "%s %s.",
                                           emptiness_phrase(run->emptiness), run->path);
        findings_add(evaluation->findings, (struct finding){.budget = evaluation->budget,
                                                            .benchmark = run_group->benchmark,
                                                            .status = STATUS_FAILED,
                                                            .rule = "measure",
                                                            .measured = "not measured",
                                                            .message = message});
        return true;
    }
    return false;
}

static bool try_run_group(const struct check_request *request, struct evaluation evaluation,
                          struct run_group *run_group, struct error *error)
{
    const struct budget *budget = evaluation.budget;
    evaluation.run_group = run_group;
    if (run_group->counts[SIDE_NEW] == 0 || fail_empty_window(&evaluation))
        return true;
    if (budget->is_quality)
        return apply_rules(&evaluation, error);
    bool is_absent = !budget->measure && !run_group_has_group(run_group, evaluation.groups);
    /* A budget need not fit the metrics of a benchmark that it does not match. */
    struct error misfit = {0};
    if (!choose_metric(request, budget, run_group, is_absent ? &misfit : error))
        return is_absent;
    evaluation.of = choose_weight(budget, &run_group->metric);
    if (budget->measure)
        return measure_is_of_app(budget->measure) ? check_app_measure(&evaluation, error)
                                                  : try_total(&evaluation, error);
    /* An instant takes no time, so a limit on its time could never be broken. */
    if (!is_absent && strcmp(run_group->metric.unit, UNIT_NS) == 0 &&
        !find_unfinished_run(run_group, evaluation.groups, MATCHED) &&
        run_group_has_only_instants(run_group, evaluation.groups))
        is_absent = *evaluation.has_met_instants = true;
    return is_absent ? try_absent_function(&evaluation, error) : apply_rules(&evaluation, error);
}

/* The last <quality> of this benchmark that has max-loss or allow-loss replaces the usual
 * tolerance. */
static void set_tolerance(struct run_group *run_group, const struct budgets *budgets)
{
    for (size_t i = 0; i < budgets->list.count; i++) {
        const struct budget *quality = budgets->list.items[i];
        const struct limit *limit = &quality->limits[MAX_LOSS];
        if ((limit_is_set(limit) || quality->allows_loss) &&
            runs_benchmark_is_chosen(run_group->runs, &quality->benchmark, run_group->benchmark))
            run_group->tolerance =
                (struct loss_tolerance){.share = limit->is_percent ? limit_fraction(limit) : 0,
                                        .samples = limit->is_percent ? 0 : limit->quantity.amount,
                                        .allows_any = quality->allows_loss};
    }
}

static void add_unmatched(const struct evaluation *evaluation, bool has_benchmark)
{
    const struct budget *budget = evaluation->budget;
    struct table *table = &evaluation->findings->table;
    const char *rule = has_benchmark ? "function" : "benchmark";
    const char *pattern = has_benchmark ? budget->function.source : budget->benchmark.source;
    bool is_narrowed = has_benchmark && (budget->process || budget->thread);
    findings_add(evaluation->findings,
                 (struct finding){
                     .budget = budget,
                     .benchmark = "",
                     .status = budget->allows_missing ? STATUS_SKIPPED : STATUS_FAILED,
                     .rule = rule,
                     .measured = "no match",
                     .message = table_printf(
                         table, "'%s' matches no %s%s%s.%s", pattern, rule,
                         *evaluation->has_met_instants
                             ? " with a length, but only instants or unfinished slices"
                             : "",
                         is_narrowed ? " in the chosen process or thread" : "",
                         budget->allows_missing || budget->is_quality
                             ? ""
                             : " If it was renamed, change the budget; if it may be absent, add "
                               "allow-missing=\"true\"."),
                 });
}

static bool try_benchmarks(const struct check_request *request, const struct budgets *budgets,
                           const struct evaluation *evaluation, struct error *error)
{
    const struct runs *runs = request->runs;
    const char *process = evaluation->budget->process;
    const char *thread = evaluation->budget->thread;
    size_t finding_count = evaluation->findings->list.count;
    bool has_benchmark = false;
    bool ok = true;
    for (size_t i = 0; ok && i < runs->benchmarks.count; i++) {
        if (!runs_benchmark_is_chosen(runs, &evaluation->budget->benchmark,
                                      runs->benchmarks.items[i]))
            continue;
        struct run_group run_group;
        ok = run_group_open(&run_group, runs, runs->benchmarks.items[i], error);
        run_group.tasks.processes = (string_list){&process, process != NULL, 0};
        run_group.tasks.threads = (string_list){&thread, thread != NULL, 0};
        set_tolerance(&run_group, budgets);
        has_benchmark |= run_group.counts[SIDE_NEW] > 0;
        ok = ok && try_run_group(request, *evaluation, &run_group, error);
        run_group_close(&run_group);
    }
    if (ok && evaluation->findings->list.count == finding_count &&
        !(evaluation->budget->is_quality && has_benchmark))
        add_unmatched(evaluation, has_benchmark);
    return ok;
}

static bool try_budget(const struct check_request *request, const struct budgets *budgets,
                       const struct budget *budget, struct findings *findings, struct error *error)
{
    const struct profile *shared = request->runs->shared;
    bool *matches = calloc(shared->names.functions.count, sizeof *matches);
    uint32_t *groups = calloc(shared->tree.nodes.count, sizeof *groups);
    bool ok = (matches && groups) || error_no_memory(error);
    for (function_id id = 1; ok && id < shared->names.functions.count; id++)
        matches[id] = budget->function.source &&
                      pattern_matches(&budget->function, function_at(shared, id)->name);
    for (node_id node = 1; ok && node < shared->tree.nodes.count; node++)
        groups[node] = matches[request->runs->functions[node]] ||
                       (function_never_ends(function_at(shared, node_function(shared, node))) &&
                        matches[node_function(shared, node)]);
    /* A pattern may ask for the suffix of an unfinished slice, whose growth goes by its name. */
    for (node_id node = 1; ok && node < shared->tree.nodes.count; node++)
        matches[request->runs->functions[node]] |= groups[node];
    bool has_met_instants = false;
    const struct evaluation evaluation = {.budget = budget,
                                          .has_met_instants = &has_met_instants,
                                          .normalizes = request->normalizes,
                                          .matches = matches,
                                          .groups = groups,
                                          .findings = findings};
    ok = ok && try_benchmarks(request, budgets, &evaluation, error);
    free(matches);
    free(groups);
    return ok;
}

/* The table's heading gives the metric and the total of the last run's benchmark. */
static bool find_heading(const struct check_request *request, struct table *table,
                         struct error *error)
{
    const struct runs *runs = request->runs;
    struct run_group run_group;
    bool ok =
        run_group_open(&run_group, runs, ARRAY_LAST(&runs->list).benchmark, error) &&
        run_group_choose_metric(&run_group, request->metric, "", error) &&
        (run_group_median_total(&run_group, SIDE_NEW, &table->total) || error_no_memory(error));
    table->metric = run_group.metric;
    run_group_close(&run_group);
    return ok;
}

/* A benchmark that crashed leaves no recordings, and so has no findings. */
static void note_vanished_benchmarks(const struct runs *runs)
{
    for (size_t i = 0; i < runs->benchmarks.count; i++) {
        const char *name = runs->benchmarks.items[i];
        if (!runs_have(runs, name, SIDE_NEW))
            profile_note(runs->shared,
                         (struct note){.kind = NOTE_CAVEAT, .code = "benchmark-not-compared"},
                         "Not compared: %s: it has no new run.", *name ? name : NO_BENCHMARK_TITLE);
    }
}

bool check_budgets(const struct check_request *request, const struct budgets *budgets,
                   struct findings *findings, struct error *error)
{
    if (!find_heading(request, &findings->table, error))
        return false;
    for (size_t i = 0; i < budgets->list.count; i++)
        if (!try_budget(request, budgets, budgets->list.items[i], findings, error))
            return fail_at_line(budgets, budgets->list.items[i], error);
    findings_tabulate(findings);
    note_vanished_benchmarks(request->runs);
    return error_forward(error, &findings->table.failure) &&
           error_forward(error, &request->runs->shared->failure);
}

static bool refuse_growth(const struct budgets *budgets, const char *need, struct error *error)
{
    for (size_t i = 0; i < budgets->list.count; i++) {
        if (limit_is_set(&budgets->list.items[i]->limits[MAX_GROWTH])) {
            error_record(error, ERROR_USAGE,
                         "max-growth needs %s, or --allow-missing-base to be skipped", need);
            return fail_at_line(budgets, budgets->list.items[i], error);
        }
    }
    return true;
}

bool check_needs_no_base(const struct budgets *budgets, struct error *error)
{
    return refuse_growth(budgets, "--base", error);
}

bool check_base_fits(const struct runs *runs, const struct budgets *budgets, struct error *error)
{
    for (size_t i = 0; i < runs->benchmarks.count; i++)
        if (runs_have(runs, runs->benchmarks.items[i], SIDE_BASE) &&
            runs_have(runs, runs->benchmarks.items[i], SIDE_NEW))
            return true;
    return refuse_growth(budgets, "a base whose files name a benchmark of the new runs", error);
}
