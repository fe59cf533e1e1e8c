/* Renames a profile's C++ and Rust functions, and merges those whose names then agree. */
#include "model/remap.h"
#include "symbols/native/demangle.h"
#include "symbols/native/symbolize.h"

static void note_mangled(struct profile *profile, uint64_t count)
{
    profile_note(profile,
                 (struct note){.kind = NOTE_CAVEAT,
                               .code = "names-mangled",
                               .count = count,
                               .advice = "Build tracemill with libiberty, or use c++filt."},
                 "C++ and Rust names stay mangled, because this build has no demangler.");
}

static void rename_frame(struct profile *profile, frame_id id, frame_list *out, void *context)
{
    const function_id *renamed = context;
    struct frame frame = *frame_at(profile, id);
    if (renamed[frame.function]) {
        frame.function = renamed[frame.function];
        id = profile_frame(profile, frame);
    }
    remap_put(profile, out, id);
}

bool demangle_functions(struct profile *profile)
{
    size_t count = profile->names.functions.count;
    function_id *renamed = calloc(count, sizeof *renamed);
    if (!renamed)
        return error_no_memory(&profile->failure);
    struct text name = {0};
    uint64_t changed = 0;
    uint64_t mangled = 0;
    for (function_id id = 1; id < count; id++) {
        struct function function = *function_at(profile, id);
        text_clear(&name);
        if (function.kind == FUNCTION_SLICE || !demangle_name(&name, function.name)) {
            mangled += function.kind != FUNCTION_SLICE && looks_mangled(function.name);
            continue;
        }
        function.name = text_string(&name);
        renamed[id] = profile_function(profile, function);
        changed++;
    }
    if (mangled > 0 && !can_demangle())
        note_mangled(profile, mangled);
    if (profile_check(profile, !name.failed) && changed > 0)
        remap_frames(profile, rename_frame, renamed);
    text_free(&name);
    free(renamed);
    return !profile_failed(profile);
}
