#include "model/tree.h"

#include "base/limits.h"
#include "model/profile.h"

enum { FIRST_SLOT_COUNT = 256 };

static node_id *find_slot(const struct call_tree *tree, node_id parent, frame_id frame)
{
    for (size_t at = map_hash(map_pair(parent, frame));; at++) {
        node_id *slot = &tree->slots[at & (tree->slot_count - 1)];
        const struct node *node = &tree->nodes.items[*slot];
        if (*slot == 0 || (node->parent == parent && node->frame == frame))
            return slot;
    }
}

/* Most nodes of a large tree come right after their parent, as the rest of a new stack is added.
 * They are found there, and need no slot. */
static bool needs_slot(node_id id, const struct node *node)
{
    return node->depth > 0 && node->parent != id - 1;
}

static bool grow_slots(struct call_tree *tree)
{
    size_t slot_count = FIRST_SLOT_COUNT;
    while (slot_count <= tree->slots_used * 2)
        slot_count *= 2;
    node_id *slots = calloc(slot_count, sizeof *slots);
    if (!slots)
        return false;
    free(tree->slots);
    tree->slots = slots;
    tree->slot_count = slot_count;
    for (node_id id = 1; id < tree->nodes.count; id++) {
        const struct node *node = &tree->nodes.items[id];
        if (needs_slot(id, node))
            *find_slot(tree, node->parent, node->frame) = id;
    }
    return true;
}

static node_id append_node(struct profile *profile, struct node node)
{
    struct call_tree *tree = &profile->tree;
    node_id id = (node_id)tree->nodes.count;
    bool ok = id < INT32_MAX && (tree->slots_used * 2 < tree->slot_count || grow_slots(tree)) &&
              ARRAY_EXTEND(&tree->weights, (tree->nodes.count + 1) * profile->metric_count) &&
              ARRAY_PUSH(&tree->nodes, node);
    if (!profile_check(profile, ok))
        return 0;
    if (needs_slot(id, &node)) {
        *find_slot(tree, node.parent, node.frame) = id;
        tree->slots_used++;
    }
    return id;
}

static NOINLINE node_id add_child(struct profile *profile, node_id parent, frame_id frame)
{
    struct node below = *node_at(profile, parent);
    if (below.depth >= LIMIT_STACK_FRAMES)
        error_record(&profile->failure, ERROR_INPUT,
                     "a stack is deeper than %u frames, which is the limit", LIMIT_STACK_FRAMES);
    if (profile_failed(profile))
        return 0;
    return append_node(profile, (struct node){parent, frame, below.thread, below.depth + 1});
}

node_id tree_child(struct profile *profile, node_id parent, frame_id frame)
{
    struct call_tree *tree = &profile->tree;
    if (parent + 1 == tree->nodes.count)
        return add_child(profile, parent, frame);
    const struct node *next = &tree->nodes.items[parent + 1];
    if (next->parent == parent && next->frame == frame)
        return parent + 1;
    if (UNLIKELY(!tree->slots) && !profile_check(profile, grow_slots(tree)))
        return 0;
    node_id child = *find_slot(tree, parent, frame);
    return child ? child : add_child(profile, parent, frame);
}

node_id tree_add_root(struct profile *profile, thread_id thread)
{
    return append_node(profile, (struct node){.thread = thread});
}

bool tree_restart(struct profile *profile)
{
    profile->tree = (struct call_tree){0};
    /* Thread 0, which is "none", gets node 0. */
    for (thread_id thread = 0; thread < profile->threads.count; thread++)
        profile->threads.items[thread].root = tree_add_root(profile, thread);
    return !profile_failed(profile);
}

void tree_forget_slots(struct call_tree *tree)
{
    free(tree->slots);
    tree->slots = NULL;
    tree->slot_count = 0;
}

void tree_free(struct call_tree *tree)
{
    free(tree->nodes.items);
    free(tree->weights.items);
    free(tree->slots);
    *tree = (struct call_tree){0};
}

bool tree_walk_begin(struct tree_walk *walk, const struct call_tree *tree)
{
    *walk = (struct tree_walk){.tree = tree,
                               .first_child = calloc(tree->nodes.count, sizeof(node_id)),
                               .next_sibling = calloc(tree->nodes.count, sizeof(node_id))};
    if (!walk->first_child || !walk->next_sibling)
        return false;
    for (node_id id = (node_id)tree->nodes.count - 1; id > 0; id--) {
        node_id parent = tree->nodes.items[id].parent;
        walk->next_sibling[id] = walk->first_child[parent];
        walk->first_child[parent] = id;
    }
    return true;
}

static void advance(struct tree_walk *walk)
{
    node_id next =
        walk->is_leaving ? walk->next_sibling[walk->node] : walk->first_child[walk->node];
    if (next)
        walk->node = next;
    else if (walk->is_leaving)
        walk->node = walk->tree->nodes.items[walk->node].parent;
    walk->is_leaving = next == 0;
}

bool tree_walk_next(struct tree_walk *walk)
{
    do
        advance(walk);
    while (walk->node != 0 && walk->tree->nodes.items[walk->node].depth == 0);
    return walk->node != 0;
}

void tree_walk_free(struct tree_walk *walk)
{
    free(walk->first_child);
    free(walk->next_sibling);
    *walk = (struct tree_walk){0};
}
