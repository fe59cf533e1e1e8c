/* Cuts time into periods at the start and end of each test, and replays the timeline to charge each
 * step and each lost sample to its period's test. */
#include "views/test_costs.h"

#include "base/binary_search.h"
#include "testrun/test_results.h"

/* From `start` until the next period, costs go to the entry `test`. */
struct period {
    uint64_t start;
    uint32_t test;
};

struct test_costs {
    const struct profile *profile;
    size_t metric, samples_metric;
    test_cost_list *costs;
    ARRAY(struct period) periods; /* the first starts at 0 */
    struct interner keys;         /* of the costs, from 1 */
    struct map pairs;             /* from a test and a function to a place in `weights`, from 1 */
    ARRAY(uint64_t) weights;
    bool ok;
};

struct test_interval {
    uint64_t start, end;
    size_t position; /* among the intervals, for ties */
    bool is_module;
    uint32_t test;
};

static uint32_t find_test(struct test_costs *test_costs, const char *module, const char *name)
{
    const uintptr_t key[] = {*module ? (uintptr_t)module : 0, *name ? (uintptr_t)name : 0};
    uint32_t number = interner_add(&test_costs->keys, INTERNER_KEY(key));
    test_costs->ok &=
        number != 0 &&
        (number <= test_costs->costs->count ||
         ARRAY_PUSH(test_costs->costs,
                    (struct test_cost){.module = module, .name = name, .outcome = ""}));
    return test_costs->ok ? number - 1 : 0;
}

static uint32_t count_run(struct test_costs *test_costs, const struct interval *run)
{
    const struct profile *profile = test_costs->profile;
    uint32_t test =
        find_test(test_costs, string_at(profile, run->detail), string_at(profile, run->name));
    struct test_cost *cost = &test_costs->costs->items[test];
    cost->is_cut_off |= (run->flags & INTERVAL_IS_UNFINISHED) != 0;
    if (run->name != 0) {
        const char *outcome = outcome_name(run->outcome);
        bool agrees = cost->runs++ == 0 || strcmp(cost->outcome, outcome) == 0;
        cost->outcome = agrees ? outcome : outcome_name(OUTCOME_MIXED);
        cost->duration += interval_length(run);
    }
    return test;
}

static int compare_test_intervals(const void *left, const void *right)
{
    const struct test_interval *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->position, b->position);
}

static int compare_periods(const void *a, const void *b)
{
    return COMPARE(((const struct period *)a)->start, ((const struct period *)b)->start);
}

/* A period goes to the latest test if that still runs, or else to the latest module if that
 * does. */
static void assign_periods(struct test_costs *test_costs,
                           const struct test_interval *test_intervals, size_t count)
{
    const struct test_interval *test = NULL;
    const struct test_interval *module = NULL;
    size_t next = 0;
    for (size_t i = 0; i < test_costs->periods.count; i++) {
        struct period *period = &test_costs->periods.items[i];
        for (; next < count && test_intervals[next].start <= period->start; next++)
            *(test_intervals[next].is_module ? &module : &test) = &test_intervals[next];
        if (test && period->start < test->end)
            period->test = test->test;
        else if (module && period->start < module->end)
            period->test = module->test;
    }
}

static void plan_periods(struct test_costs *test_costs, struct error *error)
{
    ARRAY(struct test_interval) test_intervals = {0};
    find_test(test_costs, "", "");
    test_costs->ok &= ARRAY_PUSH(&test_costs->periods, (struct period){0});
    struct interval_reader reader;
    struct interval run;
    intervals_open(&reader, &test_costs->profile->intervals, INTERVAL_TEST);
    while (test_costs->ok && intervals_next(&reader, &run)) {
        struct test_interval test_interval = {run.start, run.end, test_intervals.count,
                                              run.name == 0, count_run(test_costs, &run)};
        test_costs->ok &= ARRAY_PUSH(&test_intervals, test_interval) &&
                          ARRAY_PUSH(&test_costs->periods, (struct period){.start = run.start}) &&
                          ARRAY_PUSH(&test_costs->periods, (struct period){.start = run.end});
    }
    test_costs->ok &= intervals_close(&reader, error);
    ARRAY_SORT(&test_intervals, compare_test_intervals);
    ARRAY_SORT(&test_costs->periods, compare_periods);
    assign_periods(test_costs, test_intervals.items, test_intervals.count);
    ARRAY_FREE(&test_intervals);
}

static const struct period *find_period(const struct test_costs *test_costs, uint64_t time)
{
    return &test_costs->periods.items[COUNT_AT_OR_BEFORE(&test_costs->periods, start, time) - 1];
}

static void charge(struct test_costs *test_costs, uint32_t test, function_id function,
                   uint64_t weight)
{
    if (weight == 0)
        return;
    uint32_t place = map_get(&test_costs->pairs, map_pair(test, function));
    if (place == 0) {
        place = (uint32_t)test_costs->weights.count + 1;
        test_costs->ok &= ARRAY_PUSH(&test_costs->weights, 0) &&
                          map_put(&test_costs->pairs, map_pair(test, function), place);
    }
    if (!test_costs->ok)
        return;
    struct test_cost *cost = &test_costs->costs->items[test];
    uint64_t sum = test_costs->weights.items[place - 1] += weight;
    cost->weight += weight;
    if (sum > cost->hottest_weight) {
        cost->hottest = function;
        cost->hottest_weight = sum;
    }
}

static void charge_calls(struct test_costs *test_costs, uint32_t test, const struct step *step)
{
    node_id node = step->node;
    for (uint32_t i = 0; i < step->called; i++, node = node_at(test_costs->profile, node)->parent)
        charge(test_costs, test, node_function(test_costs->profile, node), 1);
}

/* A step that lasts into other periods is shared out in proportion to its time in each. */
static void charge_step(struct test_costs *test_costs, const struct step *step)
{
    const struct profile *profile = test_costs->profile;
    const struct timeline *timeline = &profile->timeline;
    const struct period *period = find_period(test_costs, step->time);
    function_id function = node_function(profile, step->node);
    uint64_t length = timeline->kind == TIMELINE_EXACT ? step->weights[timeline->length_metric] : 0;
    uint64_t weight = step->weights[test_costs->metric];
    uint64_t paid = 0;
    if (test_costs->samples_metric != NO_METRIC)
        test_costs->costs->items[period->test].kept += step->weights[test_costs->samples_metric];
    if (test_costs->metric == profile->calls_metric)
        charge_calls(test_costs, period->test, step);
    for (; period < &ARRAY_LAST(&test_costs->periods) && period[1].start - step->time < length;
         period++) {
        uint64_t due = (uint64_t)((long double)weight * (period[1].start - step->time) / length);
        charge(test_costs, period->test, function, due - paid);
        paid = due;
    }
    charge(test_costs, period->test, function, weight - paid);
}

static bool charge_timeline(struct test_costs *test_costs, struct error *error)
{
    struct replay replay;
    struct step step;
    replay_open(&replay, test_costs->profile);
    while (test_costs->ok && replay_next(&replay, &step))
        if (node_at(test_costs->profile, step.node)->depth > 0)
            charge_step(test_costs, &step);
    struct input losses;
    struct loss loss;
    spool_read(&test_costs->profile->timeline.losses, 0, &losses);
    while (timeline_next_loss(&losses, &loss))
        test_costs->costs->items[find_period(test_costs, loss.time)->test].lost += loss.count;
    bool ok = replay_close(&replay, error) && error_forward(error, &losses.failure);
    input_close(&losses);
    return ok;
}

bool test_costs_find(const struct profile *profile, size_t metric, test_cost_list *costs,
                     struct error *error)
{
    struct test_costs test_costs = {profile, metric, profile_find_metric(profile, METRIC_SAMPLES),
                                    costs, .ok = true};
    plan_periods(&test_costs, error);
    bool ok = test_costs.ok && charge_timeline(&test_costs, error);
    ARRAY_FREE(&test_costs.periods);
    ARRAY_FREE(&test_costs.weights);
    interner_free(&test_costs.keys);
    map_free(&test_costs.pairs);
    return test_costs.ok ? ok : error_no_memory(error);
}
