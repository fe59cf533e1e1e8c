/* An option that sets one field of a struct from text. Tables of these describe both the command
 * line and the options of the library. */
#ifndef BASE_OPTION_H
#define BASE_OPTION_H

#include <stddef.h>

#include "base/error.h"

/* The type of the field that an option sets. */
enum option_type {
    OPTION_FLAG,     /* bool */
    OPTION_TEXT,     /* const char * */
    OPTION_LIST,     /* string_list; the option repeats */
    OPTION_INPUTS,   /* string_list; it also takes the operands that follow */
    OPTION_COUNT,    /* uint64_t */
    OPTION_PERCENT,  /* double, from 0 to 100; the user may add "%" */
    OPTION_CHOICE,   /* int: the position of the word among those of `value`, "a|b|c" */
    OPTION_QUANTITY, /* struct quantity */
    OPTION_PATTERN,  /* struct pattern */
};

struct option_spec {
    const char *name; /* without "--"; NULL if there is only a letter */
    char letter;      /* or 0 */
    enum option_type type;
    size_t offset;     /* of the field, in its group's struct */
    const char *value; /* what it takes, as --help shows it */
    const char *help;
};

struct option_group {
    const char *title;
    const struct option_spec *specs; /* ends with an entry that has no help */
    void *values;
};

/* Sets the option's field in `values`. The field borrows `value`, which a flag does not look at. A
 * pattern keeps `error`, for when matching fails. A bad value is an ERROR_USAGE. */
bool option_set(const struct option_spec *spec, void *values, const char *value,
                struct error *error);

#endif
