/* Remapping: the one way to change a profile's stacks. Symbols, inlining, deobfuscation and filters
 * are all written as rules for it, and so work for every input and output.
 *
 * A rule says what becomes of a frame: it stays, is replaced by one or several, or is removed. A
 * new tree is built from the old one by that rule. Nodes whose paths become equal are merged, and
 * a removed frame's cost goes to its caller. Here `hash` is removed, and `0x4c` gets its name:
 *
 *     main - hash (2) -+- 0x4c (3)              main (2) - copy (7)
 *                      +- copy (4)      -->
 *
 * The timeline can be far larger than the tree, so its steps are not rewritten. They keep their old
 * node numbers, and a table says which node each has become (timeline.origins). Further remappings
 * only update that table, so each costs time in proportion to the tree.
 *
 * Node numbers change. These functions return false, with profile->failure set, if they fail. */
#ifndef MODEL_REMAP_H
#define MODEL_REMAP_H

#include "model/profile.h"

/* Appends to `out` the frames that take the place of `frame`, outermost first: itself to keep it,
 * several to show inlining, or none to remove it. It may add names to the profile. */
typedef void frame_rule(struct profile *profile, frame_id frame, frame_list *out, void *context);

/* Asks `rule` once about each frame that is in use. The cost of a removed frame moves to its
 * caller, or is dropped if there is none; its calls are dropped. */
bool remap_frames(struct profile *profile, frame_rule *rule, void *context);

/* For a rule: appends one frame. */
static inline void remap_put(struct profile *profile, frame_list *out, frame_id frame)
{
    profile_check(profile, ARRAY_PUSH(out, frame));
}

/* Returns the node of the new tree that replaces node `old`, which had `frame`. `caller` is the
 * replacement of its parent. Return `caller` to remove the frame, or else a node from
 * tree_child(). */
typedef node_id node_rule(struct profile *profile, node_id old, frame_id frame, node_id caller,
                          void *context);

/* For changes that depend on a frame's neighbours. Asks `rule` about each node, parents first.
 * In an exact timeline, each answer must be `caller` or one of its callees. */
bool remap_nodes(struct profile *profile, node_rule *rule, void *context);

/* Drops the weight of each node for which `is_dropped` is set. A dropped node that lies on the
 * path to one that is not stays in the tree, with its calls. */
bool remap_drop(struct profile *profile, const bool *is_dropped);

#endif
