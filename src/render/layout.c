#include "render/layout.h"

#include <inttypes.h>
#include <math.h>

#include "base/escape.h"
#include "base/path.h"

/* Past this depth a number stands for the rest of the indentation. */
enum { DEEPEST_INDENT = 40 };

static bool says_something(const struct column *column, struct cell cell)
{
    if (cell.is_set && column_is_text(column))
        return *cell.text != '\0';
    return cell.is_set && (column->type != COLUMN_FLAG || cell.number != 0);
}

static bool find_filled_columns(const struct rendering *rendering, bool *is_filled,
                                struct error *error)
{
    const struct table *table = rendering->table;
    struct row_reader rows;
    const struct cell *row;
    rows_open(&rows, table);
    while (rows.count < rendered_row_count(rendering) && (row = rows_next(&rows)))
        for (size_t i = 0; i < table->column_count; i++)
            is_filled[i] |= says_something(&table->columns[i], row[i]);
    return rows_close(&rows, error);
}

static void add_fields(struct layout *layout, size_t index)
{
    const struct column *column = &layout->rendering->table->columns[index];
    bool is_flag = column->type == COLUMN_FLAG;
    if (column->type == COLUMN_FUNCTION)
        layout->indented_column = index;
    if (column->type == COLUMN_DEPTH)
        layout->depth_column = index;
    else if (column->type != COLUMN_SIGNATURE)
        layout->fields[layout->field_count++] = (struct field){
            index, false, column_is_text(column) || is_flag, is_flag ? "" : column->title};
    if (column->type == COLUMN_WEIGHT)
        layout->fields[layout->field_count++] = (struct field){index, true, false, "%"};
}

bool layout_plan(struct layout *layout, const struct rendering *rendering, struct error *error)
{
    const struct table *table = rendering->table;
    bool is_filled[TABLE_MAX_COLUMNS] = {0};
    *layout = (struct layout){
        .rendering = rendering, .depth_column = SIZE_MAX, .indented_column = SIZE_MAX};
    if (!find_filled_columns(rendering, is_filled, error))
        return false;
    for (int wants_text = 0; wants_text <= 1; wants_text++)
        for (size_t i = 0; i < table->column_count; i++)
            if (is_filled[i] && table->columns[i].audience != FOR_PROGRAMS &&
                column_is_text(&table->columns[i]) == wants_text)
                add_fields(layout, i);
    return true;
}

static void spell_function(const struct layout *layout, size_t column, const struct cell *row,
                           struct text *out)
{
    const struct table *table = layout->rendering->table;
    if (column == layout->indented_column && layout->depth_column != SIZE_MAX) {
        uint64_t depth = row[layout->depth_column].number;
        text_printf(out, "%*s", (int)MIN_OF(depth, DEEPEST_INDENT) * 2, "");
        if (depth > DEEPEST_INDENT)
            text_printf(out, "[%" PRIu64 "] ", depth);
    }
    escape_printable(out, row[column].text);
    if (column + 1 < table->column_count && table->columns[column + 1].type == COLUMN_SIGNATURE &&
        row[column + 1].is_set)
        escape_printable(out, row[column + 1].text);
}

static void spell_value(const struct column *column, struct cell cell, struct text *out)
{
    switch (column->type) {
    case COLUMN_ID:
        text_printf(out, "%" PRIu64, cell.number);
        break;
    case COLUMN_COUNT:
        text_add(out, spell_count(cell.number).text);
        break;
    case COLUMN_CHANGE:
        text_printf(out, "%s%s", cell.real < 0 ? "-" : "+",
                    spell_number((uint64_t)llround(fabs(cell.real)), column->unit).text);
        break;
    case COLUMN_PERCENT:
        text_printf(out, "%.1f%%", cell.real);
        break;
    case COLUMN_RATIO:
        text_printf(out, "%.1fx", cell.real);
        break;
    case COLUMN_FLAG:
        text_add(out, cell.number ? column->title : "");
        break;
    default:
        text_add(out, spell_number(cell.number, column->unit).text);
    }
}

void layout_spell(const struct layout *layout, const struct field *field, const struct cell *row,
                  struct text *out)
{
    const struct table *table = layout->rendering->table;
    const struct column *column = &table->columns[field->column];
    struct cell cell = row[field->column];
    if (!cell.is_set)
        return;
    if (field->is_share)
        text_printf(out, "%.1f%%",
                    table->total ? 100 * (double)cell.number / (double)table->total : 0);
    else if (column->type == COLUMN_FUNCTION)
        spell_function(layout, field->column, row, out);
    else if (column_is_text(column))
        escape_printable(out, column->type == COLUMN_PATH ? path_base_name(cell.text) : cell.text);
    else
        spell_value(column, cell, out);
}

void layout_heading(const struct table *table, struct text *out)
{
    text_printf(out, "%s: ", table->title);
    escape_printable(out, spell_amount(table->total, table->metric.unit).text);
    if (strcmp(table->metric.name, table->metric.unit) != 0) {
        text_add(out, " (");
        escape_printable(out, table->metric.name);
        text_add(out, ")");
    }
}

void layout_omission(const struct rendering *rendering, struct text *out)
{
    size_t omitted = rendering->table->row_count - rendered_row_count(rendering);
    if (rendering->table->has_more_rows)
        text_add(out, "There are more rows; --limit 0 shows all.");
    else if (omitted > 0)
        text_printf(out, "%s more; --limit 0 shows all.", spell_amount(omitted, "rows").text);
}
