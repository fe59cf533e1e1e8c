/* Makes one function of the interpreted, JIT-compiled and precompiled forms of a method. */
#include "model/remap.h"
#include "symbols/java/art_frames.h"
#include "symbols/java/jit_frames.h"

/* The functions that have one name, or one name and one signature. */
struct method_forms {
    function_id best; /* the one that stands for all */
    enum tier best_tier;
    const char *signature; /* the only one among them, or NULL */
    bool has_overloads;
};

struct merging {
    struct interner keys;
    ARRAY(struct method_forms) forms; /* by number of key */
};

/* With an empty signature, this is the entry for all functions of that name. */
static struct method_forms *forms_of(struct profile *profile, struct merging *merging,
                                     const char *name, const char *signature)
{
    const uint64_t key[] = {(uintptr_t)name, (uintptr_t)signature};
    uint32_t number = interner_add(&merging->keys, INTERNER_KEY(key));
    return profile_check(profile, number && ARRAY_EXTEND(&merging->forms, (size_t)number + 1))
               ? &merging->forms.items[number]
               : NULL;
}

/* The archive says most about where a method comes from, and the JIT's cache least. */
static bool is_better(const struct frame *frame, const struct method_forms *forms)
{
    static const int worth[] = {
        [TIER_UNKNOWN] = 0, [TIER_JIT] = 1, [TIER_AHEAD_OF_TIME] = 2, [TIER_INTERPRETED] = 3};
    return !forms->best || worth[frame->tier] > worth[forms->best_tier];
}

static bool is_named_java(const struct function *function)
{
    return function->kind == FUNCTION_JAVA && !function->is_unnamed;
}

static void scan_frame(struct profile *profile, frame_id id, frame_list *out, void *merging)
{
    const struct frame *frame = frame_at(profile, id);
    const struct function *function = function_at(profile, frame->function);
    const char *const signatures[] = {NULL, function->signature};
    for (size_t i = 0; is_named_java(function) && i < COUNT_OF(signatures); i++) {
        struct method_forms *forms = forms_of(profile, merging, function->name, signatures[i]);
        if (forms && is_better(frame, forms)) {
            forms->best = frame->function;
            forms->best_tier = frame->tier;
        }
        if (forms && *function->signature) {
            forms->has_overloads |= forms->signature && forms->signature != function->signature;
            forms->signature = function->signature;
        }
    }
    remap_put(profile, out, id);
}

/* A form with no signature joins the others unless they are overloads, of which it could be any. */
static function_id merged_method(struct profile *profile, struct merging *merging, function_id id)
{
    struct function function = *function_at(profile, id);
    const struct method_forms *forms = forms_of(profile, merging, function.name, NULL);
    if (forms && forms->has_overloads)
        forms = forms_of(profile, merging, function.name, function.signature);
    if (!forms)
        return id;
    function = *function_at(profile, forms->best);
    function.signature = forms->signature;
    return profile_function(profile, function);
}

static function_id without_tier_sign(struct profile *profile, function_id id)
{
    struct function function = *function_at(profile, id);
    size_t sign = find_v8_tier_sign(span_of(function.name));
    if (sign == SPAN_ABSENT)
        return id;
    struct text name = {0};
    text_printf(&name, "%.*s%s", (int)sign, function.name, function.name + sign + 1);
    profile_check(profile, !name.failed);
    function.name = text_string(&name);
    id = profile_function(profile, function);
    text_free(&name);
    return id;
}

static void merge_frame(struct profile *profile, frame_id id, frame_list *out, void *merging)
{
    struct frame frame = *frame_at(profile, id);
    if (is_named_java(function_at(profile, frame.function)))
        frame.function = merged_method(profile, merging, frame.function);
    else if (frame.tier != TIER_UNKNOWN)
        frame.function = without_tier_sign(profile, frame.function);
    remap_put(profile, out, profile_frame(profile, frame));
}

static bool has_compiled_code(const struct profile *profile)
{
    for (frame_id id = 1; id < profile->names.frames.count; id++)
        if (frame_at(profile, id)->tier == TIER_JIT ||
            frame_at(profile, id)->tier == TIER_AHEAD_OF_TIME)
            return true;
    return false;
}

bool tidy_java(struct profile *profile)
{
    struct merging merging = {0};
    bool ok = hide_art_frames(profile) &&
              (!has_compiled_code(profile) || (remap_frames(profile, scan_frame, &merging) &&
                                               remap_frames(profile, merge_frame, &merging)));
    interner_free(&merging.keys);
    ARRAY_FREE(&merging.forms);
    return ok;
}
