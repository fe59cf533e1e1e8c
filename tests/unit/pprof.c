/* A pprof round trip changes nothing in the model, and so no report. */
#include <inttypes.h>

#include "formats/registry.h"
#include "model/builder.h"
#include "tests/unit/support/profiles.h"
#include "tests/unit/support/test.h"

enum { SEEDS = 30, ODD_STACKS = 40 };

static const char *odd_name(struct profile *profile, uint64_t *state)
{
    static const char *const names[] = {"",        "<script>", "\"a\\b\"", "a=b c",
                                        "100%",    "%41",      "a\tb",     "a\nb",
                                        "\x1b[0m", "é",        "\xff\xfe", "#note"};
    return profile_copy(profile, names[random_below(state, COUNT_OF(names))]);
}

static frame_id odd_frame(struct profile *profile, uint64_t *state)
{
    struct function function = {.name = odd_name(profile, state)};
    const char *path = odd_name(profile, state);
    function.module = profile_module(profile, path, random_below(state, 2) ? "ab12" : NULL);
    if (function.module)
        module_at(profile, function.module)->diagnosis = odd_name(profile, state);
    function.signature = odd_name(profile, state);
    function.file = odd_name(profile, state);
    function.kind = (enum function_kind)random_below(state, FUNCTION_MARKER + 1);
    function.address = random_below(state, 3) << 62;
    function.is_unnamed = random_below(state, 2);
    function.line = (uint32_t)random_below(state, 3);
    struct frame frame = {.function = profile_function(profile, function)};
    frame.file = odd_name(profile, state);
    frame.peer = odd_name(profile, state);
    frame.line = (uint32_t)random_below(state, 3);
    frame.tier = (enum tier)random_below(state, TIER_AHEAD_OF_TIME + 1);
    frame.is_inlined = random_below(state, 2);
    return profile_frame(profile, frame);
}

static void add_oddities(struct profile *profile, uint64_t state)
{
    profile_add_recording(profile);
    latest_recording(profile)->count = 1 + random_below(&state, 40);
    latest_recording(profile)->sample_interval_ns = random_below(&state, 1000);
    thread_at(profile, 0)->lost_samples = random_below(&state, 3);
    for (int i = 0; i < ODD_STACKS; i++) {
        struct thread *thread = thread_at(profile, profile_add_thread(profile, i % 3 - 1, i % 2));
        thread->name = odd_name(profile, &state);
        thread->lost_samples = random_below(&state, 3);
        node_id node = thread->root;
        for (uint64_t depth = random_below(&state, 4); depth > 0; depth--)
            node = tree_child(profile, node, odd_frame(profile, &state));
        builder_add_weights(profile, node, (const uint64_t[]){LIMIT_WEIGHT, 0, 1});
        struct note note = {.kind = (enum note_kind)(i % 3), .code = "odd", .has_time = i % 2};
        note.count = note.start = random_below(&state, 5);
        note.counts_samples = random_below(&state, 2);
        note.is_at_least = random_below(&state, 2);
        note.source = note.advice = odd_name(profile, &state);
        profile_note(profile, note, "%s", odd_name(profile, &state));
    }
}

static void describe_frame(const struct profile *profile, frame_id id, struct text *out)
{
    const struct frame *frame = frame_at(profile, id);
    const struct function *function = function_at(profile, frame->function);
    const struct module *module = module_at(profile, function->module);
    text_printf(out, "[%s|%s|%s|%s|%s|%d|%" PRIu64 "|%d|%s|%u|%s|%u|%d|%d|%s]", module->path,
                module->build_id, module->diagnosis, function->name, function->signature,
                function->kind, function->address, function->is_unnamed, function->file,
                function->line, frame->file, frame->line, frame->tier, frame->is_inlined,
                frame->peer);
}

/* Each stack that has weight, in the tree's order. */
static void describe_tree(const struct profile *profile, struct text *out)
{
    struct tree_walk walk;
    ck_assert(tree_walk_begin(&walk, &profile->tree));
    while (tree_walk_next(&walk))
        for (size_t metric = 0; !walk.is_leaving && metric < profile->metric_count; metric++) {
            uint64_t weight = node_weights(profile, walk.node)[metric];
            if (weight == 0)
                continue;
            for (node_id node = walk.node; node != 0; node = node_at(profile, node)->parent)
                describe_frame(profile, node_at(profile, node)->frame, out);
            text_printf(out, " %u %zu %" PRIu64 "\n", node_at(profile, walk.node)->thread, metric,
                        weight);
        }
    tree_walk_free(&walk);
}

static void describe(const struct profile *profile, struct text *out)
{
    for (size_t i = 0; i < profile->metric_count; i++)
        text_printf(out, "%s|%s|%d\n", profile->metrics[i].name, profile->metrics[i].unit,
                    profile->metrics[i].accuracy);
    for (size_t i = 0; i < profile->recordings.count; i++) {
        const struct recording *r = &profile->recordings.items[i];
        text_printf(out, "%s|%s|%" PRIu64 "|%" PRIu64 "|%" PRIu64 "|%" PRIu64 "\n", r->path,
                    r->format, r->count, r->start, r->end, r->sample_interval_ns);
    }
    for (thread_id id = 0; id < profile->threads.count; id++) {
        const struct thread *t = thread_at(profile, id);
        text_printf(out, "%" PRId64 "|%" PRId64 "|%s|%s|%u|%" PRIu64 "\n", t->pid, t->tid,
                    t->process, t->name, t->recording, t->lost_samples);
    }
    for (size_t i = 0; i < profile->notes.count; i++) {
        const struct note *n = &profile->notes.items[i];
        text_printf(out, "%d|%s|%" PRIu64 "|%d|%d|%d|%" PRIu64 "|%s|%s|%s\n", n->kind, n->code,
                    n->count, n->counts_samples, n->is_at_least, n->has_time, n->start, n->message,
                    n->advice, n->source);
    }
    describe_tree(profile, out);
}

static struct profile *round_trip(struct profile *profile, unsigned needs)
{
    struct error error = {0};
    char path[] = "/tmp/tracemill-pprof-XXXXXX";
    FILE *stream = fdopen(mkstemp(path), "w");
    ck_assert_ptr_nonnull(stream);
    assert_ok(pprof_writer.write(profile, &(struct write_options){0}, stream, &error), &error);
    fclose(stream);
    struct profile *copy =
        format_read_path(path, &(struct read_options){.needs = needs}, NULL, &error);
    remove(path);
    assert_ok(copy != NULL, &error);
    return copy;
}

START_TEST(round_trip_keeps_the_model)
{
    struct profile *source = random_profile((uint64_t)_i, (enum timeline_kind)(_i % 3));
    add_oddities(source, (uint64_t)_i);
    struct profile *copy = round_trip(source, NEED_LINES);
    struct text before = {0}, after = {0};
    describe(source, &before);
    describe(copy, &after);
    ck_assert(span_same(text_span(&before), text_span(&after)));
    text_free(&before);
    text_free(&after);
    profile_free(source);
    profile_free(copy);
}
END_TEST

START_TEST(inlined_code_among_counted_calls_shows_only_with_lines)
{
    static const char *const names[] = {"main", "outer", "inner", "callee"};
    struct profile *source = random_profile(0, TIMELINE_EXACT);
    thread_id thread = profile_add_thread(source, 1, 1);
    node_id node = thread_at(source, thread)->root;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct frame frame = {.function =
                                  profile_function(source, (struct function){.name = names[i]}),
                              .is_inlined = i == 1 || i == 2};
        node = tree_child(source, node, profile_frame(source, frame));
        builder_add_weights(source, node, (const uint64_t[]){1U << i, 0, 0});
    }
    struct profile *copy = round_trip(source, 0);
    struct text stack = {0};
    for (node = 1; node < copy->tree.nodes.count; node++)
        if (node_at(copy, node)->thread == thread && node_at(copy, node)->depth > 0)
            text_printf(&stack, "%s %" PRIu64 ";",
                        function_at(copy, node_function(copy, node))->name,
                        node_weights(copy, node)[0]);
    ck_assert_str_eq(text_string(&stack), "main 7;callee 8;");
    text_free(&stack);
    profile_free(source);
    profile_free(copy);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, inlined_code_among_counted_calls_shows_only_with_lines);
    tcase_add_loop_test(tests, round_trip_keeps_the_model, 0, SEEDS);
}
