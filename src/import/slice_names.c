/* Interns the names of slices, and folds their variable parts by a rule for each known family of
 * names. A monitor contention keeps its full name, with the short one stored beside it. */
#include "import/slice_names.h"

#include <ctype.h>

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool has_digit(struct span name)
{
    for (size_t i = 0; i < name.size; i++)
        if (is_digit(name.data[i]))
            return true;
    return false;
}

static bool has_any_part(struct span name, const char *const *parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (span_find(name, parts[i]) != SPAN_ABSENT)
            return true;
    return false;
}

/* Numbers in other names, such as the code of a Handler's message, tell different work apart. */
static bool counts_frames(struct span name)
{
    static const char *const starts[] = {
        "commit ",       "composite ", "present ", "onMessageInvalidate ", "TimerIteration ",
        "releaseBuffer", "Frame ",     "frame ",   "Lock contention ",     "transactionCallback ",
    };
    static const char *const parts[] = {
        "Choreographer#", "DrawFrame",        "doFrame",    "frame=", "frameNumber",
        "FrameNumber",    "onFrameAvailable", "vsync",      "Vsync",  "VSYNC",
        "GPU completion", "HWC release",      "-alarm in:",
    };
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (span_starts_with(name, starts[i]))
            return true;
    return has_any_part(name, parts, COUNT_OF(parts));
}

/* The length of the number that `rest` starts with, such as -12 or 15.9, or 0. */
static size_t number_length(struct span rest)
{
    size_t sign = rest.data[0] == '-';
    size_t at = sign;
    while (at < rest.size &&
           (is_digit(rest.data[at]) || (at > sign && rest.data[at] == '.' && at + 1 < rest.size &&
                                        is_digit(rest.data[at + 1]))))
        at++;
    return at > sign ? at : 0;
}

/* A number at the end is dropped, and any other that is not part of a word becomes N. */
static struct span fold_numbers(struct text *out, struct span name)
{
    text_clear(out);
    for (size_t at = 0; at < name.size;) {
        bool is_in_word =
            at > 0 && (isalnum((unsigned char)name.data[at - 1]) || name.data[at - 1] == '_');
        size_t length = is_in_word ? 0 : number_length(span_after(name, at));
        bool is_last = length > 0 && at + length == name.size;
        if (is_last && span_ends_with(text_span(out), " #"))
            text_cut(out, out->size - 2);
        else if (is_last && span_ends_with(text_span(out), " "))
            text_cut(out, out->size - 1);
        else
            text_append(out, length > 0 ? span_of("N") : (struct span){name.data + at, 1});
        at += MAX_OF(length, 1);
    }
    return text_span(out);
}

/* "void a.B.f(int)(B.java:4)" without its file and line, which change with every edit. */
static struct span without_place(struct span method)
{
    size_t place = span_find(method, ")(");
    return place == SPAN_ABSENT ? method : span_first(method, place + 1);
}

/* Keeps the two methods, and drops the owner's name and number and the count of waiters. */
static struct span fold_contention(struct text *out, struct span name)
{
    static const char owner_at[] = ") at ", blocking_from[] = " blocking from ";
    struct span owner = span_first(name, span_find(name, " waiters="));
    size_t owner_method = span_find(owner, owner_at);
    size_t blocked_method = span_find(name, blocking_from);
    text_clear(out);
    text_add(out, "monitor contention");
    if (owner_method != SPAN_ABSENT) {
        text_add(out, " at ");
        text_append(out, without_place(span_after(owner, owner_method + strlen(owner_at))));
    }
    if (blocked_method != SPAN_ABSENT) {
        text_add(out, blocking_from);
        text_append(out, without_place(span_after(name, blocked_method + strlen(blocking_from))));
    }
    return text_span(out);
}

/* Android installs an app in /data/app/~~RANDOM==/PACKAGE-RANDOM==/, with new names each time. */
static struct span fold_install_path(struct text *out, struct span name)
{
    enum { RANDOM_SIZE = 22 };
    text_clear(out);
    for (size_t end; (end = span_find(name, "==")) != SPAN_ABSENT;) {
        struct span before = span_first(name, end > RANDOM_SIZE ? end - RANDOM_SIZE : 0);
        size_t kept = end + 2, skipped = end + 2;
        if (span_ends_with(before, "~~")) {
            kept = before.size - 2;
            skipped++;
        } else if (span_ends_with(before, "-")) {
            kept = before.size - 1;
        }
        text_append(out, span_first(name, kept));
        name = span_after(name, skipped);
    }
    text_append(out, name);
    return text_span(out);
}

static bool has_install_path(struct span name)
{
    return span_find(name, "/app/") != SPAN_ABSENT || span_find(name, "@app@") != SPAN_ABSENT;
}

/* From Android 11 on, the slices that handle a touch or a key have its random id in their names. */
static bool has_input_event_id(struct span name)
{
    static const char *const parts[] = {"Input", "inputChannel=", "Motion", "notifyKey"};
    if (span_find(name, "id=0x") == SPAN_ABSENT)
        return false;
    return has_any_part(name, parts, COUNT_OF(parts));
}

/* The event's id and its time become N. */
static struct span fold_input_event(struct text *out, struct span name)
{
    text_clear(out);
    for (size_t at; (at = span_find(name, "=")) != SPAN_ABSENT;) {
        struct span key = span_first(name, at + 1);
        text_append(out, key);
        name = span_after(name, key.size);
        if (!span_ends_with(key, " id=") && !span_ends_with(key, "(id=") &&
            !span_ends_with(key, " eventTimeNano="))
            continue;
        text_add(out, "N");
        while (name.size > 0 && isalnum((unsigned char)*name.data))
            name = span_after(name, 1);
    }
    text_append(out, name);
    return text_span(out);
}

static NOINLINE string_id add_name(struct slice_names *names, struct span name)
{
    struct profile *profile = names->profile;
    bool is_contention = !names->is_raw && span_starts_with(name, MONITOR_CONTENTION);
    if (!names->is_raw && !is_contention && has_digit(name) && counts_frames(name))
        name = fold_numbers(&names->scratch, name);
    else if (!names->is_raw && has_install_path(name))
        name = fold_install_path(&names->scratch, name);
    else if (!names->is_raw && has_input_event_id(name))
        name = fold_input_event(&names->scratch, name);
    string_id id = profile_string_id(profile, name);
    string_id short_name =
        is_contention ? profile_string_id(profile, fold_contention(&names->scratch, name)) : 0;
    profile_check(profile, !names->scratch.failed &&
                               (short_name == 0 || map_put(&names->short_names, id, short_name)));
    return id;
}

string_id slice_name(struct slice_names *names, struct span name)
{
    /* A name that the profile has already needs no folding. */
    string_id id = interner_find(&names->profile->names.strings, name);
    id = id ? id : add_name(names, name);
    string_id translation = map_get(&names->translations, id);
    return translation ? translation : id;
}

string_id slice_name_at_place(struct slice_names *names, string_id name, struct span place)
{
    struct profile *profile = names->profile;
    text_clear(&names->scratch);
    text_printf(&names->scratch, "%s\n%.*s", string_at(profile, name), SPAN_ARGS(place));
    string_id whole = profile_string_id(profile, text_span(&names->scratch));
    string_id place_id = profile_string_id(profile, place);
    profile_check(profile, !names->scratch.failed && name != 0 && place_id != 0 &&
                               map_put(&names->short_names, whole, slice_name_shown(names, name)) &&
                               map_put(&names->places, whole, place_id));
    return whole;
}

int64_t slice_name_number(struct span name)
{
    name.size -= name.size > 0 && name.data[name.size - 1] == ')';
    size_t start = name.size;
    while (start > 0 && is_digit(name.data[start - 1]))
        start--;
    bool is_negative = start > 0 && name.data[start - 1] == '-';
    size_t before = start - is_negative;
    uint64_t number;
    if (start == name.size || before == 0 || name.data[before - 1] != ' ' ||
        !span_to_decimal(span_after(name, start), &number) || number > LIMIT_WEIGHT)
        return 0;
    return is_negative ? -(int64_t)number : (int64_t)number;
}

void slice_names_translate(struct slice_names *names, struct span from, struct span to)
{
    string_id from_id = profile_string_id(names->profile, from);
    string_id to_id = profile_string_id(names->profile, to);
    if (from_id != 0 && to_id != 0)
        profile_check(names->profile, map_put(&names->translations, from_id, to_id));
}

void slice_names_free(struct slice_names *names)
{
    map_free(&names->translations);
    map_free(&names->short_names);
    map_free(&names->places);
    text_free(&names->scratch);
}
