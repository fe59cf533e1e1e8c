/* What diff and check share: two sides of runs, and a table as the result. */
#ifndef CLI_COMPARING_H
#define CLI_COMPARING_H

#include "analysis/compare/runs.h"
#include "cli/session.h"
#include "cli/table_choices.h"
#include "render/json.h"

struct comparing {
    struct session session;
    string_list sides[SIDE_COUNT];
    bool normalizes;
    int format;
    const char *path;
    uint64_t row_limit;
    struct runs runs;
};

/* As session_begin(), where `line` has one group. End it either way. */
bool comparing_begin(struct comparing *comparing, struct command_line line, int argc, char **argv);

/* As session_open_output(), for the inputs of both sides. */
bool comparing_open_output(struct comparing *comparing, const char *path, struct output *output);

bool comparing_load(struct comparing *comparing);

/* Writes the table in that format. JSON also gets the members of `extra`, which this releases. */
bool comparing_render(struct comparing *comparing, const struct table *table,
                      enum table_format format, json_t *extra, FILE *stream);

/* Gives the exit status. */
int comparing_end(struct comparing *comparing);

#endif
