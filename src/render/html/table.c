/* Writes a table and its details as HTML, with the columns and the cell text that layout.h chooses.
 * Rows and footnotes stop at a limit in bytes, and the page then says that some are left out. */
#include "render/html/table.h"

#include <inttypes.h>

#include "render/html/document.h"
#include "render/layout.h"

/* The class that colours a verdict, or "". */
static const char *class_of_verdict(const struct column *column, struct span text)
{
    if (strcmp(column->key, "verdict") != 0 && strcmp(column->key, "result") != 0)
        return "";
    if (span_is(text, "slower") || span_is(text, "FAILED") || span_is(text, "INCONCLUSIVE"))
        return " bad";
    return span_is(text, "faster") || span_is(text, "passed") ? " good" : "";
}

static void add_cell(struct text *out, const struct layout *layout, const struct field *field,
                     const struct cell *row)
{
    const struct column *column = &layout->rendering->table->columns[field->column];
    const char *class = column->type == COLUMN_FUNCTION ? "function"
                        : field->is_left_aligned        ? "text"
                                                        : "number";
    if (!row) {
        text_printf(out, "<th scope=\"col\" class=\"%s\">", class);
        html_add_text(out, "", field->title, "</th>");
        return;
    }
    struct text plain = {0};
    layout_append_cell(layout, field, row, &plain);
    text_printf(out, "<td class=\"%s%s\">", class,
                column->type == COLUMN_INSTANT ? " instant"
                                               : class_of_verdict(column, text_span(&plain)));
    html_add_text(out, "", text_string(&plain), "</td>");
    out->failed |= plain.failed;
    text_free(&plain);
}

/* web/page.js makes a link of a row that has a range. */
static void open_row(struct text *out, const struct html_table *html, const struct cell *row)
{
    size_t start = table_find_column(html->table, "start");
    size_t duration = table_find_column(html->table, "duration");
    if (row && html->links_times && start != SIZE_MAX && duration != SIZE_MAX &&
        row[start].is_set && row[duration].is_set)
        text_printf(out, "<tr data-range=\"%" PRIu64 "-%" PRIu64 "\">", row[start].number,
                    row[start].number + row[duration].number);
    else
        text_add(out, "<tr>");
}

/* Adds a row, or the titles if `row` is NULL. Names can wrap in a page, so the columns keep their
 * own order. */
static void add_row(struct text *out, const struct html_table *html, const struct layout *layout,
                    const struct cell *row)
{
    open_row(out, html, row);
    for (size_t column = 0; column < layout->rendering->table->column_count; column++)
        for (size_t i = 0; i < layout->field_count; i++)
            if (layout->fields[i].column == column)
                add_cell(out, layout, &layout->fields[i], row);
    text_add(out, "</tr>\n");
}

static bool add_rows(struct text *out, const struct html_table *html, const struct layout *layout,
                     struct error *error)
{
    size_t limit = out->size + html->max_bytes / 4 * 3;
    struct row_reader rows;
    const struct cell *row;
    text_add(out, "<div class=\"table-frame\"><table>\n<thead>");
    add_row(out, html, layout, NULL);
    text_add(out, "</thead><tbody>\n");
    rows_open(&rows, html->table);
    while (rows.count < rendered_row_count(layout->rendering) && out->size < limit &&
           (row = rows_next(&rows)))
        add_row(out, html, layout, row);
    text_add(out, "</tbody></table></div>\n");
    if (rows.count < html->table->row_count)
        text_printf(out, "<p class=\"faint\">Left out: %s, which the other formats list.</p>\n",
                    format_amount(html->table->row_count - rows.count, "more rows").text);
    return rows_close(&rows, error);
}

/* Adds one table, without its details. If those are to be folded, the fold is left open for
 * them. */
static bool add_part(struct text *out, const struct html_table *html, struct error *error)
{
    const struct rendering rendering = {.table = html->table, .options.row_limit = html->row_limit};
    struct layout layout;
    if (!layout_plan(&layout, &rendering, error))
        return false;
    size_t limit = out->size + html->max_bytes;
    struct text heading = {0};
    layout_heading(html->table, &heading);
    html_add_text(out, "<h2>", text_string(&heading), "</h2>\n");
    out->failed |= heading.failed;
    text_free(&heading);
    bool ok = html->table->row_count == 0 || add_rows(out, html, &layout, error);
    text_add(out, html->folds_details ? "<details><summary>Details</summary>\n" : "");
    size_t index = 0;
    for (; layout_footnote(&layout, index) && out->size < limit; index++)
        html_add_text(out, "<p>", layout_footnote(&layout, index), "</p>\n");
    text_add(out, layout_footnote(&layout, index) ? "<p>Left out: further footnotes.</p>\n" : "");
    return ok;
}

/* Adds the details that come before the table, or those after it. Together they get half of the
 * room. */
static bool add_details(struct text *out, const struct html_table *html, bool comes_first,
                        struct error *error)
{
    size_t count = html->table->details.count;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const struct html_table detail = {.table = html->table->details.items[i],
                                          .max_bytes = html->max_bytes / 2 / count,
                                          .links_times = html->links_times};
        ok = detail.table->comes_first != comes_first || add_part(out, &detail, error);
    }
    return ok;
}

bool html_add_table(struct text *out, const struct html_table *html, struct error *error)
{
    struct html_table own = *html;
    own.max_bytes /= html->table->details.count > 0 ? 2 : 1;
    text_add(out, "<section class=\"report\">");
    bool ok = add_details(out, html, true, error) && add_part(out, &own, error) &&
              add_details(out, html, false, error);
    text_add(out, html->folds_details ? "</details></section>\n" : "</section>\n");
    return ok;
}
