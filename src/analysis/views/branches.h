/* The call paths of all threads as one tree of functions, top down or bottom up. It is grown a
 * branch at a time, since the whole of it can be far larger than the profile. */
#ifndef ANALYSIS_VIEWS_BRANCHES_H
#define ANALYSIS_VIEWS_BRANCHES_H

#include "analysis/views/costs.h"

enum direction {
    TOWARD_CALLEES,
    TOWARD_CALLERS, /* a branch's cost is that of its root function, when called through it */
};

struct branch {
    struct ranked cost;
    uint32_t depth;  /* 0 for a root */
    node_id members; /* the first of the nodes that it sums */
};

typedef ARRAY(struct branch) branch_list;

struct grower {
    const struct profile *profile;
    size_t metric;
    enum direction direction;

    /* By node. */
    bool *is_root;
    uint64_t *totals;
    node_id *next_member;
    node_id *reached; /* toward callers: how far down its stack its branch has come */
    struct tree_walk children;
    uint32_t *places; /* by function: where in the list its branch was last put */
};

/* Set the first three fields. The roots are the functions that `is_chosen`: toward callees, their
 * outermost frames. False when memory runs out. Close the grower either way. */
bool grower_open(struct grower *grower, const bool *is_chosen);
void grower_close(struct grower *grower);

/* These append to `out`, and are false when memory runs out. A branch can be grown once, and only
 * until the roots are next asked for. */
bool grow_roots(struct grower *grower, branch_list *out);
bool grow_branch(struct grower *grower, struct branch branch, branch_list *out);

#endif
