/* Selects the runs of one benchmark, and chooses a metric that they all have. A run is weighed by
 * writing its weights into the shared call tree, so that the sums of src/aggregate work on one run
 * at a time. */
#include "compare/run_group.h"

#include <math.h>

#include "android/processes.h"
#include "base/text.h"
#include "compare/verdict.h"

bool run_group_open(struct run_group *run_group, const struct runs *runs, const char *benchmark,
                    struct error *error)
{
    *run_group = (struct run_group){
        .runs = runs, .benchmark = benchmark, .tolerance.share = USUAL_LOSS_TOLERANCE};
    for (size_t i = 0; i < runs->list.count; i++) {
        const struct run *run = &runs->list.items[i];
        if (run->benchmark != benchmark)
            continue;
        /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
        if (!ARRAY_PUSH(&run_group->members, run))
            return error_no_memory(error);
        run_group->counts[run->side]++;
    }
    return true;
}

void run_group_close(struct run_group *run_group)
{
    ARRAY_FREE(&run_group->members);
}

bool run_group_is_about_app(const struct run_group *run_group)
{
    bool has_app = false;
    for (size_t i = 0; i < run_group->members.count; i++) {
        if (!run_group->members.items[i]->has_only_slices)
            return false;
        has_app |= run_group->members.items[i]->record.app.name != NULL;
    }
    return has_app;
}

static void note_other_processes(struct profile *shared)
{
    const struct note note = {.kind = NOTE_CAVEAT,
                              .code = OTHER_PROCESSES_CODE,
                              .advice = "Choose others with --process."};
    if (!profile_find_note(shared, note.code))
        profile_note(shared, note,
                     "Only the app's slices are compared, and not those of the system or the "
                     "test's harness.");
}

void run_group_keep_to_app(struct run_group *run_group)
{
    run_group->keeps_to_app = !run_group->runs->has_chosen_tasks &&
                              task_filter_is_empty(&run_group->tasks) &&
                              run_group_is_about_app(run_group);
    if (run_group->keeps_to_app)
        note_other_processes(run_group->runs->shared);
}

static size_t find_metric(const struct run *run, const struct metric *metric)
{
    for (size_t i = 0; i < run->metric_count; i++)
        if (run->metrics[i].name == metric->name && run->metrics[i].unit == metric->unit)
            return i;
    return NO_METRIC;
}

/* Also lowers the metric's accuracy to that of the least accurate run. */
static bool is_common(const struct run_group *run_group, struct metric *metric)
{
    for (size_t i = 0; i < run_group->members.count; i++) {
        const struct run *run = run_group->members.items[i];
        size_t same = find_metric(run, metric);
        if (same == NO_METRIC)
            return false;
        metric->accuracy = MAX_OF(metric->accuracy, run->metrics[same].accuracy);
    }
    return true;
}

static bool refuse_metric(const char *name, const struct metric *common, size_t count,
                          struct error *error)
{
    if (count == 0)
        return error_set(error, ERROR_USAGE,
                         "the runs have no metric in common; 'tracemill info' lists those of each");
    struct text known = {0};
    for (size_t i = 0; i < count; i++)
        text_printf(&known, "%s%s", i ? ", " : "", common[i].name);
    error_record(error, ERROR_USAGE, "there is no metric '%s' in every run; they all have %s", name,
                 text_string(&known));
    text_free(&known);
    return false;
}

bool run_group_choose_metric(struct run_group *run_group, const char *name, const char *unit,
                             struct error *error)
{
    const struct run *newest = ARRAY_LAST(&run_group->members);
    struct metric common[LIMIT_METRICS];
    size_t count = 0;
    for (size_t i = 0; i < newest->metric_count; i++) {
        common[count] = newest->metrics[i];
        count += is_common(run_group, &common[count]);
    }
    for (size_t i = 0; i < count; i++) {
        if (name ? strcmp(common[i].name, name) == 0 : strcmp(common[i].unit, unit) == 0) {
            run_group->metric = common[i];
            return true;
        }
    }
    if (name || count == 0)
        return refuse_metric(name, common, count, error);
    run_group->metric = common[0];
    return true;
}

/* The ratio of the run's sampling interval to the first run's. It is 1 if either is unknown. */
static double interval_ratio(const struct run_group *run_group, const struct run *run)
{
    return sampling_ratio(run->sample_interval_ns, run_group->members.items[0]->sample_interval_ns);
}

const struct run *run_group_find_other_rate(const struct run_group *run_group)
{
    for (size_t i = 1; i < run_group->members.count; i++)
        if (interval_ratio(run_group, run_group->members.items[i]) != 1)
            return run_group->members.items[i];
    return NULL;
}

static bool counts_samples(const struct run_group *run_group)
{
    return strcmp(run_group->metric.name, METRIC_SAMPLES) == 0;
}

void run_group_prefer_time(struct run_group *run_group)
{
    const struct run *newest = ARRAY_LAST(&run_group->members);
    for (size_t i = 0; counts_samples(run_group) && i < newest->metric_count; i++) {
        struct metric metric = newest->metrics[i];
        if (strcmp(metric.unit, UNIT_NS) == 0 && is_common(run_group, &metric))
            run_group->metric = metric;
    }
}

double run_group_rate_factor(const struct run_group *run_group, const struct run *run)
{
    return counts_samples(run_group) ? interval_ratio(run_group, run) : 1;
}

double run_group_sample_weight(const struct run_group *run_group, const struct run *run)
{
    return run->sample_weights[find_metric(run, &run_group->metric)];
}

/* A run may not say which app it is about, as a baseline of 1.0.0 does not. It then goes by the
 * apps of the other runs, and keeps every process if one of those has no name. */
static bool is_of_others_app(const struct run_group *run_group, const struct thread *thread)
{
    for (size_t i = 0; i < run_group->members.count; i++) {
        const char *name = run_group->members.items[i]->record.app.name;
        if (name && (!*name || process_name_fits(thread->process, name)))
            return true;
    }
    return false;
}

static bool is_of_app(const struct run *run, const struct thread *thread)
{
    const struct android_app *app = &run->record.app;
    const struct thread *main_thread = &run->threads.items[app->main_thread];
    return app->name && ((*app->name && process_name_fits(thread->process, app->name)) ||
                         (main_thread->pid > 0 && thread->pid == main_thread->pid &&
                          thread->recording == main_thread->recording));
}

bool run_group_chooses_node(const struct run_group *run_group, const struct run *run, size_t index)
{
    const struct thread *thread = &run->threads.items[run->nodes.items[index].thread];
    return task_is_chosen(&run_group->tasks, thread) &&
           (!run_group->keeps_to_app ||
            (run->record.app.name ? is_of_app(run, thread) : is_of_others_app(run_group, thread)));
}

uint64_t run_group_weigh(const struct run_group *run_group, const struct run *run)
{
    const struct profile *shared = run_group->runs->shared;
    size_t metric = find_metric(run, &run_group->metric);
    uint64_t sum = 0;
    memset(node_weights(shared, 0), 0, shared->tree.nodes.count * sizeof(uint64_t));
    for (size_t i = 1; i < run->nodes.count; i++) {
        uint64_t weight = run->weights.items[i * run->metric_count + metric];
        if (weight > 0 && run_group_chooses_node(run_group, run, i)) {
            *node_weights(shared, run->nodes.items[i].node) += weight;
            sum += weight;
        }
    }
    return sum;
}

bool run_group_median_total(const struct run_group *run_group, enum side side, uint64_t *total)
{
    size_t first = side == SIDE_NEW ? run_group->counts[SIDE_BASE] : 0;
    uint64_t *totals = calloc(run_group->counts[side], sizeof *totals);
    if (!totals)
        return false;
    for (size_t i = 0; i < run_group->counts[side]; i++) {
        const struct run *run = run_group->members.items[first + i];
        double factor = run_group_rate_factor(run_group, run);
        totals[i] = run_group_weigh(run_group, run);
        if (factor != 1)
            totals[i] = (uint64_t)round((double)totals[i] * factor);
    }
    *total = sort_for_median(totals, run_group->counts[side]);
    free(totals);
    return true;
}

bool run_group_has_group(const struct run_group *run_group, const uint32_t *groups)
{
    for (size_t member = run_group->counts[SIDE_BASE]; member < run_group->members.count;
         member++) {
        const struct run *run = run_group->members.items[member];
        for (size_t i = 1; i < run->nodes.count; i++)
            if (groups[run->nodes.items[i].node] != 0 && run_group_chooses_node(run_group, run, i))
                return true;
    }
    return false;
}

bool run_group_has_only_instants(const struct run_group *run_group, const uint32_t *groups)
{
    const struct profile *shared = run_group->runs->shared;
    struct run_group timed = *run_group;
    struct error ignored = {0};
    for (node_id node = 1; node < shared->tree.nodes.count; node++)
        if (groups[node] &&
            function_at(shared, run_group->runs->functions[node])->kind != FUNCTION_SLICE)
            return false;
    bool has_length = !run_group_choose_metric(&timed, METRIC_WALL, "", &ignored);
    for (size_t i = run_group->counts[SIDE_BASE]; !has_length && i < run_group->members.count;
         i++) {
        run_group_weigh(&timed, run_group->members.items[i]);
        /* A callee's node comes after its caller's. */
        for (node_id node = (node_id)shared->tree.nodes.count - 1; node > 0; node--) {
            has_length |= groups[node] && *node_weights(shared, node) > 0;
            *node_weights(shared, node_at(shared, node)->parent) += *node_weights(shared, node);
        }
    }
    return !has_length;
}
