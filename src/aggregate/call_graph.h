/* The call graph, pruned to what a person can take in. Pruning changes no number that is shown. */
#ifndef AGGREGATE_CALL_GRAPH_H
#define AGGREGATE_CALL_GRAPH_H

#include "aggregate/group_costs.h"
#include "aggregate/overlay.h"

struct graph_options {
    double min_node_percent, min_edge_percent; /* of the total */
    uint64_t max_nodes;                        /* 0 for all */
};

struct graph_cost {
    struct cost size;      /* in the picture's metric */
    struct cost base, new; /* in a comparison */
};

struct graph_node {
    function_id function;
    struct graph_cost cost;
    double interest;
};

struct graph_edge {
    uint32_t caller, callee; /* indexes of nodes */
    struct graph_cost cost;
    uint64_t direct_calls;
    bool is_direct; /* in some stack, the two are neighbours */
    bool skips;     /* in some stack, pruned functions lie between them */
};

/* Starts as {0}. */
struct call_graph {
    ARRAY(struct graph_node) nodes; /* the largest total first */
    ARRAY(struct graph_edge) edges; /* by callee, the lightest first */
    /* What was left out. */
    size_t light_nodes, surplus_nodes, light_edges, implied_edges;
};

/* Returns false when memory runs out. Free the graph either way. */
bool call_graph_build(const struct picture_data *picture_data, const struct graph_options *options,
                      struct call_graph *graph);
void call_graph_free(struct call_graph *graph);

#endif
