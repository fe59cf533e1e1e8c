/* A table as a section of a page, with the words and numbers that the text format has. */
#ifndef RENDER_HTML_TABLE_H
#define RENDER_HTML_TABLE_H

#include "base/text.h"
#include "views/table.h"

struct html_table {
    const struct table *table;
    uint64_t row_limit; /* 0 for all */
    size_t max_bytes;   /* roughly; what does not fit is said to be left out */
    bool folds_details; /* hides its footnotes and its further tables until they are asked for */
    bool links_times;   /* a row with a `start` and a `duration` leads to that range of time */
};

bool html_add_table(struct text *out, const struct html_table *html, struct error *error);

#endif
