/* Tables as TSV and CSV: a header of keys, then a line for each row. */
#include <inttypes.h>
#include <math.h>

#include "base/escape.h"
#include "render/render.h"

struct dialect {
    const char *separator;
    void (*add_text)(struct text *line, struct text *scratch, const char *string);
};

/* A spreadsheet would run such a cell, unless an apostrophe comes first. Some trim spaces. */
static bool is_like_formula(const char *string)
{
    string += strspn(string, " ");
    return *string && strchr("=+-@", *string);
}

/* Quotes are as in RFC 4180. Where decimals have commas, spreadsheets split at semicolons. */
static void add_csv_text(struct text *line, struct text *scratch, const char *string)
{
    text_clear(scratch);
    text_add(scratch, is_like_formula(string) ? "'" : "");
    escape_printable(scratch, string);
    const char *quote = strpbrk(text_string(scratch), ",;\"") ? "\"" : "";
    text_add(line, quote);
    for (struct span rest = text_span(scratch); rest.size > 0;) {
        struct span piece = span_first(rest, strcspn(rest.data, "\"") + 1);
        text_append(line, piece);
        text_add(line, span_ends_with(piece, "\"") ? "\"" : "");
        rest = span_after(rest, piece.size);
    }
    text_add(line, quote);
}

/* Backslashes are doubled, so that the escapes can be undone. */
static void add_tsv_text(struct text *line, struct text *scratch, const char *string)
{
    /* A spreadsheet would take a quote to open a quoted field. */
    if (*string == '"' || is_like_formula(string))
        text_add_char(line, *string == '"' ? '\\' : '\'');
    text_clear(scratch);
    for (const char *backslash; (backslash = strchr(string, '\\')); string = backslash + 1) {
        text_append(scratch, (struct span){string, (size_t)(backslash - string)});
        text_add(scratch, "\\\\");
    }
    text_add(scratch, string);
    escape_printable(line, text_string(scratch));
}

static void add_cell(struct dialect dialect, struct text *line, struct text *scratch,
                     const struct column *column, struct cell cell)
{
    if (!cell.is_set)
        return;
    if (column_is_text(column))
        dialect.add_text(line, scratch, cell.text);
    else if (column->type == COLUMN_SIGNED)
        text_printf(line, "%" PRId64, (int64_t)cell.number);
    else if (column->type == COLUMN_MARGIN)
        text_printf(line, "%.0f", ceil(cell.real));
    else if (column_is_real(column))
        text_printf(line, column->type == COLUMN_CHANGE ? "%.0f" : "%.6g", cell.real);
    else
        text_printf(line, "%" PRIu64, cell.number);
}

/* Writes a row, or the header if `row` is NULL. */
static void write_line(const struct rendering *rendering, struct dialect dialect,
                       const struct cell *row, struct text *line, struct text *scratch)
{
    const struct table *table = rendering->table;
    const char *separator = "";
    text_clear(line);
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].audience == FOR_PEOPLE)
            continue;
        text_add(line, separator);
        separator = dialect.separator;
        if (row)
            add_cell(dialect, line, scratch, &table->columns[i], row[i]);
        else
            text_add(line, table->columns[i].key);
    }
    /* This column comes last and only where it says something, so that the others keep their place.
     */
    for (size_t i = 0; table->has_inlined && i < table->column_count; i++)
        if (table->columns[i].tells_inlining)
            text_printf(line, "%s%s", separator, !row ? "inlined" : row[i].is_inlined ? "1" : "0");
    text_add_char(line, '\n');
    fputs(text_string(line), rendering->stream);
}

static bool write_lines(const struct rendering *rendering, struct dialect dialect,
                        struct error *error)
{
    struct text line = {0};
    struct text scratch = {0};
    struct row_reader rows;
    const struct cell *row;
    write_line(rendering, dialect, NULL, &line, &scratch);
    rows_open(&rows, rendering->table);
    while (rows.count < rendered_row_count(rendering) && (row = rows_next(&rows)))
        write_line(rendering, dialect, row, &line, &scratch);
    bool ok =
        rows_close(&rows, error) && (!(line.failed || scratch.failed) || error_no_memory(error));
    text_free(&line);
    text_free(&scratch);
    return ok;
}

bool render_tsv(const struct rendering *rendering, struct error *error)
{
    return write_lines(rendering, (struct dialect){"\t", add_tsv_text}, error);
}

bool render_csv(const struct rendering *rendering, struct error *error)
{
    return write_lines(rendering, (struct dialect){",", add_csv_text}, error);
}
