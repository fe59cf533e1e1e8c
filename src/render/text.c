#include "base/escape.h"
#include "render/layout.h"

/* One long name does not widen a column for all the other rows. */
enum { WIDEST_COLUMN = 64, GUTTER = 2 };

struct page {
    struct layout layout;
    size_t widths[TABLE_MAX_COLUMNS * 2];
    struct text cell, line;
};

/* The titles, if `row` is NULL. Returns the width. */
static size_t spell_cell(struct page *page, const struct field *field, const struct cell *row)
{
    text_clear(&page->cell);
    if (row)
        layout_spell(&page->layout, field, row, &page->cell);
    else
        text_add(&page->cell, field->title);
    return utf8_length(text_span(&page->cell));
}

static void measure_row(struct page *page, const struct cell *row)
{
    for (size_t i = 0; i < page->layout.field_count; i++) {
        size_t width = spell_cell(page, &page->layout.fields[i], row);
        page->widths[i] = MAX_OF(page->widths[i], MIN_OF(width, WIDEST_COLUMN));
    }
}

static void flush_line(struct page *page)
{
    while (span_ends_with(text_span(&page->line), " "))
        text_cut(&page->line, page->line.size - 1);
    fprintf(page->layout.rendering->stream, "%s\n", text_string(&page->line));
    text_clear(&page->line);
}

static void write_row(struct page *page, const struct cell *row)
{
    for (size_t i = 0; i < page->layout.field_count; i++) {
        const struct field *field = &page->layout.fields[i];
        size_t width = spell_cell(page, field, row);
        int padding = (int)(page->widths[i] - MIN_OF(width, page->widths[i]));
        text_printf(&page->line, "%*s%s%*s", field->is_left_aligned ? 0 : padding, "",
                    text_string(&page->cell), GUTTER + (field->is_left_aligned ? padding : 0), "");
    }
    flush_line(page);
}

static bool for_each_row(struct page *page, void (*visit)(struct page *, const struct cell *),
                         struct error *error)
{
    const struct rendering *rendering = page->layout.rendering;
    struct row_reader rows;
    const struct cell *row;
    visit(page, NULL);
    rows_open(&rows, rendering->table);
    while (rows.count < rendered_row_count(rendering) && (row = rows_next(&rows)))
        visit(page, row);
    return rows_close(&rows, error);
}

static void write_remarks(struct page *page)
{
    const struct table *table = page->layout.rendering->table;
    layout_omission(page->layout.rendering, &page->line);
    if (page->line.size > 0)
        flush_line(page);
    for (size_t i = 0; i < table->remarks.count; i++) {
        text_add(&page->line, i == 0 ? "\n" : "");
        escape_printable(&page->line, table->remarks.items[i]);
        flush_line(page);
    }
}

bool render_text(const struct rendering *rendering, struct error *error)
{
    struct page page = {0};
    if (!layout_plan(&page.layout, rendering, error))
        return false;
    layout_heading(rendering->table, &page.line);
    text_add(&page.line, rendering->table->row_count > 0 ? "\n" : "\n\nThere are no rows.");
    flush_line(&page);
    bool ok = rendering->table->row_count == 0 ||
              (for_each_row(&page, measure_row, error) && for_each_row(&page, write_row, error));
    write_remarks(&page);
    ok = ok && (!(page.cell.failed || page.line.failed) || error_no_memory(error));
    text_free(&page.cell);
    text_free(&page.line);
    return ok;
}
