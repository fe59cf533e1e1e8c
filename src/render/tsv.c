#include <inttypes.h>
#include <math.h>

#include "base/escape.h"
#include "render/render.h"

/* Backslashes are doubled, so that the escapes can be undone. */
static void add_text(struct text *line, struct text *scratch, const char *string)
{
    /* A spreadsheet would run the cell as a formula, or take a quote to open a quoted field. */
    if (*string && strchr("=+-@\"", *string))
        text_add_char(line, *string == '"' ? '\\' : '\'');
    text_clear(scratch);
    for (const char *backslash; (backslash = strchr(string, '\\')); string = backslash + 1) {
        text_append(scratch, (struct span){string, (size_t)(backslash - string)});
        text_add(scratch, "\\\\");
    }
    text_add(scratch, string);
    escape_printable(line, text_string(scratch));
}

static void add_cell(struct text *line, struct text *scratch, const struct column *column,
                     struct cell cell)
{
    if (!cell.is_set)
        return;
    if (column_is_text(column))
        add_text(line, scratch, cell.text);
    else if (column->type == COLUMN_MARGIN)
        text_printf(line, "%.0f", ceil(cell.real));
    else if (column_is_real(column))
        text_printf(line, column->type == COLUMN_CHANGE ? "%.0f" : "%.6g", cell.real);
    else
        text_printf(line, "%" PRIu64, cell.number);
}

/* The header, if `row` is NULL. */
static void write_line(const struct rendering *rendering, const struct cell *row, struct text *line,
                       struct text *scratch)
{
    const struct table *table = rendering->table;
    const char *separator = "";
    text_clear(line);
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].audience == FOR_PEOPLE)
            continue;
        text_add(line, separator);
        separator = "\t";
        if (row)
            add_cell(line, scratch, &table->columns[i], row[i]);
        else
            text_add(line, table->columns[i].key);
    }
    text_add_char(line, '\n');
    fputs(text_string(line), rendering->stream);
}

bool render_tsv(const struct rendering *rendering, struct error *error)
{
    struct text line = {0};
    struct text scratch = {0};
    struct row_reader rows;
    const struct cell *row;
    write_line(rendering, NULL, &line, &scratch);
    rows_open(&rows, rendering->table);
    while (rows.count < rendered_row_count(rendering) && (row = rows_next(&rows)))
        write_line(rendering, row, &line, &scratch);
    bool ok =
        rows_close(&rows, error) && (!(line.failed || scratch.failed) || error_no_memory(error));
    text_free(&line);
    text_free(&scratch);
    return ok;
}
