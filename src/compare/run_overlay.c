/* Builds the flame graph's profile for `diff` and `check` from the runs that are already loaded.
 * For each benchmark it sums both sides over the shared call tree, and copies the stacks that have
 * weight. */
#include "compare/run_overlay.h"

#include <math.h>

#include "compare/run_group.h"

struct side_weights {
    double of[SIDE_COUNT];
};

/* An upper bound on the weight of any side of any benchmark. */
static double bound_weights(const struct runs *runs)
{
    double sum = 0;
    for (size_t i = 0; i < runs->list.count; i++)
        for (size_t at = 0; at < runs->list.items[i].weights.count; at++)
            sum += (double)runs->list.items[i].weights.items[at];
    return sum;
}

static frame_id copy_frame(struct profile *overlay, const struct runs *runs, node_id node)
{
    struct function function = *function_at(runs->shared, runs->functions[node]);
    const struct module *module = module_at(runs->shared, function.module);
    function.module = profile_module(overlay, module->path, module->build_id);
    return profile_plain_frame(overlay, profile_function(overlay, function));
}

static node_id place_benchmark(struct profile *overlay, const struct run_group *run_group)
{
    node_id root = ARRAY_LAST(&overlay->threads).root;
    if (run_group->runs->benchmarks.count < 2)
        return root;
    struct function name = {.name =
                                *run_group->benchmark ? run_group->benchmark : NO_BENCHMARK_TITLE,
                            .kind = FUNCTION_MARKER};
    return tree_child(overlay, root, profile_plain_frame(overlay, profile_function(overlay, name)));
}

/* Sums each side's runs by node of the shared tree, and returns the factors that make means. */
static struct side_weights sum_runs(const struct run_group *run_group,
                                    const struct picture_data *picture_data,
                                    struct side_weights *sums)
{
    const struct profile *shared = run_group->runs->shared;
    struct side_weights totals = {{0}};
    for (size_t i = 0; i < run_group->members.count; i++) {
        const struct run *run = run_group->members.items[i];
        double factor = run_group_rate_factor(run_group, run);
        totals.of[run->side] += factor * (double)run_group_weigh(run_group, run);
        for (node_id node = 1; node < shared->tree.nodes.count; node++)
            sums[node].of[run->side] += factor * (double)node_weights(shared, node)[0];
    }
    struct side_weights scales = {{1, 1}};
    for (enum side side = SIDE_BASE; picture_data->is_comparison && side < SIDE_COUNT; side++)
        scales.of[side] = picture_data->resolution / (double)run_group->counts[side];
    if (picture_data->is_normalized && totals.of[SIDE_BASE] > 0 && totals.of[SIDE_NEW] > 0)
        scales.of[SIDE_BASE] = scales.of[SIDE_NEW] * totals.of[SIDE_NEW] / totals.of[SIDE_BASE];
    return scales;
}

static void add_stacks(struct picture_data *picture_data, const struct run_group *run_group,
                       struct side_weights *sums, node_id *copies)
{
    struct profile *overlay = picture_data->profile;
    const struct profile *shared = run_group->runs->shared;
    struct side_weights scales = sum_runs(run_group, picture_data, sums);
    /* Most stacks belong to other benchmarks. Those with weight, and their callers, are marked. */
    for (node_id node = (node_id)shared->tree.nodes.count - 1; node > 0; node--)
        if (copies[node] || sums[node].of[SIDE_BASE] + sums[node].of[SIDE_NEW] > 0)
            copies[node] = copies[node_at(shared, node)->parent] = 1;
    for (node_id node = 1; node < shared->tree.nodes.count && !profile_failed(overlay); node++) {
        if (!copies[node])
            continue;
        if (node_at(shared, node)->depth == 0) {
            copies[node] = place_benchmark(overlay, run_group);
            continue;
        }
        copies[node] = tree_child(overlay, copies[node_at(shared, node)->parent],
                                  copy_frame(overlay, run_group->runs, node));
        uint64_t *weights = node_weights(overlay, copies[node]);
        weights[OVERLAY_BASE] += (uint64_t)round(sums[node].of[SIDE_BASE] * scales.of[SIDE_BASE]);
        weights[OVERLAY_NEW] += (uint64_t)round(sums[node].of[SIDE_NEW] * scales.of[SIDE_NEW]);
        weights[OVERLAY_LARGER] = MAX_OF(weights[OVERLAY_BASE], weights[OVERLAY_NEW]);
    }
}

static void add_benchmark(struct picture_data *picture_data, const struct run_group *run_group)
{
    size_t count = run_group->runs->shared->tree.nodes.count;
    struct side_weights *sums = calloc(count, sizeof *sums);
    node_id *copies = calloc(count, sizeof *copies);
    if (profile_check(picture_data->profile, sums && copies))
        add_stacks(picture_data, run_group, sums, copies);
    picture_data->base_runs = MAX_OF(picture_data->base_runs, run_group->counts[SIDE_BASE]);
    picture_data->new_runs = MAX_OF(picture_data->new_runs, run_group->counts[SIDE_NEW]);
    free(sums);
    free(copies);
}

bool run_overlay_build(const struct run_overlay_request *request, struct picture_data *picture_data,
                       struct error *error)
{
    const struct runs *runs = request->runs;
    bool has_base = runs->counts[SIDE_BASE] > 0;
    *picture_data =
        (struct picture_data){.profile = overlay_new("", request->metric),
                              .metric = OVERLAY_LARGER,
                              .resolution = has_base ? overlay_resolution(bound_weights(runs)) : 1,
                              .is_comparison = has_base,
                              .is_normalized = has_base && request->normalizes};
    bool ok = picture_data->profile || error_no_memory(error);
    for (size_t i = 0; ok && i < runs->benchmarks.count; i++) {
        const char *name = runs->benchmarks.items[i];
        if (request->benchmark && !runs_benchmark_is_chosen(runs, request->benchmark, name))
            continue;
        struct run_group run_group;
        struct error lacks_metric = {0};
        ok = run_group_open(&run_group, runs, name, error);
        if (ok && run_group.counts[SIDE_NEW] > 0 &&
            (!has_base || run_group.counts[SIDE_BASE] > 0) &&
            run_group_choose_metric(&run_group, request->metric.name, "", &lacks_metric)) {
            /* The picture covers the same processes as the verdicts. */
            if (profile_find_note(runs->shared, OTHER_PROCESSES_CODE))
                run_group_keep_to_app(&run_group);
            add_benchmark(picture_data, &run_group);
        }
        run_group_close(&run_group);
    }
    return ok && error_forward(error, &picture_data->profile->failure);
}
