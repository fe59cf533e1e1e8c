/* Writes the budgets file of `check --init`. Traces of an app get limits on startup and frames, and
 * other runs get limits on their total and their costliest functions. Each limit is the measured
 * value plus headroom for noise. */
#include "compare/initial_budgets.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

#include "base/escape.h"
#include "compare/app_measures.h"
#include "compare/rules.h"
#include "compare/unfinished.h"

/* A function is worth a budget if it has this share of the cost of all named functions, and enough
 * samples. */
#define LEAST_SHARE 0.02
#define LEAST_SAMPLES 20
#define HEADROOM 0.10
#define TIME_HEADROOM 0.25
#define STANDARD_ERRORS 4
/* Repeated runs of one cold start have differed by a quarter. Frames get more room, the fewer they
 * are. */
#define APP_HEADROOM 0.20
#define FEW_RUNS_APP_HEADROOM 0.30
#define SINGLE_FRAME_HEADROOM 1.5

enum { MOST_BUDGETS = 10, RUNS_TO_SHOW_SPREAD = 3 };

struct initial_budgets {
    const struct run_group *run_group;
    uint64_t *self_sums; /* by function, over the new runs */
    uint32_t *groups;
    struct text *out;
    double named_cost; /* of the mean run */
};

/* A pattern for exactly that name. What XML cannot hold is left to a wildcard. */
static void add_pattern(struct text *out, const char *attribute, const char *name)
{
    struct text printable = {0};
    struct text pattern = {0};
    escape_printable(&printable, name);
    bool is_printable = span_is(text_span(&printable), name);
    for (const char *at = name; *at; at++) {
        if (!is_printable && (*at < ' ' || *at > '~')) {
            text_add_char(&pattern, '.');
            continue;
        }
        text_add(&pattern, strchr("\\.[(){*+?|^$", *at) ? "\\" : "");
        text_add_char(&pattern, *at);
    }
    text_printf(out, " %s=\"^", attribute);
    escape_xml(out, text_string(&pattern));
    text_add(out, "$\"");
    out->failed |= printable.failed || pattern.failed;
    text_free(&printable);
    text_free(&pattern);
}

static void end_element(const struct initial_budgets *initial_budgets)
{
    if (*initial_budgets->run_group->benchmark)
        add_pattern(initial_budgets->out, "benchmark", initial_budgets->run_group->benchmark);
    text_add(initial_budgets->out, "/>\n");
}

/* Counts of samples depend on how long the recording ran, so those get a share. */
static void add_limit(const struct initial_budgets *initial_budgets, const struct run_cost *cost,
                      double sample_weight)
{
    const struct metric *metric = &initial_budgets->run_group->metric;
    text_add(initial_budgets->out, " of=\"self\" metric=\"");
    escape_xml(initial_budgets->out, metric->name);
    if (sample_weight > 0) {
        double part = (double)cost->part;
        double most = part * (1 + HEADROOM) + STANDARD_ERRORS * sqrt(part * sample_weight);
        text_printf(initial_budgets->out, "\" max-share=\"%.0f%%\"",
                    fmin(ceil(100 * most / (double)cost->whole), 100));
    } else if (strcmp(metric->unit, UNIT_NS) == 0) {
        double amount = (double)cost->amount;
        double lumps = STANDARD_ERRORS * sqrt(amount * ASSUMED_LUMP * (double)cost->whole);
        text_printf(initial_budgets->out, "\" max=\"%.0fus\"",
                    ceil((amount * (1 + TIME_HEADROOM) + lumps) / 1000));
    } else {
        text_printf(initial_budgets->out, "\" max=\"%.0f\"",
                    ceil((double)cost->amount * (1 + HEADROOM)));
    }
}

/* Overloads and namesakes match one pattern, so they share its budget. */
static bool add_budget(struct initial_budgets *initial_budgets, const char *name)
{
    const struct run_group *run_group = initial_budgets->run_group;
    const struct profile *shared = run_group->runs->shared;
    for (node_id node = 1; node < shared->tree.nodes.count; node++) {
        function_id id = run_group->runs->functions[node];
        initial_budgets->groups[node] = function_at(shared, id)->name == name;
        if (initial_budgets->groups[node])
            initial_budgets->self_sums[id] = 0;
    }
    /* The runs themselves would not pass a limit on a time that is unknown. */
    if (find_unfinished_run(run_group, initial_budgets->groups, MATCHED))
        return true;
    struct run_cost cost;
    if (!find_self_cost(run_group, initial_budgets->groups, &cost))
        return false;
    double sample_weight = run_group_sample_weight(run_group, ARRAY_LAST(&run_group->members));
    if ((double)cost.part <=
        fmax(LEAST_SHARE * initial_budgets->named_cost, LEAST_SAMPLES * sample_weight))
        return true;
    text_add(initial_budgets->out, "  <budget");
    add_pattern(initial_budgets->out, "function", name);
    add_limit(initial_budgets, &cost, sample_weight);
    end_element(initial_budgets);
    return true;
}

/* Digits at the end of a word, as in "utf8", are part of it unless they are many. */
static bool has_number(const char *name)
{
    static const char digits[] = "0123456789";
    for (const char *at = name; *(at += strcspn(at, digits)); at += strspn(at, digits))
        if (at == name || !isalpha((unsigned char)at[-1]) || strspn(at, digits) > 3)
            return true;
    return false;
}

/* A number in a slice's name is mostly an id, an address or a count, and another in each run. */
static bool has_lasting_name(const struct function *function)
{
    return !function->is_unnamed &&
           (function->kind != FUNCTION_SLICE || !has_number(function->name));
}

/* The costliest function that has no budget yet. A name made of an address would not outlast the
 * next build. */
static function_id find_costliest(const struct initial_budgets *initial_budgets)
{
    const struct profile *shared = initial_budgets->run_group->runs->shared;
    function_id costliest = 0;
    for (function_id id = 1; id < shared->names.functions.count; id++)
        if (has_lasting_name(function_at(shared, id)) &&
            initial_budgets->self_sums[id] > initial_budgets->self_sums[costliest])
            costliest = id;
    return costliest;
}

static bool add_budgets(struct initial_budgets *initial_budgets)
{
    const struct run_group *run_group = initial_budgets->run_group;
    const struct profile *shared = run_group->runs->shared;
    for (size_t i = run_group->counts[SIDE_BASE]; i < run_group->members.count; i++) {
        run_group_weigh(run_group, run_group->members.items[i]);
        for (node_id node = 1; node < shared->tree.nodes.count; node++)
            initial_budgets->self_sums[run_group->runs->functions[node]] +=
                *node_weights(shared, node);
    }
    function_id id;
    for (id = 1; id < shared->names.functions.count; id++)
        if (!function_at(shared, id)->is_unnamed)
            initial_budgets->named_cost +=
                (double)initial_budgets->self_sums[id] / (double)run_group->counts[SIDE_NEW];
    bool ok = true;
    for (int count = 0; ok && count < MOST_BUDGETS && (id = find_costliest(initial_budgets));
         count++)
        ok = add_budget(initial_budgets, function_at(shared, id)->name);
    return ok;
}

/* Shares and single functions miss a slowdown that is spread over everything. The total is a time
 * where there is one, so that it outlasts a change of the sampling rate. */
static bool add_total(const struct initial_budgets *initial_budgets, const struct run_group *timed)
{
    const struct run *newest = ARRAY_LAST(&timed->members);
    struct run_group new_side = *timed;
    new_side.members.items += timed->counts[SIDE_BASE];
    new_side.members.count = timed->counts[SIDE_NEW];
    new_side.counts[SIDE_BASE] = 0;
    uint64_t median;
    if (!run_group_median_total(&new_side, SIDE_NEW, &median))
        return false;
    if (median == 0)
        return true;
    bool is_time = strcmp(timed->metric.unit, UNIT_NS) == 0;
    double sample_weight = run_group_sample_weight(timed, newest);
    bool hides_spread =
        is_time && sample_weight == 0 && new_side.members.count < RUNS_TO_SHOW_SPREAD;
    double most = (double)median + fmax((hides_spread ? TIME_HEADROOM : HEADROOM) * (double)median,
                                        STANDARD_ERRORS * sqrt((double)median * sample_weight));
    text_add(initial_budgets->out,
             "  <budget name=\"the whole run\" measure=\"" MEASURE_TOTAL "\" metric=\"");
    escape_xml(initial_budgets->out, timed->metric.name);
    text_printf(initial_budgets->out, "\" max=\"%.0f%s\"", ceil(is_time ? most / 1000 : most),
                is_time ? "us" : "");
    end_element(initial_budgets);
    return true;
}

static void add_quality(const struct initial_budgets *initial_budgets)
{
    const struct run_group *run_group = initial_budgets->run_group;
    uint64_t fewest = UINT64_MAX;
    double most_lost = 0;
    for (size_t i = 0; i < run_group->members.count; i++) {
        struct sample_count samples = run_group->members.items[i]->samples;
        double share = (double)samples.lost / fmax((double)samples_taken(&samples), 1);
        fewest = MIN_OF(fewest, samples.kept);
        most_lost = fmax(most_lost, samples.has_loss_of_unknown_size ? INFINITY : share);
    }
    bool limits_loss = isfinite(most_lost) && !runs_lack_input(run_group->runs);
    if (!limits_loss || most_lost > USUAL_LOSS_TOLERANCE)
        text_add(initial_budgets->out,
                 "  <!-- These limits come from runs that lost data. Record again, and "
                 "write them anew. -->\n");
    text_add(initial_budgets->out, "  <quality");
    if (fewest > 0 || !limits_loss)
        text_printf(initial_budgets->out, " min-samples=\"%" PRIu64 "\"", fewest / 2);
    if (limits_loss)
        text_printf(initial_budgets->out, " max-loss=\"%.0f%%\"",
                    fmin(ceil(100 * most_lost) + 1, 100));
    end_element(initial_budgets);
}

/* The limit is never below what a run has been seen to reach. */
static double find_app_limit(const struct measure *measure, const struct app_values *values)
{
    double count = (double)values->by_recording.count;
    double value = (double)values->value;
    double headroom = count < RUNS_TO_SHOW_SPREAD ? FEW_RUNS_APP_HEADROOM : APP_HEADROOM;
    if (measure->percent > 0)
        headroom += SINGLE_FRAME_HEADROOM / sqrt((double)values->frame_count / count);
    double room = measure->kind == MEASURES_FRAME_OVERRUN
                      ? headroom * (fmax(value, 0) + FRAME_PERIOD_NS)
                  : measure->kind == MEASURES_JANKY_FRAMES
                      ? headroom * value + STANDARD_ERRORS * sqrt(value + 1)
                      : headroom * value;
    return fmax(value + room, (double)ARRAY_LAST(&values->by_recording));
}

static void add_app_budget(const struct initial_budgets *initial_budgets,
                           const struct measure *measure, const struct app_values *values)
{
    const struct run_group *run_group = initial_budgets->run_group;
    const char *app = ARRAY_LAST(&run_group->members)->record.app.name;
    struct text *out = initial_budgets->out;
    bool is_time = measure->kind != MEASURES_JANKY_FRAMES;
    text_printf(out, "  <budget measure=\"%s\" max=\"%lld%s\"", measure->name,
                llround(ceil(find_app_limit(measure, values) / (is_time ? 1e6 : 1))),
                is_time ? "ms" : "");
    if (run_group->runs->counts[SIDE_BASE] > 0)
        text_printf(out, " max-growth=\"%d%%\"", measure_is_of_startup(measure) ? 5 : 10);
    if (*app) {
        text_add(out, " process=\"");
        escape_xml(out, app);
        text_add(out, "\"");
    }
    end_element(initial_budgets);
}

/* The highest percentiles rest on a frame or two. Beside samples, frames are mostly incidental. */
static bool add_app_budgets(const struct initial_budgets *initial_budgets)
{
    const struct run_group *run_group = initial_budgets->run_group;
    bool ok = true;
    for (size_t i = 0; ok && measure_at(i); i++) {
        const struct measure *measure = measure_at(i);
        if (!measure_is_of_app(measure) || measure->percent > 90 ||
            !(measure_is_of_startup(measure) || run_group_is_about_app(run_group)))
            continue;
        struct app_values values;
        ok = app_values_read(&values, measure, run_group, SIDE_NEW);
        if (ok && !values.lacking)
            add_app_budget(initial_budgets, measure, &values);
        ARRAY_FREE(&values.by_recording);
    }
    return ok;
}

/* Where other benchmarks are about an app, the growth budgets apply to this benchmark alone. */
static void add_growth_budgets(const struct initial_budgets *initial_budgets)
{
    bool has_base = initial_budgets->run_group->runs->counts[SIDE_BASE] > 0;
    struct text *out = initial_budgets->out;
    text_add(out, has_base ? "" : "  <!-- Once there are base runs to compare with:\n");
    text_add(out,
             "  <budget name=\"the whole run does not grow\" measure=\"total\" max-growth=\"5%\"");
    end_element(initial_budgets);
    text_add(out,
             "  <budget name=\"no function grows\" function=\".\" of=\"self\" max-growth=\"10%\"");
    end_element(initial_budgets);
    text_add(out, has_base ? "" : "  -->\n");
}

/* The slices of a system trace are mostly waits, the harness's and the system's, so an app's traces
 * get only its measures. `*has_app` is then set. */
static bool add_run_group(const struct check_request *request, struct run_group *run_group,
                          struct text *out, bool *has_app, struct error *error)
{
    const struct profile *shared = request->runs->shared;
    size_t size = out->size;
    if (!add_app_budgets(&(struct initial_budgets){run_group, .out = out}))
        return error_no_memory(error);
    *has_app = out->size > size && run_group_is_about_app(run_group);
    if (*has_app)
        return true;
    if (!run_group_choose_metric(run_group, request->metric, "", error))
        return false;
    struct initial_budgets initial_budgets = {
        run_group, calloc(shared->names.functions.count, sizeof(uint64_t)),
        calloc(shared->tree.nodes.count, sizeof(uint32_t)), .out = out};
    struct run_group timed = *run_group;
    if (!request->metric)
        run_group_prefer_time(&timed);
    bool ok = initial_budgets.self_sums && initial_budgets.groups &&
              add_total(&initial_budgets, &timed) && add_budgets(&initial_budgets);
    add_quality(&initial_budgets);
    free(initial_budgets.self_sums);
    free(initial_budgets.groups);
    return ok || error_no_memory(error);
}

bool initial_budgets_format(const struct check_request *request, struct text *out,
                            struct error *error)
{
    const struct runs *runs = request->runs;
    text_add(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                  "<!-- The format is described in tracemill-budgets(5). -->\n"
                  "<budgets version=\"1\">\n");
    string_list others = {0}; /* the benchmarks that are not about an app */
    bool has_any_app = false;
    bool ok = true;
    for (size_t i = 0; ok && i < runs->benchmarks.count; i++) {
        struct run_group run_group;
        bool has_app = false;
        ok = run_group_open(&run_group, runs, runs->benchmarks.items[i], error) &&
             (run_group.counts[SIDE_NEW] == 0 ||
              (add_run_group(request, &run_group, out, &has_app, error) &&
               (has_app || ARRAY_PUSH(&others, run_group.benchmark) || error_no_memory(error))));
        has_any_app |= has_app;
        run_group_close(&run_group);
    }
    bool has_base = runs->counts[SIDE_BASE] > 0;
    bool is_apart = has_any_app && has_base;
    for (size_t i = 0; i < (is_apart ? others.count : MIN_OF(others.count, 1)); i++) {
        const struct run_group named = {runs, .benchmark = is_apart ? others.items[i] : ""};
        add_growth_budgets(&(struct initial_budgets){&named, .out = out});
    }
    if (has_any_app && !has_base)
        text_add(out, "  <!-- Once there are base runs to compare with, give each measure "
                      "max-growth=\"5%\" too. -->\n");
    ARRAY_FREE(&others);
    text_add(out, "</budgets>\n");
    return ok && (!out->failed || error_no_memory(error));
}
