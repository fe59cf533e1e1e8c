/* Packs a timeline's steps as compressed varints. A first replay counts how many steps each
 * resolution would leave, and further replays try coarser resolutions until the result fits. */
#include "render/html/timeline_steps.h"

#include <inttypes.h>

#include "render/web/packed.h"

enum {
    MOST_STEPS = 400000, /* as many as a browser still draws smoothly */
    /* At level 0 nothing is merged. At level N the resolution is 2^(N - 1). */
    LEVEL_COUNT = 65,
};

/* One step, or several that have been merged. Times count from the start of the profile. */
struct run {
    uint64_t start, end;
    uint32_t kept;
    uint32_t steady; /* how many frames, from the root, go on through all of it */
    bool is_merged;
    node_id node;
    node_id picked[LIMIT_METRICS];
    uint64_t weights[LIMIT_METRICS];
};

struct lane {
    struct run run;      /* not yet written; there is none while its node is 0 */
    uint64_t last_start; /* of the latest step */
    bool has_steps;
    uint32_t frames_left; /* by the steps that were passed over since then, plus 1; or 0 */
    uint64_t written_end;
    uint32_t written_steady;
};

struct packer {
    const struct profile *profile;
    size_t metric;
    struct timeline_steps *out;
    uint64_t counts[LEVEL_COUNT]; /* of runs */
    unsigned level;

    /* The remaining fields, except `random`, are reset for each pass. */
    struct lane *lanes;     /* by thread */
    uint32_t *node_numbers; /* by node; 0 until it is written */
    bool *is_named;         /* by function */
    uint32_t node_count;
    size_t name_bytes;
    uint64_t random;
    struct text nodes, runs;
    ARRAY(node_id) path;
};

static uint64_t step_length(const struct profile *profile, const struct step *step)
{
    const struct timeline *timeline = &profile->timeline;
    return timeline->kind == TIMELINE_EXACT ? step->weights[timeline->length_metric] : 0;
}

/* The lowest level at which a step joins the one before it. LEVEL_COUNT if there is none. */
static unsigned merging_level(const struct lane *lane, uint64_t start, uint64_t length)
{
    uint64_t bits = (lane->last_start ^ start) | length;
    if (!lane->has_steps)
        return LEVEL_COUNT;
    return bits == 0 ? 1 : LEVEL_COUNT - (unsigned)__builtin_clzll(bits);
}

/* The next step that has a cost or a call, with its time from the start and its calls as a weight.
 * It keeps only those frames that the steps in between kept too. */
static bool next_step(struct packer *packer, struct replay *replay, struct step *step)
{
    const struct profile *profile = packer->profile;
    while (replay_next(replay, step)) {
        struct lane *lane = &packer->lanes[step->thread];
        if (lane->frames_left > 0)
            step->kept = MIN_OF(step->kept, lane->frames_left - 1);
        if (profile->calls_metric != NO_METRIC)
            step->weights[profile->calls_metric] = step->called;
        uint64_t any_weight = 0;
        for (size_t metric = 0; metric < profile->metric_count; metric++)
            any_weight |= step->weights[metric];
        bool counts = any_weight != 0 && step->node != thread_at(profile, step->thread)->root;
        lane->frames_left = counts ? 0 : step->kept + 1;
        step->time -= MIN_OF(step->time, profile_start(profile));
        if (counts)
            return true;
    }
    return false;
}

typedef void step_visitor(struct packer *packer, const struct step *step, unsigned level);

static bool visit_steps(struct packer *packer, step_visitor *visit, struct error *error)
{
    struct replay replay;
    struct step step;
    memset(packer->lanes, 0, packer->profile->threads.count * sizeof *packer->lanes);
    replay_open(&replay, packer->profile);
    while (next_step(packer, &replay, &step)) {
        struct lane *lane = &packer->lanes[step.thread];
        visit(packer, &step, merging_level(lane, step.time, step_length(packer->profile, &step)));
        lane->last_start = step.time;
        lane->has_steps = true;
    }
    return replay_close(&replay, error);
}

static void count_step(struct packer *packer, const struct step *step, unsigned level)
{
    (void)step;
    packer->counts[level - 1]++;
}

/* A step begins a run at every level below the one at which it merges. */
static bool count_runs(struct packer *packer, struct error *error)
{
    bool ok = visit_steps(packer, count_step, error);
    for (size_t level = LEVEL_COUNT - 1; level > 0; level--)
        packer->counts[level - 1] += packer->counts[level];
    return ok;
}

static void name_function(struct packer *packer, function_id id)
{
    if (packer->is_named[id])
        return;
    packer->is_named[id] = true;
    packer->name_bytes += script_data_function_bytes(packer->profile, id);
    packer->nodes.failed |= !ARRAY_PUSH(&packer->out->functions, id);
}

/* Writes the node and its callers when they are first met: each as its parent's number and its
 * function, or for a root as 0 and its thread. */
static uint32_t number_node(struct packer *packer, node_id wanted)
{
    const struct profile *profile = packer->profile;
    for (node_id id = wanted; id && !packer->node_numbers[id]; id = node_at(profile, id)->parent)
        packer->nodes.failed |= !ARRAY_PUSH(&packer->path, id);
    while (packer->path.count > 0) {
        node_id id = packer->path.items[--packer->path.count];
        const struct node *node = node_at(profile, id);
        const uint64_t fields[] = {packer->node_numbers[node->parent],
                                   node->parent ? node_function(profile, id) : node->thread};
        varints_add(&packer->nodes, fields, COUNT_OF(fields));
        packer->node_numbers[id] = ++packer->node_count;
        if (node->parent)
            name_function(packer, node_function(profile, id));
    }
    return packer->node_numbers[wanted];
}

/* The fields are those that web/steps.js lists. */
static void write_run(struct packer *packer, struct lane *lane)
{
    const struct run *run = &lane->run;
    size_t metric_count = packer->profile->metric_count;
    node_id drawn = run->weights[packer->metric] > 0 ? run->picked[packer->metric] : run->node;
    uint64_t start = MAX_OF(run->start, lane->written_end);
    uint64_t end = MAX_OF(run->end, start);
    const uint64_t fields[] = {
        number_node(packer, drawn),
        start - lane->written_end,
        end - start,
        MIN_OF(run->kept, MIN_OF(run->steady, lane->written_steady)),
        run->is_merged ? run->steady + 1 : 0,
    };
    varints_add(&packer->runs, fields, COUNT_OF(fields));
    varints_add(&packer->runs, run->weights, metric_count);
    for (size_t metric = 0; run->is_merged && metric < metric_count; metric++) {
        bool differs = run->weights[metric] > 0 && run->picked[metric] != drawn;
        uint64_t number = differs ? number_node(packer, run->picked[metric]) : 0;
        varints_add(&packer->runs, &number, 1);
    }
    lane->written_end = end;
    lane->written_steady = run->steady;
}

/* From 0 to 1, by Knuth's linear congruential generator. The same input gives the same page. */
static double next_random(struct packer *packer)
{
    packer->random = packer->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (double)(packer->random >> 11) * 0x1p-53;
}

static void pack_step(struct packer *packer, const struct step *step, unsigned level)
{
    const struct profile *profile = packer->profile;
    struct lane *lane = &packer->lanes[step->thread];
    struct run *run = &lane->run;
    if (level <= packer->level) {
        run->is_merged = true;
        run->steady = MIN_OF(run->steady, step->kept);
    } else {
        if (run->node)
            write_run(packer, lane);
        *run = (struct run){.start = step->time,
                            .kept = step->kept,
                            .steady = node_at(profile, step->node)->depth,
                            .node = step->node};
    }
    run->end = step->time + step_length(profile, step);
    /* All metrics share the draw, so that they mostly pick one stack. */
    double draw = next_random(packer);
    for (size_t metric = 0; metric < profile->metric_count; metric++) {
        run->weights[metric] += step->weights[metric];
        if (draw * (double)run->weights[metric] < (double)step->weights[metric])
            run->picked[metric] = step->node;
    }
}

static bool pack_at_level(struct packer *packer, struct error *error)
{
    const struct profile *profile = packer->profile;
    struct text *json = &packer->out->json;
    memset(packer->node_numbers, 0, profile->tree.nodes.count * sizeof *packer->node_numbers);
    memset(packer->is_named, 0, profile->names.functions.count * sizeof *packer->is_named);
    packer->node_count = 0;
    packer->name_bytes = packer->out->functions.count = 0;
    text_clear(&packer->nodes);
    text_clear(&packer->runs);
    text_clear(json);
    if (!visit_steps(packer, pack_step, error))
        return false;
    for (thread_id thread = 1; thread < profile->threads.count; thread++)
        if (packer->lanes[thread].run.node)
            write_run(packer, &packer->lanes[thread]);
    text_printf(json, "\"resolution\":%" PRIu64 ",\"nodes\":",
                packer->level > 0 ? UINT64_C(1) << (packer->level - 1) : 0);
    add_packed(json, &packer->nodes);
    text_add(json, ",\"steps\":");
    add_packed(json, &packer->runs);
    return !json->failed || error_no_memory(error);
}

/* Each try that is too large says how many runs might fit. */
static bool pack_to_fit(struct packer *packer, size_t max_bytes, struct error *error)
{
    double most_runs = MOST_STEPS;
    for (packer->level = 0; packer->level < LEVEL_COUNT; packer->level++) {
        double runs = (double)packer->counts[packer->level];
        if (runs > most_runs)
            continue;
        if (!pack_at_level(packer, error))
            return false;
        size_t bytes = packer->out->json.size + packer->name_bytes;
        if (bytes <= max_bytes)
            return true;
        most_runs = runs * MIN_OF((double)max_bytes / (double)bytes, 0.75);
    }
    timeline_steps_free(packer->out);
    return true;
}

bool timeline_steps_pack(struct timeline_steps *steps, const struct profile *profile, size_t metric,
                         size_t max_bytes, struct error *error)
{
    struct packer packer = {
        .profile = profile,
        .metric = metric,
        .out = steps,
        .lanes = calloc(profile->threads.count, sizeof *packer.lanes),
        .node_numbers = calloc(profile->tree.nodes.count, sizeof *packer.node_numbers),
        .is_named = calloc(profile->names.functions.count, sizeof *packer.is_named),
    };
    bool ok = packer.lanes && packer.node_numbers && packer.is_named
                  ? count_runs(&packer, error) && pack_to_fit(&packer, max_bytes, error)
                  : error_no_memory(error);
    free(packer.lanes);
    free(packer.node_numbers);
    free(packer.is_named);
    text_free(&packer.nodes);
    text_free(&packer.runs);
    ARRAY_FREE(&packer.path);
    return ok;
}

void timeline_steps_free(struct timeline_steps *steps)
{
    text_free(&steps->json);
    ARRAY_FREE(&steps->functions);
}
