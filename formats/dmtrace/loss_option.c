/* Writes and parses the tracemill-loss option of a dmtrace key. Its text is escaped as \xNN, like
 * the names in the key, so that the same code decodes both. */
#include "formats/dmtrace/loss_option.h"

#include <inttypes.h>

#include "base/time_units.h"
#include "formats/dmtrace/method_names.h"

enum { MOST_FIELD_BYTES = 900 };

/* dmtracedump ends the options at any asterisk, and Perfetto refuses a second equals sign. */
static void add_field(struct text *key, const char *field)
{
    size_t start = key->size;
    for (; *field && key->size - start < MOST_FIELD_BYTES; field++) {
        unsigned char byte = (unsigned char)*field;
        if (byte < ' ' || byte > '~' || strchr("*=|\\", byte))
            text_printf(key, "\\x%02x", byte);
        else
            text_add_char(key, *field);
    }
}

void loss_option_write(struct text *key, const struct note *note)
{
    text_add(key, LOSS_OPTION "=");
    add_field(key, note->code);
    text_printf(key, "|%" PRIu64, note->count);
    if (note->kept_samples > 0)
        text_printf(key, "/%" PRIu64, note->kept_samples);
    text_printf(key, "|%s%s%s%s|%" PRIu64 "|%" PRIu64 "|", note->counts_samples ? "s" : "",
                note->is_at_least ? "a" : "", note->is_elsewhere ? "e" : "",
                note->has_time ? "t" : "", note->start, note->end);
    add_field(key, note->message);
    text_add_char(key, '|');
    add_field(key, note->advice);
    text_add_char(key, '\n');
}

static bool take_time(struct span *value, uint64_t *ns)
{
    bool is_time = span_to_decimal(span_take_field(value, '|'), ns) && *ns <= UINT32_MAX;
    *ns *= NS_PER_US;
    return is_time;
}

bool loss_option_read(struct profile *profile, struct span value)
{
    struct note note = {.kind = NOTE_LOSS,
                        .code = parse_key_name(profile, span_take_field(&value, '|'))};
    struct span counts = span_take_field(&value, '|');
    bool has_count = span_to_decimal(span_take_field(&counts, '/'), &note.count) &&
                     (counts.size == 0 || span_to_decimal(counts, &note.kept_samples)) &&
                     note.kept_samples <= INT64_MAX;
    struct span flags = span_take_field(&value, '|');
    if (!*note.code || !has_count || note.count > INT64_MAX || !take_time(&value, &note.start) ||
        !take_time(&value, &note.end))
        return false;
    note.counts_samples = span_find(flags, "s") != SPAN_ABSENT;
    note.is_at_least = span_find(flags, "a") != SPAN_ABSENT;
    note.is_elsewhere = span_find(flags, "e") != SPAN_ABSENT;
    note.has_time = span_find(flags, "t") != SPAN_ABSENT;
    const char *message = parse_key_name(profile, span_take_field(&value, '|'));
    note.advice = parse_key_name(profile, value);
    profile_note(profile, note, "%s", message);
    return true;
}
