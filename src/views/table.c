/* Stores, sorts and reads back the rows of a table. Rows that can be sorted are cells in memory,
 * and those of a sequence are spooled as varints. Margins of error are computed as the rows are
 * read. */
#include "views/table.h"

#include <inttypes.h>

#include "aggregate/margin.h"
#include "base/cursor.h"
#include "base/text.h"

/* A spooled row is varints: a bit for each cell that is set and another for each that is inlined,
 * and then the bits of the cells that are set. */
enum { ROW_MAX_BYTES = (1 + TABLE_MAX_COLUMNS) * VARINT_MAX_BYTES };

static bool check(struct table *table, bool is_allocated)
{
    return is_allocated || error_no_memory(&table->failure);
}

void table_init(struct table *table, const struct profile *profile, size_t metric)
{
    *table = (struct table){
        .title = "", .metric = profile->metrics[metric], .total = profile_total(profile, metric)};
}

void table_init_like(struct table *table, const struct table *other)
{
    *table = (struct table){.title = "", .metric = other->metric, .total = other->total};
}

static void free_rows(struct table *table)
{
    ARRAY_FREE(&table->footnotes);
    ARRAY_FREE(&table->cells);
    spool_free(&table->spooled);
    interner_free(&table->strings);
}

void table_free(struct table *table)
{
    for (size_t i = 0; i < table->details.count; i++) {
        free_rows(table->details.items[i]);
        free(table->details.items[i]);
    }
    ARRAY_FREE(&table->details);
    free_rows(table);
}

struct table *table_add_detail(struct table *table, const char *key)
{
    struct table *detail = malloc(sizeof *detail);
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
    if (!check(table, detail && ARRAY_PUSH(&table->details, detail))) {
        free(detail);
        return NULL;
    }
    *detail = (struct table){.title = "", .metric = table->metric, .key = key};
    return detail;
}

bool table_check(const struct table *table, struct error *error)
{
    bool ok = error_forward(error, &table->failure);
    for (size_t i = 0; ok && i < table->details.count; i++)
        ok = error_forward(error, &table->details.items[i]->failure);
    return ok;
}

const char *table_add_amount(struct table *table, const char *amounts, const char *name,
                             uint64_t amount)
{
    amounts = amounts ? amounts : "";
    return table_printf(table, "%s%s%s=%" PRIu64, amounts, *amounts ? ";" : "", name, amount);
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
        {.key = "function", .type = COLUMN_FUNCTION, .tells_inlining = true},
        {.key = "signature", .type = COLUMN_SIGNATURE},
        {.key = "module", .type = COLUMN_PATH, .is_optional = true},
    };
    table_add_columns(table, columns, COUNT_OF(columns));
}

struct cell *function_cells(struct cell *cells, const struct profile *profile, function_id id)
{
    const struct function *function = function_at(profile, id);
    cells[0] = text_cell(function->name);
    cells[0].is_inlined = function->inlining == INLINED_ALWAYS;
    cells[1] = text_cell(function->signature);
    cells[2] = text_cell(module_at(profile, function->module)->path);
    return cells + 3;
}

void table_add_margins(struct table *table, uint64_t sample_count, enum audience audience)
{
    size_t stored_count = table->column_count;
    struct column margin = {
        .type = COLUMN_MARGIN,
        .audience = audience,
        .title = PLUS_MINUS,
        .legend = table_printf(table, PLUS_MINUS ": the share's margin of error, at 95%%, from %s.",
                               format_amount(sample_count, UNIT_SAMPLES).text)};
    for (margin.weight = 0; margin.weight < stored_count; margin.weight++) {
        if (table->columns[margin.weight].type == COLUMN_WEIGHT) {
            margin.key = table_printf(table, "%s_margin", table->columns[margin.weight].key);
            table_add_columns(table, &margin, 1);
        }
    }
    const struct column few = {
        .key = "few_samples",
        .type = COLUMN_FLAG,
        .audience = audience,
        .title = "few",
        .legend = table_printf(table, "few: fewer than %d samples, which is too few to trust.",
                               ENOUGH_SAMPLES)};
    if (table->column_count > stored_count)
        table_add_columns(table, &few, 1);
    table->margin_column_count = table->column_count - stored_count;
    table->sample_count = sample_count;
}

size_t table_find_column(const struct table *table, const char *key)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (strcmp(table->columns[i].key, key) == 0)
            return i;
    return SIZE_MAX;
}

static void spool_row(struct table *table, const struct cell *cells)
{
    uint8_t *out = spool_reserve(&table->spooled, ROW_MAX_BYTES, &table->failure);
    if (!out)
        return;
    uint64_t present = 0;
    for (size_t i = 0; i < table->column_count; i++)
        present |= (cells[i].is_set | (uint64_t)cells[i].is_inlined << TABLE_MAX_COLUMNS) << i;
    out = store_varint(out, present);
    for (size_t i = 0; i < table->column_count; i++)
        if (cells[i].is_set)
            out = store_varint(out, cells[i].number);
    spool_commit(&table->spooled, out);
    table->row_count++;
}

void table_add_row(struct table *table, const struct cell *cells)
{
    size_t bytes = table->column_count * sizeof *cells;
    for (size_t i = 0; i < table->column_count; i++)
        table->has_inlined |= cells[i].is_inlined && table->columns[i].tells_inlining;
    if (table->is_sequence) {
        spool_row(table, cells);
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

void table_footnote(struct table *table, const char *sentence)
{
    check(table, ARRAY_PUSH(&table->footnotes, sentence));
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
    if (column->type == COLUMN_LINE)
        return COMPARE(a.number, b.number);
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
    size_t width = table_stored_column_count(table);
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

void table_sort_by(struct table *table, const size_t *columns, size_t count)
{
    struct sort_order order = {.table = table};
    for (; order.count < count; order.count++)
        order.columns[order.count] = columns[order.count];
    for (size_t i = 0; i < table->column_count && order.count < TABLE_MAX_COLUMNS; i++)
        if (column_is_text(&table->columns[i]) || table->columns[i].type == COLUMN_LINE)
            order.columns[order.count++] = i;
    sort(table, &order);
}

void table_sort_by_text(struct table *table)
{
    table_sort_by(table, NULL, 0);
}

void rows_open(struct row_reader *rows, const struct table *table)
{
    *rows = (struct row_reader){.table = table};
    spool_read(&table->spooled, 0, &rows->spooled);
}

static void unspool_row(struct row_reader *rows)
{
    struct span ahead = input_peek(&rows->spooled, ROW_MAX_BYTES);
    struct cursor in = cursor_over(ahead);
    uint64_t present = cursor_varint(&in);
    for (size_t i = 0; i < table_stored_column_count(rows->table); i++) {
        rows->row[i] = present >> i & 1 ? number_cell(cursor_varint(&in)) : (struct cell){0};
        rows->row[i].is_inlined = present >> TABLE_MAX_COLUMNS >> i & 1;
    }
    input_consume(&rows->spooled, ahead.size - cursor_left(&in));
}

/* A row has few samples if even its largest weight has. */
static void work_out_margins(const struct table *table, struct cell *row)
{
    size_t last = table->column_count - 1;
    double total = (double)MAX_OF(table->total, 1);
    double largest_share = -1;
    for (size_t i = table_stored_column_count(table); i < last; i++) {
        struct cell weight = row[table->columns[i].weight];
        row[i] = (struct cell){0};
        if (weight.is_set) {
            double share = (double)weight.number / total;
            row[i] = real_cell(total * margin_of_share(share, table->sample_count));
            largest_share = MAX_OF(largest_share, share);
        }
    }
    row[last] = optional_cell(share_has_few_samples(largest_share, table->sample_count),
                              largest_share >= 0);
}

const struct cell *rows_next(struct row_reader *rows)
{
    const struct table *table = rows->table;
    size_t width = table_stored_column_count(table);
    if (rows->count == table->row_count)
        return NULL;
    const struct cell *stored =
        table->is_sequence ? NULL : table->cells.items + rows->count * width;
    rows->count++;
    if (stored && table->margin_column_count == 0)
        return stored;
    if (stored)
        memcpy(rows->row, stored, width * sizeof *stored);
    else
        unspool_row(rows);
    if (table->margin_column_count > 0)
        work_out_margins(table, rows->row);
    return rows->spooled.failure.kind == ERROR_NONE ? rows->row : NULL;
}

bool rows_close(struct row_reader *rows, struct error *error)
{
    bool ok = error_forward(error, &rows->spooled.failure);
    input_close(&rows->spooled);
    return ok;
}
