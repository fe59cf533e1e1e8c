/* Loads the inputs of both sides one at a time, merges each call tree into the shared tree, and
 * frees the profile. It then reconciles the runs' benchmarks, apps, function names and idle
 * samples, so that like is compared with like. */
#include "compare/runs.h"

#include "compare/benchmark_name.h"
#include "compare/contention.h"
#include "compare/programs.h"
#include "model/matcher.h"
#include "model/merge.h"
#include "model/merge_metadata.h"

enum { SHARED_THREAD = 1 };

struct gathering {
    struct runs *runs;
    struct loader loader;
    struct matcher matcher;
};

/* Where samples were not counted, the lightest stack is the best evidence of what one weighs. */
static double weigh_sample(const struct profile *part, size_t metric, uint64_t sample_count)
{
    if (part->metrics[metric].accuracy != ACCURACY_ESTIMATED)
        return part->metrics[metric].accuracy == ACCURACY_SAMPLED;
    uint64_t lightest = profile_total(part, metric);
    if (sample_count > 0)
        return (double)lightest / (double)sample_count;
    for (node_id node = 1; node < part->tree.nodes.count; node++)
        if (node_weights(part, node)[metric] > 0)
            lightest = MIN_OF(lightest, node_weights(part, node)[metric]);
    return (double)lightest;
}

/* The recording of a program that died is whole, but the work is not. */
static bool lowers_costs(const struct note *note)
{
    return note->kind == NOTE_LOSS ? !note->is_elsewhere
                                   : strcmp(note->code, "program-killed") == 0;
}

/* A loss in another data source takes nothing from the costs. One of unknown size is the worst. */
static void count_losses(struct run *run, struct profile *shared, const struct profile *part)
{
    uint64_t worst = 0;
    run->samples.lost = 0;
    run->samples.has_loss_of_unknown_size = false;
    for (size_t i = 0; i < part->notes.count; i++) {
        const struct note *note = &part->notes.items[i];
        if (!lowers_costs(note))
            continue;
        bool is_sized = note->counts_samples && note->count > 0 && !note->is_at_least;
        uint64_t size = is_sized ? note->count : UINT64_MAX;
        run->samples.lost += note->counts_samples ? note->count : 0;
        run->samples.has_loss_of_unknown_size |= !is_sized;
        if (size > worst)
            run->loss_code = profile_copy(shared, note->code);
        worst = MAX_OF(worst, size);
    }
}

static bool has_only_slices(const struct profile *part)
{
    for (node_id node = 1; node < part->tree.nodes.count; node++) {
        enum function_kind kind = function_at(part, node_function(part, node))->kind;
        if (node_at(part, node)->depth > 0 && kind != FUNCTION_SLICE && kind != FUNCTION_MARKER)
            return false;
    }
    return true;
}

static bool has_unfinished(const struct profile *part)
{
    for (function_id id = 1; id < part->names.functions.count; id++)
        if (function_never_ends(function_at(part, id)))
            return true;
    return false;
}

static const char *benchmark_of(struct profile *shared, const char *path)
{
    struct text name = {0};
    benchmark_name(path, &name);
    const char *benchmark = profile_string(shared, text_span(&name));
    profile_check(shared, !name.failed);
    text_free(&name);
    return benchmark;
}

/* A baseline that merges several benchmarks is a run of none of them. */
static const char *find_stored_benchmark(struct profile *shared, const struct profile *part)
{
    const char *benchmark = benchmark_of(shared, latest_recording(part)->path);
    for (size_t i = 0; i < part->recordings.count; i++)
        if (benchmark_of(shared, part->recordings.items[i].path) != benchmark)
            return benchmark_of(shared, "");
    return benchmark;
}

static void describe(struct run *run, struct profile *shared, const struct profile *part)
{
    run->benchmark = benchmark_of(shared, run->path);
    run->stored_benchmark = find_stored_benchmark(shared, part);
    run->samples = count_samples(part);
    count_losses(run, shared, part);
    run->is_traced = profile_find_metric(part, METRIC_SAMPLES) == NO_METRIC &&
                     part->metric_count > 0 && part->metrics[0].accuracy == ACCURACY_EXACT &&
                     profile_total(part, 0) > 0;
    run->has_varying_counts = profile_find_note(part, THREADS_VARY_CODE) != NULL;
    run->sample_interval_ns = latest_recording(part)->sample_interval_ns;
    run->has_only_slices = has_only_slices(part);
    run->has_unfinished = has_unfinished(part);
    run->metric_count = part->metric_count;
    for (size_t i = 0; i < part->metric_count; i++) {
        const struct metric *metric = &part->metrics[i];
        run->metrics[i] = (struct metric){profile_copy(shared, metric->name),
                                          profile_copy(shared, metric->unit), metric->accuracy};
        run->sample_weights[i] = weigh_sample(part, i, run->samples.kept);
        /* Wall time still includes the idle samples, which are not among those kept. */
        if (run->leaves_idle_out && run->sample_interval_ns > 0 && i == profile_wall_metric(part))
            run->sample_weights[i] = (double)run->sample_interval_ns;
    }
    for (thread_id id = 0; id < part->threads.count; id++) {
        struct thread thread = *thread_at(part, id);
        thread.process = profile_copy(shared, thread.process);
        thread.name = profile_copy(shared, thread.name);
        profile_check(shared, ARRAY_PUSH(&run->threads, thread));
    }
}

static void add_paths(struct run *run, struct matcher *matcher, const struct profile *part)
{
    struct profile *shared = matcher->target;
    size_t count = part->tree.nodes.count;
    function_id *functions = matcher_match(matcher, part);
    node_id *nodes = calloc(count, sizeof *nodes);
    bool ok = profile_check(shared, functions && nodes && ARRAY_EXTEND(&run->nodes, count) &&
                                        ARRAY_EXTEND(&run->weights, count * part->metric_count));
    for (node_id id = 1; ok && id < count; id++) {
        const struct node *node = node_at(part, id);
        frame_id frame = profile_plain_frame(shared, functions[node_function(part, id)]);
        nodes[id] = node->depth == 0 ? thread_at(shared, SHARED_THREAD)->root
                                     : tree_child(shared, nodes[node->parent], frame);
        run->nodes.items[id] = (struct run_node){
            nodes[id], node->thread, function_at(part, node_function(part, id))->open_ns};
    }
    if (ok)
        memcpy(run->weights.items, node_weights(part, 0), run->weights.count * sizeof(uint64_t));
    free(functions);
    free(nodes);
}

static void add_run(struct gathering *gathering, struct profile *part, const char *path,
                    enum side side)
{
    struct runs *runs = gathering->runs;
    struct run run = {.path = profile_copy(runs->shared, path),
                      .side = side,
                      .emptiness = gathering->loader.emptiness};
    run.leaves_idle_out = load_options_leave_idle_out(gathering->loader.options, part);
    if (!profile_check(runs->shared, ARRAY_PUSH(&runs->list, run)))
        return;
    runs->counts[side]++;
    describe(&ARRAY_LAST(&runs->list), runs->shared, part);
    pair_programs(runs, part);
    add_paths(&ARRAY_LAST(&runs->list), &gathering->matcher, part);
    app_record_take(&ARRAY_LAST(&runs->list).record, runs->shared, part, gathering->loader.options);
    /* Runs share no clock. */
    for (size_t i = 0; i < part->notes.count; i++)
        part->notes.items[i].has_time = false;
    merge_metadata(runs->shared, part, runs->list.count == 1,
                   runs->list.count > MERGE_APART_RECORDINGS);
}

/* A placeholder, which is text in the place of a recording, does not count as unreadable if its
 * benchmark has other runs. Counts such inputs from `first_path` on. */
static size_t count_spare_placeholders(struct runs *runs, const struct input_list *list,
                                       size_t first_path, enum side side)
{
    size_t count = 0;
    for (size_t i = first_path; i < list->paths.count; i++) {
        if (!input_list_is_placeholder(list, i))
            continue;
        const char *benchmark = benchmark_of(runs->shared, list->paths.items[i]);
        count += !*benchmark || runs_have(runs, benchmark, side);
    }
    return count;
}

static bool load_side(struct gathering *gathering, struct input_list *list,
                      const string_list *inputs, enum side side, struct error *error)
{
    size_t first_path = list->paths.count;
    size_t first_failure = gathering->loader.failures.count;
    bool ok = input_list_add(list, inputs, error);
    for (size_t i = first_path; ok && i < list->paths.count; i++) {
        struct profile *part;
        ok = loader_load(&gathering->loader, list, i, &part, error);
        if (part)
            add_run(gathering, part, list->paths.items[i], side);
        profile_free(part);
        ok = ok && error_forward(error, &gathering->runs->shared->failure);
    }
    gathering->runs->unreadable_counts[side] = gathering->loader.failures.count - first_failure;
    if (ok)
        gathering->runs->unreadable_counts[side] -=
            count_spare_placeholders(gathering->runs, list, first_path, side);
    if (ok && inputs->count > 0 && gathering->runs->counts[side] == 0)
        return error_forward(error, &gathering->loader.failures.items[first_failure]);
    return ok;
}

/* The name that all runs of a side have, or NULL. */
static const char *sole_benchmark(const struct runs *runs, enum side side)
{
    const char *name = NULL;
    for (size_t i = 0; i < runs->list.count; i++) {
        const struct run *run = &runs->list.items[i];
        if (run->side == side && name && name != run->benchmark)
            return NULL;
        name = run->side == side ? run->benchmark : name;
    }
    return name;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Whether the other side is absent, or has a run of a benchmark that this side's baselines hold. */
static bool stored_benchmarks_fit(const struct runs *runs, enum side side)
{
    if (runs->counts[side] == runs->list.count)
        return true;
    for (size_t i = 0; i < runs->list.count; i++) {
        const struct run *run = &runs->list.items[i];
        for (size_t k = 0; run->side == side && *run->stored_benchmark && k < runs->list.count;
             k++) {
            const struct run *other = &runs->list.items[k];
            if (other->side != side && (other->benchmark == run->stored_benchmark ||
                                        other->stored_benchmark == run->stored_benchmark))
                return true;
        }
    }
    return false;
}

/* A baseline whose own name tells no benchmark belongs to that of its recording. Where the sides
 * would then have none in common, the user means to compare them as they are. */
static void restore_benchmarks(struct runs *runs)
{
    const bool fits[] = {[SIDE_BASE] = stored_benchmarks_fit(runs, SIDE_BASE),
                         [SIDE_NEW] = stored_benchmarks_fit(runs, SIDE_NEW)};
    for (size_t i = 0; i < runs->list.count; i++) {
        struct run *run = &runs->list.items[i];
        if (!*run->benchmark && fits[run->side])
            run->benchmark = run->stored_benchmark;
    }
}

/* A side whose files were renamed belongs to the other side's benchmark, if that has only one. */
static void list_benchmarks(struct runs *runs)
{
    restore_benchmarks(runs);
    const char *base = sole_benchmark(runs, SIDE_BASE);
    const char *new = sole_benchmark(runs, SIDE_NEW);
    string_list *names = &runs->benchmarks;
    for (size_t i = 0; i < runs->list.count; i++) {
        struct run *run = &runs->list.items[i];
        if (base && new && !*run->benchmark)
            run->benchmark = *base ? base : new;
        profile_check(runs->shared, ARRAY_PUSH(names, run->benchmark));
    }
    ARRAY_SORT(names, compare_names);
    size_t count = 0;
    for (size_t i = 0; i < names->count; i++)
        if (count == 0 || names->items[i] != names->items[count - 1])
            names->items[count++] = names->items[i];
    names->count = count;
}

/* The named app that most of those runs are about, or NULL. */
static const char *commonest_app(const struct runs *runs, const char *benchmark, enum side side)
{
    const char *commonest = NULL;
    struct map counts = {0};
    for (size_t i = 0; i < runs->list.count; i++) {
        const struct run *run = &runs->list.items[i];
        const char *name = run->record.app.name;
        if (run->benchmark != benchmark || run->side != side || !name || !*name)
            continue;
        uint32_t count = map_get(&counts, (uintptr_t)name) + 1;
        commonest = count > map_get(&counts, (uintptr_t)commonest) ? name : commonest;
        profile_check(runs->shared, map_put(&counts, (uintptr_t)name, count));
    }
    map_free(&counts);
    return commonest;
}

/* All runs of a benchmark are about one app, so that a run in which it crashed is not measured by
 * another's frames. A suffix such as ".debug" may differ between the sides. */
static void settle_app(struct runs *runs, const char *benchmark)
{
    const char *base = commonest_app(runs, benchmark, SIDE_BASE);
    const char *new_app = commonest_app(runs, benchmark, SIDE_NEW);
    if (base && !(new_app && strncmp(base, new_app, MIN_OF(strlen(base), strlen(new_app))) == 0))
        new_app = base;
    for (size_t i = 0; i < runs->list.count; i++) {
        struct run *run = &runs->list.items[i];
        const char *name = run->side == SIDE_BASE && base ? base : new_app;
        if (run->benchmark == benchmark && name && run->record.app.name)
            run->record.app.name = name;
    }
}

/* Maps each name that some run gives with no module or signature to that function. */
static bool index_bare_names(const struct profile *shared, struct map *bare)
{
    for (function_id id = 1; id < shared->names.functions.count; id++) {
        const struct function *function = function_at(shared, id);
        if (function->module == 0 && !*function->signature &&
            !map_put(bare, (uintptr_t)function->name, id))
            return false;
    }
    return true;
}

/* A slice that never ends counts as the function that it would have been if it had ended. */
static function_id as_finished(struct profile *shared, function_id id)
{
    struct function function = *function_at(shared, id);
    if (!function_never_ends(&function))
        return id;
    struct span name = span_of(function.name);
    function.name = profile_string(shared, span_first(name, name.size - strlen(UNFINISHED_SUFFIX)));
    return profile_function(shared, function);
}

/* Folded stacks name no modules. Against them, every function would otherwise seem new. */
static void settle_functions(struct runs *runs, struct matcher *matcher)
{
    struct profile *shared = runs->shared;
    struct map bare = {0};
    runs->functions = calloc(shared->tree.nodes.count, sizeof *runs->functions);
    bool ok = profile_check(shared, runs->functions && index_bare_names(shared, &bare));
    for (node_id node = 1; ok && node < shared->tree.nodes.count; node++) {
        function_id id = as_finished(shared, node_function(shared, node));
        function_id namesake = map_get(&bare, (uintptr_t)function_at(shared, id)->name);
        runs->functions[node] = namesake ? namesake : matcher_settle(matcher, id);
    }
    map_free(&bare);
}

static void drop_idle_of_run(struct run *run, const bool *is_idle, struct idle_count *sum)
{
    uint64_t count = 0;
    for (size_t metric = 0; metric < run->metric_count; metric++) {
        if (strcmp(run->metrics[metric].name, METRIC_SAMPLES) != 0)
            continue;
        for (size_t id = 1; id < run->nodes.count; id++) {
            uint64_t *weight = &run->weights.items[id * run->metric_count + metric];
            count += is_idle[run->nodes.items[id].node] ? *weight : 0;
            *weight *= !is_idle[run->nodes.items[id].node];
        }
    }
    sum->dropped += count;
    sum->total += run->samples.kept;
    run->samples.kept -= count;
    run->samples.narrowed += count;
}

/* A baseline that was stored as folded stacks does not say that its sampler saw idle threads. */
static void drop_idle_alike(struct runs *runs, struct idle_count *sum)
{
    bool *is_idle = idle_find_stacks(runs->shared);
    for (size_t i = 0; is_idle && i < runs->list.count; i++) {
        bool is_compared = false;
        for (size_t other = 0; !is_compared && other < runs->list.count; other++)
            is_compared = runs->list.items[other].leaves_idle_out &&
                          runs->list.items[other].benchmark == runs->list.items[i].benchmark;
        if (is_compared && !runs->list.items[i].leaves_idle_out)
            drop_idle_of_run(&runs->list.items[i], is_idle, sum);
    }
    free(is_idle);
}

bool runs_load(struct runs *runs, const struct load_options *options,
               const string_list inputs[SIDE_COUNT], struct error *error)
{
    struct profile *shared = runs->shared = profile_new("", "");
    if (!shared)
        return error_no_memory(error);
    runs->has_chosen_tasks = !task_filter_is_empty(&options->tasks);
    profile_add_metric(shared, (struct metric){"weight", "units", ACCURACY_EXACT});
    profile_add_thread(shared, NO_TASK_ID, NO_TASK_ID);
    struct gathering gathering = {.runs = runs, .matcher.target = shared};
    struct input_list list = {0};
    bool ok = loader_open(&gathering.loader, options, error) &&
              error_forward(error, &shared->failure) &&
              load_side(&gathering, &list, &inputs[SIDE_BASE], SIDE_BASE, error) &&
              load_side(&gathering, &list, &inputs[SIDE_NEW], SIDE_NEW, error);
    if (ok) {
        list_benchmarks(runs);
        for (size_t i = 0; i < runs->benchmarks.count; i++)
            settle_app(runs, runs->benchmarks.items[i]);
        settle_functions(runs, &gathering.matcher);
        if (load_options_leave_idle_out(options, shared))
            drop_idle_alike(runs, &gathering.loader.idle);
        /* A benchmark's folder always holds reports too, which is not worth a note. */
        if (runs->benchmarks.count > 0 && *ARRAY_LAST(&runs->benchmarks))
            list.other_files.count = 0;
        ok = loader_conclude(&gathering.loader, &list, runs->counts[SIDE_NEW] ? shared : NULL,
                             error);
    }
    input_list_free(&list);
    matcher_free(&gathering.matcher);
    loader_close(&gathering.loader);
    return ok;
}

void runs_free(struct runs *runs)
{
    for (size_t i = 0; i < runs->list.count; i++) {
        app_record_free(&runs->list.items[i].record);
        ARRAY_FREE(&runs->list.items[i].threads);
        ARRAY_FREE(&runs->list.items[i].nodes);
        ARRAY_FREE(&runs->list.items[i].weights);
    }
    ARRAY_FREE(&runs->list);
    ARRAY_FREE(&runs->benchmarks);
    free(runs->functions);
    profile_free(runs->shared);
}

bool runs_have(const struct runs *runs, const char *benchmark, enum side side)
{
    for (size_t i = 0; i < runs->list.count; i++)
        if (runs->list.items[i].benchmark == benchmark && runs->list.items[i].side == side)
            return true;
    return false;
}

bool runs_benchmark_is_chosen(const struct runs *runs, const struct pattern *wanted,
                              const char *benchmark)
{
    if (!wanted->source)
        return true;
    for (size_t i = 0; i < runs->benchmarks.count; i++)
        if (strcmp(runs->benchmarks.items[i], wanted->source) == 0)
            return strcmp(benchmark, wanted->source) == 0;
    return *benchmark && pattern_matches(wanted, benchmark);
}
