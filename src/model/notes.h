/* Notes tell the user what was lost, repaired or is doubtful. No reader or transform drops or
 * guesses anything without adding one. */
#ifndef MODEL_NOTES_H
#define MODEL_NOTES_H

#include <stdbool.h>
#include <stdint.h>

#include "base/attributes.h"

struct profile;

enum note_kind {
    NOTE_LOSS,   /* data that was recorded, or should have been, is missing */
    NOTE_REPAIR, /* something was wrong, and has been put right */
    NOTE_CAVEAT, /* the numbers are complete, but easy to misread */
};

struct note {
    enum note_kind kind;
    const char *code;      /* lower case with hyphens; scripts rely on it, so it never changes */
    uint64_t count;        /* 0 when unknown */
    bool counts_samples;   /* `count` is a number of samples that are missing from the totals */
    uint64_t kept_samples; /* beside those, if a conversion has made calls of them; else 0 */
    bool is_at_least;      /* more are missing, but nothing says how many */
    bool is_elsewhere;   /* The loss is in a data source, thread or time other than the one that was
                            read, so no total lacks anything. */
    bool spares_slices;  /* the loss has cost none of the system's slices or frames */
    bool spares_earlier; /* the loss has cost nothing that happened before `start` */
    bool has_time;
    uint64_t start, end; /* on the timeline's clock */
    const char *message; /* what happened, in whole sentences */
    const char *advice;  /* what to do about it, in whole sentences */
    const char *source;  /* the input that it is about; the loader fills it in */
};

static inline bool note_may_cost_slices(const struct note *note)
{
    return note->kind == NOTE_LOSS && !note->spares_slices;
}

/* Adds a note with the formatted message. Strings are copied. For a fault that repeats, count the
 * cases and add one note. */
void profile_note(struct profile *profile, struct note note, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* The first note with that code, or NULL. */
const struct note *profile_find_note(const struct profile *profile, const char *code);

/* A merge of many recordings adds up their notes of one code, and starts the message with this. */
#define POOLED_NOTE_PREFACE "In several recordings, such as this: "
bool note_is_pooled(const struct note *note);

/* "loss", "repair" or "caveat". */
const char *note_kind_name(enum note_kind kind);

#endif
