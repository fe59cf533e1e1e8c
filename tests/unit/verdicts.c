/* How often diff is right, over many seeded comparisons whose truth is known. */
#include <math.h>
#include <stdio.h>

#include "compare/app_measures.h"
#include "compare/comparison.h"
#include "tests/unit/support/profiles.h"
#include "tests/unit/support/test.h"

#define SLOWED_SHARE 0.08
#define SLOWDOWN 1.3
#define DRIFT 0.03

enum { SAMPLES = 20000, TRIALS = 100, MOST_RUNS = 5, SLOT_BITS = 16, SLOTS = 1 << SLOT_BITS };
enum { MOST_FALSE_ALARMS = TRIALS * 5 / 100, FEWEST_CATCHES = TRIALS * 9 / 10 };

enum fault { NO_FAULT, ADDS_SAMPLES, TAKES_SHARE, FAULT_COUNT };

struct simulation {
    struct runs runs;
    function_id slowed;
    node_id *slots[2]; /* stacks in proportion to their cost: as it was, and with the slowdown */
    uint64_t seed;
};

static double uniform(uint64_t *seed)
{
    return ((double)random_below(seed, UINT32_MAX) + 0.5) / UINT32_MAX;
}

static double normal(uint64_t *seed)
{
    double radius = sqrt(-2 * log(uniform(seed)));
    return radius * cos(2 * M_PI * uniform(seed));
}

/* Two real profiles, and one of thousands of functions whose costs follow Zipf's law. */
static struct profile *load_shape(int shape)
{
    static const char *const files[] = {"perfetto/darkroom.folded", "hprof/gallery-text.folded"};
    struct text folded = {0};
    struct error error = {0};
    if (shape < (int)COUNT_OF(files))
        load_testdata(files[shape], &folded);
    for (int i = 1; shape == COUNT_OF(files) && i <= 2000; i++)
        text_printf(&folded, "main;part%d;step%d;leaf%d %d\n", i % 7, i % 91, i, 1000000 / i);
    struct profile *profile = read_bytes(text_span(&folded), &(struct read_options){0}, &error);
    assert_ok(profile != NULL, &error);
    text_free(&folded);
    return profile;
}

/* The function whose share is nearest to the one wanted is given exactly that. */
static void fill_slots(struct simulation *simulation)
{
    const struct profile *profile = simulation->runs.shared;
    struct cost *costs = sum_functions(profile, 0);
    double total = (double)profile_total(profile, 0);
    for (function_id id = 1; id < profile->names.functions.count; id++)
        if (fabs((double)costs[id].self - SLOWED_SHARE * total) <
            fabs((double)costs[simulation->slowed].self - SLOWED_SHARE * total))
            simulation->slowed = id;
    double own = (double)costs[simulation->slowed].self;
    for (int is_slow = 0; is_slow <= 1; is_slow++) {
        double share = SLOWED_SHARE * (is_slow ? SLOWDOWN : 1);
        node_id *slots = simulation->slots[is_slow] = calloc(SLOTS, sizeof *slots);
        double reached = 0.5;
        size_t filled = 0;
        for (node_id node = 1; node < profile->tree.nodes.count; node++) {
            bool is_own = node_function(profile, node) == simulation->slowed;
            reached += (double)*node_weights(profile, node) * SLOTS / (1 - SLOWED_SHARE + share) *
                       (is_own ? share / own : (1 - SLOWED_SHARE) / (total - own));
            while (filled < (size_t)reached)
                slots[filled++] = node;
        }
    }
    free(costs);
}

static void begin(struct simulation *simulation, int shape, size_t run_count)
{
    struct runs *runs = &simulation->runs;
    struct profile *shared = runs->shared = load_shape(shape);
    size_t node_count = shared->tree.nodes.count;
    fill_slots(simulation);
    runs->functions = calloc(node_count, sizeof *runs->functions);
    runs->counts[SIDE_BASE] = runs->counts[SIDE_NEW] = run_count;
    ck_assert(ARRAY_PUSH(&runs->benchmarks, "") && ARRAY_EXTEND(&runs->list, 2 * run_count));
    for (size_t i = 0; i < runs->list.count; i++) {
        struct run *run = &runs->list.items[i];
        *run = (struct run){.benchmark = runs->benchmarks.items[0],
                            .side = i < run_count ? SIDE_BASE : SIDE_NEW,
                            .metrics = {shared->metrics[0]},
                            .sample_weights = {1},
                            .metric_count = 1};
        ck_assert(ARRAY_PUSH(&run->threads, *thread_at(shared, 0)) &&
                  ARRAY_EXTEND(&run->nodes, node_count) && ARRAY_EXTEND(&run->weights, node_count));
        for (node_id node = 1; node < node_count; node++) {
            run->nodes.items[node].node = node;
            runs->functions[node] = node_function(shared, node);
        }
    }
}

static void resample(struct simulation *simulation, enum fault fault, bool is_poisson)
{
    for (size_t i = 0; i < simulation->runs.list.count; i++) {
        struct run *run = &simulation->runs.list.items[i];
        bool is_slow = run->side == SIDE_NEW && fault != NO_FAULT;
        double count = SAMPLES;
        count *= is_slow && fault == ADDS_SAMPLES ? 1 + SLOWED_SHARE * (SLOWDOWN - 1) : 1;
        count *= simulation->runs.counts[SIDE_NEW] > 1 ? 1 + DRIFT * normal(&simulation->seed) : 1;
        count += is_poisson ? sqrt(count) * normal(&simulation->seed) : 0;
        memset(run->weights.items, 0, run->weights.count * sizeof(uint64_t));
        uint64_t bits = 0;
        for (int sample = 0; sample < (int)count; sample++, bits >>= SLOT_BITS) {
            if (sample % (64 / SLOT_BITS) == 0)
                bits = random_below(&simulation->seed, UINT64_MAX);
            run->weights.items[simulation->slots[is_slow][bits % SLOTS]]++;
        }
    }
}

/* Without a fault, whether anything is flagged; with one, whether it is caught. */
static bool raises_alarm(const struct simulation *simulation, enum fault fault,
                         struct comparison_options options)
{
    const struct runs *runs = &simulation->runs;
    struct error error = {0};
    struct run_group run_group;
    struct comparison comparison = {0};
    assert_ok(run_group_open(&run_group, runs, runs->benchmarks.items[0], &error) &&
                  run_group_choose_metric(&run_group, NULL, "", &error) &&
                  compare_run_group(&run_group, &options, &comparison, &error),
              &error);
    bool is_raised = comparison.changes[simulation->slowed].verdict == VERDICT_SLOWER;
    for (function_id id = 1; fault == NO_FAULT && id < runs->shared->names.functions.count; id++)
        is_raised |= comparison.changes[id].verdict <= VERDICT_FASTER;
    comparison_free(&comparison);
    run_group_close(&run_group);
    return is_raised;
}

static void run_trials(struct simulation *simulation, enum fault fault)
{
    static const struct comparison_options ways[] = {{OF_SELF, false, USUAL_THRESHOLD},
                                                     {OF_SELF, true, USUAL_THRESHOLD},
                                                     {OF_TOTAL, false, USUAL_THRESHOLD}};
    int alarms[COUNT_OF(ways)] = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        resample(simulation, fault, trial % 2 == 1);
        for (size_t way = 0; way < COUNT_OF(ways); way++)
            alarms[way] += raises_alarm(simulation, fault, ways[way]);
    }
    printf("# %zu functions, %zu runs, fault %d: alarms %d, normalized %d, total %d\n",
           simulation->runs.shared->names.functions.count - 1, simulation->runs.counts[SIDE_NEW],
           fault, alarms[0], alarms[1], alarms[2]);
    fflush(stdout);
    for (size_t way = 0; way < COUNT_OF(ways); way++)
        ck_assert(fault == NO_FAULT ? alarms[way] <= MOST_FALSE_ALARMS
                                    : alarms[way] >= FEWEST_CATCHES);
}

/* Scales the new runs, and says that they lost that share of their samples. */
static void scale_new_runs(struct simulation *simulation, double factor, double lost_share)
{
    for (size_t i = simulation->runs.counts[SIDE_BASE]; i < simulation->runs.list.count; i++) {
        struct run *run = &simulation->runs.list.items[i];
        run->samples = (struct sample_count){0};
        for (size_t node = 0; node < run->weights.count; node++) {
            double cost = (double)run->weights.items[node] * factor;
            run->weights.items[node] =
                (uint64_t)(cost * (1 - lost_share) + uniform(&simulation->seed));
            run->samples.kept += run->weights.items[node];
        }
        run->samples.lost = (uint64_t)((double)run->samples.kept * lost_share / (1 - lost_share));
    }
}

static enum verdict judge_whole_run(const struct simulation *simulation)
{
    const struct runs *runs = &simulation->runs;
    struct error error = {0};
    struct run_group run_group;
    struct change change = {0};
    assert_ok(run_group_open(&run_group, runs, runs->benchmarks.items[0], &error) &&
                  run_group_choose_metric(&run_group, NULL, "", &error) &&
                  compare_total(&run_group, USUAL_THRESHOLD, &change, &error),
              &error);
    run_group_close(&run_group);
    return change.verdict;
}

static void end(struct simulation *simulation)
{
    free(simulation->slots[0]);
    free(simulation->slots[1]);
    runs_free(&simulation->runs);
}

START_TEST(a_slowdown_of_everything_shows_in_the_whole_run)
{
    struct simulation simulation = {.seed = (uint64_t)_i};
    int false_alarms = 0;
    int catches = 0;
    begin(&simulation, 0, _i ? MOST_RUNS : 1);
    for (int trial = 0; trial < TRIALS; trial++) {
        resample(&simulation, NO_FAULT, true);
        false_alarms += judge_whole_run(&simulation) <= VERDICT_FASTER;
        scale_new_runs(&simulation, 1.15, 0);
        catches += judge_whole_run(&simulation) == VERDICT_SLOWER;
    }
    printf("# whole run: %d false alarms, %d slowdowns of 15%% caught\n", false_alarms, catches);
    fflush(stdout);
    ck_assert_int_le(false_alarms, MOST_FALSE_ALARMS);
    ck_assert_int_ge(catches, FEWEST_CATCHES);
    end(&simulation);
}
END_TEST

START_TEST(no_loss_makes_a_slower_run_faster_or_the_same)
{
    struct simulation simulation = {.seed = (uint64_t)_i};
    begin(&simulation, 0, _i ? MOST_RUNS : 1);
    for (int trial = 0; trial < TRIALS; trial++) {
        resample(&simulation, NO_FAULT, true);
        scale_new_runs(&simulation, 1.2, 0.02 + 0.9 * uniform(&simulation.seed));
        enum verdict verdict = judge_whole_run(&simulation);
        ck_assert(verdict == VERDICT_SLOWER || verdict == VERDICT_INCONCLUSIVE);
    }
    end(&simulation);
}
END_TEST

START_TEST(false_alarms_are_rare_and_regressions_are_caught)
{
    struct simulation simulation = {.seed = (uint64_t)_i};
    begin(&simulation, _i / 2, _i % 2 ? MOST_RUNS : 1);
    for (enum fault fault = NO_FAULT; fault < FAULT_COUNT; fault++)
        run_trials(&simulation, fault);
    end(&simulation);
}
END_TEST

enum { TIMED_FUNCTIONS = 200 };

/* Measured times: the small ones vary most, and all have a long tail. */
static bool timed_runs_raise_alarm(size_t run_count, double slowdown, uint64_t *seed)
{
    uint64_t values[TIMED_FUNCTIONS * 2 * MOST_RUNS];
    /* One run a side need only catch the main function, with 17% of the run; more runs, the next.
     */
    size_t slowed = run_count > 1;
    double self_sums[TIMED_FUNCTIONS] = {0};
    struct change changes[TIMED_FUNCTIONS];
    for (size_t run = 0; run < 2 * run_count; run++) {
        double speed = 1 + DRIFT * normal(seed);
        for (size_t id = 0; id < TIMED_FUNCTIONS; id++) {
            double ns = 1e8 / (double)(id + 1) * speed *
                        exp((0.02 + 0.3 * (double)id / TIMED_FUNCTIONS) * normal(seed)) *
                        (id == slowed && run >= run_count ? slowdown : 1);
            values[id * 2 * run_count + run] = (uint64_t)ns;
            self_sums[id] += ns;
        }
    }
    const struct measurements measurements = {.function_count = TIMED_FUNCTIONS,
                                              .run_counts = {run_count, run_count},
                                              .values = values,
                                              .self_sums = self_sums,
                                              .run_total = 588000000,
                                              .is_time = true,
                                              .threshold = USUAL_THRESHOLD,
                                              .benchmark_count = 1};
    judge_changes(&measurements, changes);
    bool is_raised = changes[slowed].verdict == VERDICT_SLOWER;
    for (size_t id = 0; slowdown == 1 && id < TIMED_FUNCTIONS; id++)
        is_raised |= changes[id].verdict <= VERDICT_FASTER;
    return is_raised;
}

START_TEST(measured_times_are_judged_by_their_spread)
{
    uint64_t seed = (uint64_t)_i;
    int false_alarms = 0;
    int catches = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        false_alarms += timed_runs_raise_alarm((size_t)_i, 1, &seed);
        catches += timed_runs_raise_alarm((size_t)_i, 2, &seed);
    }
    printf("# times, %d runs: %d false alarms, %d doublings caught\n", _i, false_alarms, catches);
    fflush(stdout);
    ck_assert_int_le(false_alarms, MOST_FALSE_ALARMS);
    ck_assert_int_ge(catches, FEWEST_CATCHES);
}
END_TEST

/* Of startups that vary by 6%, as a percentage of the trials. */
static double share_of_slower_startups(size_t run_count, double slowdown, uint64_t *seed)
{
    enum { STARTUP_TRIALS = 2000 };
    struct error error = {0};
    const struct runs runs = {.counts = {run_count, run_count}, .benchmarks.count = 1};
    const struct run_group run_group = {.runs = &runs};
    uint64_t slower_count = 0;
    for (int trial = 0; trial < STARTUP_TRIALS; trial++) {
        int64_t ns[SIDE_COUNT][MOST_RUNS];
        struct app_values values[SIDE_COUNT];
        for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++) {
            for (size_t i = 0; i < run_count; i++)
                ns[side][i] =
                    llround(2e8 * (side == SIDE_NEW ? slowdown : 1) * (1 + 0.06 * normal(seed)));
            values[side] = (struct app_values){.by_recording = {ns[side], run_count, 0}};
            ns_list_sort(&values[side].by_recording);
            values[side].value = ns_percentile(&values[side].by_recording, 50);
        }
        struct change change;
        ck_assert(compare_app_values(values, measure_find("startup.ttid", &error), &run_group,
                                     USUAL_THRESHOLD, &change));
        slower_count += change.verdict == VERDICT_SLOWER;
    }
    return percent_of(slower_count, STARTUP_TRIALS);
}

START_TEST(like_startups_pass_and_much_slower_ones_do_not)
{
    uint64_t seed = (uint64_t)_i;
    double false_alarms = share_of_slower_startups((size_t)_i, 1, &seed);
    double catches = share_of_slower_startups((size_t)_i, _i == 1 ? 1.6 : 1.44, &seed);
    printf("# startups, %d runs: %.1f%% false alarms, %.1f%% caught\n", _i, false_alarms, catches);
    fflush(stdout);
    ck_assert_double_le(false_alarms, 1.5);
    ck_assert_double_ge(catches, 90);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, false_alarms_are_rare_and_regressions_are_caught, 0, 6);
    tcase_add_loop_test(tests, a_slowdown_of_everything_shows_in_the_whole_run, 0, 2);
    tcase_add_loop_test(tests, no_loss_makes_a_slower_run_faster_or_the_same, 0, 2);
    tcase_add_loop_test(tests, measured_times_are_judged_by_their_spread, 1, MOST_RUNS + 1);
    tcase_add_loop_test(tests, like_startups_pass_and_much_slower_ones_do_not, 1, MOST_RUNS + 1);
}
