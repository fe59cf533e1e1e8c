/* The call paths of all threads as one tree of functions with their costs, grown branch by branch.
 * Toward callers, a branch's cost is that of its root function, when called through it. */
#ifndef VIEWS_MERGED_TREE_H
#define VIEWS_MERGED_TREE_H

#include "aggregate/merged_paths.h"
#include "views/cost_columns.h"

struct branch {
    struct ranked cost;
    uint32_t depth;  /* 0 for a root */
    bool is_inlined; /* on all of its paths; this needs NEED_INLINING */
    struct path_group path_group;
    uint32_t first_child, child_count; /* for a caller that keeps the expanded branches */
};

typedef ARRAY(struct branch) branch_list;

struct merged_tree {
    size_t metric;
    struct merged_paths paths;
    ARRAY(struct innermost) sources; /* of the cursors toward callers */
};

/* Appends the roots, which are the functions that `is_chosen`: toward callees, their outermost
 * frames. False when memory runs out. Close the tree either way. */
bool merged_tree_open(struct merged_tree *merged_tree, const struct view_request *request,
                      enum direction direction, const bool *is_chosen, branch_list *roots);
void merged_tree_close(struct merged_tree *merged_tree);

/* Appends the children of `branch`. Call it at most once for each branch. False when memory runs
 * out. */
bool merged_tree_expand(struct merged_tree *merged_tree, struct branch branch, branch_list *out);

#endif
