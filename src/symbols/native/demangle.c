#include "symbols/native/demangle.h"

#include "model/remap.h"
#include "symbols/native/symbolize.h"

static bool looks_mangled(const char *name)
{
    return name[0] == '_' && (name[1] == 'Z' || name[1] == 'R');
}

#ifdef HAVE_LIBIBERTY
#include <libiberty/demangle.h>
#include <setjmp.h>

/* Back references let a short name expand without bound. */
enum { MOST_DEMANGLED_BYTES = 1 << 16 };

typedef int demangler(const char *name, int options, demangle_callbackref emit, void *context);

struct sink {
    struct text *out;
    size_t size_limit;
    jmp_buf escape; /* the demanglers have no other way to be stopped */
};

static void emit(const char *piece, size_t size, void *context)
{
    struct sink *sink = context;
    text_append(sink->out, (struct span){piece, size});
    if (sink->out->failed || sink->out->size > sink->size_limit)
        longjmp(sink->escape, 1);
}

static bool run_demangler(demangler *run, struct sink *sink, const char *name)
{
    if (setjmp(sink->escape))
        return false;
    return run(name, DMGL_PARAMS | DMGL_ANSI, emit, sink) != 0;
}

static bool append_demangled(struct text *out, const char *name)
{
    /* Rust comes first, because its older names are valid C++ names too. */
    static demangler *const demanglers[] = {rust_demangle_callback, cplus_demangle_v3_callback};
    size_t start = out->size;
    struct sink sink = {.out = out, .size_limit = start + MOST_DEMANGLED_BYTES};
    for (size_t i = 0; i < COUNT_OF(demanglers); i++) {
        if (run_demangler(demanglers[i], &sink, name))
            return true;
        text_cut(out, start);
    }
    return false;
}

static void note_mangled(struct profile *profile, uint64_t count)
{
    (void)profile;
    (void)count;
}
#else
static bool append_demangled(struct text *out, const char *name)
{
    (void)out;
    (void)name;
    return false;
}

static void note_mangled(struct profile *profile, uint64_t count)
{
    profile_note(profile,
                 (struct note){.kind = NOTE_CAVEAT,
                               .code = "names-mangled",
                               .count = count,
                               .advice = "Build tracemill with libiberty, or use c++filt."},
                 "C++ and Rust names stay mangled, because this build has no demangler.");
}
#endif

bool demangle_name(struct text *out, const char *name)
{
    /* Android's linker puts this before all of its own symbols. */
    const char *bare = span_starts_with(span_of(name), "__dl__Z") ? name + strlen("__dl_") : name;
    /* A version or "@plt" is not part of the mangling. */
    const char *suffix = bare + strcspn(bare, "@");
    struct text stem = {0};
    if (looks_mangled(bare))
        text_append(&stem, (struct span){bare, (size_t)(suffix - bare)});
    bool is_demangled = stem.size > 0 && append_demangled(out, text_string(&stem));
    text_add(out, is_demangled ? suffix : name);
    out->failed |= stem.failed;
    text_free(&stem);
    return is_demangled;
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
    if (mangled > 0)
        note_mangled(profile, mangled);
    if (profile_check(profile, !name.failed) && changed > 0)
        remap_frames(profile, rename_frame, renamed);
    text_free(&name);
    free(renamed);
    return !profile_failed(profile);
}
