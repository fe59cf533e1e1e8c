/* Merges the call paths of all threads by function, top down or bottom up. That is done a level at
 * a time, since the whole can be far larger than the profile. A strand is one path as it is being
 * followed, and a bundle is the strands that have come through the same functions. */
#ifndef AGGREGATE_MERGED_PATHS_H
#define AGGREGATE_MERGED_PATHS_H

#include "aggregate/compressed_tree.h"

enum direction { TOWARD_CALLEES, TOWARD_CALLERS };

struct path_cursor {
    node_id node;    /* that it has come to */
    uint32_t source; /* toward callees, that node's chain; else any number, which it keeps */
};

struct path_group {
    function_id function;
    uint32_t first, end; /* among the strands */
};

struct ungrouped_path {
    struct path_cursor path_cursor;
    union {
        frame_id frame;      /* at first */
        uint32_t path_group; /* once that is found */
    };
};

struct merged_paths {
    struct compressed_tree compressed;
    enum direction direction;
    ARRAY(struct path_cursor) all;
    ARRAY(struct path_group) path_groups; /* those that were last made */

    ARRAY(struct ungrouped_path) loose;
    uint32_t *places; /* by function: where among the bundles it last was */
};

/* All of these are false when memory runs out. Close the strands either way.
 * `metric` is as for compress_tree(). */
bool merged_paths_open(struct merged_paths *paths, const struct profile *profile, size_t metric,
                       enum direction direction);
void merged_paths_close(struct merged_paths *paths);

/* To begin, add strands at nodes that have a frame, and bundle them. That ends all older ones. */
static inline bool merged_paths_add(struct merged_paths *paths, node_id node, uint32_t source)
{
    struct ungrouped_path loose = {{node, source},
                                   {node_at(paths->compressed.profile, node)->frame}};
    return ARRAY_PUSH(&paths->loose, loose);
}

/* Adds a strand for each callee of the chain's last node. */
bool merged_paths_add_callees(struct merged_paths *paths, chain_id chain);
bool merged_paths_group(struct merged_paths *paths);

/* Follows a bundle's strands one frame further, and bundles them anew. That uses it up. */
bool merged_paths_split(struct merged_paths *paths, struct path_group path_group);

#endif
