/* Retraces a method by listing the mapping's ranges for its obfuscated name, and narrowing them by
 * signature and by line. A single range gives the inlined calls too; if several methods remain,
 * their names are joined with "|". */
#include "symbols/java/retrace.h"

#include "symbols/java/spelling.h"

enum { MOST_ALTERNATIVES = 8 };

static struct mapped_class *find_class(struct retracer *retracer, struct span name,
                                       struct r8_mapping **mapping)
{
    text_clear(&retracer->key);
    append_class(&retracer->key, name, '.');
    for (size_t i = 0; i < retracer->mappings->count; i++) {
        *mapping = &retracer->mappings->items[i];
        struct mapped_class *found = mapping_find_renamed(*mapping, text_span(&retracer->key));
        if (found)
            return found;
    }
    return NULL;
}

static bool append_real_class(struct retracer *retracer, struct span name, char separator,
                              struct text *out)
{
    struct r8_mapping *mapping;
    const struct mapped_class *found = find_class(retracer, name, &mapping);
    if (found) {
        mapping->is_used = true;
        append_class(out, found->name, separator);
    }
    return found != NULL;
}

bool retrace_class(struct retracer *retracer, struct span name, struct text *out)
{
    return append_real_class(retracer, name, span_find(name, "/") != SPAN_ABSENT ? '/' : '.', out);
}

void retrace_descriptor(struct retracer *retracer, struct span descriptor, struct text *out)
{
    while (descriptor.size > 0) {
        size_t start = span_find(descriptor, "L");
        struct span before = span_first(descriptor, start == SPAN_ABSENT ? start : start + 1);
        text_append(out, before);
        descriptor = span_after(descriptor, before.size);
        struct span name = span_first(descriptor, span_find(descriptor, ";"));
        if (name.size > 0 && !append_real_class(retracer, name, '/', out))
            text_append(out, name);
        descriptor = span_after(descriptor, name.size);
    }
}

/* Finds the class, and every range of every method with that name. */
static bool list_ranges(struct retracer *retracer, struct span name)
{
    size_t dot = span_find_last(name, '.');
    retracer->ranges.count = 0;
    struct mapped_class *owner = retracer->owner =
        dot != SPAN_ABSENT ? find_class(retracer, span_first(name, dot), &retracer->mapping) : NULL;
    if (!owner || !profile_check(retracer->profile, mapped_class_read(owner)))
        return false;
    struct span new_name = span_after(name, dot + 1);
    size_t innermost = mapped_class_find(owner, new_name);
    const struct mapped_method *methods = owner->methods.items;
    for (size_t i = innermost; i < owner->methods.count && span_same(methods[i].new_name, new_name);
         i++) {
        if (methods[i].is_inlined)
            continue;
        struct mapped_range range = {&methods[innermost], &methods[i]};
        profile_check(retracer->profile, ARRAY_PUSH(&retracer->ranges, range));
        innermost = i + 1;
    }
    return true;
}

typedef bool range_test(struct retracer *retracer, struct mapped_range range,
                        const struct method_place *place);

/* Keeps the ranges that pass, unless none does. Returns whether any did. */
static bool narrow(struct retracer *retracer, range_test *passes, const struct method_place *place)
{
    size_t kept = 0;
    for (size_t i = 0; i < retracer->ranges.count; i++)
        if (passes(retracer, retracer->ranges.items[i], place))
            retracer->ranges.items[kept++] = retracer->ranges.items[i];
    retracer->ranges.count = kept > 0 ? kept : retracer->ranges.count;
    return kept > 0;
}

static bool has_signature(struct retracer *retracer, struct mapped_range range,
                          const struct method_place *place)
{
    const struct mapped_method *method = range.outermost;
    if (method->new_signature.size > 0)
        return span_starts_with(method->new_signature, place->signature);
    text_clear(&retracer->text);
    append_descriptor(&retracer->text, method->parameters, method->result);
    return span_starts_with(text_span(&retracer->text), text_string(&retracer->signature));
}

static bool has_line(struct retracer *retracer, struct mapped_range range,
                     const struct method_place *place)
{
    (void)retracer;
    struct line_range lines = range.outermost->new_lines;
    return lines.is_given && place->line >= lines.first && place->line <= lines.last;
}

/* What the compiler wrapped around a lambda is not the method that people know. */
static const struct mapped_method *principal(struct mapped_range range)
{
    return range.outermost - (range.outermost->is_synthesized && range.outermost > range.innermost);
}

static bool is_from_source(struct retracer *retracer, struct mapped_range range,
                           const struct method_place *place)
{
    (void)retracer, (void)place;
    return !principal(range)->is_synthesized;
}

bool retrace_has_line(struct retracer *retracer, struct span name, uint32_t line)
{
    return list_ranges(retracer, name) &&
           narrow(retracer, has_line, &(struct method_place){.line = line});
}

static struct span class_of(const struct retracer *retracer, const struct mapped_method *method)
{
    return method->class_name.size > 0 ? method->class_name : retracer->owner->name;
}

static const char *keep_text(struct retracer *retracer)
{
    return profile_string(retracer->profile, text_span(&retracer->text));
}

static const char *keep_name(struct retracer *retracer, struct span class_name, struct span name)
{
    text_clear(&retracer->text);
    text_printf(&retracer->text, "%.*s.%.*s", SPAN_ARGS(class_name), SPAN_ARGS(name));
    return keep_text(retracer);
}

/* Obfuscators call every file "SourceFile", so the name comes from the mapping or from the
 * class. */
static const char *file_of(struct retracer *retracer, struct span class_name,
                           const struct method_place *recorded)
{
    struct mapped_class *found = mapping_find_original(retracer->mapping, class_name);
    if (!*recorded->file && recorded->line == 0)
        return recorded->file;
    if (found && profile_check(retracer->profile, mapped_class_read(found)) && found->file.size > 0)
        return profile_string(retracer->profile, found->file);
    if (found == retracer->owner && strchr(recorded->file, '.'))
        return recorded->file;
    struct span simple = span_after(class_name, span_find_last(class_name, '.') + 1);
    struct span outer = span_first(simple, span_find(simple, "$"));
    text_clear(&retracer->text);
    text_append(&retracer->text, outer.size > 0 ? outer : simple);
    text_add(&retracer->text, ".java");
    return keep_text(retracer);
}

static uint32_t real_line(const struct mapped_method *method, uint32_t line)
{
    if (!method->lines.is_given)
        return line;
    uint32_t distance = method->new_lines.is_given ? line - method->new_lines.first : 0;
    bool is_spread = method->lines.last > method->lines.first;
    return method->lines.first +
           (is_spread ? MIN_OF(distance, method->lines.last - method->lines.first) : 0);
}

/* The place gets a signature only if the recording has them, so that a method stays one
 * function. */
static void add_place(struct retracer *retracer, const struct mapped_method *method,
                      const struct method_place *obfuscated, uint32_t line)
{
    struct method_place place = {.name =
                                     keep_name(retracer, class_of(retracer, method), method->name),
                                 .file = file_of(retracer, class_of(retracer, method), obfuscated),
                                 .line = line};
    text_clear(&retracer->text);
    if (*obfuscated->signature)
        append_descriptor(&retracer->text, method->parameters, method->result);
    place.signature = keep_text(retracer);
    profile_check(retracer->profile, ARRAY_PUSH(&retracer->places, place));
}

static bool is_namesake(const struct retracer *retracer, const struct mapped_method *a,
                        const struct mapped_method *b)
{
    return span_same(a->name, b->name) && span_same(class_of(retracer, a), class_of(retracer, b));
}

/* Spells the distinct names of the ranges as "a.B.load|store", and returns how many there are. */
static size_t append_alternatives(struct retracer *retracer)
{
    const struct mapped_method *seen[MOST_ALTERNATIVES];
    size_t count = 0;
    text_clear(&retracer->text);
    for (size_t i = 0; i < retracer->ranges.count; i++) {
        const struct mapped_method *method = principal(retracer->ranges.items[i]);
        bool is_new = true;
        for (size_t k = 0; k < count; k++)
            is_new &= !is_namesake(retracer, seen[k], method);
        if (!is_new)
            continue;
        text_add(&retracer->text, count > 0 ? "|" : "");
        if (count == MOST_ALTERNATIVES) {
            text_add(&retracer->text, "(more)");
            break;
        }
        struct span class_name = class_of(retracer, method);
        if (count == 0 || !span_same(class_name, class_of(retracer, seen[count - 1])))
            text_printf(&retracer->text, "%.*s.", SPAN_ARGS(class_name));
        text_append(&retracer->text, method->name);
        seen[count++] = method;
    }
    return count;
}

static bool has_overloads(const struct retracer *retracer)
{
    const struct mapped_range *ranges = retracer->ranges.items;
    for (size_t i = 1; i < retracer->ranges.count; i++)
        if (!span_same(principal(ranges[i])->parameters, principal(ranges[0])->parameters))
            return true;
    return false;
}

/* For when no single range holds the line, so that inlined calls are unknown. */
static void add_whole_method(struct retracer *retracer, const struct method_place *obfuscated)
{
    narrow(retracer, is_from_source, obfuscated);
    const struct mapped_method *first = principal(retracer->ranges.items[0]);
    retracer->is_ambiguous = append_alternatives(retracer) > 1;
    const char *name = keep_text(retracer);
    bool keeps_line = !first->new_lines.is_given && !first->lines.is_given;
    add_place(retracer, first, obfuscated, keeps_line ? obfuscated->line : 0);
    if (retracer->places.count == 0)
        return;
    retracer->places.items[0].name = name;
    if (*obfuscated->signature && (retracer->is_ambiguous || has_overloads(retracer)))
        retracer->places.items[0].signature =
            profile_string(retracer->profile, text_span(&retracer->signature));
}

static void add_unlisted(struct retracer *retracer, struct method_place place)
{
    place.name = keep_name(retracer, retracer->owner->name, span_of(strrchr(place.name, '.') + 1));
    place.signature = profile_string(retracer->profile, text_span(&retracer->signature));
    place.file = file_of(retracer, retracer->owner->name, &place);
    profile_check(retracer->profile, ARRAY_PUSH(&retracer->places, place));
}

/* Leaves the ranges that the place can be in. False if no mapping has the class. */
static bool find_ranges(struct retracer *retracer, const struct method_place *obfuscated)
{
    if (!list_ranges(retracer, span_of(obfuscated->name)))
        return false;
    text_clear(&retracer->signature);
    retrace_descriptor(retracer, span_of(obfuscated->signature), &retracer->signature);
    /* If no range has this signature, R8 has changed the parameters without saying so. */
    if (*obfuscated->signature)
        narrow(retracer, has_signature, obfuscated);
    return true;
}

/* Narrows the ranges by the line, and returns whether that leaves just one that holds it. */
static bool find_line(struct retracer *retracer, const struct method_place *obfuscated)
{
    return obfuscated->line > 0 && narrow(retracer, has_line, obfuscated) &&
           retracer->ranges.count == 1;
}

bool retrace_is_outline(struct retracer *retracer, struct method_place obfuscated)
{
    if (!find_ranges(retracer, &obfuscated) || retracer->ranges.count == 0)
        return false;
    find_line(retracer, &obfuscated);
    for (size_t i = 0; i < retracer->ranges.count; i++)
        if (!retracer->ranges.items[i].innermost->is_outline)
            return false;
    retracer->mapping->is_used = true;
    return true;
}

uint32_t retrace_outline_call(struct retracer *retracer, struct method_place caller,
                              uint32_t outline_line)
{
    return find_ranges(retracer, &caller) && find_line(retracer, &caller)
               ? mapped_outline_line(retracer->ranges.items[0].outermost, outline_line)
               : 0;
}

bool retrace_method(struct retracer *retracer, struct method_place obfuscated)
{
    retracer->places.count = 0;
    retracer->is_ambiguous = false;
    if (!find_ranges(retracer, &obfuscated))
        return false;
    retracer->is_listed = retracer->ranges.count > 0;
    if (!retracer->is_listed) {
        add_unlisted(retracer, obfuscated);
    } else if (find_line(retracer, &obfuscated)) {
        struct mapped_range range = retracer->ranges.items[0];
        for (ptrdiff_t i = principal(range) - range.innermost; i >= 0; i--)
            add_place(retracer, &range.innermost[i], &obfuscated,
                      real_line(&range.innermost[i], obfuscated.line));
    } else {
        add_whole_method(retracer, &obfuscated);
    }
    return retracer->places.count > 0;
}

void retracer_finish(struct retracer *retracer)
{
    struct text *texts[] = {&retracer->key, &retracer->text, &retracer->signature};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        profile_check(retracer->profile, !texts[i]->failed);
        text_free(texts[i]);
    }
    ARRAY_FREE(&retracer->places);
    ARRAY_FREE(&retracer->ranges);
}
