/* The ways to change a profile's stacks. Each builds a new tree from the old one, and the
 * timeline follows, so a transform that is written with them works for every input and output.
 * Node numbers change. They return false, with profile->failure set, when memory runs out. */
#ifndef MODEL_REMAP_H
#define MODEL_REMAP_H

#include "model/profile.h"

/* Appends to `out` the frames that take the place of `frame`, outermost first: itself to keep it,
 * several to show inlining, or none to remove it. It may add names to the profile. */
typedef void frame_rule(struct profile *profile, frame_id frame, frame_list *out, void *context);

/* Asks `rule` once about each frame that is in use. The cost of a removed frame moves to the frame
 * below it, or is dropped if there is none; its calls are dropped. */
bool remap_frames(struct profile *profile, frame_rule *rule, void *context);

/* For a rule: appends one frame. */
static inline void remap_put(struct profile *profile, frame_list *out, frame_id frame)
{
    profile_check(profile, ARRAY_PUSH(out, frame));
}

/* Gives the node of the new tree that takes over from node `old`, which had `frame`. `below` took
 * over from its parent: return that to remove the frame, or else a node from tree_child(). */
typedef node_id node_rule(struct profile *profile, node_id old, frame_id frame, node_id below,
                          void *context);

/* For changes that depend on a frame's neighbours. Asks `rule` about each node, parents first.
 * In an exact timeline, each answer must lie at or above `below`. */
bool remap_nodes(struct profile *profile, node_rule *rule, void *context);

/* Drops the weight of each node for which `is_dropped` is set. A dropped node that lies on the
 * path to one that is not stays in the tree, with its calls. */
bool remap_drop(struct profile *profile, const bool *is_dropped);

#endif
