/* Finds the archive for each module of bytecode, and looks up the module's frames in it. Recordings
 * hold no checksum of a dex file, so an archive is accepted only if the recorded names and
 * addresses fit its methods. */
#include "symbols/java/dex_frames.h"

#include "model/remap.h"
#include "symbols/java/managed_code.h"
#include "symbols/java/retrace.h"

#define EXTRACTED_FROM " extracted in memory from "

/* R8 lets methods with equal code share it, so a few names may differ in the right file. */
enum { AGREEMENTS_PER_CONFLICT = 8 };

/* What is known of one module that may hold dex code. */
struct dex_module {
    frame_list frames;
    bool has_named, has_unnamed;
    bool has_only_entries;    /* each address is the start of a method */
    struct span archive_path; /* on the device */
    size_t part_number;       /* 2 for classes2.dex; 0 if addresses count from the archive */
    const offset_list *layout;
    const struct dex_archive *archive;
};

struct dex_pass {
    struct profile *profile;
    struct dex_store *store;
    struct retracer retracer;
    struct dex_module *modules;
};

struct location {
    const struct dex_file *dex;
    const struct dex_method *method; /* NULL if the address is in none */
    uint32_t offset;
};

/* "classes2.dex" gives 2, and what is not such a name 0. */
static size_t part_number_of(struct span name)
{
    uint64_t number = 1;
    if (!span_take_prefix(&name, "classes"))
        return 0;
    struct span digits = span_first(name, span_find(name, ".dex"));
    return digits.size == 0 || span_to_decimal(digits, &number) ? (size_t)number : 0;
}

/* Reads "a.apk!/classes2.dex" and "[anon:dalvik-classes2.dex extracted in memory from a.apk]". */
static void parse_module_path(struct dex_module *module, struct span path)
{
    size_t extraction = span_find(path, EXTRACTED_FROM);
    if (extraction != SPAN_ABSENT) {
        module->part_number = part_number_of(span_after(path, span_find(path, "classes")));
        path = span_after(path, extraction + strlen(EXTRACTED_FROM));
        path = span_first(path, MIN_OF(span_find(path, "]"), span_find(path, " (deleted)")));
    }
    module->archive_path = span_take_field(&path, '!');
    span_take_prefix(&path, "/");
    if (path.size > 0)
        module->part_number = part_number_of(path);
}

/* Where the part with that index begins, as the module counts addresses. */
static uint64_t part_start(const struct dex_module *module, size_t index)
{
    if (module->part_number > 0)
        return index + 1 == module->part_number || module->archive->count == 1 ? 0 : DEX_COMPRESSED;
    if (module->layout && index < module->layout->count)
        return module->layout->items[index];
    return module->archive->items[index].file_offset;
}

static struct location locate(const struct dex_module *module, uint64_t address)
{
    for (size_t i = 0; module->archive && i < module->archive->count; i++) {
        const struct dex_file *dex = &module->archive->items[i].dex;
        uint64_t start = part_start(module, i);
        if (address >= start && address - start < dex->bytes.size) {
            uint32_t offset = (uint32_t)(address - start);
            const struct dex_method *method = dex_method_at(&dex->methods, offset);
            bool misses_entry = method && module->has_only_entries && method->offset != offset;
            return (struct location){dex, misses_entry ? NULL : method, offset};
        }
    }
    return (struct location){0};
}

static uint64_t address_of(const struct profile *profile, const struct frame *frame)
{
    const struct function *function = function_at(profile, frame->function);
    return frame->address == 0 && function->is_unnamed ? function->address : frame->address;
}

/* How well the module's frames fit its archive. */
struct fit {
    size_t agreements, conflicts; /* of frames that the recording names */
    size_t hits, misses;          /* of the others */
};

static struct fit measure_fit(const struct profile *profile, const struct dex_module *module)
{
    struct fit fit = {0};
    for (size_t i = 0; i < module->frames.count; i++) {
        const struct frame *frame = frame_at(profile, module->frames.items[i]);
        const struct function *function = function_at(profile, frame->function);
        const struct dex_method *method = locate(module, address_of(profile, frame)).method;
        if (function->is_unnamed)
            ++*(method ? &fit.hits : &fit.misses);
        else
            ++*(method && strcmp(method->name, function->name) == 0 ? &fit.agreements
                                                                    : &fit.conflicts);
    }
    return fit;
}

static bool is_framework(struct span path)
{
    return span_find(path, "/framework/") != SPAN_ABSENT ||
           span_find(path, "/javalib/") != SPAN_ABSENT;
}

static struct span extension_of(struct span path)
{
    return span_after(path, span_find_last(path, '.'));
}

/* Recordings hold no checksum of a dex file, so the recorded frames decide. Returns why the archive
 * does not fit, or NULL if it does. */
static const char *judge_fit(const struct dex_module *module, struct dex_candidate candidate,
                             struct fit fit)
{
    if (fit.agreements < fit.conflicts * AGREEMENTS_PER_CONFLICT)
        return "its methods are not those that the recording names, so it is another build";
    if (fit.agreements > 0)
        return NULL;
    /* Only an app is called something else on the device than where it was built. */
    if (candidate.is_renamed && is_framework(module->archive_path))
        return "it has another name";
    if (module->part_number == 0 && !module->layout &&
        !span_same(extension_of(module->archive_path), extension_of(span_of(candidate.host_path))))
        return "the recording does not tell where the dex files lie in the device's file";
    if (fit.hits <= fit.misses || (candidate.is_renamed && fit.misses > 0))
        return "the recorded addresses do not fit its methods, so it is another build";
    return NULL;
}

static void try_candidate(struct dex_pass *pass, module_id id, struct dex_candidate candidate,
                          struct text *diagnosis)
{
    struct profile *profile = pass->profile;
    struct dex_module *module = &pass->modules[id];
    struct stored_archive *stored = dex_store_try(pass->store, candidate.host_path, diagnosis);
    if (!stored)
        return;
    module->archive = &stored->parts;
    struct fit fit = measure_fit(profile, module);
    const char *refusal = judge_fit(module, candidate, fit);
    if (refusal) {
        text_printf(diagnosis, "%s: %s\n", stored->host_path, refusal);
        if (!stored->misfit && !(candidate.is_renamed && is_framework(module->archive_path)))
            stored->misfit = refusal;
        module->archive = NULL;
        return;
    }
    stored->is_used = true;
    module_at(profile, id)->symbol_file = profile_copy(profile, stored->host_path);
    if (candidate.is_renamed && fit.agreements == 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "dex-unverified",
                                   .advice = "Make sure that it is the build that was recorded."},
                     "%s is taken for %s, since the recorded addresses lie in its bytecode.",
                     stored->host_path, module_at(profile, id)->path);
}

/* `diagnosis` has a line for each file or directory that was tried in vain. */
static void settle_diagnosis(struct profile *profile, module_id id, const struct dex_module *module,
                             const struct text *diagnosis)
{
    struct module *recorded = module_at(profile, id);
    /* A reader that has looked for the file knows more places, and an apk has native libraries
     * too. */
    bool keeps_diagnosis =
        *recorded->diagnosis && (diagnosis->size == 0 || profile->timeline.kind == TIMELINE_EXACT ||
                                 span_ends_with(span_of(recorded->path), ".apk"));
    if (module->archive)
        recorded->diagnosis = profile_copy(profile, NULL);
    else if (module->has_unnamed && !keeps_diagnosis)
        recorded->diagnosis = profile_copy(
            profile, diagnosis->size
                         ? text_string(diagnosis)
                         : "it holds bytecode: give its apk, jar or dex file as --dex\n");
}

static void find_archive(struct dex_pass *pass, module_id id)
{
    struct profile *profile = pass->profile;
    struct dex_module *module = &pass->modules[id];
    dex_candidate_list candidates = {0};
    struct text diagnosis = {0};
    parse_module_path(module, span_of(module_at(profile, id)->path));
    /* An instruction trace counts from classes.dex, whatever its module is called. */
    module->has_only_entries = profile->timeline.kind == TIMELINE_EXACT;
    if (module->has_only_entries)
        module->part_number = 1;
    module->layout = dex_store_layout(pass->store, module_at(profile, id)->path);
    dex_store_search(pass->store, module->archive_path, NULL, &candidates, &diagnosis);
    /* Only recorded names can vouch for a file that nothing else points to. */
    if (module->has_named)
        dex_store_guess(pass->store, module->archive_path, &candidates);
    for (size_t i = 0; i < candidates.count && !module->archive; i++)
        try_candidate(pass, id, candidates.items[i], &diagnosis);
    settle_diagnosis(profile, id, module, &diagnosis);
    profile_check(profile, !diagnosis.failed && !pass->store->is_out_of_memory);
    text_free(&diagnosis);
    ARRAY_FREE(&candidates);
}

/* Where R8 leaves out the line table, its mapping counts code units as lines. */
static uint32_t line_of(struct dex_pass *pass, struct location location)
{
    const struct dex_method *method = location.method;
    uint32_t code_unit = (location.offset - method->offset) / sizeof(uint16_t);
    if (method->debug_info != 0)
        return dex_line_at(location.dex, method, location.offset);
    return retrace_has_line(&pass->retracer, span_of(method->name), code_unit) ? code_unit : 0;
}

static void name_frame(struct profile *profile, frame_id id, frame_list *out, void *context)
{
    struct dex_pass *pass = context;
    struct frame frame = *frame_at(profile, id);
    struct function old = *function_at(profile, frame.function);
    frame.address = address_of(profile, &frame);
    struct location location = locate(&pass->modules[old.module], frame.address);
    const struct dex_method *method = location.method;
    if (method && (old.is_unnamed || strcmp(old.name, method->name) == 0)) {
        frame.function = profile_function(profile, (struct function){.name = method->name,
                                                                     .signature = method->signature,
                                                                     .module = old.module,
                                                                     .kind = FUNCTION_JAVA,
                                                                     .file = method->file,
                                                                     .line = method->line});
        frame.file = method->file;
        frame.line = line_of(pass, location);
        frame.tier = TIER_INTERPRETED;
        id = profile_frame(profile, frame);
    }
    remap_put(profile, out, id);
}

static void collect_frame(struct profile *profile, frame_id id, frame_list *out, void *context)
{
    struct dex_pass *pass = context;
    const struct frame *frame = frame_at(profile, id);
    const struct function *function = function_at(profile, frame->function);
    struct dex_module *module = &pass->modules[function->module];
    if (address_of(profile, frame) != 0 && frame->line == 0 &&
        (function->is_unnamed || frame->tier == TIER_INTERPRETED) &&
        tier_of_module(module_at(profile, function->module)->path) == TIER_INTERPRETED) {
        profile_check(profile, ARRAY_PUSH(&module->frames, id));
        module->has_named |= !function->is_unnamed;
        module->has_unnamed |= function->is_unnamed;
    }
    remap_put(profile, out, id);
}

static void name_frames(struct dex_pass *pass)
{
    struct profile *profile = pass->profile;
    bool has_archive = false;
    remap_frames(profile, collect_frame, pass);
    for (module_id id = 1; id < profile->names.modules.count && !profile_failed(profile); id++) {
        if (pass->modules[id].frames.count > 0)
            find_archive(pass, id);
        has_archive |= pass->modules[id].archive != NULL;
    }
    if (has_archive)
        remap_frames(profile, name_frame, pass);
}

static bool has_bytecode(const struct profile *profile)
{
    for (module_id id = 1; id < profile->names.modules.count; id++)
        if (tier_of_module(module_at(profile, id)->path) == TIER_INTERPRETED)
            return true;
    return false;
}

static void note_unused(struct profile *profile, struct dex_store *store)
{
    const string_list *given = &store->options->dex_files;
    for (size_t i = 0; i < given->count; i++) {
        struct stored_archive *archive = dex_store_open(store, given->items[i]);
        if (archive && !archive->is_used)
            profile_note(
                profile,
                (struct note){.kind = NOTE_CAVEAT,
                              .code = "dex-matches-nothing",
                              .advice = "Give the build that was recorded, under the name that it "
                                        "has on the device."},
                "--dex %s fits no interpreted frame of this recording%s%s.", archive->host_path,
                archive->misfit ? ": " : "", archive->misfit ? archive->misfit : "");
    }
    for (size_t i = 0; i < store->archives.count; i++) {
        if (store->archives.items[i]) {
            store->archives.items[i]->is_used = false;
            store->archives.items[i]->misfit = NULL;
        }
    }
}

bool symbolize_dex(struct profile *profile, struct dex_store *store, mapping_list *mappings)
{
    struct dex_pass pass = {profile, store, {.profile = profile, .mappings = mappings}, NULL};
    if (has_bytecode(profile)) {
        pass.modules = calloc(profile->names.modules.count, sizeof *pass.modules);
        if (!pass.modules)
            return profile_check(profile, false);
        name_frames(&pass);
        for (module_id id = 0; id < profile->names.modules.count; id++)
            ARRAY_FREE(&pass.modules[id].frames);
        free(pass.modules);
    }
    retracer_finish(&pass.retracer);
    note_unused(profile, store);
    return profile_check(profile, !store->is_out_of_memory) && !profile_failed(profile);
}
