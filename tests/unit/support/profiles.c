/* Builds random profiles from a seed, reads profiles from bytes, and reduces a profile to costs and
 * sorted stacks that a test can compare. */
#include "tests/unit/support/profiles.h"

#include <inttypes.h>

#include "formats/registry.h"
#include "model/builder.h"
#include "tests/unit/support/test.h"

enum { THREAD_COUNT = 3, EVENT_COUNT = 400, DEEPEST = 12, SAMPLE_NS = 1000000 };

static frame_id random_frame(struct profile *profile, uint64_t *state)
{
    static const struct {
        const char *name, *signature, *module;
        enum function_kind kind;
    } functions[] = {
        {"main", "", "/bin/shop", FUNCTION_NATIVE},
        {"parse", "", "/bin/shop", FUNCTION_NATIVE},
        {"geo::scale(int, char const*)", "", "/lib/libgeo.so", FUNCTION_NATIVE},
        {"memcpy", "", "/lib/libc.so", FUNCTION_NATIVE},
        {"com.example.Cart.total", "()I", "/app/shop.apk", FUNCTION_JAVA},
        {"com.example.Cart.total", "(I)I", "/app/shop.apk", FUNCTION_JAVA},
        {"com.example.ui.List.draw", "()V", "/app/shop.apk", FUNCTION_JAVA},
        {"schedule", "", "/kernel", FUNCTION_KERNEL},
    };
    size_t i = (size_t)random_below(state, COUNT_OF(functions));
    struct function function = {.name = functions[i].name,
                                .signature = functions[i].signature,
                                .module = profile_module(profile, functions[i].module, NULL),
                                .kind = functions[i].kind};
    return profile_plain_frame(profile, profile_function(profile, function));
}

/* Returns the time that it took. */
static uint64_t random_event(struct profile *profile, struct live_stack *stack, uint64_t time,
                             uint64_t *state)
{
    uint32_t depth = stack_depth(profile, stack);
    bool enters = depth == 0 || (depth < DEEPEST && random_below(state, 2) == 0);
    if (profile->timeline.kind == TIMELINE_EXACT) {
        if (enters)
            stack_call(profile, stack, random_frame(profile, state));
        else
            stack_leave(profile, stack, time);
        uint64_t cpu_ns = random_below(state, 50) * 1000;
        uint64_t wall_ns = cpu_ns + random_below(state, 20) * 1000;
        stack_spend(profile, stack, time, (uint64_t[]){cpu_ns, wall_ns, 0});
        return wall_ns;
    }
    stack->node = enters ? tree_child(profile, stack->node, random_frame(profile, state))
                         : node_at(profile, stack->node)->parent;
    const uint64_t weights[] = {1, SAMPLE_NS};
    if (profile->timeline.kind == TIMELINE_SAMPLED)
        builder_add_sample(profile, stack->node, time, weights);
    else
        builder_add_weights(profile, stack->node, weights);
    return random_below(state, 8) == 0 ? 5 * SAMPLE_NS : SAMPLE_NS;
}

static void add_metrics(struct profile *profile, enum timeline_kind kind)
{
    profile->timeline.kind = kind;
    profile->timeline.is_kept = true;
    if (kind == TIMELINE_EXACT) {
        profile_add_metric(profile, (struct metric){METRIC_CPU, UNIT_NS, ACCURACY_EXACT});
        profile->timeline.length_metric =
            profile_add_metric(profile, (struct metric){METRIC_WALL, UNIT_NS, ACCURACY_EXACT});
        profile_add_metric(profile, (struct metric){METRIC_CALLS, "calls", ACCURACY_EXACT});
    } else {
        profile_add_metric(profile,
                           (struct metric){METRIC_SAMPLES, UNIT_SAMPLES, ACCURACY_SAMPLED});
        profile_add_metric(profile, (struct metric){METRIC_CPU, UNIT_NS, ACCURACY_ESTIMATED});
    }
}

struct profile *random_profile(uint64_t seed, enum timeline_kind kind)
{
    static const char *const thread_names[THREAD_COUNT] = {"main", "worker", "worker"};
    struct profile *profile = profile_new("random", "test");
    ck_assert_ptr_nonnull(profile);
    add_metrics(profile, kind);
    struct live_stack stacks[THREAD_COUNT];
    uint64_t times[THREAD_COUNT] = {0};
    for (int i = 0; i < THREAD_COUNT; i++) {
        thread_id thread = profile_add_thread(profile, 100, 100 + i);
        thread_at(profile, thread)->process = profile_copy(profile, "shop");
        thread_at(profile, thread)->name = profile_copy(profile, thread_names[i]);
        stacks[i] = stack_begin(profile, thread);
    }
    for (int event = 0; event < EVENT_COUNT; event++) {
        size_t i = (size_t)random_below(&seed, THREAD_COUNT);
        times[i] += random_event(profile, &stacks[i], times[i], &seed);
    }
    for (int i = 0; kind != TIMELINE_NONE && i < THREAD_COUNT; i++) {
        stack_finish(profile, &stacks[i], times[i]);
        latest_recording(profile)->end = MAX_OF(profile_end(profile), times[i]);
    }
    assert_ok(!profile_failed(profile), &profile->failure);
    return profile;
}

struct profile *sparse_profile(uint64_t seed)
{
    struct profile *profile = random_profile(seed, TIMELINE_NONE);
    for (int stack = 0; stack < EVENT_COUNT / DEEPEST; stack++) {
        frame_id frames[DEEPEST];
        size_t depth = 1 + (size_t)random_below(&seed, DEEPEST);
        for (size_t i = 0; i < depth; i++)
            frames[i] = random_frame(profile, &seed);
        node_id root = thread_at(profile, 1 + (thread_id)random_below(&seed, THREAD_COUNT))->root;
        const uint64_t weights[] = {random_below(&seed, 3), SAMPLE_NS};
        builder_add_weights(profile, tree_descend(profile, root, frames, depth), weights);
    }
    return profile;
}

struct profile *read_bytes(struct span bytes, const struct read_options *options,
                           struct error *error)
{
    const struct symbol_options no_symbols = {0};
    struct symbols symbols;
    struct input input;
    struct profile *profile = profile_new("bytes", NULL);
    ck_assert_ptr_nonnull(profile);
    profile->timeline.is_kept = options->needs & NEED_TIMELINE;
    assert_ok(symbols_open(&symbols, &no_symbols, error), error);
    input_open_memory(&input, "bytes", bytes);
    if (!format_read_input(&(struct reading){&input, profile, options, &symbols, error}, NULL)) {
        profile_free(profile);
        profile = NULL;
    }
    input_close(&input);
    symbols_close(&symbols);
    return profile;
}

void load_testdata(const char *name, struct text *content)
{
    struct error error = {0};
    struct input input;
    struct span bytes;
    assert_ok(input_open(&input, testdata_path(name), &error), &error);
    assert_ok(input_take_all(&input, &bytes, &error), &error);
    text_append(content, bytes);
    input_close(&input);
}

static size_t metric_named(const struct profile *profile, const char *name)
{
    struct error error = {0};
    size_t metric;
    assert_ok(profile_choose_metric(profile, name, &metric, &error), &error);
    return metric;
}

struct cost tally_of(const struct profile *profile, const char *metric, const char *function)
{
    uint32_t *groups = calloc(profile->tree.nodes.count, sizeof *groups);
    ck_assert_ptr_nonnull(groups);
    for (node_id node = 1; node < profile->tree.nodes.count; node++)
        groups[node] =
            strcmp(function_at(profile, node_function(profile, node))->name, function) == 0;
    struct cost *costs = sum_groups(profile, metric_named(profile, metric), groups, 2);
    ck_assert_ptr_nonnull(costs);
    struct cost cost = costs[1];
    free(costs);
    free(groups);
    return cost;
}

struct weighted_stack {
    const char *frames;
    uint64_t weight;
};

static int compare_stacks(const void *a, const void *b)
{
    return strcmp(((const struct weighted_stack *)a)->frames,
                  ((const struct weighted_stack *)b)->frames);
}

void list_stacks(const struct profile *profile, const char *metric, struct text *out)
{
    struct interner paths = {0};
    struct text path = {0};
    ARRAY(struct weighted_stack) stacks = {0};
    for (node_id node = 1; node < profile->tree.nodes.count; node++) {
        text_clear(&path);
        for (uint32_t depth = 1; depth <= node_at(profile, node)->depth; depth++) {
            node_id level = tree_ancestor(&profile->tree, node, depth);
            text_printf(&path, "%s%s", depth > 1 ? ";" : "",
                        function_at(profile, node_function(profile, level))->name);
        }
        uint32_t number = interner_add(&paths, text_span(&path));
        ck_assert(number != 0 && ARRAY_EXTEND(&stacks, number));
        stacks.items[number - 1].frames = interner_get(&paths, number).data;
        stacks.items[number - 1].weight +=
            node_weights(profile, node)[metric_named(profile, metric)];
    }
    ARRAY_SORT(&stacks, compare_stacks);
    for (size_t i = 0; i < stacks.count; i++)
        if (stacks.items[i].weight > 0)
            text_printf(out, "%s %" PRIu64 "\n", stacks.items[i].frames, stacks.items[i].weight);
    ARRAY_FREE(&stacks);
    text_free(&path);
    interner_free(&paths);
}
