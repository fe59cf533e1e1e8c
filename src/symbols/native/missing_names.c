/* Says which modules still lack names, and why. */
#include "base/path.h"
#include "symbols/native/elf_details.h"
#include "symbols/native/module_kind.h"
#include "symbols/native/symbolize.h"

#define MISSING_NAMES "missing-names"
#define SYMBOLS_OF_OTHER_BUILD "symbols-other-build"
#define ID_WANTED "build id wanted: "

/* Nearly every recording has a few stubs and system frames that no file could name. */
enum { LEAST_NOTED_PERCENT = 5, MOST_NOTED_PLACES = 12 };

struct lack {
    module_id module; /* 0 if it lacks nothing */
    bool is_java;
    bool lacks_file; /* its file was looked for and not found */
    uint64_t weight; /* of the stacks whose innermost unnamed frame is in the module */
};

static bool has_unnamed_function(const struct profile *profile)
{
    for (function_id id = 1; id < profile->names.functions.count; id++)
        if (function_at(profile, id)->is_unnamed)
            return true;
    return false;
}

/* Every stack of a recorded program begins in start-up code, which is usually stripped. So there
 * only the cost of the unnamed code itself says how much is lacking. */
static bool counts_only_self(const struct profile *profile)
{
    return strcmp(profile->timeline.unit, UNIT_INSTRUCTIONS) == 0;
}

/* False when memory runs out. */
static bool find_lacks(const struct profile *profile, struct lack *lacks)
{
    bool only_self = counts_only_self(profile);
    module_id *blamed = calloc(profile->tree.nodes.count, sizeof *blamed);
    for (node_id id = 1; blamed && id < profile->tree.nodes.count; id++) {
        const struct function *function = function_at(profile, node_function(profile, id));
        node_id caller = only_self ? 0 : node_at(profile, id)->parent;
        blamed[id] = function->is_unnamed ? function->module : blamed[caller];
        struct lack *lack = &lacks[blamed[id]];
        lack->module = blamed[id];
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

static void complete_diagnosis(struct profile *profile, struct module *module, struct lack *lack)
{
    struct text text = {0};
    lack->lacks_file = *module->diagnosis && !*module->symbol_file;
    if (*module->build_id && !*module->symbol_file &&
        !span_starts_with(span_of(module->diagnosis), ID_WANTED))
        text_printf(&text, ID_WANTED "%s\n", module->build_id);
    if (*module->diagnosis)
        text_add(&text, module->diagnosis);
    else if (*module->symbol_file)
        text_printf(&text, "%s: used, but it has no symbols for some of the code that ran\n",
                    module->symbol_file);
    else
        text_printf(&text, "%s\n", plain_reason(module, lack));
    if (profile_check(profile, !text.failed))
        module->diagnosis = profile_string(profile, span_first(text_span(&text), LIMIT_NAME_BYTES));
    text_free(&text);
}

/* The modules that lack names come first, by weight. */
static int compare_lacks(const void *left, const void *right)
{
    const struct lack *a = left, *b = right;
    if (!a->module != !b->module)
        return a->module ? -1 : 1;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->module, b->module);
}

/* Appends a sentence with the places at which files were sought in vain, if there are any. */
static void append_places(struct profile *profile, const struct lack *lacks, size_t count,
                          struct text *out)
{
    struct interner places = {0};
    for (size_t i = 0; i < count; i++) {
        const char *diagnosis = module_at(profile, lacks[i].module)->diagnosis;
        for (struct span rest = span_of(lacks[i].lacks_file ? diagnosis : ""); rest.size > 0;)
            profile_check(profile, interner_add(&places, span_take_field(&rest, '\n')));
    }
    size_t shown = MIN_OF(places.entries.count, (size_t)MOST_NOTED_PLACES);
    for (uint32_t i = 1; i <= shown; i++)
        text_printf(out, "%s%s", i == 1 ? " Tried in vain: " : "; ", interner_get(&places, i).data);
    if (shown > 0)
        text_add(out, shown < places.entries.count ? "; and more." : ".");
    interner_free(&places);
}

#define SEE_INFO "tracemill info says why, for each module. "

/* The advice for the module that lacks the most. */
static const char *advice_for(const struct profile *profile, const struct lack *lack)
{
    enum module_kind kind = module_kind(module_at(profile, lack->module));
    if (kind == MODULE_KERNEL)
        return SEE_INFO "The kernel's names come from --kernel.";
    if (kind == MODULE_JIT)
        return SEE_INFO "Names of generated code come from --jit-map.";
    if (lack->is_java && kind != MODULE_OAT)
        return SEE_INFO "Names of Java methods come from the app's apk or dex files, with --dex.";
    return SEE_INFO "Names of compiled code come from unstripped files, with --symbols.";
}

/* Sorts `lacks`. */
static void add_note(struct profile *profile, struct lack *lacks)
{
    struct note note = {.kind = NOTE_CAVEAT, .code = MISSING_NAMES};
    uint64_t named = lacks[0].weight, unnamed = 0;
    array_sort(lacks, profile->names.modules.count, sizeof *lacks, compare_lacks);
    for (; lacks[note.count].module != 0; note.count++)
        unnamed += lacks[note.count].weight;
    note.advice = advice_for(profile, &lacks[0]);
    double percent = unnamed ? 100 * (double)unnamed / ((double)unnamed + (double)named) : 0;
    bool only_self = counts_only_self(profile);
    struct text places = {0};
    /* A qtrace has no names of its own, and needs its files to tell calls apart. */
    if (profile->timeline.kind == TIMELINE_EXACT && !only_self)
        append_places(profile, lacks, (size_t)note.count, &places);
    if (profile_check(profile, !places.failed) && (percent >= LEAST_NOTED_PERCENT || places.size))
        profile_note(
            profile, note, "%s %.1f%% of the %s, %s %s.%s",
            only_self ? "Code with no name ran" : "Frames with no name are on", percent,
            only_self ? UNIT_INSTRUCTIONS : "stacks", note.count > 1 ? "most often in" : "all in",
            path_base_name(module_at(profile, lacks[0].module)->path), text_string(&places));
    text_free(&places);
}

/* The line of a diagnosis that tells of a file from another build, or nothing. */
static struct span other_build_of(const struct module *module)
{
    for (struct span rest = span_of(*module->symbol_file ? "" : module->diagnosis);
         rest.size > 0;) {
        struct span line = span_take_field(&rest, '\n');
        if (span_find(line, HAS_OTHER_BUILD_ID) != SPAN_ABSENT)
            return line;
    }
    return (struct span){0};
}

void note_other_builds(struct profile *profile)
{
    struct note note = {.kind = NOTE_CAVEAT,
                        .code = SYMBOLS_OF_OTHER_BUILD,
                        .advice = "Give the files of the very build that was recorded."};
    const struct module *first = NULL;
    for (module_id id = 1; id < profile->names.modules.count; id++)
        if (other_build_of(module_at(profile, id)).size > 0 && note.count++ == 0)
            first = module_at(profile, id);
    if (first)
        profile_note(profile, note,
                     "Files from another build are not used for names or lines%s %.*s, where the "
                     "recording has %s.",
                     note.count > 1 ? ", such as" : ". One is", SPAN_ARGS(other_build_of(first)),
                     first->build_id);
}

bool forget_missing_names(struct profile *profile)
{
    size_t kept = 0;
    for (size_t i = 0; i < profile->notes.count; i++) {
        const char *code = profile->notes.items[i].code;
        if (strcmp(code, MISSING_NAMES) != 0 && strcmp(code, SYMBOLS_OF_OTHER_BUILD) != 0)
            profile->notes.items[kept++] = profile->notes.items[i];
    }
    profile->notes.count = kept;
    /* Other inputs can also come with a diagnosis, but they have a timeline. */
    bool is_stored = false;
    for (module_id id = 1; id < profile->names.modules.count; id++) {
        struct module *module = module_at(profile, id);
        if (profile->timeline.kind == TIMELINE_NONE && *module->diagnosis) {
            module->diagnosis = module->symbol_file = profile_copy(profile, NULL);
            is_stored = true;
        }
    }
    return is_stored;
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
        if (lacks[id].module)
            complete_diagnosis(profile, module_at(profile, id), &lacks[id]);
        else
            module_at(profile, id)->diagnosis = profile_copy(profile, NULL);
    }
    add_note(profile, lacks);
    free(lacks);
    return !profile_failed(profile);
}
