/* Stores the call tree in one array, and finds or adds the child of a node. A child that directly
 * follows its parent is found by position, so only the other children are in the hash table. */
#include "model/tree.h"

#include "base/limits.h"
#include "model/profile.h"

enum { FIRST_SLOT_COUNT = 256, NEAR_SLOTS = 16, NEAR_PROBES = 3 };

/* Consecutive look-ups tend to have neighbouring parents. So the first probes depend on the
 * parent's number, and are likely to be in the cache. Later probes follow the hash, in strides,
 * since the nearby slots can be full for long stretches. */
static node_id *find_slot(const struct call_tree *tree, node_id parent, frame_id frame)
{
    size_t hash = map_hash(map_pair(parent, frame));
    size_t near = 2 * (size_t)parent + hash % NEAR_SLOTS;
    size_t stride = hash / NEAR_SLOTS | 1;
    for (size_t probe = 0;; probe++) {
        size_t at = probe < NEAR_PROBES ? near + probe : hash + probe * stride;
        node_id *slot = &tree->slots[at & (tree->slot_count - 1)];
        const struct node *node = &tree->nodes.items[*slot];
        if (*slot == 0 || (node->parent == parent && node->frame == frame))
            return slot;
    }
}

static bool grow_slots(struct call_tree *tree)
{
    size_t slot_count = FIRST_SLOT_COUNT;
    while (slot_count <= tree->forks.count * 2)
        slot_count *= 2;
    node_id *slots = calloc(slot_count, sizeof *slots);
    if (!slots)
        return false;
    free(tree->slots);
    tree->slots = slots;
    tree->slot_count = slot_count;
    for (size_t i = 0; i < tree->forks.count; i++) {
        const struct node *node = &tree->nodes.items[tree->forks.items[i]];
        *find_slot(tree, node->parent, node->frame) = tree->forks.items[i];
    }
    return true;
}

static node_id append_node(struct profile *profile, struct node node)
{
    struct call_tree *tree = &profile->tree;
    node_id id = (node_id)tree->nodes.count;
    size_t fork_count = tree->forks.count;
    bool is_fork = node.depth > 0 && node.parent != id - 1;
    bool ok = id < INT32_MAX && (fork_count * 2 < tree->slot_count || grow_slots(tree)) &&
              (!is_fork || ARRAY_RESERVE(&tree->forks, fork_count + 1)) &&
              ARRAY_EXTEND(&tree->weights, (tree->nodes.count + 1) * profile->metric_count) &&
              ARRAY_PUSH(&tree->nodes, node);
    if (!profile_check(profile, ok))
        return 0;
    if (is_fork)
        tree->forks.items[tree->forks.count++] = *find_slot(tree, node.parent, node.frame) = id;
    return id;
}

static NOINLINE node_id add_child(struct profile *profile, node_id parent, frame_id frame)
{
    struct node caller = *node_at(profile, parent);
    if (caller.depth >= LIMIT_STACK_FRAMES)
        error_record(&profile->failure, ERROR_INPUT,
                     "a stack is deeper than %u frames, which is the limit", LIMIT_STACK_FRAMES);
    if (profile_failed(profile))
        return 0;
    return append_node(profile, (struct node){parent, frame, caller.thread, caller.depth + 1});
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

/* Appends a chain of callees to the newest node, with one check for memory. False if that fails. */
static bool append_chain(struct profile *profile, const frame_id *frames, size_t count)
{
    struct call_tree *tree = &profile->tree;
    struct node node = ARRAY_LAST(&tree->nodes);
    size_t first = tree->nodes.count;
    if (node.depth + count > LIMIT_STACK_FRAMES || first + count > INT32_MAX ||
        !ARRAY_RESERVE(&tree->nodes, first + count) ||
        !ARRAY_EXTEND(&tree->weights, (first + count) * profile->metric_count))
        return false;
    struct node *added = &tree->nodes.items[first];
    for (uint32_t i = 0; i < count; i++)
        added[i] = (struct node){(node_id)first - 1 + i, frames[i], node.thread, ++node.depth};
    tree->nodes.count += count;
    return true;
}

node_id tree_descend(struct profile *profile, node_id node, const frame_id *frames, size_t count)
{
    const struct call_tree *tree = &profile->tree;
    for (size_t i = 0; i < count && !profile_failed(profile); i++) {
        if (node + 1 == tree->nodes.count && append_chain(profile, frames + i, count - i))
            return (node_id)tree->nodes.count - 1;
        node = tree_child(profile, node, frames[i]);
    }
    return node;
}

node_id tree_add_root(struct profile *profile, thread_id thread)
{
    return append_node(profile, (struct node){.thread = thread});
}

static bool add_roots(struct profile *profile)
{
    /* Thread 0, which is "none", gets node 0. */
    for (thread_id thread = 0; thread < profile->threads.count; thread++)
        profile->threads.items[thread].root = tree_add_root(profile, thread);
    return !profile_failed(profile);
}

bool tree_restart(struct profile *profile)
{
    profile->tree = (struct call_tree){0};
    return add_roots(profile);
}

bool tree_recycle(struct profile *profile, size_t surplus, struct old_tree *old)
{
    struct call_tree *tree = &profile->tree;
    size_t count = tree->nodes.count;
    size_t width = profile->metric_count;
    size_t lead = profile->threads.count + surplus;
    if (!profile_check(profile, ARRAY_RESERVE(&tree->nodes, lead + count) &&
                                    ARRAY_RESERVE(&tree->weights, (lead + count) * width)))
        return false;
    *old = (struct old_tree){
        memmove(tree->nodes.items + lead, tree->nodes.items, count * sizeof *old->nodes),
        memmove(tree->weights.items + lead * width, tree->weights.items,
                count * width * sizeof *old->weights),
        count};
    tree->nodes.count = tree->weights.count = tree->forks.count = 0;
    if (tree->slots)
        memset(tree->slots, 0, tree->slot_count * sizeof *tree->slots);
    return add_roots(profile);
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
    free(tree->forks.items);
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
