#include "analysis/table.h"

#include "base/text.h"

static bool check(struct table *table, bool is_allocated)
{
    return is_allocated || error_no_memory(&table->failure);
}

void table_init(struct table *table, const struct profile *profile, size_t metric)
{
    *table = (struct table){
        .title = "", .metric = profile->metrics[metric], .total = profile_total(profile, metric)};
}

void table_free(struct table *table)
{
    ARRAY_FREE(&table->remarks);
    ARRAY_FREE(&table->cells);
    spool_free(&table->spooled);
    interner_free(&table->strings);
}

void table_add_columns(struct table *table, const struct column *columns, size_t count)
{
    for (size_t i = 0; i < count && check(table, table->column_count < TABLE_MAX_COLUMNS); i++) {
        struct column *column = &table->columns[table->column_count++];
        *column = columns[i];
        column->title = column->title ? column->title : column->key;
        column->unit = column->unit ? column->unit : table->metric.unit;
    }
}

void table_add_function_columns(struct table *table)
{
    static const struct column columns[] = {
        {.key = "function", .type = COLUMN_FUNCTION},
        {.key = "signature", .type = COLUMN_SIGNATURE},
        {.key = "module", .type = COLUMN_PATH},
    };
    table_add_columns(table, columns, COUNT_OF(columns));
}

struct cell *function_cells(struct cell *cells, const struct profile *profile, function_id id)
{
    const struct function *function = function_at(profile, id);
    cells[0] = text_cell(function->name);
    cells[1] = text_cell(function->signature);
    cells[2] = text_cell(module_at(profile, function->module)->path);
    return cells + 3;
}

size_t table_find_column(const struct table *table, const char *key)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (strcmp(table->columns[i].key, key) == 0)
            return i;
    return SIZE_MAX;
}

void table_add_row(struct table *table, const struct cell *cells)
{
    size_t bytes = table->column_count * sizeof *cells;
    if (table->is_sequence) {
        table->row_count += spool_append(&table->spooled, cells, bytes, &table->failure);
    } else if (check(table,
                     ARRAY_RESERVE(&table->cells, table->cells.count + table->column_count))) {
        memcpy(table->cells.items + table->cells.count, cells, bytes);
        table->cells.count += table->column_count;
        table->row_count++;
    }
}

const char *table_printf(struct table *table, const char *format, ...)
{
    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    uint32_t number = interner_add(&table->strings, text_span(&text));
    check(table, number != 0 && !text.failed);
    text_free(&text);
    return interner_get(&table->strings, number).data;
}

void table_remark(struct table *table, const char *sentence)
{
    check(table, ARRAY_PUSH(&table->remarks, sentence));
}

/* qsort gives a comparison no context, so each entry carries it. */
struct sort_entry {
    const struct cell *row;
    const struct sort_order *order;
};

struct sort_order {
    const struct table *table;
    size_t columns[TABLE_MAX_COLUMNS], count;
};

static int compare_cells(const struct column *column, struct cell a, struct cell b)
{
    if (!a.is_set || !b.is_set)
        return b.is_set - a.is_set;
    if (column_is_text(column))
        return a.text == b.text ? 0 : strcmp(a.text, b.text);
    return column_is_real(column) ? COMPARE(b.real, a.real) : COMPARE(b.number, a.number);
}

static int compare_rows(const void *left, const void *right)
{
    const struct sort_entry *a = left;
    const struct sort_entry *b = right;
    for (size_t i = 0; i < a->order->count; i++) {
        size_t column = a->order->columns[i];
        int order =
            compare_cells(&a->order->table->columns[column], a->row[column], b->row[column]);
        if (order != 0)
            return order;
    }
    return COMPARE(a->row, b->row);
}

static void sort(struct table *table, const struct sort_order *order)
{
    if (table->is_sequence || table->row_count < 2)
        return;
    size_t width = table->column_count;
    struct sort_entry *entries = calloc(table->row_count, sizeof *entries);
    struct cell *sorted = calloc(table->cells.count, sizeof *sorted);
    if (check(table, entries && sorted)) {
        for (size_t row = 0; row < table->row_count; row++)
            entries[row] = (struct sort_entry){table->cells.items + row * width, order};
        qsort(entries, table->row_count, sizeof *entries, compare_rows);
        for (size_t row = 0; row < table->row_count; row++)
            memcpy(sorted + row * width, entries[row].row, width * sizeof *sorted);
        memcpy(table->cells.items, sorted, table->cells.count * sizeof *sorted);
    }
    free(entries);
    free(sorted);
}

void table_sort(struct table *table, size_t column)
{
    sort(table, &(struct sort_order){table, {column}, 1});
}

void table_sort_by_text(struct table *table)
{
    struct sort_order order = {.table = table};
    for (size_t column = 0; column < table->column_count; column++)
        if (column_is_text(&table->columns[column]))
            order.columns[order.count++] = column;
    sort(table, &order);
}

void rows_open(struct row_reader *rows, const struct table *table)
{
    *rows = (struct row_reader){.table = table};
    spool_read(&table->spooled, 0, &rows->spooled);
}

const struct cell *rows_next(struct row_reader *rows)
{
    const struct table *table = rows->table;
    if (rows->count == table->row_count)
        return NULL;
    size_t row = rows->count++;
    if (!table->is_sequence)
        return table->cells.items + row * table->column_count;
    struct span bytes = input_take(&rows->spooled, table->column_count * sizeof *rows->row);
    memcpy(rows->row, bytes.data, bytes.size);
    return rows->spooled.failure.kind == ERROR_NONE ? rows->row : NULL;
}

bool rows_close(struct row_reader *rows, struct error *error)
{
    bool ok = error_forward(error, &rows->spooled.failure);
    input_close(&rows->spooled);
    return ok;
}
