/* The reader of the Android emulator's instruction traces: see tracemill-qtrace(5).
 *
 *     qtrace.static                -- blocks ---.
 *     qtrace.bb                    -- ordering -+-- trace --- replayer --> src/inference -->
 * profile qtrace.exc, .pid and .method -- records --'   (tasks)      | qtrace.insn -- slot_times --
 * timed_lines -'
 *
 * `trace` joins the files into one stream in order of time, and the classic programs read that
 * directly. For names, block_routines asks block_locator which ELF file a block is from, and
 * method_frames asks java_methods which method an address stands for. */
#include "formats/qtrace/notes.h"
#include "formats/registry.h"
#include "model/remap.h"

static bool is_from_other_build(const struct block_routines *routines, module_id module)
{
    for (size_t i = 0; module != 0 && i < routines->modules.count; i++)
        if (routines->modules.items[i] == module &&
            is_other_build(routines->locator.files.items[i]))
            return true;
    return false;
}

/* A file turns out to be the wrong build only as its code runs, and by then its names are in the
 * profile. This puts an address in the place of such a name.
 */
static frame_id withdraw_name(const struct block_routines *routines, frame_id id)
{
    struct profile *profile = routines->map->profile;
    struct function function = *function_at(profile, frame_at(profile, id)->function);
    if (!is_from_other_build(routines, function.module))
        return id;
    struct module *module = module_at(profile, function.module);
    if (*module->symbol_file) {
        struct text diagnosis = {0};
        text_printf(&diagnosis, "%s: its code differs from the recorded code\n",
                    module->symbol_file);
        profile_check(profile, !diagnosis.failed);
        module->diagnosis = profile_string(profile, text_span(&diagnosis));
        module->symbol_file = profile_copy(profile, NULL);
        text_free(&diagnosis);
    }
    return profile_plain_frame(profile, profile_unnamed_function(profile, function.module,
                                                                 function.address, function.kind));
}

static void settle_frame(struct profile *profile, frame_id frame, frame_list *out, void *context)
{
    const struct replayer *replayer = context;
    size_t first = out->count;
    unknown_callers_expand(&replayer->inference.tracker.counter.unknown_callers, profile, frame,
                           out);
    for (size_t i = first; i < out->count; i++)
        out->items[i] = withdraw_name(&replayer->routines, out->items[i]);
}

static bool explain_emptiness(const struct qtrace *trace, struct error *error)
{
    const struct qtrace_file *file = &trace->files[BB_FILE];
    if (trace->unknown_block != 0)
        file = &trace->files[STATIC_FILE];
    else if (!qtrace_file_is_damaged(file))
        return true;
    struct text cause = {0};
    qtrace_file_describe(file, &cause);
    error_record(error, ERROR_INPUT, "%s: %s, so no block can be read", trace->directory,
                 text_string(&cause));
    text_free(&cause);
    return false;
}

static void finish(struct replayer *replayer, unsigned needs)
{
    struct profile *profile = replayer->profile;
    struct recording *recording = latest_recording(profile);
    recording->format = profile_copy(profile, "qtrace");
    recording->start = replayer->start;
    recording->end = replayer->trace->time;
    if (needs & NEED_ALL_FUNCTIONS) {
        block_routines_list_functions(&replayer->routines);
        method_frames_list(&replayer->methods);
    }
    timed_lines_finish(&replayer->timed_lines, profile);
    inference_finish(&replayer->inference);
    if (remap_frames(profile, settle_frame, replayer))
        qtrace_add_notes(replayer);
}

static bool replay(struct qtrace *trace, const struct reading *reading)
{
    struct profile *profile = reading->profile;
    struct replayer replayer;
    bool ok = replayer_open(&replayer, trace, reading);
    if (ok)
        replayer_run(&replayer);
    ok = ok && (profile_failed(profile) ||
                (trace_check(trace, reading->error) &&
                 (trace->execution_count > 0 || explain_emptiness(trace, reading->error))));
    if (ok && !profile_failed(profile))
        finish(&replayer, reading->options->needs);
    replayer_close(&replayer);
    if (ok && !error_forward(reading->error, &profile->failure)) {
        error_add_context(reading->error, trace->directory);
        return false;
    }
    return ok;
}

static bool read_directory(const char *directory, const struct reading *reading)
{
    struct qtrace trace;
    bool ok = trace_open(&trace, directory, reading->error);
    trace.progress = &reading->options->progress;
    ok = ok && replay(&trace, reading);
    for (size_t i = 0; ok && i < TRACE_FILE_COUNT; i++)
        if (trace.files[i].input.had_added_returns)
            format_note_added_returns(reading->profile);
    trace_close(&trace);
    return ok;
}

const struct directory_reader qtrace_reader = {
    "qtrace", {"qtrace.static", "qtrace.bb"}, {"qtrace.", "symbols/"}, read_directory};
