/* Parses a mapping file in two stages. The first indexes the classes and keeps their lines as text;
 * the second parses one class's methods and R8's comments on them, when that class is needed. */
#include "symbols/java/mapping.h"

#include "base/limits.h"
#include "base/lines.h"
#include "base/text.h"

#define ARROW " -> "
#define QUOTES "\"\""

/* Cuts `line` at its arrow, and gives what follows. That is empty if there is no arrow. */
static struct span take_new_name(struct span *line)
{
    for (size_t end = line->size; end >= strlen(ARROW); end--) {
        if (line->data[end - 1] == ' ' && span_ends_with(span_first(*line, end), ARROW)) {
            struct span new_name = span_after(*line, end);
            *line = span_trim(span_first(*line, end - strlen(ARROW)));
            return span_trim(new_name);
        }
    }
    return (struct span){"", 0};
}

struct listing {
    struct r8_mapping *mapping;
    struct mapped_class *owner; /* of the lines in `body` */
    struct text body;
};

/* This function and the next two return false when memory runs out. */
static bool end_class(struct listing *listing)
{
    if (!listing->owner)
        return true;
    struct interner *bodies = &listing->mapping->bodies;
    uint32_t number = listing->body.failed ? 0 : interner_add(bodies, text_span(&listing->body));
    listing->owner->body = interner_get(bodies, number);
    text_clear(&listing->body);
    return number != 0;
}

/* If a class is listed twice, the later one counts. */
static bool begin_class(struct listing *listing, struct span name, struct span new_name)
{
    struct r8_mapping *mapping = listing->mapping;
    uint32_t number = interner_add(&mapping->new_names, new_name);
    uint32_t name_number = interner_add(&mapping->names, name);
    if (!number || !name_number || !ARRAY_EXTEND(&mapping->classes, number) ||
        !ARRAY_EXTEND(&mapping->by_name, (size_t)name_number + 1))
        return false;
    mapping->by_name.items[name_number] = number - 1;
    listing->owner = &mapping->classes.items[number - 1];
    *listing->owner = (struct mapped_class){.name = interner_get(&mapping->names, name_number)};
    return true;
}

static bool list_line(struct listing *listing, struct span line, uint64_t number)
{
    if (line.size == 0)
        return true;
    if (line.data[0] != '#') {
        struct span name = line, new_name = take_new_name(&name);
        if (span_ends_with(new_name, ":"))
            return end_class(listing) &&
                   begin_class(listing, name, span_first(new_name, new_name.size - 1));
        if ((new_name.size == 0 || !listing->owner) && listing->mapping->bad_line_count++ == 0)
            listing->mapping->first_bad_line = number;
    }
    if (listing->owner) {
        text_append(&listing->body, line);
        text_add_char(&listing->body, '\n');
    }
    return !listing->body.failed;
}

static bool list_classes(struct r8_mapping *mapping, struct input *input, struct error *error)
{
    struct listing listing = {.mapping = mapping};
    struct lines lines = {.input = input};
    bool ok = true;
    for (struct span line; ok && lines_next(&lines, &line);)
        ok = input_offset(input) <= LIMIT_EXPANDED_BYTES
                 ? list_line(&listing, span_trim(line), lines.number) || error_no_memory(error)
                 : error_set(error, ERROR_INPUT, "it holds more than %u MiB, which is the limit",
                             LIMIT_EXPANDED_BYTES >> 20);
    ok = ok && error_forward(error, &input->failure) &&
         (end_class(&listing) || error_no_memory(error));
    text_free(&listing.body);
    return ok;
}

bool mapping_read(struct r8_mapping *mapping, struct input *input, struct error *error)
{
    *mapping = (struct r8_mapping){.path = input->name};
    if (!list_classes(mapping, input, error))
        return false;
    if (*input->damage)
        error_record(&mapping->damage, ERROR_INPUT, "%s", input->damage);
    return mapping->classes.count > 0 || mapping->bad_line_count == 0 ||
           error_set(error, ERROR_INPUT,
                     "this is not an R8 or ProGuard mapping: no line reads like "
                     "'com.example.Cart -> a.b:'");
}

void mapping_free(struct r8_mapping *mapping)
{
    for (size_t i = 0; i < mapping->classes.count; i++)
        ARRAY_FREE(&mapping->classes.items[i].methods);
    ARRAY_FREE(&mapping->classes);
    ARRAY_FREE(&mapping->by_name);
    interner_free(&mapping->new_names);
    interner_free(&mapping->names);
    interner_free(&mapping->bodies);
}

struct mapped_class *mapping_find_renamed(const struct r8_mapping *mapping, struct span new_name)
{
    uint32_t number = interner_find(&mapping->new_names, new_name);
    return number ? &mapping->classes.items[number - 1] : NULL;
}

struct mapped_class *mapping_find_original(const struct r8_mapping *mapping, struct span name)
{
    uint32_t number = interner_find(&mapping->names, name);
    return number ? &mapping->classes.items[mapping->by_name.items[number]] : NULL;
}

static bool take_number(struct span *rest, uint32_t *number)
{
    struct span after = *rest;
    uint64_t value;
    if (!span_to_decimal(span_take_field(&after, ':'), &value) || value > UINT32_MAX)
        return false;
    *number = (uint32_t)value;
    *rest = after;
    return true;
}

/* Takes "3:5:", "3:5" or "3". */
static struct line_range take_range(struct span *rest)
{
    struct line_range range = {0};
    range.is_given = take_number(rest, &range.first);
    if (!take_number(rest, &range.last))
        range.last = range.first;
    return range;
}

/* False for a field. */
static bool parse_method(struct span line, struct mapped_method *method)
{
    *method = (struct mapped_method){.new_name = take_new_name(&line)};
    if (method->new_name.size == 0 || span_find(line, "(") == SPAN_ABSENT)
        return false;
    method->new_lines = take_range(&line);
    method->result = span_take_word(&line);
    method->name = span_trim(span_take_field(&line, '('));
    size_t dot = span_find_last(method->name, '.');
    if (dot != SPAN_ABSENT) {
        method->class_name = span_first(method->name, dot);
        method->name = span_after(method->name, dot + 1);
    }
    method->parameters = span_take_field(&line, ')');
    span_take_prefix(&line, ":");
    method->lines = take_range(&line);
    return true;
}

/* An inlined call appears as lines that share an obfuscated range, the callee first. */
static bool is_caller_of(const struct mapped_method *caller, const struct mapped_method *callee)
{
    return caller->new_lines.is_given && caller->lines.is_given && callee->new_lines.is_given &&
           caller->new_lines.first == callee->new_lines.first &&
           caller->new_lines.last == callee->new_lines.last &&
           span_same(caller->new_name, callee->new_name);
}

/* What stands in quotes or braces after `key` in one of R8's comments, or `otherwise`. */
static struct span value_in(struct span comment, const char *key, const char *delimiters,
                            struct span otherwise)
{
    size_t at = span_find(comment, key);
    if (at == SPAN_ABSENT)
        return otherwise;
    struct span rest = span_after(comment, at + strlen(key));
    span_take_field(&rest, delimiters[0]);
    return span_take_field(&rest, delimiters[1]);
}

/* A comment is about the line before it. `method` is NULL unless that was a method. */
static void read_comment(struct mapped_class *owner, struct mapped_method *method,
                         struct span comment)
{
    owner->file = value_in(comment, "\"fileName\"", QUOTES, owner->file);
    if (!method)
        return;
    struct span id = value_in(comment, "\"id\"", QUOTES, (struct span){0});
    method->new_signature = value_in(comment, "\"signature\"", QUOTES, method->new_signature);
    method->outline_positions = value_in(comment, "\"positions\"", "{}", method->outline_positions);
    method->is_outline |= span_is(id, "com.android.tools.r8.outline");
    method->is_synthesized |= span_find(comment, "com.android.tools.r8.synthesized") != SPAN_ABSENT;
}

/* The positions read like "1":4,"2":5 */
uint32_t mapped_outline_line(const struct mapped_method *call, uint32_t outline_line)
{
    for (struct span rest = call->outline_positions; rest.size > 0;) {
        struct span pair = span_take_field(&rest, ',');
        struct span key = value_in(span_take_field(&pair, ':'), "", QUOTES, (struct span){0});
        uint32_t from, to;
        pair = span_trim(pair);
        if (take_number(&key, &from) && from == outline_line && take_number(&pair, &to))
            return to;
    }
    return 0;
}

static int compare_names(struct span a, struct span b)
{
    return a.size != b.size ? COMPARE(a.size, b.size) : memcmp(a.data, b.data, a.size);
}

static int compare_methods(const void *left, const void *right)
{
    struct span a = ((const struct mapped_method *)left)->new_name;
    struct span b = ((const struct mapped_method *)right)->new_name;
    int order = compare_names(a, b);
    return order ? order : COMPARE(a.data, b.data);
}

static bool is_same_method(const struct mapped_method *a, const struct mapped_method *b)
{
    return span_same(a->new_name, b->new_name) && span_same(a->name, b->name) &&
           span_same(a->class_name, b->class_name) && span_same(a->parameters, b->parameters);
}

/* R8 comments on the first range of a method only. */
static void share_comments(struct mapped_class *owner)
{
    const struct mapped_method *previous = NULL;
    for (size_t i = 0; i < owner->methods.count; i++) {
        struct mapped_method *method = &owner->methods.items[i];
        if (method->is_inlined)
            continue;
        if (previous && is_same_method(previous, method)) {
            method->is_synthesized |= previous->is_synthesized;
            method->is_outline |= previous->is_outline;
            if (method->new_signature.size == 0)
                method->new_signature = previous->new_signature;
        }
        previous = method;
    }
}

bool mapped_class_read(struct mapped_class *owner)
{
    if (owner->is_read)
        return true;
    owner->is_read = true;
    struct mapped_method *previous = NULL, method;
    for (struct span rest = owner->body; rest.size > 0;) {
        struct span line = span_take_field(&rest, '\n');
        if (span_starts_with(line, "#")) {
            read_comment(owner, previous, line);
        } else if (parse_method(line, &method)) {
            if (previous)
                previous->is_inlined = is_caller_of(&method, previous);
            if (!ARRAY_PUSH(&owner->methods, method)) {
                ARRAY_FREE(&owner->methods);
                return false;
            }
            previous = &ARRAY_LAST(&owner->methods);
        } else {
            previous = NULL;
        }
    }
    ARRAY_SORT(&owner->methods, compare_methods);
    share_comments(owner);
    return true;
}

size_t mapped_class_find(const struct mapped_class *owner, struct span new_name)
{
    size_t low = 0;
    for (size_t high = owner->methods.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_names(owner->methods.items[middle].new_name, new_name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
