/* Chooses and orders a table's columns for people, and formats each type of cell. Text, Markdown
 * and HTML all use it, so that they show the same words and numbers. */
#include "render/layout.h"

#include <inttypes.h>
#include <math.h>

#include "aggregate/margin.h"
#include "base/escape.h"
#include "base/path.h"
#include "render/short_name.h"

/* Past the widest indentation, a number stands for the rest of it. */
enum { WIDEST_INDENT = 80, INDENT_STEP = 2 };

static bool says_something(const struct column *column, struct cell cell)
{
    if (cell.is_set && column_is_text(column))
        return *cell.text != '\0';
    return cell.is_set && (column->type != COLUMN_FLAG || cell.number != 0);
}

static bool scan_rows(struct layout *layout, bool *is_filled, struct error *error)
{
    const struct table *table = layout->rendering->table;
    struct row_reader rows;
    const struct cell *row;
    rows_open(&rows, table);
    while (rows.count < rendered_row_count(layout->rendering) && (row = rows_next(&rows))) {
        for (size_t i = 0; i < table->column_count; i++) {
            is_filled[i] |= says_something(&table->columns[i], row[i]);
            if (table->columns[i].type == COLUMN_DEPTH && row[i].is_set)
                layout->greatest_depth = MAX_OF(layout->greatest_depth, row[i].number);
        }
    }
    for (size_t i = 1; i < table->column_count; i++)
        is_filled[i - 1] |= table->columns[i].type == COLUMN_LINE && is_filled[i];
    return rows_close(&rows, error);
}

static void add_weight_fields(struct layout *layout, size_t weight)
{
    const struct table *table = layout->rendering->table;
    layout->fields[layout->field_count++] = (struct field){weight, true, false, "%", 0};
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].type == COLUMN_MARGIN && table->columns[i].weight == weight &&
            table->columns[i].audience != FOR_PROGRAMS)
            layout->fields[layout->field_count++] =
                (struct field){i, false, true, table->columns[i].title, 0};
}

static void add_fields(struct layout *layout, size_t index)
{
    const struct column *column = &layout->rendering->table->columns[index];
    enum column_type type = column->type;
    bool is_flag = type == COLUMN_FLAG;
    if (type == COLUMN_FUNCTION)
        layout->indented_column = index;
    if (type == COLUMN_DEPTH)
        layout->depth_column = index;
    else if (type == COLUMN_GROUP)
        layout->group_column = index;
    else if (type != COLUMN_SIGNATURE && type != COLUMN_LINE && type != COLUMN_MARGIN)
        layout->fields[layout->field_count++] = (struct field){
            index, false, column_is_text(column) || is_flag, is_flag ? "" : column->title, 0};
    if (type == COLUMN_WEIGHT)
        add_weight_fields(layout, index);
}

enum section { SECTION_NUMBERS, SECTION_PATHS, SECTION_NAMES };

static enum section section_of(const struct column *column)
{
    if (column->type == COLUMN_PATH)
        return SECTION_PATHS;
    return column_is_text(column) ? SECTION_NAMES : SECTION_NUMBERS;
}

bool layout_plan(struct layout *layout, const struct rendering *rendering, struct error *error)
{
    const struct table *table = rendering->table;
    bool is_filled[TABLE_MAX_COLUMNS] = {0};
    *layout = (struct layout){.rendering = rendering,
                              .depth_column = SIZE_MAX,
                              .indented_column = SIZE_MAX,
                              .group_column = SIZE_MAX};
    if (!scan_rows(layout, is_filled, error))
        return false;
    for (enum section section = SECTION_NUMBERS; section <= SECTION_NAMES; section++)
        for (size_t i = 0; i < table->column_count; i++)
            if (is_filled[i] && table->columns[i].audience != FOR_PROGRAMS &&
                section_of(&table->columns[i]) == section)
                add_fields(layout, i);
    return true;
}

/* Indents a cell, and returns the indentation's width. A name keeps at least three fifths of its
 * room. */
static size_t indent(const struct layout *layout, const struct field *field, const struct cell *row,
                     struct text *out)
{
    if (field->column != layout->indented_column || layout->depth_column == SIZE_MAX)
        return 0;
    uint64_t depth = row[layout->depth_column].number;
    size_t widest = field->room ? field->room * 2 / 5 : WIDEST_INDENT;
    uint64_t width = layout->greatest_depth * INDENT_STEP <= widest ? depth * INDENT_STEP : depth;
    size_t before = out->size;
    if (width <= widest) {
        text_printf(out, "%*s", (int)width, "");
    } else {
        char number[sizeof "[18446744073709551615] "];
        snprintf(number, sizeof number, "[%" PRIu64 "] ", depth);
        text_printf(out, "%*s", (int)widest + 1, number);
    }
    return out->size - before;
}

/* The cell in the next column, if that is of the given type. */
static struct cell companion(const struct layout *layout, const struct field *field,
                             const struct cell *row, enum column_type type)
{
    const struct table *table = layout->rendering->table;
    size_t next = field->column + 1;
    return next < table->column_count && table->columns[next].type == type ? row[next]
                                                                           : (struct cell){0};
}

static void append_text(const struct layout *layout, const struct field *field,
                        const struct cell *row, struct text *out)
{
    enum column_type type = layout->rendering->table->columns[field->column].type;
    const char *string = row[field->column].text;
    struct cell signature = companion(layout, field, row, COLUMN_SIGNATURE);
    struct cell line = companion(layout, field, row, COLUMN_LINE);
    struct formatted suffix = {""};
    if (line.is_set)
        snprintf(suffix.text, sizeof suffix.text, ":%" PRIu64, line.number);
    else if (row[field->column].is_inlined)
        suffix = (struct formatted){INLINED_MARK};
    size_t taken = indent(layout, field, row, out) + strlen(suffix.text);
    size_t room = field->room ? field->room - MIN_OF(field->room, taken) : SIZE_MAX;
    if (type != COLUMN_FUNCTION) {
        shorten_text(out, type == COLUMN_PATH ? path_base_name(string) : string, room);
        text_add(out, suffix.text);
        return;
    }
    struct text whole = {0};
    text_add(&whole, string);
    text_add(&whole, signature.is_set ? signature.text : "");
    shorten_name(out, text_string(&whole), room);
    text_add(out, suffix.text);
    out->failed |= whole.failed;
    text_free(&whole);
}

/* Appends a margin in percentage points. One that is not zero is never shown as zero. */
static void append_margin(const struct table *table, double margin, struct text *out)
{
    double points = 100 * margin / (double)table->total;
    text_printf(out, PLUS_MINUS "%.1f", MAX_OF(points, 0.1));
}

/* Unlike a duration, an instant needs all its digits to be told from the next. */
static void append_instant(uint64_t time, const char *unit, struct text *out)
{
    if (strcmp(unit, UNIT_NS) == 0)
        text_printf(out, "%s.%03" PRIu64 " ms", format_count(time / 1000000).text,
                    time / 1000 % 1000);
    else
        text_add(out, format_count(time).text);
}

static void append_ratio(double ratio, struct text *out)
{
    if (ratio >= 1000 && ratio < (double)INT64_MAX)
        text_printf(out, "%sx", format_count((uint64_t)llround(ratio)).text);
    else
        text_printf(out, "%.1fx", ratio);
}

static void append_value(const struct column *column, struct cell cell, struct text *out)
{
    switch (column->type) {
    case COLUMN_ID:
        text_printf(out, "%" PRIu64, cell.number);
        break;
    case COLUMN_ADDRESS:
        text_printf(out, "0x%" PRIx64, cell.number);
        break;
    case COLUMN_COUNT:
        text_add(out, format_count(cell.number).text);
        break;
    case COLUMN_INSTANT:
        append_instant(cell.number, column->unit, out);
        break;
    case COLUMN_CHANGE:
        text_printf(out, "%s%s", cell.real < 0 ? "-" : "+",
                    format_number((uint64_t)llround(fabs(cell.real)), column->unit).text);
        break;
    case COLUMN_PERCENT:
        text_printf(out, "%.1f%%", cell.real);
        break;
    case COLUMN_RATIO:
        append_ratio(cell.real, out);
        break;
    case COLUMN_FLAG:
        text_add(out, cell.number ? column->title : "");
        break;
    default:
        text_add(out, cell.number ? format_number(cell.number, column->unit).text : "0");
    }
}

void layout_append_cell(const struct layout *layout, const struct field *field,
                        const struct cell *row, struct text *out)
{
    const struct table *table = layout->rendering->table;
    const struct column *column = &table->columns[field->column];
    struct cell cell = row[field->column];
    if (!cell.is_set || (field->is_share && cell.number == 0))
        return;
    if (field->is_share)
        text_printf(out, "%.1f%%", percent_of(cell.number, table->total));
    else if (column_is_text(column))
        append_text(layout, field, row, out);
    else if (column->type != COLUMN_MARGIN)
        append_value(column, cell, out);
    else if (row[column->weight].number > 0)
        append_margin(table, cell.real, out);
}

void layout_heading(const struct table *table, struct text *out)
{
    text_printf(out, "%s: ", table->title);
    escape_printable(out, format_amount(table->total, table->metric.unit).text);
    if (strcmp(table->metric.name, table->metric.unit) != 0) {
        text_add(out, " (");
        escape_printable(out, table->metric.name);
        text_add(out, ")");
    }
    text_add(out, " in all");
}

void layout_omission(const struct rendering *rendering, struct text *out)
{
    size_t omitted = rendering->table->row_count - rendered_row_count(rendering);
    if (rendering->table->has_more_rows)
        text_add(out, "There are more rows; --limit 0 shows all.");
    else if (omitted > 0)
        text_printf(out, "%s more row%s; --limit 0 shows all.", format_count(omitted).text,
                    omitted > 1 ? "s" : "");
}

const char *layout_footnote(const struct layout *layout, size_t index)
{
    const struct table *table = layout->rendering->table;
    const char *previous = NULL;
    for (size_t i = 0; i < layout->field_count; i++) {
        const char *legend = table->columns[layout->fields[i].column].legend;
        if (legend && legend != previous && index-- == 0)
            return legend;
        previous = legend ? legend : previous;
    }
    return index < table->footnotes.count ? table->footnotes.items[index] : NULL;
}
