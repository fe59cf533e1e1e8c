/* Writes a view's table and the profile's notes, for people or for programs.
 *
 * Text and Markdown are for people: layout.h chooses their columns and formats their cells. TSV,
 * CSV and JSON are for programs, and have stable keys and exact numbers. picture/ draws flame
 * graphs and call graphs, html/ makes the pages, and web/ holds the scripts of both. */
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

/* Calls the function for `format`, which must not be FORMAT_HTML. */
bool render_table(enum table_format format, const struct rendering *rendering, struct error *error);

#endif
