/* Properties of the model's transforms, on random profiles. */
#include "model/builder.h"
#include "model/clip.h"
#include "model/merge.h"
#include "model/playback.h"
#include "model/remap.h"
#include "tests/unit/support/profiles.h"
#include "tests/unit/support/test.h"

enum { SEED_COUNT = 30, KIND_COUNT = 3, MOST_THREADS = 256 };

static struct profile *profile_for(int index)
{
    return random_profile((uint64_t)index, (enum timeline_kind)(index % KIND_COUNT));
}

/* Adds up what a playback shows, as a viewer would. */
struct viewer {
    const struct profile *profile;
    node_id tops[MOST_THREADS];
    uint64_t times[MOST_THREADS];
    uint64_t *self, *calls; /* by node */
};

static bool view_event(void *context, const struct call_event *event)
{
    struct viewer *viewer = context;
    node_id *top = &viewer->tops[event->thread];
    const struct node *node = node_at(viewer->profile, event->node);
    node_id below = node->depth > 1 ? node->parent : 0;
    if (event->time < viewer->times[event->thread] ||
        *top != (is_entry(event) ? below : event->node))
        ck_abort_msg("events are out of order, or not nested");
    viewer->self[*top] += event->time - viewer->times[event->thread];
    viewer->calls[event->node] += event->edge == CALL_ENTER;
    viewer->times[event->thread] = event->time;
    *top = is_entry(event) ? event->node : below;
    return true;
}

static void assert_timeline_agrees_with_tree(const struct profile *profile)
{
    for (size_t metric = 0; metric < 2; metric++) {
        size_t count = profile->tree.nodes.count;
        struct viewer viewer = {.profile = profile,
                                .self = calloc(count, sizeof(uint64_t)),
                                .calls = calloc(count, sizeof(uint64_t))};
        struct error error = {0};
        ck_assert(viewer.self && viewer.calls && profile->threads.count <= MOST_THREADS);
        assert_ok(
            playback_run(profile, &(struct playback){metric, {0}, view_event, &viewer}, &error),
            &error);
        size_t difference_count = 0;
        for (node_id node = 1; node < count; node++) {
            const uint64_t *weights = node_weights(profile, node);
            difference_count += viewer.self[node] != weights[metric];
            difference_count +=
                playback_has_calls(profile) && viewer.calls[node] != weights[profile->calls_metric];
        }
        ck_assert_uint_eq(difference_count, 0);
        free(viewer.self);
        free(viewer.calls);
    }
}

static void hide_memcpy(struct profile *profile, frame_id frame, frame_list *out, void *context)
{
    (void)context;
    const char *name = function_at(profile, frame_at(profile, frame)->function)->name;
    if (strcmp(name, "memcpy") != 0)
        remap_put(profile, out, frame);
}

static void drop_at_random(struct profile *profile, uint64_t *seed)
{
    bool *is_dropped = calloc(profile->tree.nodes.count, sizeof *is_dropped);
    ck_assert_ptr_nonnull(is_dropped);
    uint64_t kept = 0;
    for (node_id node = 1; node < profile->tree.nodes.count; node++) {
        is_dropped[node] = random_below(seed, 2);
        kept += is_dropped[node] ? 0 : node_weights(profile, node)[0];
    }
    ck_assert(remap_drop(profile, is_dropped));
    ck_assert_uint_eq(profile_total(profile, 0), kept);
    free(is_dropped);
}

START_TEST(the_timeline_follows_every_remap)
{
    struct profile *profile = profile_for(_i);
    uint64_t seed = (uint64_t)_i;
    assert_timeline_agrees_with_tree(profile);
    ck_assert(remap_frames(profile, hide_memcpy, NULL));
    ck_assert_uint_eq(tally_of(profile, "cpu", "memcpy").total, 0);
    assert_timeline_agrees_with_tree(profile);
    drop_at_random(profile, &seed);
    assert_timeline_agrees_with_tree(profile);
    profile_free(profile);
}
END_TEST

static void give_line(struct profile *profile, frame_id id, frame_list *out, void *context)
{
    (void)context;
    struct frame frame = *frame_at(profile, id);
    frame.line = 1000 + id;
    remap_put(profile, out, profile_frame(profile, frame));
}

START_TEST(nodes_are_found_by_their_new_frames)
{
    struct profile *profile = profile_for(_i);
    size_t count = profile->tree.nodes.count;
    ck_assert(remap_frames(profile, give_line, NULL));
    ck_assert_uint_eq(profile->tree.nodes.count, count);
    size_t stray_count = 0;
    for (node_id id = 1; id < count; id++) {
        struct node node = *node_at(profile, id);
        stray_count += node.depth > 0 && (tree_child(profile, node.parent, node.frame) != id ||
                                          frame_at(profile, node.frame)->line < 1000);
    }
    ck_assert_uint_eq(stray_count, 0);
    assert_timeline_agrees_with_tree(profile);
    profile_free(profile);
}
END_TEST

/* Long enough for a temporary file and a second thread, with numbers on both sides of the limits of
 * a short step, and with steps that have more events than a batch. */
static struct profile *long_profile(void)
{
    enum { STEP_COUNT = 100000, DEEP = 5000 };
    static const uint64_t lengths[] = {1, 1, 9, 32767, 32768, 65535, 65536, UINT64_C(1) << 40};
    struct profile *profile = random_profile(1, TIMELINE_EXACT);
    struct live_stack stack = stack_begin(profile, profile_add_thread(profile, 7, 7));
    uint64_t seed = 1;
    uint64_t time = profile_end(profile);
    for (int i = 1; i <= STEP_COUNT; i++) {
        uint64_t length = lengths[random_below(&seed, COUNT_OF(lengths))];
        uint64_t depth = i % 20000 == 0 ? DEEP : 1 + random_below(&seed, 6);
        while (stack_depth(profile, &stack) >= depth)
            stack_leave(profile, &stack, time);
        while (stack_depth(profile, &stack) < depth)
            stack_call(profile, &stack, 1 + (frame_id)random_below(&seed, 3));
        stack_spend(profile, &stack, time, (uint64_t[]){length / 2, length, 0});
        time += length;
    }
    ck_assert_uint_gt(profile->timeline.steps.file_bytes, 0);
    return profile;
}

static bool count_down(void *left, const struct call_event *event)
{
    (void)event;
    return --*(int *)left > 0;
}

START_TEST(a_long_timeline_plays_back_whole_or_stops_when_told)
{
    struct profile *profile = long_profile();
    assert_timeline_agrees_with_tree(profile);
    ck_assert(remap_frames(profile, hide_memcpy, NULL));
    assert_timeline_agrees_with_tree(profile);
    struct error error = {0};
    int left = 10000;
    assert_ok(playback_run(profile, &(struct playback){0, {0}, count_down, &left}, &error), &error);
    ck_assert_int_eq(left, 0);
    profile_free(profile);
}
END_TEST

START_TEST(windows_that_cover_all_time_add_up_to_the_whole)
{
    enum timeline_kind kind = _i % 2 ? TIMELINE_EXACT : TIMELINE_SAMPLED;
    struct profile *whole = random_profile((uint64_t)_i, kind);
    uint64_t seed = (uint64_t)_i;
    uint64_t first = 1 + random_below(&seed, profile_end(whole) / 2);
    uint64_t second = first + 1 + random_below(&seed, profile_end(whole) / 2);
    struct time_range edges[] = {{0, first}, {second, UINT64_MAX}};
    struct time_range middle[] = {{first, second}};
    struct profile *parts[] = {random_profile((uint64_t)_i, kind),
                               random_profile((uint64_t)_i, kind)};
    ck_assert(profile_clip(parts[0], &(time_range_list){edges, 2, 2}));
    ck_assert(profile_clip(parts[1], &(time_range_list){middle, 1, 1}));
    for (size_t metric = 0; metric < whole->metric_count; metric++)
        ck_assert_uint_eq(profile_total(parts[0], metric) + profile_total(parts[1], metric),
                          profile_total(whole, metric));
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        assert_timeline_agrees_with_tree(parts[i]);
        profile_free(parts[i]);
    }
    profile_free(whole);
}
END_TEST

static struct profile *finish(struct merger *merger)
{
    struct error error = {0};
    struct profile *sum = merger_finish(merger, &error);
    assert_ok(sum, &error);
    merger_free(merger);
    return sum;
}

static struct profile *merge_seeds(uint64_t first, uint64_t count, enum timeline_kind kind,
                                   uint64_t *total)
{
    struct merger merger = {0};
    struct error error = {0};
    for (uint64_t seed = first; seed < first + count; seed++) {
        struct profile *part = random_profile(seed, kind);
        *total += tally_of(part, "cpu", "parse").total;
        assert_ok(merger_add(&merger, part, &error), &error);
    }
    return finish(&merger);
}

/* A playback passes over a dropped sample, so the next one must not build on it. */
START_TEST(samples_can_be_dropped_after_a_window_or_a_merge)
{
    uint64_t seed = (uint64_t)_i;
    uint64_t total = 0;
    bool is_merged = _i % 2;
    struct profile *profile = merge_seeds(seed, 1 + is_merged, TIMELINE_SAMPLED, &total);
    struct time_range window = {1, UINT64_MAX};
    ck_assert(is_merged || profile_clip(profile, &(time_range_list){&window, 1, 1}));
    drop_at_random(profile, &seed);
    assert_timeline_agrees_with_tree(profile);
    profile_free(profile);
}
END_TEST

START_TEST(merging_sums_is_merging_their_parts)
{
    enum timeline_kind kind = (enum timeline_kind)(_i % KIND_COUNT);
    uint64_t half = (uint64_t)_i + 1;
    uint64_t total = 0;
    struct merger merger = {0};
    struct error error = {0};
    struct text stacks[2] = {{0}, {0}};
    struct profile *at_once = merge_seeds(0, 2 * half, kind, &total);
    ck_assert_uint_eq(tally_of(at_once, "cpu", "parse").total, total);
    ck_assert_uint_eq(at_once->threads.count - 1, 2 * half > MERGE_APART_RECORDINGS ? 3 : 6 * half);
    assert_ok(merger_add(&merger, merge_seeds(0, half, kind, &total), &error), &error);
    assert_ok(merger_add(&merger, merge_seeds(half, half, kind, &total), &error), &error);
    struct profile *in_halves = finish(&merger);
    list_stacks(at_once, "cpu", &stacks[0]);
    list_stacks(in_halves, "cpu", &stacks[1]);
    ck_assert(span_same(text_span(&stacks[0]), text_span(&stacks[1])));
    ck_assert_uint_eq(in_halves->threads.count, at_once->threads.count);
    ck_assert_uint_eq(profile_end(in_halves), profile_end(at_once));
    assert_timeline_agrees_with_tree(in_halves);
    text_free(&stacks[0]);
    text_free(&stacks[1]);
    profile_free(at_once);
    profile_free(in_halves);
}
END_TEST

static function_id add_leaf(struct profile *profile, struct function function, const char *module)
{
    function.module = profile_module(profile, module, NULL);
    function_id id = profile_function(profile, function);
    tree_child(profile, thread_at(profile, profile_add_thread(profile, 1, 1))->root,
               profile_plain_frame(profile, id));
    return id;
}

START_TEST(functions_match_across_runs)
{
    struct profile *runs[] = {profile_new("a", NULL), profile_new("b", NULL)};
    struct matcher matcher = {.target = profile_new(NULL, NULL)};
    function_id ids[2][4];
    function_id *matches[2];
    for (uint64_t run = 0; run < 2; run++) {
        const char *library =
            run ? "/data/app/~~b==/lib/libshop.so" : "/data/app/~~a==/lib/libshop.so";
        ids[run][0] =
            add_leaf(runs[run], (struct function){.name = "helper", .address = 16 + run}, library);
        ids[run][1] =
            add_leaf(runs[run], (struct function){.name = "helper", .address = 32 + run}, library);
        ids[run][2] =
            add_leaf(runs[run],
                     (struct function){
                         .name = "a.B.c", .signature = run ? "" : "()V", .kind = FUNCTION_JAVA},
                     run ? "base.apk" : "base.odex");
        ids[run][3] =
            add_leaf(runs[run], (struct function){.name = "main"}, run ? "/bin/one" : "/bin/other");
        matches[run] = matcher_match(&matcher, runs[run]);
        ck_assert_ptr_nonnull(matches[run]);
    }
    ck_assert_uint_eq(matches[0][ids[0][0]], matches[1][ids[1][0]]);
    ck_assert_uint_eq(matches[0][ids[0][1]], matches[1][ids[1][1]]);
    ck_assert_uint_ne(matches[0][ids[0][0]], matches[0][ids[0][1]]);
    ck_assert_uint_eq(matcher_settle(&matcher, matches[0][ids[0][2]]), matches[1][ids[1][2]]);
    ck_assert_uint_ne(matches[0][ids[0][3]], matches[1][ids[1][3]]);
    for (size_t run = 0; run < 2; run++) {
        free(matches[run]);
        profile_free(runs[run]);
    }
    profile_free(matcher.target);
    matcher_free(&matcher);
}
END_TEST

START_TEST(many_namesakes_match_in_order)
{
    enum { COUNT = 20000 };
    struct matcher matcher = {.target = profile_new(NULL, NULL)};
    size_t stray_count = 0;
    for (uint64_t run = 0; run < 2; run++) {
        struct profile *profile = profile_new("a", NULL);
        for (uint64_t i = 1; i <= COUNT; i++)
            add_leaf(profile, (struct function){.name = "stub", .address = 2 * i + run}, "/jit");
        function_id *matches = matcher_match(&matcher, profile);
        ck_assert_ptr_nonnull(matches);
        for (function_id id = 1; id <= COUNT; id++)
            stray_count += function_at(matcher.target, matches[id])->address != 2 * (uint64_t)id;
        free(matches);
        profile_free(profile);
    }
    ck_assert_uint_eq(stray_count, 0);
    profile_free(matcher.target);
    matcher_free(&matcher);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_timeline_follows_every_remap, 0, SEED_COUNT);
    tcase_add_loop_test(tests, nodes_are_found_by_their_new_frames, 0, SEED_COUNT);
    tcase_add_test(tests, a_long_timeline_plays_back_whole_or_stops_when_told);
    tcase_add_loop_test(tests, windows_that_cover_all_time_add_up_to_the_whole, 0, SEED_COUNT);
    tcase_add_loop_test(tests, samples_can_be_dropped_after_a_window_or_a_merge, 0, SEED_COUNT);
    tcase_add_loop_test(tests, merging_sums_is_merging_their_parts, 0, MERGE_APART_RECORDINGS + 2);
    tcase_add_test(tests, functions_match_across_runs);
    tcase_add_test(tests, many_namesakes_match_in_order);
}
