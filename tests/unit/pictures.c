/* Properties of what pictures are made from, on random profiles. */
#include "aggregate/call_graph.h"
#include "aggregate/costs.h"
#include "aggregate/flame.h"
#include "aggregate/thread_costs.h"
#include "tests/unit/support/profiles.h"
#include "tests/unit/support/test.h"

enum { SEEDS = 25, ROOMY = 1 << 20 };

static struct profile *profile_for(int seed)
{
    return seed % 2 ? sparse_profile((uint64_t)seed)
                    : random_profile((uint64_t)seed, TIMELINE_EXACT);
}

static struct flame build_flame(const struct profile *profile, bool is_inverted,
                                struct flame_options options)
{
    struct merged_paths paths;
    struct flame flame;
    ck_assert(merged_paths_open(&paths, profile, NO_METRIC,
                                is_inverted ? TOWARD_CALLERS : TOWARD_CALLEES));
    ck_assert(flame_build(&paths, &options, &flame));
    merged_paths_close(&paths);
    return flame;
}

static uint64_t weight_of_children(const struct flame *flame, size_t box)
{
    const struct flame_box *boxes = flame->boxes.items;
    uint64_t sum = 0;
    for (size_t i = box + 1; i < flame->boxes.count && boxes[i].depth > boxes[box].depth; i++)
        sum += boxes[i].depth == boxes[box].depth + 1 ? flame_weights(flame, i)[0] : 0;
    return sum;
}

START_TEST(flames_give_each_function_its_self_cost)
{
    struct profile *profile = profile_for(_i);
    const struct flame_options whole = {.max_boxes = ROOMY, .max_depth = ROOMY};
    struct flame upright = build_flame(profile, false, whole);
    struct flame inverted = build_flame(profile, true, whole);
    struct cost *costs = sum_functions(profile, 0);
    ck_assert_uint_eq(weight_of_children(&upright, 0), profile_total(profile, 0));
    ck_assert_uint_eq(weight_of_children(&inverted, 0), profile_total(profile, 0));
    for (size_t i = 1; i < inverted.boxes.count; i++)
        if (inverted.boxes.items[i].depth == 1)
            ck_assert_uint_eq(flame_weights(&inverted, i)[0],
                              costs[inverted.boxes.items[i].function].self);
    for (size_t i = 1; i < upright.boxes.count; i++)
        costs[upright.boxes.items[i].function].self -=
            flame_weights(&upright, i)[0] - weight_of_children(&upright, i);
    for (function_id id = 1; id < profile->names.functions.count; id++)
        ck_assert_uint_eq(costs[id].self, 0);
    free(costs);
    flame_free(&upright);
    flame_free(&inverted);
    profile_free(profile);
}
END_TEST

START_TEST(a_limited_flame_is_the_whole_one_less_its_narrowest_boxes)
{
    enum { LIMIT = 8 };
    struct profile *profile = random_profile((uint64_t)_i, TIMELINE_SAMPLED);
    struct flame_options options = {.metric = NO_METRIC, .max_boxes = ROOMY, .max_depth = LIMIT};
    struct flame whole = build_flame(profile, _i % 2, options);
    options.max_boxes = LIMIT;
    struct flame limited = build_flame(profile, _i % 2, options);
    ck_assert_uint_le(limited.boxes.count, LIMIT + 1);
    ck_assert(limited.omits_narrow == (limited.boxes.count < whole.boxes.count));
    size_t kept = 1;
    for (size_t i = 1; i < whole.boxes.count; i++) {
        if (whole.boxes.items[i].share < limited.min_share)
            continue;
        ck_assert_uint_lt(kept, limited.boxes.count);
        ck_assert_uint_eq(limited.boxes.items[kept].function, whole.boxes.items[i].function);
        ck_assert_uint_eq(flame_weights(&limited, kept)[1], flame_weights(&whole, i)[1]);
        kept++;
    }
    ck_assert_uint_eq(kept, limited.boxes.count);
    flame_free(&whole);
    flame_free(&limited);
    profile_free(profile);
}
END_TEST

static bool is_drawn(const struct call_graph *graph, function_id function)
{
    for (size_t i = 0; i < graph->nodes.count; i++)
        if (graph->nodes.items[i].function == function)
            return true;
    return false;
}

/* Whether the two are neighbours in that stack, once the functions that are not drawn are gone. */
static bool stack_has_edge(const struct profile *profile, const struct call_graph *graph,
                           node_id node, const struct graph_edge *edge)
{
    function_id caller = graph->nodes.items[edge->caller].function;
    function_id callee = graph->nodes.items[edge->callee].function;
    for (function_id above = 0; node != 0; node = node_at(profile, node)->parent) {
        function_id function = node_function(profile, node);
        if (function == caller && above == callee)
            return true;
        if (is_drawn(graph, function))
            above = function;
    }
    return false;
}

START_TEST(pruning_a_graph_changes_no_number)
{
    struct profile *profile = profile_for(_i);
    const struct picture_data picture_data = {.profile = profile, .resolution = 1};
    const struct graph_options options = {.max_nodes = 2 + (uint64_t)_i % 4};
    struct call_graph graph = {0};
    ck_assert(call_graph_build(&picture_data, &options, &graph));
    ck_assert_uint_le(graph.nodes.count, options.max_nodes);
    struct cost *costs = sum_functions(profile, 0);
    for (size_t i = 0; i < graph.nodes.count; i++)
        ck_assert_mem_eq(&graph.nodes.items[i].cost.size, &costs[graph.nodes.items[i].function],
                         sizeof *costs);
    for (size_t i = 0; i < graph.edges.count; i++) {
        const struct graph_edge *edge = &graph.edges.items[i];
        uint64_t total = 0;
        for (node_id node = 1; node < profile->tree.nodes.count; node++)
            total += stack_has_edge(profile, &graph, node, edge) * node_weights(profile, node)[0];
        if (edge->caller != edge->callee)
            ck_assert_uint_eq(edge->cost.size.total, total);
    }
    free(costs);
    call_graph_free(&graph);
    profile_free(profile);
}
END_TEST

START_TEST(a_breakdown_adds_up_to_each_thread_and_to_the_whole)
{
    struct profile *profile = profile_for(_i);
    struct thread_costs tables[THREAD_COST_KINDS] = {0};
    const struct thread_costs *table = &tables[BY_FUNCTION];
    struct compressed_tree compressed;
    ck_assert(compress_tree(&compressed, profile, 1) && thread_costs_build(tables, &compressed));
    struct cost *costs = sum_functions(profile, 1);
    uint64_t *subtrees = sum_subtrees(profile, 1);
    for (uint32_t row = table->first_rows[0]; row; row = table->rows.items[row].next) {
        struct cost cost = group_cost(&table->group_costs, row, 1);
        ck_assert_mem_eq(&cost, &costs[table->rows.items[row].function], sizeof cost);
    }
    for (thread_id thread = 0; thread < profile->threads.count; thread++) {
        uint64_t self = 0;
        for (uint32_t row = table->first_rows[thread]; row; row = table->rows.items[row].next)
            self += group_cost(&table->group_costs, row, 1).self;
        ck_assert_uint_eq(self, subtrees[thread_at(profile, thread)->root]);
    }
    free(subtrees);
    free(costs);
    thread_costs_free(&tables[BY_FUNCTION]);
    thread_costs_free(&tables[BY_EDGE]);
    compressed_tree_free(&compressed);
    profile_free(profile);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, flames_give_each_function_its_self_cost, 0, SEEDS);
    tcase_add_loop_test(tests, a_limited_flame_is_the_whole_one_less_its_narrowest_boxes, 0, SEEDS);
    tcase_add_loop_test(tests, pruning_a_graph_changes_no_number, 0, SEEDS);
    tcase_add_loop_test(tests, a_breakdown_adds_up_to_each_thread_and_to_the_whole, 0, SEEDS);
}
