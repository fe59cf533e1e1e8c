/* Rewrites each frame of a profile with the real names that retrace.c finds. The names of slices
 * are free text, so they are scanned for anything that looks like a class, a method or a
 * descriptor. */
#include "symbols/java/deobfuscate.h"

#include <inttypes.h>

#include "model/remap.h"
#include "symbols/java/outlines.h"
#include "symbols/java/spelling.h"

/* How far past a method's name its parameters are looked for. */
enum { MOST_PARAMETER_BYTES = 2048 };

struct deobfuscation {
    struct retracer retracer;
    struct interner ambiguous_names;
    struct text restored, name, signature;
};

static void count_method(struct deobfuscation *pass)
{
    struct retracer *retracer = &pass->retracer;
    retracer->mapping->is_used = true;
    if (retracer->is_ambiguous)
        profile_check(retracer->profile, interner_add(&pass->ambiguous_names,
                                                      span_of(retracer->places.items[0].name)));
}

static bool is_name_start(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '$' || (unsigned char)c > 0x7F;
}

/* Takes "a.b.c" or "a/b.c", but only the first half of "com.app/a.B". */
static struct span take_qualified_name(struct span *rest)
{
    size_t size = 0;
    bool has_dot = false;
    for (size_t i = 0; i < rest->size; i++) {
        char c = rest->data[i];
        has_dot |= c == '.';
        if (is_name_start(c))
            size = i + 1;
        else if (size < i || (c != '.' && (c != '/' || has_dot)))
            break;
    }
    if (span_starts_with(span_after(*rest, size), ".<init>") ||
        span_starts_with(span_after(*rest, size), ".<clinit>"))
        size += span_find(span_after(*rest, size), ">") + 1;
    struct span name = span_first(*rest, size);
    *rest = span_after(*rest, size);
    return name;
}

/* Looks `name` up as a method. The text that follows it may tell which overload it is. */
static bool find_method(struct deobfuscation *pass, struct span name, struct span following)
{
    text_clear(&pass->name);
    text_clear(&pass->signature);
    text_append(&pass->name, name);
    following = span_trim(span_first(following, MOST_PARAMETER_BYTES));
    text_append(&pass->signature, span_first(following, descriptor_size(following)));
    if (pass->signature.size == 0 && span_take_prefix(&following, "("))
        append_descriptor(&pass->signature, span_take_field(&following, ')'), (struct span){0});
    return retrace_method(
        &pass->retracer,
        (struct method_place){text_string(&pass->name), text_string(&pass->signature), "", 0});
}

/* In the name of a slice, "a.b.c" is likelier to be a class; in that of a frame, a method. */
static bool restore_name(struct deobfuscation *pass, struct span name, struct span following,
                         bool is_slice)
{
    struct retracer *retracer = &pass->retracer;
    size_t dot = span_find_last(name, '.');
    if (span_starts_with(following, ";") && span_starts_with(name, "L") && dot == SPAN_ABSENT) {
        retrace_descriptor(retracer, name, &pass->restored);
        return true;
    }
    if (dot == SPAN_ABSENT && span_find(name, "/") == SPAN_ABSENT)
        return false;
    bool has_method = find_method(pass, name, following);
    bool is_listed = has_method && retracer->is_listed;
    if ((!is_listed || (is_slice && !span_starts_with(following, "("))) &&
        retrace_class(retracer, name, &pass->restored))
        return true;
    /* A class with no package needs more evidence, or "a.out" would be renamed. */
    struct span class_name = span_first(name, dot);
    if (!has_method ||
        (!is_listed && !span_ends_with(name, "init>") &&
         span_find(class_name, ".") == SPAN_ABSENT && span_find(class_name, "/") == SPAN_ABSENT))
        return false;
    count_method(pass);
    struct span real = span_of(retracer->places.items[0].name);
    size_t real_dot = retracer->is_ambiguous ? 0 : span_find_last(real, '.');
    append_class(&pass->restored, span_first(real, real_dot),
                 span_find(name, "/") != SPAN_ABSENT ? '/' : '.');
    text_append(&pass->restored, span_after(real, real_dot));
    return true;
}

static frame_id restore_text(struct deobfuscation *pass, struct frame frame,
                             struct function function)
{
    struct profile *profile = pass->retracer.profile;
    text_clear(&pass->restored);
    for (struct span rest = span_of(function.name); rest.size > 0;) {
        struct span piece =
            span_first(rest, descriptor_size(span_first(rest, MOST_PARAMETER_BYTES)));
        if (piece.size > 0) {
            retrace_descriptor(&pass->retracer, piece, &pass->restored);
            rest = span_after(rest, piece.size);
        } else if (!is_name_start(rest.data[0])) {
            text_add_char(&pass->restored, rest.data[0]);
            rest = span_after(rest, 1);
        } else {
            piece = take_qualified_name(&rest);
            if (!restore_name(pass, piece, rest, function.kind == FUNCTION_SLICE))
                text_append(&pass->restored, piece);
        }
    }
    function.name = text_string(&pass->restored);
    frame.function = profile_function(profile, function);
    return profile_frame(profile, frame);
}

/* A class that kept its name can still take obfuscated ones as parameters. */
static frame_id restore_signature(struct deobfuscation *pass, struct frame frame,
                                  struct function function)
{
    text_clear(&pass->restored);
    retrace_descriptor(&pass->retracer, span_of(function.signature), &pass->restored);
    function.signature = text_string(&pass->restored);
    frame.function = profile_function(pass->retracer.profile, function);
    return profile_frame(pass->retracer.profile, frame);
}

bool deobfuscate_method(struct retracer *retracer, struct frame frame, frame_list *out)
{
    struct profile *profile = retracer->profile;
    struct function function = *function_at(profile, frame.function);
    bool has_file = *frame.file;
    struct method_place obfuscated = {function.name, function.signature,
                                      has_file ? frame.file : function.file, frame.line};
    if (!retrace_method(retracer, obfuscated))
        return false;
    for (size_t i = 0; i < retracer->places.count; i++) {
        const struct method_place *place = &retracer->places.items[i];
        struct function real = {.name = place->name,
                                .signature = place->signature,
                                .module = function.module,
                                .kind = FUNCTION_JAVA,
                                .file = place->file,
                                .line = retracer->is_listed ? 0 : function.line};
        frame.function = profile_function(profile, real);
        frame.file = has_file || frame.line > 0 ? place->file : NULL;
        frame.line = place->line;
        frame.is_inlined |= i > 0;
        remap_put(profile, out, profile_frame(profile, frame));
    }
    return true;
}

static void restore_frame(struct profile *profile, frame_id id, frame_list *out, void *context)
{
    struct deobfuscation *pass = context;
    struct frame frame = *frame_at(profile, id);
    struct function function = *function_at(profile, frame.function);
    bool is_java = function.kind == FUNCTION_JAVA;
    bool is_text = function.kind == FUNCTION_SLICE ||
                   (function.kind == FUNCTION_NATIVE && function.module == 0);
    if (function.is_unnamed || !(is_java || is_text))
        remap_put(profile, out, id);
    else if (is_text || strpbrk(function.name, " (/"))
        remap_put(profile, out, restore_text(pass, frame, function));
    else if (deobfuscate_method(&pass->retracer, frame, out))
        count_method(pass);
    else
        remap_put(profile, out, restore_signature(pass, frame, function));
}

static void note_mapping(struct profile *profile, const struct r8_mapping *mapping)
{
    struct note damage = {.kind = NOTE_CAVEAT,
                          .code = "mapping-damaged",
                          .count = mapping->bad_line_count,
                          .advice = "Copy the file again from the build."};
    if (mapping->damage.kind != ERROR_NONE)
        profile_note(profile, damage, "Names may be missing from %s: %s.", mapping->path,
                     mapping->damage.message);
    else if (mapping->bad_line_count > 0)
        profile_note(profile, damage,
                     "Lines of %s that are no mapping are passed over: %s, the first being line "
                     "%" PRIu64 ".",
                     mapping->path, format_count(mapping->bad_line_count).text,
                     mapping->first_bad_line);
    if (!mapping->is_used)
        profile_note(profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "mapping-matches-nothing",
                                   .advice = "Give the mapping.txt of the very build that was "
                                             "recorded."},
                     "--mapping %s has none of the classes in this recording.", mapping->path);
}

void note_ambiguity(struct profile *profile, const struct interner *names, const char *advice)
{
    if (names->entries.count > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "mapping-ambiguous",
                                   .count = names->entries.count,
                                   .advice = advice},
                     "Obfuscated names that stand for more than one method show each, joined by "
                     "'|': %s, such as %s.",
                     format_count(names->entries.count).text, interner_get(names, 1).data);
}

bool deobfuscate(struct profile *profile, mapping_list *mappings)
{
    if (mappings->count == 0)
        return true;
    struct deobfuscation pass = {.retracer = {.profile = profile, .mappings = mappings}};
    fold_outlines(&pass.retracer);
    remap_frames(profile, restore_frame, &pass);
    for (size_t i = 0; i < mappings->count; i++) {
        note_mapping(profile, &mappings->items[i]);
        mappings->items[i].is_used = false;
    }
    note_ambiguity(
        profile, &pass.ambiguous_names,
        "A signature or a line tells them apart. For sampled frames, give the apk as --dex.");
    profile_check(profile, !pass.restored.failed && !pass.name.failed && !pass.signature.failed);
    retracer_finish(&pass.retracer);
    interner_free(&pass.ambiguous_names);
    text_free(&pass.restored);
    text_free(&pass.name);
    text_free(&pass.signature);
    return !profile_failed(profile);
}
