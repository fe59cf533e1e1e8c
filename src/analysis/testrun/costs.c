#include "analysis/testrun/costs.h"

#include "analysis/testrun/catalog.h"
#include "base/by_address.h"

/* From `start` until the next one, this entry of the costs pays. */
struct period {
    uint64_t start;
    uint32_t payer;
};

struct ledger {
    const struct profile *profile;
    size_t metric, samples_metric;
    test_cost_list *costs;
    ARRAY(struct period) periods; /* the first starts at 0 */
    struct interner keys;         /* of the costs, from 1 */
    struct map pairs;             /* from a payer and a function to a place in `weights`, from 1 */
    ARRAY(uint64_t) weights;
    bool ok;
};

struct booking {
    const struct mark *mark;
    uint32_t payer;
};

static uint32_t find_payer(struct ledger *ledger, const char *module, const char *name)
{
    const uintptr_t key[] = {*module ? (uintptr_t)module : 0, *name ? (uintptr_t)name : 0};
    uint32_t number = interner_add(&ledger->keys, INTERNER_KEY(key));
    ledger->ok &= number != 0 &&
                  (number <= ledger->costs->count ||
                   ARRAY_PUSH(ledger->costs,
                              (struct test_cost){.module = module, .name = name, .outcome = ""}));
    return ledger->ok ? number - 1 : 0;
}

static uint32_t book(struct ledger *ledger, const struct mark *mark)
{
    uint32_t payer = find_payer(ledger, mark->module, mark->name);
    struct test_cost *cost = &ledger->costs->items[payer];
    cost->is_cut_off |= mark->is_unfinished;
    if (*mark->name) {
        bool agrees = cost->runs++ == 0 || cost->outcome == mark->outcome;
        cost->outcome = agrees ? mark->outcome : outcome_name(OUTCOME_MIXED);
        cost->duration += mark->end - mark->start;
    }
    return payer;
}

static int compare_bookings(const void *left, const void *right)
{
    const struct mark *a = ((const struct booking *)left)->mark;
    const struct mark *b = ((const struct booking *)right)->mark;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a, b);
}

static int compare_periods(const void *a, const void *b)
{
    return COMPARE(((const struct period *)a)->start, ((const struct period *)b)->start);
}

/* A period goes to the latest test if that still runs, or else likewise to the latest module. */
static void assign_periods(struct ledger *ledger, const struct booking *bookings, size_t count)
{
    const struct booking *test = NULL;
    const struct booking *module = NULL;
    size_t next = 0;
    for (size_t i = 0; i < ledger->periods.count; i++) {
        struct period *period = &ledger->periods.items[i];
        for (; next < count && bookings[next].mark->start <= period->start; next++)
            *(*bookings[next].mark->name ? &test : &module) = &bookings[next];
        if (test && period->start < test->mark->end)
            period->payer = test->payer;
        else if (module && period->start < module->mark->end)
            period->payer = module->payer;
    }
}

static void plan_periods(struct ledger *ledger)
{
    ARRAY(struct booking) bookings = {0};
    find_payer(ledger, "", "");
    ledger->ok &= ARRAY_PUSH(&ledger->periods, (struct period){0});
    for (size_t i = 0; ledger->ok && i < ledger->profile->marks.count; i++) {
        const struct mark *mark = &ledger->profile->marks.items[i];
        if (mark->kind != MARK_TEST)
            continue;
        struct booking booking = {mark, book(ledger, mark)};
        ledger->ok &= ARRAY_PUSH(&bookings, booking) &&
                      ARRAY_PUSH(&ledger->periods, (struct period){.start = mark->start}) &&
                      ARRAY_PUSH(&ledger->periods, (struct period){.start = mark->end});
    }
    ARRAY_SORT(&bookings, compare_bookings);
    ARRAY_SORT(&ledger->periods, compare_periods);
    assign_periods(ledger, bookings.items, bookings.count);
    ARRAY_FREE(&bookings);
}

static const struct period *find_period(const struct ledger *ledger, uint64_t time)
{
    return &ledger->periods.items[COUNT_AT_OR_BEFORE(&ledger->periods, start, time) - 1];
}

static void charge(struct ledger *ledger, uint32_t payer, function_id function, uint64_t weight)
{
    if (weight == 0)
        return;
    uint32_t place = map_get(&ledger->pairs, map_pair(payer, function));
    if (place == 0) {
        place = (uint32_t)ledger->weights.count + 1;
        ledger->ok &= ARRAY_PUSH(&ledger->weights, 0) &&
                      map_put(&ledger->pairs, map_pair(payer, function), place);
    }
    if (!ledger->ok)
        return;
    struct test_cost *cost = &ledger->costs->items[payer];
    uint64_t sum = ledger->weights.items[place - 1] += weight;
    cost->weight += weight;
    if (sum > cost->hottest_weight) {
        cost->hottest = function;
        cost->hottest_weight = sum;
    }
}

static void charge_calls(struct ledger *ledger, uint32_t payer, const struct step *step)
{
    node_id node = step->node;
    for (uint32_t i = 0; i < step->called; i++, node = node_at(ledger->profile, node)->parent)
        charge(ledger, payer, node_function(ledger->profile, node), 1);
}

/* A step that lasts into other periods is shared out in proportion to its time in each. */
static void charge_step(struct ledger *ledger, const struct step *step)
{
    const struct profile *profile = ledger->profile;
    const struct timeline *timeline = &profile->timeline;
    const struct period *period = find_period(ledger, step->time);
    function_id function = node_function(profile, step->node);
    uint64_t length = timeline->kind == TIMELINE_EXACT ? step->weights[timeline->length_metric] : 0;
    uint64_t weight = step->weights[ledger->metric];
    uint64_t paid = 0;
    if (ledger->samples_metric != NO_METRIC)
        ledger->costs->items[period->payer].kept += step->weights[ledger->samples_metric];
    if (ledger->metric == profile->calls_metric)
        charge_calls(ledger, period->payer, step);
    for (; period < &ARRAY_LAST(&ledger->periods) && period[1].start - step->time < length;
         period++) {
        uint64_t due = (uint64_t)((long double)weight * (period[1].start - step->time) / length);
        charge(ledger, period->payer, function, due - paid);
        paid = due;
    }
    charge(ledger, period->payer, function, weight - paid);
}

static bool charge_timeline(struct ledger *ledger, struct error *error)
{
    struct replay replay;
    struct step step;
    replay_open(&replay, ledger->profile);
    while (ledger->ok && replay_next(&replay, &step))
        if (node_at(ledger->profile, step.node)->depth > 0)
            charge_step(ledger, &step);
    struct input losses;
    struct loss loss;
    spool_read(&ledger->profile->timeline.losses, 0, &losses);
    while (timeline_next_loss(&losses, &loss))
        ledger->costs->items[find_period(ledger, loss.time)->payer].lost += loss.count;
    bool ok = replay_close(&replay, error) && error_forward(error, &losses.failure);
    input_close(&losses);
    return ok;
}

bool test_costs_find(const struct profile *profile, size_t metric, test_cost_list *costs,
                     struct error *error)
{
    struct ledger ledger = {profile, metric, profile_find_metric(profile, METRIC_SAMPLES), costs,
                            .ok = true};
    plan_periods(&ledger);
    bool ok = ledger.ok && charge_timeline(&ledger, error);
    ARRAY_FREE(&ledger.periods);
    ARRAY_FREE(&ledger.weights);
    interner_free(&ledger.keys);
    map_free(&ledger.pairs);
    return ledger.ok ? ok : error_no_memory(error);
}
