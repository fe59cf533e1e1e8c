/* Merges the call paths of all threads by function, top down or bottom up. That is done a level at
 * a time, since the whole can be far larger than the profile. A strand is one path as it is being
 * followed, and a bundle is the strands that have come through the same functions. */
#ifndef ANALYSIS_STRANDS_H
#define ANALYSIS_STRANDS_H

#include "analysis/chains.h"

enum direction { TOWARD_CALLEES, TOWARD_CALLERS };

struct strand {
    node_id node;    /* that it has come to */
    uint32_t source; /* toward callees, that node's chain; else any number, which it keeps */
};

struct bundle {
    function_id function;
    uint32_t first, end; /* among the strands */
};

struct loose_strand {
    struct strand strand;
    union {
        frame_id frame;  /* at first */
        uint32_t bundle; /* once that is found */
    };
};

struct strands {
    struct chains chains;
    enum direction direction;
    ARRAY(struct strand) all;
    ARRAY(struct bundle) bundles; /* those that were last made */

    ARRAY(struct loose_strand) loose;
    uint32_t *places; /* by function: where among the bundles it last was */
};

/* All of these are false when memory runs out. Close the strands either way.
 * `metric` is as for chains_find(). */
bool strands_open(struct strands *strands, const struct profile *profile, size_t metric,
                  enum direction direction);
void strands_close(struct strands *strands);

/* To begin, add strands at nodes that have a frame, and bundle them. That ends all older ones. */
static inline bool strands_add(struct strands *strands, node_id node, uint32_t source)
{
    struct loose_strand loose = {{node, source}, {node_at(strands->chains.profile, node)->frame}};
    return ARRAY_PUSH(&strands->loose, loose);
}

/* Adds a strand for each callee of the chain's last node. */
bool strands_add_callees(struct strands *strands, chain_id chain);
bool strands_bundle(struct strands *strands);

/* Follows a bundle's strands one frame further, and bundles them anew. That uses it up. */
bool strands_split(struct strands *strands, struct bundle bundle);

#endif
