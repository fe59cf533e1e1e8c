/* Symbolizes native frames: it gathers each module's addresses, chooses the module's file, and
 * replaces each frame by those that DWARF and the symbol table give. Addresses that stay unnamed
 * are counted by cause, for the module's diagnosis. */
#include "symbols/native/symbolize.h"

#include "model/remap.h"
#include "symbols/native/elf_details.h"
#include "symbols/native/module_file.h"
#include "symbols/native/module_functions.h"
#include "symbols/native/module_kind.h"
#include "symbols/native/plt_stubs.h"
#include "symbols/native/unwind_table.h"

/* One module's share of the work. */
struct job {
    frame_list frames;    /* that have an address and no line */
    struct map described; /* addresses for which the recording has lines or inlined frames */
    struct module_file file;
    struct module_functions functions;
    struct text diagnosis;
    uint64_t outside_code, in_stubs, without_symbol; /* addresses that stay unnamed */
};

struct symbolizer {
    struct profile *profile;
    struct job *jobs; /* by module */
    size_t job_count;
    source_stack stack;
    bool keeps_addresses;
};

static bool has_native_address(const struct profile *profile, const struct frame *frame)
{
    const struct function *function = function_at(profile, frame->function);
    if (function->module == 0 || frame->address == 0)
        return false;
    if (function->kind == FUNCTION_JAVA)
        return frame->tier != TIER_INTERPRETED &&
               module_kind(module_at(profile, function->module)) == MODULE_OAT;
    return function->kind == FUNCTION_NATIVE || function->kind == FUNCTION_KERNEL;
}

static struct job *job_of(const struct symbolizer *symbolizer, function_id function)
{
    return &symbolizer->jobs[function_at(symbolizer->profile, function)->module];
}

static bool is_wanted(const struct symbolizer *symbolizer, const struct frame *frame)
{
    return has_native_address(symbolizer->profile, frame) &&
           !map_get(&job_of(symbolizer, frame->function)->described, frame->address);
}

static void gather_frames(struct symbolizer *symbolizer)
{
    struct profile *profile = symbolizer->profile;
    for (frame_id id = 1; id < profile->names.frames.count; id++) {
        const struct frame *frame = frame_at(profile, id);
        if (frame->address != 0 && (frame->line != 0 || frame->is_inlined))
            profile_check(profile, map_put(&job_of(symbolizer, frame->function)->described,
                                           frame->address, true));
    }
    for (frame_id id = 1; id < profile->names.frames.count; id++) {
        const struct frame *frame = frame_at(profile, id);
        if (is_wanted(symbolizer, frame))
            profile_check(profile, ARRAY_PUSH(&job_of(symbolizer, frame->function)->frames, id));
    }
}

/* Returns whether any module has a file. */
static bool find_files(struct symbolizer *symbolizer, struct symbols *symbols)
{
    struct profile *profile = symbolizer->profile;
    bool is_any_found = false;
    for (module_id id = 1; id < symbolizer->job_count && !profile_failed(profile); id++) {
        struct job *job = &symbolizer->jobs[id];
        const struct module *module = module_at(profile, id);
        /* A reader that has looked for the file itself knows more about what fits. */
        if (job->frames.count == 0 || (*module->diagnosis && !*module->symbol_file))
            continue;
        job->file = choose_module_file(profile, symbols, id, &job->frames, &job->diagnosis);
        /* The methods of an OAT file become Java functions in a later step. */
        bool is_kernel = module_kind(module) == MODULE_KERNEL;
        job->functions =
            (struct module_functions){.profile = profile,
                                      .module = id,
                                      .kind = is_kernel ? FUNCTION_KERNEL : FUNCTION_NATIVE,
                                      .image = job->file.image};
        is_any_found |= job->file.image != NULL;
    }
    return is_any_found;
}

static void learn_recorded_names(struct symbolizer *symbolizer)
{
    struct profile *profile = symbolizer->profile;
    for (frame_id id = 1; id < profile->names.frames.count; id++) {
        const struct frame *frame = frame_at(profile, id);
        struct job *job = job_of(symbolizer, frame->function);
        if (!job->file.image || function_at(profile, frame->function)->is_unnamed)
            continue;
        bool is_placed = has_native_address(profile, frame) && !frame->is_inlined;
        module_functions_learn(
            &job->functions, frame->function,
            is_placed ? elf_function_at(job->file.image, frame->address + job->file.correction)
                      : NULL);
    }
}

static void count_unnamed(struct job *job, uint64_t address)
{
    const struct elf_section *section = elf_section_at(job->file.image, address);
    if (!section)
        job->outside_code++;
    else if (elf_is_plt(section))
        job->in_stubs++;
    else
        job->without_symbol++;
}

/* A stub is named as perf names it, "memcpy@plt". 0 if the address is in none. */
static function_id stub_function(struct profile *profile, const struct job *job, uint64_t address)
{
    const char *target;
    if (!profile_check(profile, elf_plt_target(job->file.image, address, &target)) || !target)
        return 0;
    struct text name = {0};
    text_printf(&name, "%s@plt", target);
    profile_check(profile, !name.failed);
    struct function stub = {
        .name = text_string(&name), .module = job->functions.module, .kind = job->functions.kind};
    function_id function = profile_function(profile, stub);
    text_free(&name);
    return function;
}

/* Code without a name goes by the address at which the unwind table says its function starts. */
static function_id unnamed_function(struct symbolizer *symbolizer, struct job *job,
                                    const struct frame *frame)
{
    struct profile *profile = symbolizer->profile;
    struct elf_extent extent = {0};
    count_unnamed(job, frame->address);
    if (!symbolizer->keeps_addresses)
        profile_check(profile, elf_function_extent(job->file.image, frame->address, &extent));
    return profile_unnamed_function(profile, job->functions.module,
                                    extent.end ? extent.start : frame->address,
                                    function_at(profile, frame->function)->kind);
}

static function_id outermost_function(struct symbolizer *symbolizer, struct job *job,
                                      const struct frame *frame)
{
    struct profile *profile = symbolizer->profile;
    const struct source_frame *source = &ARRAY_LAST(&symbolizer->stack);
    /* An instruction trace has seen where each of its functions begins. */
    if (!function_at(profile, frame->function)->is_unnamed ||
        profile->timeline.kind == TIMELINE_EXACT) {
        define_function(profile, frame->function, source->definition);
        return frame->function;
    }
    const struct elf_symbol *symbol = elf_function_at(job->file.image, frame->address);
    function_id function = stub_function(profile, job, frame->address);
    function = function ? function : module_functions_get(&job->functions, symbol, source);
    return function ? function : unnamed_function(symbolizer, job, frame);
}

static void resolve_frame(struct profile *profile, frame_id id, frame_list *out, void *context)
{
    struct symbolizer *symbolizer = context;
    struct frame frame = *frame_at(profile, id);
    struct job *job = job_of(symbolizer, frame.function);
    if (!job->file.image || !is_wanted(symbolizer, &frame)) {
        remap_put(profile, out, id);
        return;
    }
    frame.address += job->file.correction;
    source_stack *stack = &symbolizer->stack;
    if (!profile_check(profile, dwarf_locate(job->file.image, frame.address, stack)))
        return;
    for (size_t depth = stack->count; depth-- > 0; frame.is_inlined = true) {
        const struct source_frame *source = &stack->items[depth];
        frame.function = frame.is_inlined ? module_functions_get(&job->functions, NULL, source)
                                          : outermost_function(symbolizer, job, &frame);
        frame.file = source->place.file;
        frame.line = source->place.line;
        /* A line takes the place of the address, so that its frames merge at once. */
        struct frame placed = frame;
        placed.address = frame.line != 0 ? 0 : frame.address;
        if (frame.function != 0)
            remap_put(profile, out, profile_frame(profile, placed));
    }
}

static void explain_count(struct job *job, uint64_t count, const char *reason)
{
    if (count > 0)
        text_printf(&job->diagnosis, "%s: used, but %s %s %s\n", job->file.image->host_path,
                    format_count(count).text, count == 1 ? "address lies" : "addresses lie",
                    reason);
}

static void explain_leftovers(struct job *job)
{
    const struct elf_image *image = job->file.image;
    bool is_stripped = !elf_has_full_symbols(image);
    if (!is_stripped && job->outside_code == 0)
        text_clear(&job->diagnosis); /* no other file would have done better */
    explain_count(job, job->outside_code, "outside its code");
    explain_count(job, job->in_stubs, "in its PLT, outside the stubs that can be named");
    explain_count(job, job->without_symbol,
                  is_stripped ? "in functions whose symbols were stripped from it"
                              : "between its symbols");
}

static void conclude(struct profile *profile, module_id id, struct job *job)
{
    struct module *module = module_at(profile, id);
    const struct elf_image *image = job->file.image;
    if (image && dwarf_trouble(image))
        profile_note(profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "debug-info-unreadable",
                                   .advice = "Check the file with readelf --debug-dump=info. If it "
                                             "is compressed with Zstandard, expand it with objcopy "
                                             "--decompress-debug-sections."},
                     "Lines and inlined functions are missing, because the debug information for "
                     "%s cannot all be read: %s.",
                     image->host_path, dwarf_trouble(image));
    if (image) {
        explain_leftovers(job);
        module->has_load_bias = false; /* its addresses have been corrected */
        module->symbol_file = profile_copy(profile, image->host_path);
    }
    if (!*module->diagnosis && profile_check(profile, !job->diagnosis.failed))
        module->diagnosis =
            profile_string(profile, span_first(text_span(&job->diagnosis), LIMIT_NAME_BYTES));
}

/* A stored profile keeps the address of an unnamed frame only in its function. */
static void restore_address(struct profile *profile, frame_id id, frame_list *out, void *context)
{
    (void)context;
    struct frame frame = *frame_at(profile, id);
    const struct function *function = function_at(profile, frame.function);
    if (function->is_unnamed && frame.address == 0) {
        frame.address = function->address;
        id = profile_frame(profile, frame);
    }
    remap_put(profile, out, id);
}

static bool has_any_file(const struct profile *profile)
{
    for (module_id id = 1; id < profile->names.modules.count; id++)
        if (*module_at(profile, id)->symbol_file)
            return true;
    return false;
}

bool symbolize_native(struct profile *profile, struct symbols *symbols, bool keeps_addresses)
{
    bool is_asked = symbols->options->directories.count > 0 || symbols->options->kernel;
    if (!is_asked && !has_any_file(profile))
        return true;
    if (is_asked && forget_missing_names(profile) && !remap_frames(profile, restore_address, NULL))
        return false;
    struct symbolizer symbolizer = {.profile = profile,
                                    .job_count = profile->names.modules.count,
                                    .keeps_addresses = keeps_addresses};
    symbolizer.jobs = calloc(symbolizer.job_count, sizeof *symbolizer.jobs);
    if (!symbolizer.jobs)
        return error_no_memory(&profile->failure);
    gather_frames(&symbolizer);
    if (find_files(&symbolizer, symbols)) {
        learn_recorded_names(&symbolizer);
        remap_frames(profile, resolve_frame, &symbolizer);
    }
    for (module_id id = 0; id < symbolizer.job_count; id++) {
        struct job *job = &symbolizer.jobs[id];
        if (job->frames.count > 0)
            conclude(profile, id, job);
        ARRAY_FREE(&job->frames);
        map_free(&job->described);
        module_functions_free(&job->functions);
        text_free(&job->diagnosis);
    }
    if (is_asked)
        note_other_builds(profile);
    free(symbolizer.jobs);
    ARRAY_FREE(&symbolizer.stack);
    return !profile_failed(profile);
}
