/* Folds inlined frames, or sums up for each function whether it was inlined. */
#include "transform/inlined.h"

#include "model/remap.h"

/* There are far fewer frames than nodes, so they are looked at first. */
static bool has_inlined_frame(const struct profile *profile)
{
    for (frame_id id = 1; id < profile->names.frames.count; id++)
        if (frame_at(profile, id)->is_inlined)
            return true;
    return false;
}

/* A stack that was cut off may begin with an inlined frame, which has no caller to fold into. */
static node_id fold_node(struct profile *profile, node_id old, frame_id frame, node_id caller,
                         void *context)
{
    (void)old;
    (void)context;
    bool is_folded = frame_at(profile, frame)->is_inlined && node_at(profile, caller)->depth > 0;
    return is_folded ? caller : tree_child(profile, caller, frame);
}

bool fold_inlined_frames(struct profile *profile)
{
    return !has_inlined_frame(profile) || remap_nodes(profile, fold_node, NULL);
}

bool mark_inlined_functions(struct profile *profile)
{
    if (!has_inlined_frame(profile))
        return true;
    bool *is_seen = calloc(profile->names.functions.count, sizeof *is_seen);
    for (node_id id = 1; is_seen && id < profile->tree.nodes.count; id++) {
        const struct frame *frame = frame_at(profile, node_at(profile, id)->frame);
        enum inlining *known = &profile->names.functions.items[frame->function].inlining;
        enum inlining here = frame->is_inlined ? INLINED_ALWAYS : INLINED_NEVER;
        *known = is_seen[frame->function] ? inlining_of_both(*known, here) : here;
        is_seen[frame->function] = true;
    }
    bool ok = profile_check(profile, is_seen != NULL);
    free(is_seen);
    return ok;
}
