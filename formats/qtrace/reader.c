/* The Android emulator's instruction traces: see tracemill-qtrace(5). */
#include "formats/qtrace/remarks.h"
#include "formats/registry.h"
#include "model/remap.h"

static bool is_from_other_build(const struct routines *routines, module_id module)
{
    for (size_t i = 0; module != 0 && i < routines->modules.count; i++)
        if (routines->modules.items[i] == module &&
            is_other_build(routines->placements.files.items[i]))
            return true;
    return false;
}

/* That a file is the wrong build shows only as its code runs, when its names have been given out.
 */
static frame_id withdraw_name(const struct routines *routines, frame_id id)
{
    struct profile *profile = routines->profile;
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
    const struct follower *follower = context;
    size_t first = out->count;
    if (!older_frames_expand(&follower->meter.older, profile, frame, out))
        remap_put(profile, out, frame);
    for (size_t i = first; i < out->count; i++)
        out->items[i] = withdraw_name(&follower->routines, out->items[i]);
}

static bool explain_emptiness(const struct trace *trace, struct error *error)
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

static void finish(struct machine *machine, unsigned needs)
{
    struct profile *profile = machine->profile;
    struct recording *recording = latest_recording(profile);
    recording->format = profile_copy(profile, "qtrace");
    recording->start = machine->start;
    recording->end = machine->trace->time;
    if (needs & NEED_ALL_FUNCTIONS) {
        routines_list_functions(&machine->follower.routines);
        method_frames_list(&machine->methods);
    }
    detail_finish(&machine->detail, profile);
    if (remap_frames(profile, settle_frame, &machine->follower))
        qtrace_remark(machine);
}

static bool replay(struct trace *trace, const struct reading *reading)
{
    struct profile *profile = reading->profile;
    struct machine machine;
    bool ok = machine_open(&machine, trace, reading);
    if (ok)
        machine_run(&machine);
    ok = ok && (profile_failed(profile) ||
                (trace_check(trace, reading->error) &&
                 (trace->execution_count > 0 || explain_emptiness(trace, reading->error))));
    if (ok && !profile_failed(profile))
        finish(&machine, reading->options->needs);
    machine_close(&machine);
    if (ok && !error_forward(reading->error, &profile->failure)) {
        error_add_context(reading->error, trace->directory);
        return false;
    }
    return ok;
}

static bool read_directory(const char *directory, const struct reading *reading)
{
    struct trace trace;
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
