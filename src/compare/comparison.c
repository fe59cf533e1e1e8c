/* Gathers the cost of each function in each run, with the sampling error and the losses of each
 * side, for the statistical test in verdict.c. Whatever that test has to assume becomes a note. */
#include "compare/comparison.h"

#include <math.h>

#include "compare/contention.h"
#include "compare/losses.h"
#include "compare/unfinished.h"

struct comparer {
    const struct run_group *run_group;
    const struct comparison_options *options;
    struct comparison *comparison;
    struct measurements measurements;
    double *self_sums;
};

static uint64_t scale(uint64_t value, double factor)
{
    return factor == 1 ? value : (uint64_t)round((double)value * factor);
}

/* Records the uncertainty of a run whose values are multiplied by `factor`. */
static void add_uncertainty(struct measurements *all, const struct run_group *run_group,
                            const struct run *run, double factor)
{
    all->sample_weights[run->side] +=
        run_group_sample_weight(run_group, run) * factor / (double)run_group->counts[run->side];
    all->missing[run->side] =
        fmax(all->missing[run->side], missing_from_run(run_group, run) * factor);
}

/* Measures the contention in the run that was weighed last. */
static bool measure_contention(struct comparer *comparer, double factor)
{
    const struct runs *runs = comparer->run_group->runs;
    struct measurements *all = &comparer->measurements;
    struct cost *costs = keep_only_contention(runs->shared)
                             ? sum_groups(runs->shared, 0, runs->functions, all->function_count)
                             : NULL;
    if (!costs)
        return false;
    for (function_id id = 1; id < all->function_count; id++)
        contention_add_run(&all->contention[id],
                           (double)chosen_weight(&costs[id], comparer->options->of) * factor);
    free(costs);
    return true;
}

static bool measure_run(struct comparer *comparer, size_t member)
{
    const struct run_group *run_group = comparer->run_group;
    const struct run *run = run_group->members.items[member];
    struct measurements *all = &comparer->measurements;
    uint64_t total = run_group_weigh(run_group, run);
    double factor = comparer->options->normalizes ? normalizing_factor(comparer->comparison, total)
                                                  : run_group_rate_factor(run_group, run);
    struct cost *costs =
        sum_groups(run_group->runs->shared, 0, run_group->runs->functions, all->function_count);
    if (!costs)
        return false;
    for (function_id id = 1; id < all->function_count; id++) {
        all->values[id * run_group->members.count + member] =
            scale(chosen_weight(&costs[id], comparer->options->of), factor);
        comparer->self_sums[id] += (double)costs[id].self;
        comparer->comparison->is_present[id] |= costs[id].total > 0;
    }
    add_uncertainty(all, run_group, run, factor);
    free(costs);
    return !all->contention || measure_contention(comparer, factor);
}

static void note_assumed_spread(struct profile *shared)
{
    const struct note note = {
        .kind = NOTE_CAVEAT,
        .code = "spread-unknown",
        .advice = "Give five runs a side, so that smaller changes can be told from their spread."};
    if (!profile_find_note(shared, note.code))
        profile_note(shared, note,
                     "With one run a side, measured times are assumed to vary by %.0f%% from run "
                     "to run, and those of small functions by more.",
                     100 * ASSUMED_SPREAD);
}

static void note_assumed_contention(struct profile *shared)
{
    const struct note note = {
        .kind = NOTE_CAVEAT,
        .code = "thread-spread-unknown",
        .advice = "Give five runs a side, so that their own spread decides, or count a function "
                  "that runs on one thread."};
    if (!profile_find_note(shared, note.code))
        profile_note(shared, note,
                     "Threads make these counts vary, so changes in the cost of locks and waiting "
                     "are taken for noise, and each count is assumed to vary by %.1f%% of the run.",
                     100 * ASSUMED_THREAD_SPREAD);
}

static void note_other_rate(const struct run_group *run_group, const struct run *other)
{
    const struct note note = {.kind = NOTE_CAVEAT, .code = "sampling-rates-differ"};
    const struct run *first = run_group->members.items[0];
    if (!profile_find_note(run_group->runs->shared, note.code))
        profile_note(run_group->runs->shared, note,
                     "%s has a sample every %s and %s every %s, so the runs are compared by "
                     "time.%s",
                     first->path, format_duration(first->sample_interval_ns).text, other->path,
                     format_duration(other->sample_interval_ns).text,
                     run_group_rate_factor(run_group, other) == 1
                         ? ""
                         : " Counts of samples are scaled to the first of these rates.");
}

static void note_assumptions(const struct run_group *run_group, const struct measurements *all,
                             bool normalizes)
{
    const struct run *other = run_group_find_other_rate(run_group);
    if (spread_is_assumed(all))
        note_assumed_spread(run_group->runs->shared);
    if (all->contention)
        note_assumed_contention(run_group->runs->shared);
    if (other && !normalizes)
        note_other_rate(run_group, other);
}

static bool is_contention_assumed(const struct run_group *run_group)
{
    bool has_varying_counts = false;
    for (size_t i = 0; i < run_group->members.count; i++)
        has_varying_counts |= run_group->members.items[i]->has_varying_counts;
    return has_varying_counts && MIN_OF(run_group->counts[SIDE_BASE], run_group->counts[SIDE_NEW]) <
                                     RUNS_TO_SHOW_CONTENTION;
}

/* Returns measurements with room for the values of `count` functions. The caller frees the
 * values. */
static struct measurements begin_measurements(const struct run_group *run_group, const char *unit,
                                              size_t count, double threshold)
{
    return (struct measurements){
        .function_count = count,
        .run_counts = {run_group->counts[SIDE_BASE], run_group->counts[SIDE_NEW]},
        .values = calloc(count, run_group->members.count * sizeof(uint64_t)),
        .is_time = strcmp(unit, UNIT_NS) == 0,
        .threshold = threshold,
        .benchmark_count = runs_count_compared(run_group->runs),
    };
}

/* A base run that is absent might have been cheaper than the others, and a loss moves shares both
 * up and down. Either has the effect that a loss on the other side would have. */
static void widen_losses(struct measurements *all, const struct run_group *run_group,
                         bool normalizes)
{
    double *missing = all->missing;
    if (side_lacks_input(run_group, SIDE_NEW))
        missing[SIDE_NEW] = INFINITY;
    if (side_lacks_input(run_group, SIDE_BASE))
        missing[SIDE_BASE] = missing[SIDE_NEW] = INFINITY;
    if (normalizes)
        missing[SIDE_BASE] = missing[SIDE_NEW] = missing[SIDE_BASE] + missing[SIDE_NEW];
}

bool compare_run_group(const struct run_group *run_group, const struct comparison_options *options,
                       struct comparison *comparison, struct error *error)
{
    size_t count = run_group->runs->shared->names.functions.count;
    *comparison = (struct comparison){.changes = calloc(count, sizeof *comparison->changes),
                                      .is_present = calloc(count, sizeof(bool))};
    struct comparer comparer = {
        run_group, options, comparison,
        begin_measurements(run_group, run_group->metric.unit, count, options->threshold),
        calloc(count, sizeof(double))};
    struct measurements *all = &comparer.measurements;
    all->self_sums = comparer.self_sums;
    bool *is_unfinished = find_newly_unfinished(run_group);
    all->is_unfinished = is_unfinished;
    bool ok = comparison->changes && comparison->is_present && comparer.self_sums && all->values &&
              is_unfinished;
    if (ok)
        memcpy(comparison->is_present, is_unfinished, count * sizeof *is_unfinished);
    if (ok && is_contention_assumed(run_group)) {
        all->contention = calloc(count, sizeof *all->contention);
        ok = all->contention != NULL;
    }
    for (enum side side = SIDE_BASE; ok && side < SIDE_COUNT; side++)
        ok = run_group_median_total(run_group, side, &comparison->totals[side]);
    for (size_t member = 0; ok && member < run_group->members.count; member++)
        ok = measure_run(&comparer, member);
    if (ok) {
        all->run_total = comparison->totals[SIDE_BASE];
        widen_losses(all, run_group, options->normalizes);
        judge_changes(all, comparison->changes);
        note_assumptions(run_group, all, options->normalizes);
    }
    free(all->values);
    free(all->contention);
    free(comparer.self_sums);
    free(is_unfinished);
    return ok ? error_forward(error, &run_group->runs->shared->failure) : error_no_memory(error);
}

void comparison_free(struct comparison *comparison)
{
    free(comparison->changes);
    free(comparison->is_present);
}

/* Allows for threads in the measure `total`. False when memory runs out. */
static bool measure_total_contention(const struct run_group *run_group, struct measurements *all)
{
    struct profile *shared = run_group->runs->shared;
    for (size_t i = 0; i < run_group->members.count; i++) {
        const struct run *run = run_group->members.items[i];
        uint64_t total = run_group_weigh(run_group, run);
        if (!keep_only_contention(shared))
            return false;
        contention_add_run(all->contention, (double)profile_total(shared, 0));
        all->run_total = run->side == SIDE_BASE ? total : all->run_total;
    }
    return true;
}

/* A run that hung cost at least the time for which it was seen to hang, and has not become
 * faster. False when memory runs out. */
static bool judge_total(const struct run_group *run_group, struct measurements *all,
                        struct change *change)
{
    struct hang hang;
    if (!find_longest_hang(run_group, &hang))
        return false;
    bool has_loss = all->missing[SIDE_BASE] + all->missing[SIDE_NEW] > 0;
    all->missing[SIDE_NEW] += (double)hang.seen_ns;
    judge_changes(all, change);
    change->unfinished = has_loss ? 0 : hang.slice;
    if (hang.slice && change->verdict == VERDICT_FASTER) {
        change->verdict = VERDICT_INCONCLUSIVE;
        change->depends_on_loss = true;
    }
    return true;
}

bool compare_total(const struct run_group *run_group, double threshold, struct change *change,
                   struct error *error)
{
    static const double whole_risk = 1;
    struct measurements all = begin_measurements(run_group, run_group->metric.unit, 1, threshold);
    struct contention contention = {0};
    all.contention = is_contention_assumed(run_group) ? &contention : NULL;
    if (!all.values || (all.contention && !measure_total_contention(run_group, &all))) {
        free(all.values);
        return error_no_memory(error);
    }
    all.self_sums = &whole_risk;
    for (size_t i = 0; i < run_group->members.count; i++) {
        const struct run *run = run_group->members.items[i];
        double factor = run_group_rate_factor(run_group, run);
        all.values[i] = scale(run_group_weigh(run_group, run), factor);
        add_uncertainty(&all, run_group, run, factor);
    }
    widen_losses(&all, run_group, false);
    bool ok = judge_total(run_group, &all, change);
    note_assumptions(run_group, &all, false);
    free(all.values);
    return ok ? error_forward(error, &run_group->runs->shared->failure) : error_no_memory(error);
}

const char *describe_verdict(struct table *table, const struct change *change)
{
    const char *verdict = verdict_name(change->verdict);
    return change->data_needed ? table_printf(table, "%s (%ux)", verdict, change->data_needed)
                               : verdict;
}
