/* Finds the frames that lie in R8's outlines, and rebuilds the call tree without them. The caller's
 * line is corrected too, except where a new line would count as another call. */
#include "symbols/java/outlines.h"

#include "model/remap.h"

struct folding {
    struct retracer *retracer;
    bool *is_outline; /* by frame */
};

static struct method_place place_of(const struct profile *profile, const struct frame *frame)
{
    const struct function *function = function_at(profile, frame->function);
    return (struct method_place){function->name, function->signature, "", frame->line};
}

/* Returns whether any frame is in an outline. */
static bool find_outlines(struct folding *folding)
{
    const struct profile *profile = folding->retracer->profile;
    bool has_outline = false;
    for (frame_id id = 1; id < profile->names.frames.count; id++) {
        const struct frame *frame = frame_at(profile, id);
        const struct function *function = function_at(profile, frame->function);
        bool may_be_java = function->kind == FUNCTION_JAVA ||
                           (function->kind == FUNCTION_NATIVE && function->module == 0);
        folding->is_outline[id] =
            may_be_java && retrace_is_outline(folding->retracer, place_of(profile, frame));
        has_outline |= folding->is_outline[id];
    }
    return has_outline;
}

static node_id fold_node(struct profile *profile, node_id old, frame_id frame, node_id new_parent,
                         void *context)
{
    (void)old;
    const struct folding *folding = context;
    struct node caller = *node_at(profile, new_parent);
    if (!folding->is_outline[frame] || caller.depth == 0)
        return tree_child(profile, new_parent, frame);
    /* A frame with another line would count as another call. */
    if (profile->timeline.kind == TIMELINE_EXACT || profile->calls_metric != NO_METRIC)
        return new_parent;
    struct frame call = *frame_at(profile, caller.frame);
    call.line = retrace_outline_call(folding->retracer, place_of(profile, &call),
                                     frame_at(profile, frame)->line);
    return call.line ? tree_child(profile, caller.parent, profile_frame(profile, call))
                     : new_parent;
}

void fold_outlines(struct retracer *retracer)
{
    struct profile *profile = retracer->profile;
    struct folding folding = {retracer, calloc(profile->names.frames.count, sizeof(bool))};
    if (profile_check(profile, folding.is_outline != NULL) && find_outlines(&folding))
        remap_nodes(profile, fold_node, &folding);
    free(folding.is_outline);
}
