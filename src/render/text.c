/* Writes a table as aligned text, for people. */
#include "base/escape.h"
#include "base/text_width.h"
#include "render/layout.h"

enum {
    GUTTER = 2,
    /* Off a terminal names are whole, but one long name does not widen a column for all rows. */
    WIDEST_COLUMN = 64,
    /* On a terminal, optional columns go before text is made narrower than this. */
    COMFORTABLE_FUNCTION = 36,
    COMFORTABLE_TEXT = 20,
    NARROWEST_TEXT = 10,
};

struct page {
    struct layout layout;
    size_t widths[TABLE_MAX_COLUMNS * 2];
    struct text cell, line;
    struct cell group; /* of the row before */
};

static const struct column *column_of(const struct page *page, size_t field)
{
    return &page->layout.rendering->table->columns[page->layout.fields[field].column];
}

/* A margin stays close to its share. */
static size_t gutter_before(const struct page *page, size_t field)
{
    if (field == 0)
        return 0;
    return column_of(page, field)->type == COLUMN_MARGIN ? 1 : GUTTER;
}

/* Formats a cell, or the title if `row` is NULL. Returns the width. */
static size_t append_cell(struct page *page, const struct field *field, const struct cell *row)
{
    text_clear(&page->cell);
    if (row)
        layout_append_cell(&page->layout, field, row, &page->cell);
    else
        text_add(&page->cell, field->title);
    return text_width(text_span(&page->cell));
}

static void measure_row(struct page *page, const struct cell *row)
{
    size_t terminal_width = page->layout.rendering->options.terminal_width;
    size_t widest = terminal_width ? terminal_width : WIDEST_COLUMN;
    for (size_t i = 0; i < page->layout.field_count; i++) {
        size_t width = append_cell(page, &page->layout.fields[i], row);
        page->widths[i] = MAX_OF(page->widths[i], MIN_OF(width, widest));
    }
}

static size_t comfortable_width(const struct page *page, size_t field)
{
    const struct column *column = column_of(page, field);
    if (!column_is_text(column) || column->is_prose)
        return page->widths[field];
    return MIN_OF(
        page->widths[field],
        (size_t)(column->type == COLUMN_FUNCTION ? COMFORTABLE_FUNCTION : COMFORTABLE_TEXT));
}

static size_t present_width(const struct page *page, size_t field)
{
    return page->widths[field];
}

static bool fits(const struct page *page, size_t (*width_of)(const struct page *, size_t))
{
    size_t sum = 0;
    for (size_t i = 0; i < page->layout.field_count; i++)
        sum += gutter_before(page, i) + width_of(page, i);
    return sum <= page->layout.rendering->options.terminal_width;
}

/* Columns are dropped from the right, so text goes before numbers. */
static void drop_optional_fields(struct page *page)
{
    struct layout *layout = &page->layout;
    for (size_t i = layout->field_count; i-- > 0 && !fits(page, comfortable_width);) {
        if (!column_of(page, i)->is_optional)
            continue;
        size_t after = --layout->field_count - i;
        memmove(layout->fields + i, layout->fields + i + 1, after * sizeof *layout->fields);
        memmove(page->widths + i, page->widths + i + 1, after * sizeof *page->widths);
    }
}

/* The text that is widest for its kind, or SIZE_MAX if none can give way. */
static size_t roomiest_field(const struct page *page)
{
    size_t roomiest = SIZE_MAX;
    double most = 0;
    for (size_t i = 0; i < page->layout.field_count; i++) {
        if (!column_is_text(column_of(page, i)) || column_of(page, i)->is_prose ||
            page->widths[i] <= MAX_OF(strlen(page->layout.fields[i].title), (size_t)NARROWEST_TEXT))
            continue;
        bool is_function = column_of(page, i)->type == COLUMN_FUNCTION;
        double room =
            (double)page->widths[i] / (is_function ? COMFORTABLE_FUNCTION : COMFORTABLE_TEXT);
        roomiest = room > most ? i : roomiest;
        most = MAX_OF(room, most);
    }
    return roomiest;
}

static void fit_terminal(struct page *page)
{
    size_t width = page->layout.rendering->options.terminal_width;
    bool is_cramped[COUNT_OF(page->widths)] = {0};
    drop_optional_fields(page);
    for (size_t i; !fits(page, present_width) && (i = roomiest_field(page)) != SIZE_MAX;) {
        page->widths[i]--;
        is_cramped[i] = true;
    }
    for (size_t i = 0; i < page->layout.field_count; i++)
        page->layout.fields[i].room =
            is_cramped[i] || (page->widths[i] >= width && !column_of(page, i)->is_prose)
                ? page->widths[i]
                : 0;
}

static void flush_line(struct page *page)
{
    fprintf(page->layout.rendering->stream, "%s\n", text_string(&page->line));
    text_clear(&page->line);
}

static void add_spaces(struct text *line, size_t count)
{
    for (; count > 0; count--)
        text_add_char(line, ' ');
}

static void write_row(struct page *page, const struct cell *row)
{
    if (row && page->layout.group_column != SIZE_MAX) {
        struct cell group = row[page->layout.group_column];
        if (page->group.is_set && page->group.number != group.number)
            flush_line(page);
        page->group = group;
    }
    size_t owed = 0; /* spaces, which are added only if something follows them */
    for (size_t i = 0; i < page->layout.field_count; i++) {
        const struct field *field = &page->layout.fields[i];
        size_t width = append_cell(page, field, row);
        size_t padding = page->widths[i] - MIN_OF(width, page->widths[i]);
        owed += gutter_before(page, i) + (field->is_left_aligned ? 0 : padding);
        if (width > 0) {
            add_spaces(&page->line, owed);
            text_append(&page->line, text_span(&page->cell));
            owed = 0;
        }
        owed += field->is_left_aligned ? padding : 0;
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

static bool write_table(struct page *page, struct error *error)
{
    if (!for_each_row(page, measure_row, error))
        return false;
    if (page->layout.rendering->options.terminal_width > 0)
        fit_terminal(page);
    return for_each_row(page, write_row, error);
}

static void write_footnotes(struct page *page)
{
    layout_omission(page->layout.rendering, &page->line);
    if (page->line.size > 0)
        flush_line(page);
    for (size_t i = 0; layout_footnote(&page->layout, i); i++) {
        text_add(&page->line, i == 0 ? "\n" : "");
        escape_printable(&page->line, layout_footnote(&page->layout, i));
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
    bool ok = rendering->table->row_count == 0 || write_table(&page, error);
    write_footnotes(&page);
    ok = ok && (!(page.cell.failed || page.line.failed) || error_no_memory(error));
    text_free(&page.cell);
    text_free(&page.line);
    return ok;
}
