/* Command lines, described by tables that give both the parser and --help. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "base/array.h"
#include "base/option.h"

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
