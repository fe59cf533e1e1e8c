/* Copies the stacks of the base and of the new side into one profile, with a metric for each side.
 * Weights are integers, so the means of runs are stored multiplied by a power of two, the
 * resolution. */
#include "aggregate/overlay.h"

#include <inttypes.h>
#include <math.h>

#include "model/matcher.h"
#include "model/sample_count.h"

#define FINEST_RESOLUTION 0x1p20
#define LARGEST_EXACT_DOUBLE 0x1p53

struct layer {
    const struct profile *source;
    const char *option;
    enum overlay_metric target;
    size_t metric;
    double scale;
    function_id *functions; /* the overlay's number for each of the source's */
};

static size_t find_counterpart(const struct profile *base, const struct metric *metric)
{
    size_t found = profile_find_metric(base, metric->name);
    bool agrees = found != NO_METRIC && strcmp(base->metrics[found].unit, metric->unit) == 0;
    return agrees ? found : NO_METRIC;
}

static bool choose_metrics(const char *name, struct layer *base, struct layer *new,
                           struct error *error)
{
    if (!profile_choose_metric(new->source, name, &new->metric, error))
        return false;
    const char *wanted = new->source->metrics[new->metric].name;
    size_t end = name ? new->metric + 1 : new->source->metric_count;
    for (; base->source && new->metric < end; new->metric++) {
        base->metric = find_counterpart(base->source, &new->source->metrics[new->metric]);
        if (base->metric != NO_METRIC)
            return true;
    }
    return !base->source ||
           error_set(error, ERROR_USAGE, "the base has no metric '%s' to compare with; it has '%s'",
                     wanted, base->source->metrics[0].name);
}

/* Whether the counts of some two recordings mean different things. */
static bool rates_differ(const struct layer *base, const struct layer *new)
{
    uint64_t interval_ns = latest_recording(new->source)->sample_interval_ns;
    const struct profile *sides[] = {base->source, new->source};
    for (size_t side = 0; side < COUNT_OF(sides); side++)
        for (size_t i = 0; i < sides[side]->recordings.count; i++)
            if (sampling_ratio(sides[side]->recordings.items[i].sample_interval_ns, interval_ns) !=
                1)
                return true;
    return false;
}

static bool counts_samples(const struct layer *layer)
{
    return strcmp(layer->source->metrics[layer->metric].name, METRIC_SAMPLES) == 0;
}

static void prefer_time(struct layer *base, struct layer *new)
{
    for (size_t i = 0; counts_samples(new) && i < new->source->metric_count; i++) {
        size_t counterpart = find_counterpart(base->source, &new->source->metrics[i]);
        if (counterpart != NO_METRIC && strcmp(new->source->metrics[i].unit, UNIT_NS) == 0) {
            base->metric = counterpart;
            new->metric = i;
        }
    }
}

static void note_rates(struct profile *overlay, const struct layer *new)
{
    profile_note(overlay, (struct note){.kind = NOTE_CAVEAT, .code = "sampling-rates-differ"},
                 "The runs were sampled at different rates, so they are compared by time.%s",
                 counts_samples(new) ? " The base's counts are scaled to the new rate." : "");
}

double overlay_resolution(double total)
{
    double resolution = FINEST_RESOLUTION;
    while (total * resolution > LARGEST_EXACT_DOUBLE)
        resolution /= 2;
    return resolution;
}

/* Sets the scales, and returns the resolution. */
static double choose_scales(const struct overlay_request *request, struct layer *base,
                            struct layer *new)
{
    new->scale = 1;
    if (!base->source)
        return 1;
    double base_sum = (double)profile_total(base->source, base->metric);
    double new_mean = (double)profile_total(new->source, new->metric) / (double)request->new.runs;
    bool normalizes = request->normalizes && base_sum > 0 && new_mean > 0;
    base->scale = normalizes ? new_mean / base_sum : 1 / (double)request->base.runs;
    if (!normalizes && counts_samples(new))
        base->scale *= sampling_ratio(latest_recording(base->source)->sample_interval_ns,
                                      latest_recording(new->source)->sample_interval_ns);
    double resolution = overlay_resolution(base_sum * base->scale + new_mean);
    base->scale *= resolution;
    new->scale = resolution / (double)request->new.runs;
    return resolution;
}

/* Pids and tids differ from run to run, so a task goes by its name if it has one. */
static node_id add_task_frame(struct profile *overlay, node_id parent, const char *what,
                              const char *name, int64_t id)
{
    if (!*name && id == NO_TASK_ID)
        return parent;
    struct text label = {0};
    if (*name)
        text_printf(&label, "%s %s", what, name);
    else
        text_printf(&label, "%s %" PRId64, what, id);
    profile_check(overlay, !label.failed);
    struct function task = {.name = text_string(&label), .kind = FUNCTION_MARKER};
    frame_id frame = profile_plain_frame(overlay, profile_function(overlay, task));
    text_free(&label);
    return tree_child(overlay, parent, frame);
}

static node_id place_thread(struct profile *overlay, const struct thread *thread, bool by_thread)
{
    node_id node = ARRAY_LAST(&overlay->threads).root;
    if (!by_thread)
        return node;
    node = add_task_frame(overlay, node, "process", thread->process, thread->pid);
    return add_task_frame(overlay, node, "thread", thread->name, thread->tid);
}

static void add_stacks(struct matcher *matcher, const struct layer *layer, bool by_thread)
{
    struct profile *overlay = matcher->target;
    const struct profile *source = layer->source;
    node_id *nodes = calloc(source->tree.nodes.count, sizeof *nodes);
    frame_id *frames = calloc(source->names.functions.count, sizeof *frames);
    bool ok = profile_check(overlay, nodes && frames);
    for (node_id id = 1; ok && id < source->tree.nodes.count && !profile_failed(overlay); id++) {
        const struct node *node = node_at(source, id);
        if (node->depth == 0) {
            nodes[id] = place_thread(overlay, thread_at(source, node->thread), by_thread);
            continue;
        }
        function_id function = node_function(source, id);
        if (frames[function] == 0)
            frames[function] =
                profile_plain_frame(overlay, matcher_settle(matcher, layer->functions[function]));
        nodes[id] = tree_child(overlay, nodes[node->parent], frames[function]);
        uint64_t *weights = node_weights(overlay, nodes[id]);
        weights[layer->target] +=
            (uint64_t)round((double)node_weights(source, id)[layer->metric] * layer->scale);
        weights[OVERLAY_LARGER] = MAX_OF(weights[OVERLAY_BASE], weights[OVERLAY_NEW]);
    }
    free(frames);
    free(nodes);
}

static void add_notes(struct profile *overlay, const struct layer *layer, bool is_comparison)
{
    for (size_t i = 0; i < layer->source->notes.count; i++) {
        struct note note = layer->source->notes.items[i];
        note.start -= MIN_OF(note.start, profile_start(layer->source));
        note.end -= MIN_OF(note.end, profile_start(layer->source));
        if (is_comparison && !*note.source)
            note.source = layer->option;
        profile_note(overlay, note, "%s", note.message);
    }
}

static void add_layers(struct profile *overlay, struct layer *layers, size_t count, bool by_thread)
{
    struct matcher matcher = {.target = overlay};
    for (size_t i = 0; i < count; i++)
        layers[i].functions = matcher_match(&matcher, layers[i].source);
    for (size_t i = 0; i < count && !profile_failed(overlay); i++) {
        add_stacks(&matcher, &layers[i], by_thread);
        add_notes(overlay, &layers[i], count > 1);
    }
    for (size_t i = 0; i < count; i++)
        free(layers[i].functions);
    matcher_free(&matcher);
}

struct profile *overlay_new(const char *path, struct metric metric)
{
    struct profile *overlay = profile_new(path, "");
    if (!overlay)
        return NULL;
    /* No name of a real metric starts with a space. */
    const char *names[OVERLAY_METRIC_COUNT] = {metric.name, " base", " new"};
    for (size_t i = 0; i < OVERLAY_METRIC_COUNT; i++) {
        metric.name = names[i];
        profile_add_metric(overlay, metric);
    }
    profile_add_thread(overlay, NO_TASK_ID, NO_TASK_ID);
    return overlay;
}

bool overlay_build(const struct overlay_request *request, struct picture_data *picture_data,
                   struct error *error)
{
    struct layer layers[] = {
        {.source = request->new.sum, .option = "--new", .target = OVERLAY_NEW},
        {.source = request->base.sum, .option = "--base", .target = OVERLAY_BASE},
    };
    struct layer *new = &layers[0];
    struct layer *base = &layers[1];
    *picture_data = (struct picture_data){.metric = OVERLAY_LARGER,
                                          .is_comparison = base->source != NULL,
                                          .is_normalized = request->normalizes,
                                          .base_runs = request->base.runs,
                                          .new_runs = request->new.runs};
    if (!choose_metrics(request->metric, base, new, error))
        return false;
    bool has_other_rate = base->source && counts_samples(new) && rates_differ(base, new);
    if (has_other_rate && !request->metric)
        prefer_time(base, new);
    picture_data->resolution = choose_scales(request, base, new);
    picture_data->profile =
        overlay_new(picture_data->is_comparison ? "" : latest_recording(new->source)->path,
                    new->source->metrics[new->metric]);
    if (!picture_data->profile)
        return error_no_memory(error);
    picture_data->profile->timeline.unit =
        profile_copy(picture_data->profile, new->source->timeline.unit);
    add_layers(picture_data->profile, layers, picture_data->is_comparison ? 2 : 1,
               request->by_thread);
    if (has_other_rate && !request->normalizes)
        note_rates(picture_data->profile, new);
    return error_forward(error, &picture_data->profile->failure);
}
