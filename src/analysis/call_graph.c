#include "analysis/call_graph.h"

#include <math.h>

/* In a comparison, a change counts for this many times its size when nodes are chosen. */
#define INTEREST_OF_CHANGE 4

struct pruning {
    const struct subject *subject;
    const struct profile *profile;
    const struct graph_options *options;
    struct call_graph *graph;
    double total;
    uint32_t *groups;    /* by tree node, for tally_groups() */
    uint64_t *subtrees;  /* by tree node */
    uint32_t *places;    /* by function: the index of its node plus 1, or 0 */
    uint32_t *last_kept; /* by tree node: the place of the nearest function that has one */
};

/* By group. NULL when memory runs out. */
static struct graph_cost *measure_groups(const struct pruning *pruning, size_t count)
{
    const size_t metrics[] = {pruning->subject->metric, OVERLAY_BASE, OVERLAY_NEW};
    struct graph_cost *costs = calloc(count, sizeof *costs);
    for (size_t i = 0; costs && i < (pruning->subject->is_comparison ? COUNT_OF(metrics) : 1);
         i++) {
        struct tally *tallies = tally_groups(pruning->profile, metrics[i], pruning->groups, count);
        if (!tallies) {
            free(costs);
            return NULL;
        }
        for (size_t group = 0; group < count; group++) {
            struct tally *parts[] = {&costs[group].size, &costs[group].base, &costs[group].new};
            *parts[i] = tallies[group];
        }
        free(tallies);
    }
    return costs;
}

static bool is_light(const struct pruning *pruning, const struct graph_cost *cost, double percent)
{
    return (double)cost->size.total * 100 < pruning->total * percent;
}

static bool add_heavy_nodes(struct pruning *pruning)
{
    const struct profile *profile = pruning->profile;
    for (node_id node = 1; node < profile->tree.nodes.count; node++)
        pruning->groups[node] = node_function(profile, node);
    struct graph_cost *costs = measure_groups(pruning, profile->names.functions.count);
    bool ok = costs != NULL;
    for (function_id id = 1; ok && id < profile->names.functions.count; id++) {
        if (costs[id].size.total == 0)
            continue;
        if (is_light(pruning, &costs[id], pruning->options->min_node_percent))
            pruning->graph->light_nodes++;
        else
            ok = ARRAY_PUSH(&pruning->graph->nodes, (struct graph_node){id, costs[id], 0});
    }
    free(costs);
    return ok;
}

/* Gives the edge's group, which is its index plus 1, or 0 when memory runs out. */
static uint32_t find_edge(struct call_graph *graph, struct map *known, uint32_t from, uint32_t to)
{
    uint32_t group = map_get(known, map_pair(from, to));
    if (group != 0)
        return group;
    group = (uint32_t)graph->edges.count + 1;
    bool ok =
        ARRAY_PUSH(&graph->edges, (struct graph_edge){.caller = from - 1, .callee = to - 1}) &&
        map_put(known, map_pair(from, to), group);
    return ok ? group : 0;
}

static bool group_by_edge(struct pruning *pruning, struct map *known)
{
    const struct profile *profile = pruning->profile;
    for (node_id node = 1; node < profile->tree.nodes.count; node++) {
        node_id parent = node_at(profile, node)->parent;
        uint32_t from = pruning->last_kept[parent];
        uint32_t to = pruning->places[node_function(profile, node)];
        pruning->last_kept[node] = to ? to : from;
        pruning->groups[node] = 0;
        if (!from || !to)
            continue;
        bool is_direct = pruning->places[node_function(profile, parent)] != 0;
        if (!is_direct && (from == to || pruning->subtrees[node] == 0))
            continue;
        pruning->groups[node] = find_edge(pruning->graph, known, from, to);
        if (pruning->groups[node] == 0)
            return false;
        struct graph_edge *edge = &pruning->graph->edges.items[pruning->groups[node] - 1];
        edge->is_direct |= is_direct;
        edge->skips |= !is_direct;
        if (is_direct && profile->calls_metric != NO_METRIC)
            edge->direct_calls += node_weights(profile, node)[profile->calls_metric];
    }
    return true;
}

/* Makes the edges between the nodes as they now are. */
static bool connect_nodes(struct pruning *pruning)
{
    struct call_graph *graph = pruning->graph;
    memset(pruning->places, 0, pruning->profile->names.functions.count * sizeof *pruning->places);
    for (uint32_t i = 0; i < graph->nodes.count; i++)
        pruning->places[graph->nodes.items[i].function] = i + 1;
    graph->edges.count = 0;
    struct map known = {0};
    struct graph_cost *costs =
        group_by_edge(pruning, &known) ? measure_groups(pruning, graph->edges.count + 1) : NULL;
    bool ok = costs != NULL;
    for (size_t i = 0; ok && i < graph->edges.count; i++)
        graph->edges.items[i].cost = costs[i + 1];
    free(costs);
    map_free(&known);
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

/* The entropy. A root or a leaf counts as a fork in two. */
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

/* By node, for searching backwards along the edges. */
struct visit {
    size_t first_edge, end_edge; /* those that lead to it */
    size_t search;               /* the last that came here */
    uint32_t queued;
};

/* Whether edges that are each at least as heavy lead from that edge's caller to its callee. */
static bool has_detour(const struct call_graph *graph, size_t index, struct visit *visits)
{
    const struct graph_edge *shortcut = &graph->edges.items[index];
    size_t queue_length = 1;
    visits[0].queued = shortcut->callee;
    visits[shortcut->callee].search = index + 1;
    for (size_t next = 0; next < queue_length; next++) {
        const struct visit *visit = &visits[visits[next].queued];
        for (size_t i = visit->first_edge; i < visit->end_edge; i++) {
            const struct graph_edge *edge = &graph->edges.items[i];
            if (i == index || edge->cost.size.total < shortcut->cost.size.total ||
                visits[edge->caller].search == index + 1)
                continue;
            if (edge->caller == shortcut->caller)
                return true;
            visits[edge->caller].search = index + 1;
            visits[queue_length++].queued = edge->caller;
        }
    }
    return false;
}

/* An edge that only skips, beside a heavier path that is drawn, adds clutter and no connection. */
static bool drop_implied_edges(struct call_graph *graph)
{
    struct visit *visits = calloc(graph->nodes.count + 1, sizeof *visits);
    if (!visits)
        return false;
    struct graph_edge *edges = graph->edges.items;
    for (size_t i = 0; i < graph->edges.count; i++) {
        struct visit *visit = &visits[edges[i].callee];
        visit->first_edge = visit->end_edge ? visit->first_edge : i;
        visit->end_edge = i + 1;
    }
    for (size_t i = 0; i < graph->edges.count; i++)
        if (!edges[i].is_direct && has_detour(graph, i, visits))
            edges[i].cost.size.total = 0;
    size_t kept = 0;
    for (size_t i = 0; i < graph->edges.count; i++)
        if (edges[i].cost.size.total > 0)
            edges[kept++] = edges[i];
    graph->implied_edges = graph->edges.count - kept;
    graph->edges.count = kept;
    free(visits);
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

bool call_graph_build(const struct subject *subject, const struct graph_options *options,
                      struct call_graph *graph)
{
    const struct profile *profile = subject->profile;
    struct pruning pruning = {
        .subject = subject,
        .profile = profile,
        .options = options,
        .graph = graph,
        .total = (double)profile_total(profile, subject->metric),
        .groups = calloc(profile->tree.nodes.count, sizeof(uint32_t)),
        .subtrees = tally_subtrees(profile, subject->metric),
        .places = calloc(profile->names.functions.count, sizeof(uint32_t)),
        .last_kept = calloc(profile->tree.nodes.count, sizeof(uint32_t)),
    };
    bool ok = pruning.groups && pruning.subtrees && pruning.places && pruning.last_kept &&
              prune(&pruning);
    free(pruning.groups);
    free(pruning.subtrees);
    free(pruning.places);
    free(pruning.last_kept);
    return ok;
}

void call_graph_free(struct call_graph *graph)
{
    ARRAY_FREE(&graph->nodes);
    ARRAY_FREE(&graph->edges);
}
