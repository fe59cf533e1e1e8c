/* Drops, hides and lumps the frames of a profile, for q2dm. */
#include "classic/profile_selection.h"

#include "model/remap.h"

static enum code_group group_of(const struct profile *profile, const struct function *function)
{
    /* A qtrace's markers are exceptions and signals, which are the kernel's work. */
    if (function->kind == FUNCTION_KERNEL || function->kind == FUNCTION_MARKER)
        return GROUP_KERNEL;
    return code_group_of_path(module_at(profile, function->module)->path);
}

static bool is_lumped_function(const struct selection *selection, const char *name)
{
    for (size_t i = 0; i < selection->lumped.count; i++)
        if (*name && strcmp(selection->lumped.items[i], name) == 0)
            return true;
    return false;
}

static node_id select_node(struct profile *profile, node_id old, frame_id frame, node_id parent,
                           void *context)
{
    (void)old;
    const struct selection *selection = *(const struct selection **)context;
    const struct function *function = function_at(profile, frame_at(profile, frame)->function);
    const char *caller = function_at(profile, node_function(profile, parent))->name;
    enum code_group group = group_of(profile, function);
    bool is_lumped = selection_lumps(selection, group);
    if (!selection_has_function(selection, function->name, group) ||
        (is_lumped && strcmp(caller, code_group_name(group)) == 0) ||
        (*caller != ':' && is_lumped_function(selection, caller)))
        return parent;
    if (is_lumped)
        frame = profile_plain_frame(
            profile, profile_function(profile, (struct function){.name = code_group_name(group),
                                                                 .kind = FUNCTION_MARKER}));
    return tree_child(profile, parent, frame);
}

static bool matches_anything(const struct profile *profile, const char *word)
{
    uint64_t pid;
    if (span_to_decimal(span_of(word), &pid)) {
        for (thread_id id = 1; id < profile->threads.count; id++)
            if (thread_at(profile, id)->tid == (int64_t)pid)
                return true;
        return false;
    }
    for (function_id id = 1; id < profile->names.functions.count; id++)
        if (strcmp(function_at(profile, id)->name, word) == 0)
            return true;
    return *word == ':';
}

static void note_unmatched(struct profile *profile, const string_list *words, char letter)
{
    for (size_t i = 0; i < words->count; i++)
        if (!matches_anything(profile, words->items[i]))
            profile_note(
                profile,
                (struct note){
                    .kind = NOTE_CAVEAT,
                    .code = "selection-unmatched",
                    .advice =
                        "tracemill report lists the functions, and with --view threads the pids."},
                "-%c %s matches nothing that ran.", letter, words->items[i]);
}

bool selection_apply(const struct selection *selection, struct profile *profile)
{
    if (selection->included.count + selection->excluded.count + selection->lumped.count == 0)
        return true;
    note_unmatched(profile, &selection->included, 'i');
    note_unmatched(profile, &selection->excluded, 'e');
    note_unmatched(profile, &selection->lumped, 'l');
    bool *is_dropped = calloc(profile->tree.nodes.count, sizeof *is_dropped);
    for (node_id node = 1; is_dropped && node < profile->tree.nodes.count; node++)
        is_dropped[node] =
            !selection_has_pid(selection, thread_at(profile, node_at(profile, node)->thread)->tid);
    bool ok = profile_check(profile, is_dropped != NULL) && remap_drop(profile, is_dropped) &&
              remap_nodes(profile, select_node, &selection);
    free(is_dropped);
    return ok;
}
