/* Tests the limits max and max-share, passes the other limits to their own rules, and words the
 * sentences that all rules share. After a loss of data, a limit is tested at both ends of the range
 * that the loss leaves open. */
#include "compare/rules.h"

#include <math.h>

#include "compare/unfinished.h"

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

/* A run's cost is read as measured, or at one end of the range that its loss leaves open. */
enum bound { AS_MEASURED, AT_LEAST, AT_MOST };

static bool weigh_matches(const struct evaluation *evaluation, const struct run *run,
                          struct share *share)
{
    const struct run_group *run_group = evaluation->run_group;
    if (evaluation->budget && evaluation->budget->measure) {
        share->whole = share->part = run_group_weigh(run_group, run);
        return true;
    }
    share->whole = run_group_weigh(run_group, run);
    struct cost *costs = sum_groups(run_group->runs->shared, 0, evaluation->groups, GROUP_COUNT);
    if (!costs)
        return false;
    share->part = chosen_weight(&costs[MATCHED], evaluation->of);
    free(costs);
    return true;
}

static bool read_cost(const struct evaluation *evaluation, enum bound bound, struct run_cost *cost)
{
    const struct run_group *run_group = evaluation->run_group;
    size_t count = run_group->counts[SIDE_NEW];
    uint64_t *amounts = calloc(count, sizeof *amounts);
    struct share *shares = calloc(count, sizeof *shares);
    bool ok = amounts && shares;
    for (size_t i = 0; ok && i < count; i++) {
        const struct run *run = run_group->members.items[run_group->counts[SIDE_BASE] + i];
        double missing = bound == AS_MEASURED ? 0 : missing_from_run(run_group, run);
        /* An absent run may be the only one of its benchmark. */
        if (bound == AT_MOST && side_lacks_input(run_group, SIDE_NEW))
            missing = INFINITY;
        if (bound == AT_MOST)
            missing += find_open_time(run_group, run, evaluation->groups, MATCHED);
        ok = weigh_matches(evaluation, run, &shares[i]);
        shares[i].whole = add_missing(shares[i].whole, missing);
        amounts[i] = shares[i].part = add_missing(shares[i].part, bound == AT_MOST ? missing : 0);
    }
    if (ok) {
        array_sort(shares, count, sizeof *shares, compare_shares);
        struct share middle = shares[(count - 1) / 2];
        *cost = (struct run_cost){sort_for_median(amounts, count), middle.part, middle.whole};
    }
    free(amounts);
    free(shares);
    return ok;
}

bool find_self_cost(const struct run_group *run_group, const uint32_t *groups,
                    struct run_cost *cost)
{
    const struct evaluation evaluation = {.run_group = run_group, .of = OF_SELF, .groups = groups};
    return read_cost(&evaluation, AS_MEASURED, cost);
}

struct finding evaluation_begin_finding(const struct evaluation *evaluation, enum limit_kind kind)
{
    const struct measure *measure = evaluation->budget->measure;
    return (struct finding){.budget = evaluation->budget,
                            .benchmark = evaluation->run_group->benchmark,
                            .status = STATUS_PASSED,
                            .rule = limit_name(kind),
                            .limit = evaluation->budget->limits[kind].quantity.source,
                            .metric = measure ? measure_metric(measure, evaluation->run_group)
                                              : evaluation->run_group->metric};
}

void evaluation_skip(const struct evaluation *evaluation, struct finding finding,
                     const char *reason)
{
    finding.status = STATUS_SKIPPED;
    finding.message = reason;
    findings_add(evaluation->findings, finding);
}

void evaluation_add_unmeasured(const struct evaluation *evaluation, const char *message)
{
    findings_add(evaluation->findings,
                 (struct finding){
                     .budget = evaluation->budget,
                     .benchmark = evaluation->run_group->benchmark,
                     .status = evaluation->budget->allows_missing ? STATUS_SKIPPED : STATUS_FAILED,
                     .rule = "measure",
                     .measured = "not measured",
                     .message = message,
                 });
}

const char *evaluation_name_cost(const struct evaluation *evaluation)
{
    if (evaluation->budget->measure)
        return table_printf(&evaluation->findings->table, "The run's %s",
                            evaluation->budget->measure->name);
    return evaluation->of == OF_SELF ? "The self cost" : "The total cost";
}

const char *evaluation_explain_loss(const struct evaluation *evaluation, bool includes_base)
{
    struct table *table = &evaluation->findings->table;
    struct text losses = {0};
    for (enum side side = includes_base ? SIDE_BASE : SIDE_NEW; side < SIDE_COUNT; side++) {
        if (side_has_loss(evaluation->run_group, side)) {
            text_add(&losses, losses.size > 0 ? ", and " : "");
            append_loss(evaluation->run_group, side, &losses);
        }
    }
    const char *sentences = table_printf(table, INCONCLUSIVE_BY_LOSS, text_string(&losses));
    if (losses.failed)
        error_no_memory(&table->failure);
    text_free(&losses);
    return sentences;
}

const char *evaluation_explain_unfinished(const struct evaluation *evaluation,
                                          const uint32_t *groups, uint32_t group)
{
    struct table *table = &evaluation->findings->table;
    struct text slice = {0};
    append_unfinished(evaluation->run_group, groups, group, &slice);
    const char *sentences = table_printf(table,
                                         " That is inconclusive, since %s. If the app did not hang "
                                         "there, record for longer, or narrow the budget.",
                                         text_string(&slice));
    if (slice.failed)
        error_no_memory(&table->failure);
    text_free(&slice);
    return sentences;
}

bool evaluation_add_path(const struct evaluation *evaluation, const struct worst_path *worst_path,
                         uint32_t group, struct finding *finding)
{
    struct text path = {0};
    worst_path_format(worst_path, group, &path);
    finding->path = table_printf(&evaluation->findings->table, "%s", text_string(&path));
    finding->path_grew = worst_path->has_base;
    bool ok = !path.failed;
    text_free(&path);
    return ok;
}

/* A budget can be broken although nothing grew; the costliest path is then the one to show. */
static bool add_worst_path(const struct evaluation *evaluation, struct finding *finding)
{
    struct worst_path worst_path = {
        .run_group = evaluation->run_group, .of = evaluation->of, .has_base = true};
    bool ok = worst_path_find(&worst_path, evaluation->groups, GROUP_COUNT);
    if (ok && !worst_path.ends[MATCHED]) {
        worst_path_free(&worst_path);
        worst_path.has_base = false;
        ok = worst_path_find(&worst_path, evaluation->groups, GROUP_COUNT);
    }
    ok = ok && evaluation_add_path(evaluation, &worst_path, MATCHED, finding);
    worst_path_free(&worst_path);
    return ok;
}

static bool breaks(const struct evaluation *evaluation, enum limit_kind kind,
                   const struct run_cost *cost)
{
    return limit_is_exceeded(&evaluation->budget->limits[kind],
                             kind == MAX_SHARE ? cost->part : cost->amount, cost->whole);
}

static bool check_cost(const struct evaluation *evaluation, enum limit_kind kind)
{
    struct table *table = &evaluation->findings->table;
    struct finding finding = evaluation_begin_finding(evaluation, kind);
    struct run_cost cost;
    if (!read_cost(evaluation, AS_MEASURED, &cost))
        return false;
    struct run_cost least = cost;
    struct run_cost most = cost;
    bool is_unfinished =
        find_unfinished_run(evaluation->run_group, evaluation->groups, MATCHED) != NULL;
    if ((is_unfinished || side_has_loss(evaluation->run_group, SIDE_NEW)) &&
        !(read_cost(evaluation, AT_LEAST, &least) && read_cost(evaluation, AT_MOST, &most)))
        return false;
    if (breaks(evaluation, kind, &most))
        finding.status = breaks(evaluation, kind, &least) ? STATUS_FAILED : STATUS_LACKS_DATA;
    uint64_t value = kind == MAX_SHARE ? cost.part : cost.amount;
    struct formatted amount = format_amount(value, finding.metric.unit);
    finding.value = number_cell(value);
    finding.measured = kind == MAX_SHARE ? table_printf(table, "%.2f%% (%s)",
                                                        percent_of(value, cost.whole), amount.text)
                                         : table_printf(table, "%s", amount.text);
    finding.message = table_printf(
        table, "%s is %s, and %s is %s.%s", evaluation_name_cost(evaluation), finding.measured,
        finding.rule, finding.limit,
        finding.status != STATUS_LACKS_DATA ? ""
        : is_unfinished ? evaluation_explain_unfinished(evaluation, evaluation->groups, MATCHED)
                        : evaluation_explain_loss(evaluation, false));
    bool ok = finding.status != STATUS_FAILED || evaluation->budget->measure ||
              add_worst_path(evaluation, &finding);
    findings_add(evaluation->findings, finding);
    return ok;
}

bool rule_apply(const struct evaluation *evaluation, enum limit_kind kind, struct error *error)
{
    switch (kind) {
    case MAX_AMOUNT:
    case MAX_SHARE:
        return check_cost(evaluation, kind) || error_no_memory(error);
    case MAX_GROWTH:
        return check_growth(evaluation, error);
    case MAX_LOSS:
    case MIN_SAMPLES:
        check_quality(evaluation, kind);
        return true;
    default: /* min-delta is a part of max-growth */
        return true;
    }
}
