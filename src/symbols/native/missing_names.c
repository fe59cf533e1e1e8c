/* Says which modules still lack names, and why. */
#include "base/path.h"
#include "symbols/native/module_kind.h"
#include "symbols/native/symbolize.h"

#define MISSING_NAMES "missing-names"

struct lack {
    bool is_found, is_java;
    uint64_t weight; /* of the stacks whose innermost unnamed frame is in the module */
};

static bool has_unnamed_function(const struct profile *profile)
{
    for (function_id id = 1; id < profile->names.functions.count; id++)
        if (function_at(profile, id)->is_unnamed)
            return true;
    return false;
}

/* False when memory runs out. */
static bool find_lacks(const struct profile *profile, struct lack *lacks)
{
    module_id *blamed = calloc(profile->tree.nodes.count, sizeof *blamed);
    for (node_id id = 1; blamed && id < profile->tree.nodes.count; id++) {
        const struct function *function = function_at(profile, node_function(profile, id));
        blamed[id] = function->is_unnamed ? function->module : blamed[node_at(profile, id)->parent];
        struct lack *lack = &lacks[blamed[id]];
        lack->is_found = true;
        lack->is_java |= function->is_unnamed && function->kind == FUNCTION_JAVA;
        lack->weight += node_weights(profile, id)[0];
    }
    bool ok = blamed != NULL;
    free(blamed);
    return ok;
}

/* For a module that no file was sought for. */
static const char *plain_reason(const struct module *module, const struct lack *lack)
{
    enum module_kind kind = module_kind(module);
    if (kind == MODULE_KERNEL)
        return "no --kernel was given";
    if (kind == MODULE_JIT)
        return "it is code that was made at run time; --jit-map gives its names";
    if (lack->is_java && kind != MODULE_OAT)
        return "it is Java code; --dex gives its names";
    if (kind == MODULE_MEMORY)
        return "it is memory that no file stands behind";
    return "no --symbols was given";
}

static void complete_diagnosis(struct profile *profile, struct module *module,
                               const struct lack *lack)
{
    struct text text = {0};
    if (*module->build_id && !*module->symbol_file)
        text_printf(&text, "build id wanted: %s\n", module->build_id);
    if (*module->diagnosis)
        text_add(&text, module->diagnosis);
    else
        text_printf(&text, "%s\n", plain_reason(module, lack));
    if (profile_check(profile, !text.failed))
        module->diagnosis = profile_string(profile, span_first(text_span(&text), LIMIT_NAME_BYTES));
    text_free(&text);
}

static void add_note(struct profile *profile, const struct lack *lacks)
{
    struct note note = {.kind = NOTE_CAVEAT,
                        .code = MISSING_NAMES,
                        .advice = "tracemill info says why, for each module. --symbols takes a "
                                  "directory of unstripped files."};
    module_id worst = 0;
    uint64_t weight = 0;
    for (module_id id = 1; id < profile->names.modules.count; id++) {
        note.count += lacks[id].is_found;
        weight += lacks[id].weight;
        if (lacks[id].is_found && (!worst || lacks[id].weight > lacks[worst].weight))
            worst = id;
    }
    uint64_t total = weight + lacks[0].weight;
    if (worst)
        profile_note(profile, note, "Frames with no name are on %.1f%% of the stacks, %s %s.",
                     total ? 100 * (double)weight / (double)total : 0,
                     note.count > 1 ? "most often in" : "all in",
                     path_base_name(module_at(profile, worst)->path));
}

bool forget_missing_names(struct profile *profile)
{
    size_t kept = 0;
    for (size_t i = 0; i < profile->notes.count; i++)
        if (strcmp(profile->notes.items[i].code, MISSING_NAMES) != 0)
            profile->notes.items[kept++] = profile->notes.items[i];
    bool was_noted = kept < profile->notes.count;
    for (module_id id = 1; was_noted && id < profile->names.modules.count; id++)
        module_at(profile, id)->diagnosis = profile_copy(profile, NULL);
    profile->notes.count = kept;
    return was_noted;
}

bool note_missing_names(struct profile *profile)
{
    if (profile_find_note(profile, MISSING_NAMES))
        return true;
    struct lack *lacks = calloc(profile->names.modules.count, sizeof *lacks);
    if (!lacks || (has_unnamed_function(profile) && !find_lacks(profile, lacks))) {
        free(lacks);
        return error_no_memory(&profile->failure);
    }
    for (module_id id = 1; id < profile->names.modules.count; id++) {
        if (lacks[id].is_found)
            complete_diagnosis(profile, module_at(profile, id), &lacks[id]);
        else
            module_at(profile, id)->diagnosis = profile_copy(profile, NULL);
    }
    add_note(profile, lacks);
    free(lacks);
    return !profile_failed(profile);
}
