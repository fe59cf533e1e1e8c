/* Removes ART's interpreter and trampoline frames from the call tree. One pass down the tree and
 * one pass up find which runs of such frames touch a Java method, and a third rebuilds the tree
 * without those runs. */
#include "symbols/java/art_frames.h"

#include "base/path.h"
#include "model/remap.h"

enum role { ROLE_OTHER, ROLE_JAVA, ROLE_RUNTIME, ROLE_TRAMPOLINE };

/* What is known of one node. A run is a sequence of ART's frames in a stack. */
struct node_state {
    enum role role;
    node_id parent;
    bool follows_java;   /* a Java method called its run */
    bool leads_to_java;  /* in some stack, its run calls a Java method */
    bool leads_to_other; /* in some stack, its run calls no Java method */
    node_id kept_node;   /* the new node for its stack if its run is hidden */
};

static bool is_art_module(const struct module *module)
{
    const char *name = path_base_name(module->path);
    return strcmp(name, "libart.so") == 0 || strcmp(name, "libartd.so") == 0;
}

static const char *name_of(const struct profile *profile, frame_id frame)
{
    return function_at(profile, frame_at(profile, frame)->function)->name;
}

static enum role role_of(const struct profile *profile, const struct frame *frame)
{
    const struct function *function = function_at(profile, frame->function);
    if (function->kind == FUNCTION_JAVA && frame->tier != TIER_AHEAD_OF_TIME &&
        frame->tier != TIER_UNKNOWN)
        return ROLE_JAVA;
    if (span_ends_with(span_of(function->name), "jni_trampoline"))
        return ROLE_TRAMPOLINE;
    return is_art_module(module_at(profile, function->module)) ? ROLE_RUNTIME : ROLE_OTHER;
}

static bool is_in_run(const struct node_state *state)
{
    return state->role == ROLE_RUNTIME || state->role == ROLE_TRAMPOLINE;
}

/* A report whose ART frames are already hidden has lost its trampolines, so hiding them again would
 * remove the native methods that they called. This tells whether a node proves that the profile is
 * no such report. */
static bool shows_unhidden_frames(const struct profile *profile, const struct node_state *states,
                                  node_id node)
{
    const struct node_state *own = &states[node], *caller = &states[own->parent];
    if (own->role == ROLE_TRAMPOLINE)
        return caller->role == ROLE_JAVA;
    return own->role == ROLE_JAVA && is_in_run(caller) &&
           (is_in_run(&states[caller->parent]) ||
            strstr(name_of(profile, node_at(profile, own->parent)->frame), "terp"));
}

static bool scan_callers(const struct profile *profile, struct node_state *states)
{
    bool has_work = false;
    for (node_id id = 1; id < profile->tree.nodes.count; id++) {
        const struct node *node = node_at(profile, id);
        const struct node_state *caller = &states[node->parent];
        states[id] = (struct node_state){
            .role = role_of(profile, frame_at(profile, node->frame)),
            .parent = node->parent,
            .follows_java = is_in_run(caller) ? caller->follows_java : caller->role == ROLE_JAVA};
        has_work = has_work || shows_unhidden_frames(profile, states, id);
    }
    return has_work;
}

static void scan_callees(const struct profile *profile, struct node_state *states)
{
    for (node_id id = (node_id)profile->tree.nodes.count - 1; id > 0; id--) {
        struct node_state *own = &states[id], *caller = &states[own->parent];
        for (size_t metric = 0; metric < profile->metric_count; metric++)
            own->leads_to_other |= node_weights(profile, id)[metric] > 0;
        caller->leads_to_java |= is_in_run(own) ? own->leads_to_java : own->role == ROLE_JAVA;
        caller->leads_to_other |= is_in_run(own) ? own->leads_to_other : own->role == ROLE_OTHER;
    }
}

static bool is_compiled_copy(const struct profile *profile, frame_id frame, frame_id caller)
{
    return frame_at(profile, frame)->tier == TIER_JIT &&
           frame_at(profile, caller)->tier == TIER_INTERPRETED &&
           name_of(profile, frame) == name_of(profile, caller);
}

static node_id place_node(struct profile *profile, node_id old, frame_id frame, node_id new_parent,
                          void *context)
{
    struct node_state *states = context, *own = &states[old];
    const struct node_state *caller = &states[own->parent];
    node_id kept_node = is_in_run(caller) ? caller->kept_node : new_parent;
    if (own->role == ROLE_OTHER)
        return tree_child(profile, new_parent, frame);
    if (own->role == ROLE_JAVA) {
        struct node rest = *node_at(profile, kept_node);
        return tree_child(
            profile, is_compiled_copy(profile, frame, rest.frame) ? rest.parent : kept_node, frame);
    }
    bool is_native_method = caller->role == ROLE_TRAMPOLINE;
    own->kept_node = is_native_method && (own->follows_java || own->leads_to_java)
                         ? tree_child(profile, kept_node, frame)
                         : kept_node;
    return own->leads_to_other && !own->follows_java ? tree_child(profile, new_parent, frame)
                                                     : own->kept_node;
}

static bool has_art(const struct profile *profile)
{
    for (module_id id = 1; id < profile->names.modules.count; id++)
        if (is_art_module(module_at(profile, id)))
            return true;
    return false;
}

bool hide_art_frames(struct profile *profile)
{
    if (profile->timeline.kind == TIMELINE_EXACT || !has_art(profile))
        return true;
    struct node_state *states = calloc(profile->tree.nodes.count, sizeof *states);
    if (!states)
        return profile_check(profile, false);
    if (scan_callers(profile, states)) {
        scan_callees(profile, states);
        remap_nodes(profile, place_node, states);
    }
    free(states);
    return !profile_failed(profile);
}
