/* Prunes the call graph in stages: light nodes, the least interesting nodes, light edges, and then
 * edges that a heavier path implies. Edges are summed from the call tree once the nodes are chosen,
 * so that a stack through a dropped function still connects its neighbours. */
#include "aggregate/call_graph.h"

#include <math.h>

/* In a comparison, a change counts for this many times its size when nodes are chosen. */
#define INTEREST_OF_CHANGE 4

struct pruning {
    const struct picture_data *picture_data;
    const struct profile *profile;
    const struct graph_options *options;
    struct call_graph *graph;
    struct compressed_tree compressed;
    uint32_t *places;          /* by function: the index of its node plus 1, or 0 */
    ARRAY(uint32_t) last_kept; /* by depth: the place of the nearest function that has a node */
    struct map edges;          /* from two places to an edge's index plus 1, which is its group */
};

static struct graph_cost cost_of(const struct pruning *pruning,
                                 const struct group_costs *group_costs, uint32_t group)
{
    struct graph_cost cost = {.size =
                                  group_cost(group_costs, group, pruning->picture_data->metric)};
    if (pruning->picture_data->is_comparison) {
        cost.base = group_cost(group_costs, group, OVERLAY_BASE);
        cost.new = group_cost(group_costs, group, OVERLAY_NEW);
    }
    return cost;
}

static bool is_light(const struct pruning *pruning, const struct graph_cost *cost, double percent)
{
    uint64_t whole = pruning->compressed.totals[pruning->picture_data->metric][0];
    return (double)cost->size.total * 100 < (double)whole * percent;
}

static bool add_heavy_nodes(struct pruning *pruning)
{
    struct group_costs group_costs;
    bool ok = group_costs_by_function(&group_costs, &pruning->compressed);
    for (function_id id = 1; ok && id < pruning->profile->names.functions.count; id++) {
        struct graph_cost cost = cost_of(pruning, &group_costs, id);
        if (cost.size.total == 0)
            continue;
        if (is_light(pruning, &cost, pruning->options->min_node_percent))
            pruning->graph->light_nodes++;
        else
            ok = ARRAY_PUSH(&pruning->graph->nodes, (struct graph_node){id, cost, 0});
    }
    group_costs_free(&group_costs);
    return ok;
}

/* 0 when memory runs out. */
static inline uint32_t find_edge(struct pruning *pruning, uint32_t from, uint32_t to)
{
    uint32_t group = map_get(&pruning->edges, map_pair(from, to));
    if (group != 0)
        return group;
    struct call_graph *graph = pruning->graph;
    group = (uint32_t)graph->edges.count + 1;
    bool ok =
        ARRAY_PUSH(&graph->edges, (struct graph_edge){.caller = from - 1, .callee = to - 1}) &&
        map_put(&pruning->edges, map_pair(from, to), group);
    return ok ? group : 0;
}

static inline uint32_t group_of_edge(void *context, struct visit visit)
{
    struct pruning *pruning = context;
    const struct profile *profile = pruning->profile;
    const struct node *node = node_at(profile, visit.node);
    if (node->depth >= pruning->last_kept.count &&
        !ARRAY_EXTEND(&pruning->last_kept, (size_t)node->depth + 1))
        return GROUP_OUT_OF_MEMORY;
    uint32_t from = pruning->last_kept.items[node->depth - 1];
    uint32_t to = pruning->places[visit.function];
    pruning->last_kept.items[node->depth] = to ? to : from;
    if (!from || !to)
        return 0;
    bool is_direct = pruning->places[visit.caller] != 0;
    if (!is_direct &&
        (from == to || pruning->compressed.totals[pruning->picture_data->metric][visit.chain] == 0))
        return 0;
    uint32_t group = find_edge(pruning, from, to);
    if (group == 0)
        return GROUP_OUT_OF_MEMORY;
    struct graph_edge *edge = &pruning->graph->edges.items[group - 1];
    *(is_direct ? &edge->is_direct : &edge->skips) = true;
    if (is_direct && profile->calls_metric != NO_METRIC)
        edge->direct_calls += node_weights(profile, visit.node)[profile->calls_metric];
    return group;
}

/* Rebuilds the edges between the nodes that remain. */
static bool connect_nodes(struct pruning *pruning)
{
    struct call_graph *graph = pruning->graph;
    memset(pruning->places, 0, pruning->profile->names.functions.count * sizeof *pruning->places);
    for (uint32_t i = 0; i < graph->nodes.count; i++)
        pruning->places[graph->nodes.items[i].function] = i + 1;
    graph->edges.count = 0;
    struct group_costs group_costs;
    bool ok = group_costs_fill(&group_costs, &pruning->compressed, group_of_edge, pruning);
    for (uint32_t i = 0; ok && i < graph->edges.count; i++)
        graph->edges.items[i].cost = cost_of(pruning, &group_costs, i + 1);
    group_costs_free(&group_costs);
    map_free(&pruning->edges);
    return ok;
}

/* How a weight divides among the edges on one side of a node. */
struct spread {
    double sum, sum_of_w_log_w;
    bool has_edge;
};

static void spread_add(struct spread *spread, uint64_t weight, bool is_edge)
{
    if (weight == 0)
        return;
    spread->sum += (double)weight;
    spread->sum_of_w_log_w += (double)weight * log2((double)weight);
    spread->has_edge |= is_edge;
}

/* The entropy of the spread, in bits. A root or a leaf counts as a fork in two. */
static double spread_bits(const struct spread *spread)
{
    return spread->has_edge ? fmax(0, log2(spread->sum) - spread->sum_of_w_log_w / spread->sum) : 1;
}

/* As in pprof, a function is of interest if it costs much itself, or if much cost meets or parts
 * there. The links of a long chain of calls are not, however much passes through them. */
static bool rate_nodes(struct call_graph *graph)
{
    struct {
        struct spread in, out;
    } *sides = calloc(graph->nodes.count + 1, sizeof *sides);
    if (!sides)
        return false;
    for (size_t i = 0; i < graph->edges.count; i++) {
        const struct graph_edge *edge = &graph->edges.items[i];
        uint64_t weight = edge->caller == edge->callee ? 0 : edge->cost.size.total;
        spread_add(&sides[edge->caller].out, weight, true);
        spread_add(&sides[edge->callee].in, weight, true);
    }
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct graph_cost *cost = &graph->nodes.items[i].cost;
        spread_add(&sides[i].out, cost->size.self, false);
        double bits = spread_bits(&sides[i].in) + spread_bits(&sides[i].out);
        double change = fabs((double)cost->new.self - (double)cost->base.self);
        graph->nodes.items[i].interest = round(bits * (double)cost->size.total) +
                                         (double)cost->size.self + INTEREST_OF_CHANGE * change;
    }
    free(sides);
    return true;
}

static int compare_totals(const void *left, const void *right)
{
    const struct graph_node *a = left;
    const struct graph_node *b = right;
    int order = COMPARE(b->cost.size.total, a->cost.size.total);
    return order ? order : COMPARE(a->function, b->function);
}

static int compare_interests(const void *left, const void *right)
{
    const struct graph_node *a = left;
    const struct graph_node *b = right;
    return a->interest != b->interest ? COMPARE(b->interest, a->interest) : compare_totals(a, b);
}

static bool drop_surplus_nodes(struct pruning *pruning)
{
    struct call_graph *graph = pruning->graph;
    uint64_t limit = pruning->options->max_nodes;
    if (limit == 0 || graph->nodes.count <= limit)
        return true;
    if (!connect_nodes(pruning) || !rate_nodes(graph))
        return false;
    ARRAY_SORT(&graph->nodes, compare_interests);
    graph->surplus_nodes = graph->nodes.count - (size_t)limit;
    graph->nodes.count = (size_t)limit;
    return true;
}

static int compare_edges(const void *left, const void *right)
{
    const struct graph_edge *a = left;
    const struct graph_edge *b = right;
    if (a->callee != b->callee)
        return COMPARE(a->callee, b->callee);
    int order = COMPARE(a->cost.size.total, b->cost.size.total);
    return order ? order : COMPARE(a->caller, b->caller);
}

static void drop_light_edges(const struct pruning *pruning)
{
    struct call_graph *graph = pruning->graph;
    size_t kept = 0;
    for (size_t i = 0; i < graph->edges.count; i++) {
        const struct graph_edge *edge = &graph->edges.items[i];
        if (edge->cost.size.total == 0)
            continue;
        if (is_light(pruning, &edge->cost, pruning->options->min_edge_percent))
            graph->light_edges++;
        else
            graph->edges.items[kept++] = *edge;
    }
    graph->edges.count = kept;
    ARRAY_SORT(&graph->edges, compare_edges);
}

/* A node's state during a search backwards along the edges. */
struct search_node {
    size_t first_edge, end_edge; /* the edges that lead to the node */
    size_t search;               /* the latest search that visited the node */
    uint32_t queued;
};

/* Whether edges that are each at least as heavy lead from that edge's caller to its callee. */
static bool has_detour(const struct call_graph *graph, size_t index,
                       struct search_node *search_nodes)
{
    const struct graph_edge *shortcut = &graph->edges.items[index];
    size_t queue_length = 1;
    search_nodes[0].queued = shortcut->callee;
    search_nodes[shortcut->callee].search = index + 1;
    for (size_t next = 0; next < queue_length; next++) {
        const struct search_node *search_node = &search_nodes[search_nodes[next].queued];
        for (size_t i = search_node->first_edge; i < search_node->end_edge; i++) {
            const struct graph_edge *edge = &graph->edges.items[i];
            if (i == index || edge->cost.size.total < shortcut->cost.size.total ||
                search_nodes[edge->caller].search == index + 1)
                continue;
            if (edge->caller == shortcut->caller)
                return true;
            search_nodes[edge->caller].search = index + 1;
            search_nodes[queue_length++].queued = edge->caller;
        }
    }
    return false;
}

/* An edge that only skips pruned functions, beside a heavier path that is drawn, adds clutter and
 * no connection. */
static bool drop_implied_edges(struct call_graph *graph)
{
    struct search_node *search_nodes = calloc(graph->nodes.count + 1, sizeof *search_nodes);
    if (!search_nodes)
        return false;
    struct graph_edge *edges = graph->edges.items;
    for (size_t i = 0; i < graph->edges.count; i++) {
        struct search_node *search_node = &search_nodes[edges[i].callee];
        search_node->first_edge = search_node->end_edge ? search_node->first_edge : i;
        search_node->end_edge = i + 1;
    }
    for (size_t i = 0; i < graph->edges.count; i++)
        if (!edges[i].is_direct && has_detour(graph, i, search_nodes))
            edges[i].cost.size.total = 0;
    size_t kept = 0;
    for (size_t i = 0; i < graph->edges.count; i++)
        if (edges[i].cost.size.total > 0)
            edges[kept++] = edges[i];
    graph->implied_edges = graph->edges.count - kept;
    graph->edges.count = kept;
    free(search_nodes);
    return true;
}

static bool prune(struct pruning *pruning)
{
    if (!add_heavy_nodes(pruning) || !drop_surplus_nodes(pruning))
        return false;
    ARRAY_SORT(&pruning->graph->nodes, compare_totals);
    if (!connect_nodes(pruning))
        return false;
    drop_light_edges(pruning);
    return drop_implied_edges(pruning->graph);
}

bool call_graph_build(const struct picture_data *picture_data, const struct graph_options *options,
                      struct call_graph *graph)
{
    const struct profile *profile = picture_data->profile;
    struct pruning pruning = {
        .picture_data = picture_data,
        .profile = profile,
        .options = options,
        .graph = graph,
        .places = calloc(profile->names.functions.count, sizeof(uint32_t)),
    };
    size_t metric = picture_data->is_comparison ? NO_METRIC : picture_data->metric;
    bool ok =
        pruning.places && compress_tree(&pruning.compressed, profile, metric) && prune(&pruning);
    compressed_tree_free(&pruning.compressed);
    free(pruning.places);
    ARRAY_FREE(&pruning.last_kept);
    return ok;
}

void call_graph_free(struct call_graph *graph)
{
    ARRAY_FREE(&graph->nodes);
    ARRAY_FREE(&graph->edges);
}
