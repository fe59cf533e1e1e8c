#include "formats/perfetto/labels.h"

#include <ctype.h>

#include "base/proto_message.h"

enum { TABLE_SLICE_NAMES = 4, SLICE_NAMES_ENTRY = 1, ENTRY_OLD = 1, ENTRY_NEW = 2 };
enum verdict { VERDICT_UNKNOWN, VERDICT_MATCHES, VERDICT_DIFFERS };

uint32_t label_of(struct labels *labels, struct span name)
{
    if (name.size == 0)
        return 0;
    if (name.size > LIMIT_NAME_BYTES) {
        profile_string(labels->profile, name); /* which refuses it */
        return 0;
    }
    uint32_t label = interner_add(&labels->names, name);
    profile_check(labels->profile, label != 0);
    return label;
}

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

/* Numbers in other names, such as the code of a Handler's message, tell different work apart. */
static bool counts_frames(struct span name)
{
    static const char *const starts[] = {
        "commit ",       "composite ", "present ", "onMessageInvalidate ", "TimerIteration ",
        "releaseBuffer", "Frame ",     "frame ",   "Lock contention ",     "transactionCallback ",
    };
    static const char *const parts[] = {
        "Choreographer#",   "DrawFrame", "doFrame", "frame=", "frameNumber",    "FrameNumber",
        "onFrameAvailable", "vsync",     "Vsync",   "VSYNC",  "GPU completion", "HWC release",
    };
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (span_starts_with(name, starts[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (span_find(name, parts[i]) != SPAN_ABSENT)
            return true;
    return false;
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

uint32_t slice_label(struct labels *labels, struct span name)
{
    /* A name that is known already has been through the rest. */
    uint32_t label = interner_find(&labels->names, name);
    if (label == 0 && !labels->options->is_raw && has_digit(name) && counts_frames(name)) {
        name = fold_numbers(&labels->scratch, name);
        profile_check(labels->profile, !labels->scratch.failed);
    }
    label = label ? label : label_of(labels, name);
    uint32_t translation = map_get(&labels->translations, label);
    return translation ? translation : label;
}

bool label_matches_during(struct labels *labels, uint32_t label)
{
    if (!labels->options->during.source ||
        !profile_check(labels->profile, ARRAY_EXTEND(&labels->verdicts, (size_t)label + 1)))
        return false;
    uint8_t *verdict = &labels->verdicts.items[label];
    if (*verdict == VERDICT_UNKNOWN)
        *verdict = pattern_matches(&labels->options->during, label_text(labels, label))
                       ? VERDICT_MATCHES
                       : VERDICT_DIFFERS;
    return *verdict == VERDICT_MATCHES;
}

void labels_read_translations(struct labels *labels, struct span table)
{
    struct cursor in = cursor_over(first_bytes(table, TABLE_SLICE_NAMES));
    for (struct span entry; next_bytes(&in, SLICE_NAMES_ENTRY, &entry);) {
        uint32_t from = label_of(labels, first_bytes(entry, ENTRY_OLD));
        uint32_t to = label_of(labels, first_bytes(entry, ENTRY_NEW));
        if (from != 0 && to != 0)
            profile_check(labels->profile, map_put(&labels->translations, from, to));
    }
}

void labels_free(struct labels *labels)
{
    interner_free(&labels->names);
    map_free(&labels->translations);
    ARRAY_FREE(&labels->verdicts);
    text_free(&labels->scratch);
}
