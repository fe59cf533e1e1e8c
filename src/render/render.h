/* A table and its notes, for people or for programs. */
#ifndef RENDER_RENDER_H
#define RENDER_RENDER_H

#include <stdio.h>

#include "views/table.h"

enum table_format {
    FORMAT_TEXT,
    FORMAT_TSV,
    FORMAT_CSV,
    FORMAT_JSON,
    FORMAT_MARKDOWN,
    FORMAT_HTML
};

struct render_options {
    uint64_t row_limit;    /* 0 for all rows */
    size_t terminal_width; /* 0 unless it goes to a terminal, where long names are shortened */
};

struct rendering {
    const struct table *table;
    const struct profile *profile; /* for its notes; NULL for a table that details follow */
    struct render_options options;
    FILE *stream;
};

/* How many rows are to be written. */
static inline size_t rendered_row_count(const struct rendering *rendering)
{
    uint64_t limit = rendering->options.row_limit;
    return limit && limit < rendering->table->row_count ? (size_t)limit
                                                        : rendering->table->row_count;
}

bool render_text(const struct rendering *rendering, struct error *error);
bool render_tsv(const struct rendering *rendering, struct error *error);
bool render_csv(const struct rendering *rendering, struct error *error);
bool render_json(const struct rendering *rendering, struct error *error);
bool render_markdown(const struct rendering *rendering, struct error *error);

/* Any of those five. */
bool render_table(enum table_format format, const struct rendering *rendering, struct error *error);

#endif
