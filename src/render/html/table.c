#include "render/html/table.h"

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
    layout_spell(layout, field, row, &plain);
    text_printf(out, "<td class=\"%s%s\">", class, class_of_verdict(column, text_span(&plain)));
    html_add_text(out, "", text_string(&plain), "</td>");
    out->failed |= plain.failed;
    text_free(&plain);
}

/* The titles, if `row` is NULL. Names can wrap in a page, so the columns keep their own order. */
static void add_row(struct text *out, const struct layout *layout, const struct cell *row)
{
    text_add(out, "<tr>");
    for (size_t column = 0; column < layout->rendering->table->column_count; column++)
        for (size_t i = 0; i < layout->field_count; i++)
            if (layout->fields[i].column == column)
                add_cell(out, layout, &layout->fields[i], row);
    text_add(out, "</tr>\n");
}

/* Sets the row limit to the number of rows that were added. */
static bool add_rows(struct text *out, const struct layout *layout, struct rendering *rendering,
                     size_t limit_bytes, struct error *error)
{
    struct row_reader rows;
    const struct cell *row;
    text_add(out, "<div class=\"table-frame\" tabindex=\"0\"><table>\n<thead>");
    add_row(out, layout, NULL);
    text_add(out, "</thead><tbody>\n");
    rows_open(&rows, rendering->table);
    while (rows.count < rendered_row_count(rendering) &&
           (rows.count == 0 || out->size < limit_bytes) && (row = rows_next(&rows)))
        add_row(out, layout, row);
    text_add(out, "</tbody></table></div>\n");
    rendering->options.row_limit = rows.count;
    return rows_close(&rows, error);
}

bool html_add_table(struct text *out, const struct rendering *rendering, size_t max_bytes,
                    struct error *error)
{
    struct rendering fitting = *rendering;
    struct layout layout;
    if (!layout_plan(&layout, &fitting, error))
        return false;
    size_t start = out->size;
    struct text heading = {0};
    layout_heading(fitting.table, &heading);
    html_add_text(out, "<section class=\"report\"><h2>", text_string(&heading), "</h2>\n");
    out->failed |= heading.failed;
    text_free(&heading);
    bool ok = fitting.table->row_count == 0 ||
              add_rows(out, &layout, &fitting, start + max_bytes / 4 * 3, error);
    size_t omitted = fitting.table->row_count - rendered_row_count(&fitting);
    if (omitted > 0)
        text_printf(out, "<p class=\"faint\">Left out: %s, which the other formats list.</p>\n",
                    format_amount(omitted, "more rows").text);
    size_t remark = 0;
    for (; layout_footnote(&layout, remark) && out->size < start + max_bytes; remark++)
        html_add_text(out, "<p>", layout_footnote(&layout, remark), "</p>\n");
    text_add(out, layout_footnote(&layout, remark) ? "<p>Left out: further remarks.</p>\n" : "");
    text_add(out, "</section>\n");
    return ok;
}
