/* What diff and check share: two sides of runs, and a table as the result. */
#ifndef CLI_COMPARE_COMMON_H
#define CLI_COMPARE_COMMON_H

#include "cli/command.h"
#include "cli/output_defaults.h"
#include "compare/runs.h"
#include "render/json.h"

struct compare_common {
    struct command command;
    string_list sides[SIDE_COUNT];
    bool normalizes;
    int format;
    const char *path;
    uint64_t row_limit;
    const struct pattern *benchmark; /* those that a page draws; NULL for all */
    struct runs runs;
};

/* Like command_begin(), for a `line` with one group. Call compare_common_end() either way. */
bool compare_common_begin(struct compare_common *compare_common, struct command_line line, int argc,
                          char **argv);

/* As command_open_output(), for the inputs of both sides. */
bool compare_common_open_output(struct compare_common *compare_common, const char *path,
                                struct output *output);

bool compare_common_load(struct compare_common *compare_common);

/* Writes the table in that format. JSON also gets the members of `extra`, which this releases. */
bool compare_common_render(struct compare_common *compare_common, const struct table *table,
                           enum table_format format, json_t *extra, FILE *stream);

/* Gives the exit status. */
int compare_common_end(struct compare_common *compare_common);

#endif
