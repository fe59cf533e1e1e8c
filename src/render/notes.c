/* Formats a profile's notes, and wraps them for a terminal. A note that several inputs repeat is
 * shown once, with a count, so that many runs do not fill the screen. */
#include "render/notes.h"

#include <ctype.h>

#include "base/escape.h"

#define INDENT "  "

static struct formatted format_time(const struct profile *profile, uint64_t time)
{
    return format_amount(time - MIN_OF(time, profile_start(profile)), profile->timeline.unit);
}

static const char *skip_number(const char *at)
{
    while (isdigit((unsigned char)*at) ||
           ((*at == ',' || *at == '.') && isdigit((unsigned char)at[1])))
        at++;
    return at;
}

static bool differ_only_in_numbers(const char *a, const char *b)
{
    for (a = skip_number(a), b = skip_number(b); *a && *a == *b;) {
        a = skip_number(a + 1);
        b = skip_number(b + 1);
    }
    return *a == *b;
}

static const char *own_words(const struct note *note)
{
    return note->message + (note_is_pooled(note) ? strlen(POOLED_NOTE_PREFACE) : 0);
}

/* How much each run has lost matters, so losses are alike only if their messages are identical. */
static bool are_alike(const struct note *a, const struct note *b)
{
    return a->kind == b->kind && a->code == b->code && a->source != b->source &&
           (a->kind == NOTE_LOSS ? strcmp(own_words(a), own_words(b)) == 0
                                 : differ_only_in_numbers(own_words(a), own_words(b)));
}

bool note_is_repeat(const struct profile *profile, const struct note *note)
{
    for (const struct note *earlier = profile->notes.items; earlier < note; earlier++)
        if (are_alike(earlier, note))
            return true;
    return false;
}

static size_t count_repeats(const struct profile *profile, const struct note *note)
{
    size_t count = 0;
    for (const struct note *later = note + 1; later <= &ARRAY_LAST(&profile->notes); later++)
        count += are_alike(note, later);
    return count;
}

void append_note(const struct profile *profile, const struct note *note, struct text *out)
{
    if (*note->source &&
        (note->source != profile->recordings.items[0].path ||
         note->source != latest_recording(profile)->path || latest_recording(profile)->count > 1)) {
        escape_printable(out, note->source);
        size_t repeat_count = count_repeats(profile, note);
        if (repeat_count > 0 && !note_is_pooled(note))
            text_printf(out, ", and likewise %zu more", repeat_count);
        text_add(out, ": ");
    }
    escape_printable(out, note->message);
    if (note->has_time && note->end > note->start)
        text_printf(out, " (From %s to %s.)", format_time(profile, note->start).text,
                    format_time(profile, note->end).text);
    else if (note->has_time)
        text_printf(out, " (At %s.)", format_time(profile, note->start).text);
}

static void write_wrapped(struct text *paragraph, size_t width, FILE *stream)
{
    struct span rest = text_span(paragraph);
    for (size_t room = width; width > 2 * sizeof INDENT && rest.size > room;
         room = width - strlen(INDENT)) {
        size_t space = span_find_last(span_first(rest, room + 1), ' ');
        if (space == SPAN_ABSENT || space < sizeof INDENT)
            space = span_find(rest, " ");
        if (space == SPAN_ABSENT || space < sizeof INDENT)
            break;
        fprintf(stream, "%.*s\n" INDENT, (int)space, rest.data);
        rest = span_after(rest, space + 1);
    }
    fprintf(stream, "%.*s\n", SPAN_ARGS(rest));
    text_clear(paragraph);
}

void render_notes(const struct profile *profile, size_t width, FILE *stream)
{
    struct text paragraph = {0};
    for (enum note_kind kind = NOTE_LOSS; kind <= NOTE_CAVEAT; kind++) {
        for (size_t i = 0; i < profile->notes.count; i++) {
            const struct note *note = &profile->notes.items[i];
            if (note->kind != kind || note_is_repeat(profile, note))
                continue;
            text_printf(&paragraph, "%s [", note_kind_name(kind));
            escape_printable(&paragraph, note->code);
            text_add(&paragraph, "]: ");
            append_note(profile, note, &paragraph);
            write_wrapped(&paragraph, width, stream);
            if (*note->advice) {
                text_add(&paragraph, INDENT);
                escape_printable(&paragraph, note->advice);
                write_wrapped(&paragraph, width, stream);
            }
        }
    }
    text_free(&paragraph);
}
