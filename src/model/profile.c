/* Creates and frees a profile, and manages its metrics, threads, recordings, facts and log. Weights
 * are stored node by node, so a new metric widens the row of every node. */
#include "model/profile.h"

#include "base/text.h"

struct profile *profile_new(const char *path, const char *format)
{
    struct profile *profile = calloc(1, sizeof *profile);
    if (!profile)
        return NULL;
    const char *none = profile_copy(profile, NULL);
    profile->calls_metric = NO_METRIC;
    profile->timeline.unit = UNIT_NS;
    profile->suggested_config = none;
    struct recording first = {
        .path = profile_copy(profile, path), .format = profile_copy(profile, format), .count = 1};
    struct thread nobody = {.pid = NO_TASK_ID, .tid = NO_TASK_ID, .process = none, .name = none};
    if (names_init(profile) && ARRAY_PUSH(&profile->recordings, first) &&
        ARRAY_PUSH(&profile->threads, nobody) && tree_restart(profile))
        return profile;
    profile_free(profile);
    return NULL;
}

void profile_free(struct profile *profile)
{
    if (!profile)
        return;
    names_free(&profile->names);
    tree_free(&profile->tree);
    timeline_free(&profile->timeline);
    free(profile->threads.items);
    free(profile->recordings.items);
    free(profile->code.blocks.items);
    free(profile->code.instructions.items);
    free(profile->code.functions.items);
    free(profile->notes.items);
    free(profile->facts.items);
    free(profile->log.items);
    map_free(&profile->packages);
    interval_store_free(&profile->intervals);
    free(profile);
}

/* Makes room for one more weight in each node. */
static bool widen_weights(struct call_tree *tree, size_t width)
{
    if (!ARRAY_EXTEND(&tree->weights, tree->nodes.count * (width + 1)))
        return false;
    for (size_t node = tree->nodes.count; node-- > 0;) {
        uint64_t *wider = &tree->weights.items[node * (width + 1)];
        memmove(wider, &tree->weights.items[node * width], width * sizeof *wider);
        wider[width] = 0;
    }
    return true;
}

size_t profile_add_metric(struct profile *profile, struct metric metric)
{
    size_t known = profile_find_metric(profile, metric.name);
    if (known != NO_METRIC)
        return known;
    if (profile->metric_count == LIMIT_METRICS) {
        error_record(&profile->failure, ERROR_INPUT,
                     "there are more than %u metrics, which is the limit", LIMIT_METRICS);
        return 0;
    }
    if (!profile_check(profile, widen_weights(&profile->tree, profile->metric_count)))
        return 0;
    metric.name = profile_copy(profile, metric.name);
    metric.unit = profile_copy(profile, metric.unit);
    if (strcmp(metric.name, METRIC_CALLS) == 0)
        profile->calls_metric = profile->metric_count;
    profile->metrics[profile->metric_count] = metric;
    return profile->metric_count++;
}

size_t profile_find_metric(const struct profile *profile, const char *name)
{
    for (size_t metric = 0; metric < profile->metric_count; metric++)
        if (strcmp(profile->metrics[metric].name, name) == 0)
            return metric;
    return NO_METRIC;
}

bool profile_choose_metric(const struct profile *profile, const char *name, size_t *metric,
                           struct error *error)
{
    *metric = name ? profile_find_metric(profile, name) : 0;
    if (*metric != NO_METRIC)
        return true;
    struct text known = {0};
    for (size_t i = 0; i < profile->metric_count; i++)
        text_printf(&known, "%s%s", i ? ", " : "", profile->metrics[i].name);
    error_record(error, ERROR_USAGE, "this input has no metric '%s'; it has %s", name,
                 text_string(&known));
    text_free(&known);
    return false;
}

static size_t either_metric(const struct profile *profile, const char *first, const char *second)
{
    size_t metric = profile_find_metric(profile, first);
    return metric != NO_METRIC ? metric : profile_find_metric(profile, second);
}

size_t profile_cpu_metric(const struct profile *profile)
{
    return either_metric(profile, METRIC_CPU, METRIC_CYCLES);
}

size_t profile_wall_metric(const struct profile *profile)
{
    return either_metric(profile, METRIC_WALL, METRIC_ELAPSED);
}

uint64_t profile_total(const struct profile *profile, size_t metric)
{
    uint64_t total = 0;
    for (node_id node = 1; node < profile->tree.nodes.count; node++)
        total += node_weights(profile, node)[metric];
    return total;
}

thread_id profile_add_thread(struct profile *profile, int64_t pid, int64_t tid)
{
    if (!profile_check(profile, ARRAY_RESERVE(&profile->threads, profile->threads.count + 1)))
        return 0;
    thread_id id = (thread_id)profile->threads.count++;
    const char *none = profile_copy(profile, NULL);
    *thread_at(profile, id) = (struct thread){.pid = pid,
                                              .tid = tid,
                                              .process = none,
                                              .name = none,
                                              .recording = (uint32_t)profile->recordings.count - 1,
                                              .root = tree_add_root(profile, id)};
    return id;
}

void profile_add_recording(struct profile *profile)
{
    const struct recording *before = latest_recording(profile);
    struct recording next = {.path = before->path,
                             .format = before->format,
                             .count = 1,
                             .start = before->end,
                             .end = before->end};
    profile_check(profile, ARRAY_PUSH(&profile->recordings, next));
}

uint64_t profile_recording_count(const struct profile *profile)
{
    uint64_t count = 0;
    for (size_t i = 0; i < profile->recordings.count; i++)
        count += profile->recordings.items[i].count;
    return count;
}

void profile_add_fact(struct profile *profile, const char *label, const char *format, ...)
{
    struct text value = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&value, format, arguments);
    va_end(arguments);
    struct fact fact = {(uint32_t)profile->recordings.count - 1, profile_copy(profile, label),
                        profile_string(profile, text_span(&value))};
    profile_check(profile, !value.failed && ARRAY_PUSH(&profile->facts, fact));
    text_free(&value);
}

void profile_add_log_line(struct profile *profile, struct log_line line)
{
    line.tag = profile_copy(profile, line.tag);
    line.message = profile_copy(profile, line.message);
    profile_check(profile, ARRAY_PUSH(&profile->log, line));
}

struct scheduling_data profile_scheduling(const struct profile *profile)
{
    struct scheduling_data all = {0};
    for (size_t i = 0; i < profile->recordings.count; i++)
        scheduling_data_join(&all, profile->recordings.items[i].scheduling);
    return all;
}
