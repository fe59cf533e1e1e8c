#include "analysis/compare/comparison.h"

#include <math.h>

/* Sampling intervals that were worked out from the samples differ a little by chance. */
#define INTERVAL_TOLERANCE 0.1

struct survey {
    const struct cohort *cohort;
    const struct comparison_options *options;
    struct comparison *comparison;
    struct measurements measurements;
    double *self_sums;
};

static bool measure_run(struct survey *survey, size_t member)
{
    const struct cohort *cohort = survey->cohort;
    const struct run *run = cohort->members.items[member];
    struct measurements *all = &survey->measurements;
    uint64_t total = cohort_weigh(cohort, run);
    double factor = survey->options->normalizes ? normalizing_factor(survey->comparison, total) : 1;
    struct tally *tallies =
        tally_groups(cohort->runs->shared, 0, cohort->runs->functions, all->function_count);
    if (!tallies)
        return false;
    for (function_id id = 1; id < all->function_count; id++) {
        uint64_t value = chosen_weight(&tallies[id], survey->options->of);
        all->values[id * cohort->members.count + member] =
            factor == 1 ? value : (uint64_t)round((double)value * factor);
        survey->self_sums[id] += (double)tallies[id].self;
        survey->comparison->is_present[id] |= tallies[id].total > 0;
    }
    all->sample_weights[run->side] +=
        cohort_sample_weight(cohort, run) * factor / (double)cohort->counts[run->side];
    free(tallies);
    return true;
}

void note_unequal_sampling(struct profile *profile, uint64_t base_ns, uint64_t new_ns)
{
    const struct note note = {.kind = NOTE_CAVEAT,
                              .code = "sampling-rates-differ",
                              .advice =
                                  "Compare times with --metric cpu, or shares with --normalize."};
    if (base_ns > 0 && new_ns > 0 &&
        fabs((double)new_ns / (double)base_ns - 1) > INTERVAL_TOLERANCE &&
        !profile_find_note(profile, note.code))
        profile_note(profile, note,
                     "The base has a sample every %s and the new side every %s, so their counts "
                     "differ anyway.",
                     spell_duration(base_ns).text, spell_duration(new_ns).text);
}

static void note_unknown_spread(struct profile *shared)
{
    const struct note note = {
        .kind = NOTE_CAVEAT,
        .code = "spread-unknown",
        .advice = "Give five runs a side, so that a change can be told from their spread."};
    if (!profile_find_note(shared, note.code))
        profile_note(shared, note,
                     "With one run a side, measured times are compared exactly, although no two "
                     "runs take the same time.");
}

static void note_doubts(const struct survey *survey)
{
    const struct cohort *cohort = survey->cohort;
    if (cohort->metric.accuracy == ACCURACY_EXACT && survey->measurements.is_time &&
        cohort->members.count == SIDE_COUNT)
        note_unknown_spread(cohort->runs->shared);
    if (cohort->metric.accuracy == ACCURACY_SAMPLED && !survey->options->normalizes)
        note_unequal_sampling(cohort->runs->shared, cohort->members.items[0]->sample_interval_ns,
                              ARRAY_LAST(&cohort->members)->sample_interval_ns);
}

static size_t count_benchmarks(const struct runs *runs)
{
    return MIN_OF(runs->benchmarks.count, MIN_OF(runs->counts[SIDE_BASE], runs->counts[SIDE_NEW]));
}

bool compare_cohort(const struct cohort *cohort, const struct comparison_options *options,
                    struct comparison *comparison, struct error *error)
{
    size_t count = cohort->runs->shared->names.functions.count;
    *comparison = (struct comparison){.changes = calloc(count, sizeof *comparison->changes),
                                      .is_present = calloc(count, sizeof(bool))};
    struct survey survey = {cohort, options, comparison,
                            .self_sums = calloc(count, sizeof(double))};
    survey.measurements = (struct measurements){
        .function_count = count,
        .run_counts = {cohort->counts[SIDE_BASE], cohort->counts[SIDE_NEW]},
        .values = calloc(count, cohort->members.count * sizeof(uint64_t)),
        .self_sums = survey.self_sums,
        .is_time = strcmp(cohort->metric.unit, UNIT_NS) == 0,
        .threshold = options->threshold,
        .benchmark_count = count_benchmarks(cohort->runs),
    };
    bool ok = comparison->changes && comparison->is_present && survey.self_sums &&
              survey.measurements.values;
    for (enum side side = SIDE_BASE; ok && side < SIDE_COUNT; side++)
        ok = cohort_median_total(cohort, side, &comparison->totals[side]);
    for (size_t member = 0; ok && member < cohort->members.count; member++)
        ok = measure_run(&survey, member);
    if (ok) {
        survey.measurements.run_total = comparison->totals[SIDE_BASE];
        judge_changes(&survey.measurements, comparison->changes);
        note_doubts(&survey);
    }
    free(survey.measurements.values);
    free(survey.self_sums);
    return ok ? error_forward(error, &cohort->runs->shared->failure) : error_no_memory(error);
}

void comparison_free(struct comparison *comparison)
{
    free(comparison->changes);
    free(comparison->is_present);
}
