/* Merges the call paths of all threads by function, from the roots toward the callees or from any
 * frames toward their callers. Flame graphs and the tree views are made so.
 *
 * The merged tree toward callers can be far larger than the profile, and only a little of it is
 * ever shown. So it is made on demand, a level at a time. A cursor is a place on one call path, and
 * a group is the cursors that have come through the same functions. It stands for one node of the
 * merged tree. Splitting a group moves its cursors one frame on, and groups them by function again:
 *
 *     group "copy"   main > load > [copy]      split toward callers:   group "load"   2 cursors
 *                    sync > load > [copy]                              group "save"   1 cursor
 *                    main > save > [copy]
 */
#ifndef AGGREGATE_MERGED_PATHS_H
#define AGGREGATE_MERGED_PATHS_H

#include "aggregate/compressed_tree.h"

enum direction { TOWARD_CALLEES, TOWARD_CALLERS };

struct path_cursor {
    node_id node;    /* the node that the cursor has reached */
    uint32_t source; /* toward callees, that node's chain; else a tag that is passed on unchanged */
};

struct path_group {
    function_id function;
    uint32_t first, end; /* among the cursors */
};

struct ungrouped_path {
    struct path_cursor path_cursor;
    union {
        frame_id frame;      /* before grouping */
        uint32_t path_group; /* after grouping */
    };
};

struct merged_paths {
    struct compressed_tree compressed;
    enum direction direction;
    ARRAY(struct path_cursor) all;
    ARRAY(struct path_group) path_groups; /* the result of the latest grouping */

    ARRAY(struct ungrouped_path) ungrouped;
    uint32_t *places; /* by function: its latest position in `path_groups` */
};

/* The functions that follow return false when memory runs out. Close the paths either way. `metric`
 * is as for compress_tree(). */
bool merged_paths_open(struct merged_paths *paths, const struct profile *profile, size_t metric,
                       enum direction direction);
void merged_paths_close(struct merged_paths *paths);

/* To begin, add cursors at nodes that have a frame, and group them. That invalidates all earlier
 * cursors and groups. */
static inline bool merged_paths_add(struct merged_paths *paths, node_id node, uint32_t source)
{
    struct ungrouped_path ungrouped = {{node, source},
                                       {node_at(paths->compressed.profile, node)->frame}};
    return ARRAY_PUSH(&paths->ungrouped, ungrouped);
}

/* Adds a cursor for each callee of the chain's last node. */
bool merged_paths_add_callees(struct merged_paths *paths, chain_id chain);
bool merged_paths_group(struct merged_paths *paths);

/* Moves a group's cursors one frame further, and groups them again. `path_group` is then
 * invalid. */
bool merged_paths_split(struct merged_paths *paths, struct path_group path_group);

#endif
