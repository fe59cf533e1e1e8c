/* What must hold for every view of any profile. Expected values are counted stack by stack. */
#include "aggregate/margin.h"
#include "model/builder.h"
#include "model/playback.h"
#include "tests/unit/support/profiles.h"
#include "tests/unit/support/test.h"
#include "views/view.h"

enum { SEED_COUNT = 12, DEEPEST = 16 };

static struct profile *profile_for(int seed)
{
    enum timeline_kind kind = (enum timeline_kind)(seed % 3);
    return kind == TIMELINE_NONE ? sparse_profile((uint64_t)seed + 1)
                                 : random_profile((uint64_t)seed + 1, kind);
}

static void run_view(const struct view *view, struct profile *profile, uint64_t row_limit,
                     struct table *table)
{
    const struct view_options options = {.row_limit = row_limit};
    const struct load_options load = {0};
    struct error error = {0};
    assert_ok(view_run(view, &(struct view_request){profile, 0, &options, &load}, table, &error),
              &error);
}

static struct cell cell_of(const struct table *table, const struct cell *row, const char *key)
{
    size_t column = table_find_column(table, key);
    ck_assert_uint_ne(column, SIZE_MAX);
    return row[column];
}

#define FOR_EACH_ROW(row, table) \
    for (struct row_reader rows, *open = (rows_open(&rows, table), &rows); open; \
         rows_close(open, &(struct error){0}), open = NULL) \
        for (const struct cell *(row); ((row) = rows_next(&rows));)

static uint64_t sum_of(const struct table *table, const char *key)
{
    uint64_t sum = 0;
    FOR_EACH_ROW(row, table)
    {
        sum += cell_of(table, row, key).number;
    }
    return sum;
}

static bool is_function_of(const struct profile *profile, node_id node, const struct table *table,
                           const struct cell *row)
{
    const struct function *function = function_at(profile, node_function(profile, node));
    return function->name == cell_of(table, row, "function").text &&
           function->signature == cell_of(table, row, "signature").text;
}

static uint64_t weight_of_stacks_with(const struct profile *profile, const struct table *table,
                                      const struct cell *row)
{
    uint64_t sum = 0;
    for (node_id top = 1; top < profile->tree.nodes.count; top++) {
        node_id node = top;
        while (node != 0 && !is_function_of(profile, node, table, row))
            node = node_at(profile, node)->parent;
        sum += node != 0 ? node_weights(profile, top)[0] : 0;
    }
    return sum;
}

START_TEST(self_adds_up_to_the_total_and_no_total_exceeds_it)
{
    const struct view *views[] = {&flat_view,    &tree_view,     &lines_view,
                                  &classes_view, &packages_view, &modules_view};
    struct profile *profile = profile_for(_i);
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        struct table table;
        run_view(views[i], profile, 0, &table);
        ck_assert_uint_gt(table.total, 0);
        ck_assert_uint_eq(sum_of(&table, "self"), table.total);
        FOR_EACH_ROW(row, &table)
        {
            ck_assert_uint_le(cell_of(&table, row, "self").number,
                              cell_of(&table, row, "total").number);
            ck_assert_uint_le(cell_of(&table, row, "total").number, table.total);
        }
        table_free(&table);
    }
    profile_free(profile);
}

START_TEST(a_total_counts_each_stack_once_under_recursion)
{
    const struct view *views[] = {&flat_view, &lines_view, &callers_view, &peek_view};
    struct profile *profile = profile_for(_i);
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        struct table table;
        size_t checked = 0;
        run_view(views[i], profile, 0, &table);
        size_t depth = table_find_column(&table, "depth");
        FOR_EACH_ROW(row, &table)
        {
            if (depth != SIZE_MAX && row[depth].number > 0)
                continue;
            ck_assert_uint_eq(cell_of(&table, row, "total").number,
                              weight_of_stacks_with(profile, &table, row));
            checked++;
        }
        ck_assert_uint_ge(checked, 7);
        table_free(&table);
    }
    profile_free(profile);
}

/* Each row's total, less its self, is used up exactly by its children. */
static void check_nesting(const struct table *table)
{
    uint64_t left[DEEPEST] = {table->total};
    FOR_EACH_ROW(row, table)
    {
        uint64_t depth = cell_of(table, row, "depth").number;
        uint64_t total = cell_of(table, row, "total").number;
        ck_assert_uint_eq(left[depth + 1], 0);
        ck_assert_uint_le(total, left[depth]);
        left[depth] -= total;
        left[depth + 1] = total - cell_of(table, row, "self").number;
    }
    for (size_t depth = 0; depth < DEEPEST; depth++)
        ck_assert_uint_eq(left[depth], 0);
}

START_TEST(children_in_the_tree_add_up_to_their_parent)
{
    struct profile *profile = profile_for(_i);
    struct table table;
    run_view(&tree_view, profile, 0, &table);
    check_nesting(&table);
    table_free(&table);
    profile_free(profile);
}

static bool is_same_row(const struct table *table, const struct cell *a, const struct cell *b)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (a[i].is_set != b[i].is_set || (a[i].is_set && a[i].number != b[i].number))
            return false;
    return true;
}

START_TEST(a_row_limit_leaves_rows_out_and_changes_none)
{
    const struct view *views[] = {&tree_view, &callers_view, &peek_view, &calls_view};
    struct profile *profile = random_profile((uint64_t)_i + 1, TIMELINE_EXACT);
    uint64_t limit = (uint64_t)_i + 1;
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        struct table whole;
        struct table part;
        struct row_reader kept;
        run_view(views[i], profile, 0, &whole);
        run_view(views[i], profile, limit, &part);
        ck_assert(part.has_more_rows && !whole.has_more_rows);
        ck_assert(part.row_count == limit || (views[i] == &peek_view && part.row_count < limit));
        rows_open(&kept, &part);
        const struct cell *wanted = rows_next(&kept);
        FOR_EACH_ROW(row, &whole)
        {
            if (wanted && is_same_row(&whole, row, wanted))
                wanted = rows_next(&kept);
        }
        ck_assert_ptr_null(wanted);
        rows_close(&kept, &(struct error){0});
        table_free(&whole);
        table_free(&part);
    }
    profile_free(profile);
}

static void check_timeline_against_tree(struct profile *profile)
{
    struct error error = {0};
    uint64_t *weights = calloc(profile->tree.nodes.count, sizeof *weights);
    ck_assert_ptr_nonnull(weights);
    struct replay replay;
    replay_open(&replay, profile);
    for (struct step step; replay_next(&replay, &step);)
        weights[step.node] += step.weights[0];
    assert_ok(replay_close(&replay, &error), &error);
    for (node_id node = 1; node < profile->tree.nodes.count; node++)
        ck_assert_uint_eq(weights[node], node_weights(profile, node)[0]);
    free(weights);
    if (!playback_has_calls(profile))
        return;
    struct table calls;
    run_view(&calls_view, profile, 0, &calls);
    ck_assert_uint_eq(sum_of(&calls, "self"), calls.total);
    ck_assert_uint_eq(calls.row_count - sum_of(&calls, "resumed"),
                      profile_total(profile, profile->calls_metric));
    table_free(&calls);
}

/* What pprof would keep: it tests the whole stack first, and then drops those left with no frame.
 */
static uint64_t weight_that_passes(const struct profile *profile, const struct filters *filters)
{
    const struct pattern *patterns = filters->patterns;
    uint64_t sum = 0;
    for (node_id top = 1; top < profile->tree.nodes.count; top++) {
        bool is_in_focus = !patterns[FILTER_FOCUS].source;
        bool is_ignored = false;
        bool has_frame = false;
        for (node_id node = top; node_at(profile, node)->depth > 0;
             node = node_at(profile, node)->parent) {
            const char *name = function_at(profile, node_function(profile, node))->name;
            is_in_focus |= pattern_matches(&patterns[FILTER_FOCUS], name);
            is_ignored |= pattern_matches(&patterns[FILTER_IGNORE], name);
            has_frame |=
                !pattern_matches(&patterns[FILTER_HIDE], name) &&
                (!patterns[FILTER_SHOW].source || pattern_matches(&patterns[FILTER_SHOW], name));
        }
        sum += is_in_focus && !is_ignored && has_frame ? node_weights(profile, top)[0] : 0;
    }
    return sum;
}

/* The bits of the loop's index choose the filters, and the kind of timeline. */
START_TEST(filters_keep_tree_and_timeline_in_agreement)
{
    static const char *const sources[FILTER_COUNT] = {"parse|Cart", "schedule", "^main$|Cart",
                                                      "example|m"};
    struct profile *profile =
        random_profile((uint64_t)_i + 1, _i >> FILTER_COUNT ? TIMELINE_EXACT : TIMELINE_SAMPLED);
    struct filters filters = {0};
    struct error error = {0};
    for (int filter = 0; filter < FILTER_COUNT; filter++)
        if (_i >> filter & 1)
            assert_ok(pattern_add(&filters.patterns[filter], sources[filter], &error), &error);
    uint64_t expected = weight_that_passes(profile, &filters);
    assert_ok(filters_apply(&filters, profile), &profile->failure);
    ck_assert_uint_eq(profile_total(profile, 0), expected);
    check_timeline_against_tree(profile);
    filters_free(&filters);
    profile_free(profile);
}

START_TEST(dropping_idle_stacks_keeps_tree_and_timeline_in_agreement)
{
    struct profile *profile = random_profile((uint64_t)_i + 1, TIMELINE_EXACT);
    uint64_t busy = profile_total(profile, 0) - tally_of(profile, NULL, "schedule").self;
    assert_ok(idle_drop(profile), &profile->failure);
    ck_assert_uint_eq(profile_total(profile, 0), busy);
    check_timeline_against_tree(profile);
    profile_free(profile);
}

/* The ends of the 95% Wilson intervals, solved for separately. */
START_TEST(margins_reach_the_far_end_of_the_interval)
{
    ck_assert_double_eq_tol(margin_of_share(81.0 / 263, 263), 0.3662 - 81.0 / 263, 0.0001);
    ck_assert_double_eq_tol(margin_of_share(15.0 / 148, 148), 0.1605 - 15.0 / 148, 0.0001);
    ck_assert_double_eq_tol(margin_of_share(0, 20), 0.1611, 0.0001);
    ck_assert_double_eq_tol(margin_of_share(1, 20), 0.1611, 0.0001);
}

/* More calls than wait in one batch, all inside one that outlasts them. */
START_TEST(a_long_sequence_keeps_every_duration)
{
    enum { CALL_COUNT = 40000 };
    struct profile *profile = random_profile(1, TIMELINE_EXACT);
    thread_id thread = profile_add_thread(profile, 7, 7);
    struct live_stack stack = stack_begin(profile, thread);
    uint64_t time = profile_end(profile);
    stack_call(profile, &stack, 1);
    for (int i = 0; i < CALL_COUNT; i++, time += 3) {
        stack_call(profile, &stack, 2);
        stack_spend(profile, &stack, time, (uint64_t[]){2, 3, 0});
        stack_leave(profile, &stack, time + 3);
    }
    stack_finish(profile, &stack, time);
    struct table table;
    uint64_t count = 0;
    run_view(&calls_view, profile, 0, &table);
    FOR_EACH_ROW(row, &table)
    {
        if (cell_of(&table, row, "tid").number != 7)
            continue;
        ck_assert_uint_eq(cell_of(&table, row, "duration").number, count ? 3 : 3 * CALL_COUNT);
        ck_assert_uint_eq(cell_of(&table, row, "start").number,
                          profile_end(profile) + (count ? count - 1 : 0) * 3);
        count++;
    }
    ck_assert_uint_eq(count, CALL_COUNT + 1);
    table_free(&table);
    profile_free(profile);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, self_adds_up_to_the_total_and_no_total_exceeds_it, 0, SEED_COUNT);
    tcase_add_loop_test(tests, a_total_counts_each_stack_once_under_recursion, 0, SEED_COUNT);
    tcase_add_loop_test(tests, children_in_the_tree_add_up_to_their_parent, 0, SEED_COUNT);
    tcase_add_loop_test(tests, a_row_limit_leaves_rows_out_and_changes_none, 0, SEED_COUNT);
    tcase_add_loop_test(tests, filters_keep_tree_and_timeline_in_agreement, 0, 2 << FILTER_COUNT);
    tcase_add_loop_test(tests, dropping_idle_stacks_keeps_tree_and_timeline_in_agreement, 0,
                        SEED_COUNT);
    tcase_add_test(tests, margins_reach_the_far_end_of_the_interval);
    tcase_add_test(tests, a_long_sequence_keeps_every_duration);
}
