/* Command lines, described by tables that give both the parser and --help. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <stddef.h>

#include "base/array.h"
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
    const struct option_spec *specs; /* up to one with no help */
    void *values;
};

struct command_line {
    const char *program; /* "tracemill report" */
    const char *usage;   /* what follows the program's name */
    const char *about;   /* lines of at most 80 columns */
    const struct option_group *groups;
    size_t group_count;
    void (*print_epilogue)(void); /* optional */

    string_list operands; /* the caller frees this */
    bool is_answered;     /* --help or --version was printed, so there is nothing more to do */
};

/* argv[0] is passed over. Long options cannot be abbreviated. Patterns keep `error`, for when
 * matching fails. */
bool options_parse(struct command_line *line, int argc, char **argv, struct error *error);

#endif
