/* The call tree: a node for each distinct call path of each thread, with a weight for each metric.
 *
 * A node's weight is what was spent with exactly that stack; for `calls`, how often it was entered.
 * Parents have lower numbers than their children, so one backward loop sums subtrees. Each thread
 * has a root, of depth 0, with no frame and no weight. Node 0 is "none". */
#ifndef MODEL_TREE_H
#define MODEL_TREE_H

#include "model/names.h"

typedef uint32_t node_id;
typedef uint32_t thread_id;

struct node {
    node_id parent;
    frame_id frame;
    thread_id thread;
    uint32_t depth;
};

struct call_tree {
    ARRAY(struct node) nodes;
    ARRAY(uint64_t) weights; /* node by node */
    /* In a large tree most nodes directly follow their parent, because the rest of a new stack is
     * added at once, and tree_child() finds them there. Forks are all other nodes but the roots. */
    ARRAY(node_id) forks;
    node_id *slots; /* a hash table of the forks, by parent and frame */
    size_t slot_count;
};

/* The child of `parent` that has `frame`, made if it is new. */
node_id tree_child(struct profile *profile, node_id parent, frame_id frame);

/* Applies tree_child() for each of `frames`, the outermost first. */
node_id tree_descend(struct profile *profile, node_id node, const frame_id *frames, size_t count);

/* The node on the path to `node` that has the given depth, which is at most the node's own. */
static inline node_id tree_ancestor(const struct call_tree *tree, node_id node, uint32_t depth)
{
    while (tree->nodes.items[node].depth > depth)
        node = tree->nodes.items[node].parent;
    return node;
}

/* Visits every node that has a frame, depth first: thread by thread, siblings in order of
 * arrival. */
struct tree_walk {
    node_id node;
    bool is_leaving; /* each node comes twice, before and after its children */

    const struct call_tree *tree;
    node_id *first_child, *next_sibling;
};

/* False when memory runs out. Free the walk either way. */
bool tree_walk_begin(struct tree_walk *walk, const struct call_tree *tree);
bool tree_walk_next(struct tree_walk *walk);
void tree_walk_free(struct tree_walk *walk);

/* The rest of this header is only for src/model. */
node_id tree_add_root(struct profile *profile, thread_id thread);
/* Gives the profile a tree of roots only. The caller takes over the old one, even on failure. */
bool tree_restart(struct profile *profile);
struct old_tree {
    const struct node *nodes;
    const uint64_t *weights;
    size_t count;
};

/* Like tree_restart(), but the new tree reuses the old one's memory, and overwrites it from the
 * start. Old node n stays readable until the new tree has more than n + `surplus` nodes. */
bool tree_recycle(struct profile *profile, size_t surplus, struct old_tree *old);
/* Call this after changing the frames of nodes in place. The hash table is rebuilt on demand. */
void tree_forget_slots(struct call_tree *tree);
void tree_free(struct call_tree *tree);

#endif
