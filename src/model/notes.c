/* Adds notes to a profile and finds them by code. All strings of a note are copied into the
 * profile, so the caller's may be temporary. */
#include "model/notes.h"

#include "base/text.h"
#include "model/profile.h"

void profile_note(struct profile *profile, struct note note, const char *format, ...)
{
    struct text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    note.message = profile_string(profile, span_first(text_span(&message), LIMIT_NAME_BYTES));
    note.code = profile_copy(profile, note.code);
    note.advice = profile_copy(profile, note.advice);
    note.source = profile_copy(profile, note.source);
    profile_check(profile, !message.failed && ARRAY_PUSH(&profile->notes, note));
    text_free(&message);
}

const struct note *profile_find_note(const struct profile *profile, const char *code)
{
    for (size_t i = 0; i < profile->notes.count; i++)
        if (strcmp(profile->notes.items[i].code, code) == 0)
            return &profile->notes.items[i];
    return NULL;
}

bool note_is_pooled(const struct note *note)
{
    return span_starts_with(span_of(note->message), POOLED_NOTE_PREFACE);
}

const char *note_kind_name(enum note_kind kind)
{
    static const char *const names[] = {
        [NOTE_LOSS] = "loss", [NOTE_REPAIR] = "repair", [NOTE_CAVEAT] = "caveat"};
    return names[kind];
}
