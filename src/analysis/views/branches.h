/* The call paths of all threads as one tree of functions with their costs, grown branch by branch.
 * Toward callers, a branch's cost is that of its root function, when called through it. */
#ifndef ANALYSIS_VIEWS_BRANCHES_H
#define ANALYSIS_VIEWS_BRANCHES_H

#include "analysis/strands.h"
#include "analysis/views/costs.h"

struct branch {
    struct ranked cost;
    uint32_t depth; /* 0 for a root */
    struct bundle bundle;
    uint32_t first_child, child_count; /* for whoever keeps what it has grown */
};

typedef ARRAY(struct branch) branch_list;

struct grower {
    size_t metric;
    struct strands strands;
    ARRAY(struct innermost) sources; /* of the strands toward callers */
};

/* Appends the roots, which are the functions that `is_chosen`: toward callees, their outermost
 * frames. False when memory runs out. Close the grower either way. */
bool grower_open(struct grower *grower, const struct view_request *request,
                 enum direction direction, const bool *is_chosen, branch_list *roots);
void grower_close(struct grower *grower);

/* Appends the branches that come out of it. Only once for each. False when memory runs out. */
bool grow_branch(struct grower *grower, struct branch branch, branch_list *out);

#endif
