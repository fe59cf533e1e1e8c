/* A table as people see it: which columns, in what order, and what each cell says. */
#ifndef RENDER_LAYOUT_H
#define RENDER_LAYOUT_H

#include "base/text.h"
#include "render/render.h"

struct field {
    size_t column;
    bool is_share; /* the percentage that follows a weight */
    bool is_left_aligned;
    const char *title;
    size_t room; /* the characters that its text is shortened to; 0 for no limit */
};

/* Numbers come first, then paths, then names, so that long names cannot push the rest out of
 * sight. Columns that are empty in every row are left out. */
struct layout {
    const struct rendering *rendering;
    struct field fields[TABLE_MAX_COLUMNS * 2];
    size_t field_count;
    size_t depth_column, indented_column; /* SIZE_MAX if the table is not a tree */
    size_t group_column;                  /* SIZE_MAX if there is none */
    uint64_t greatest_depth;
};

bool layout_plan(struct layout *layout, const struct rendering *rendering, struct error *error);

/* Appends what a field says in that row, as printable text. */
void layout_append_cell(const struct layout *layout, const struct field *field,
                        const struct cell *row, struct text *out);

/* Appends the line above the table, such as "Threads: 1,200 samples in all". */
void layout_heading(const struct table *table, struct text *out);
/* Appends a sentence about the rows that are left out, if any are. */
void layout_omission(const struct rendering *rendering, struct text *out);
/* The sentences under the table, legends before footnotes. NULL past the last. */
const char *layout_footnote(const struct layout *layout, size_t index);

#endif
