/* Writes a profile's notes as text for people. */
#ifndef RENDER_NOTES_H
#define RENDER_NOTES_H

#include <stdio.h>

#include "base/text.h"
#include "model/profile.h"

/* Whether an earlier input has a note like this one. People see only the first, which says how many
 * follow. */
bool note_is_repeat(const struct profile *profile, const struct note *note);

/* Appends a note's message as printable text on one line, led by its input if the profile has
 * several, and followed by its time. */
void append_note(const struct profile *profile, const struct note *note, struct text *out);

/* Writes the notes, losses first. Lines are wrapped at `width`, unless that is 0. */
void render_notes(const struct profile *profile, size_t width, FILE *stream);

#endif
