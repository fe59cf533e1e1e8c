/* What a view produces: typed columns and rows, with nothing about how they will look.
 * Like a profile, it records running out of memory in `failure` and carries on harmlessly. */
#ifndef VIEWS_TABLE_H
#define VIEWS_TABLE_H

#include "base/spool.h"
#include "model/profile.h"

enum { TABLE_MAX_COLUMNS = 24 };

enum column_type {
    /* Cells of text. */
    COLUMN_TEXT,
    COLUMN_FUNCTION,  /* may be shortened for people */
    COLUMN_SIGNATURE, /* of the function in the column before, and shown with it */
    COLUMN_PATH,      /* people see its base name */
    /* Cells of whole numbers. */
    COLUMN_ID,
    COLUMN_ADDRESS, /* people see it in hex */
    COLUMN_COUNT,
    COLUMN_SIGNED,  /* a count that may be negative, for programs only */
    COLUMN_AMOUNT,  /* in the column's unit */
    COLUMN_INSTANT, /* a time from the start, in the column's unit */
    COLUMN_WEIGHT,  /* an amount of the table's metric; people also see its share of the total */
    COLUMN_DEPTH,   /* people see the row's last function indented by it */
    COLUMN_LINE,    /* in the file of the column before, and shown with it */
    COLUMN_GROUP,   /* people see a gap between rows where it changes */
    /* Cells of real numbers. */
    COLUMN_CHANGE,  /* a whole amount with a sign */
    COLUMN_MARGIN,  /* a weight's margin of error: a share for people, rounded up for programs */
    COLUMN_PERCENT, /* from 0 to 100 */
    COLUMN_RATIO,
    /* Cells of 0 or 1. People see the column's title where it is 1. */
    COLUMN_FLAG,
};

enum audience { FOR_ALL, FOR_PROGRAMS, FOR_PEOPLE };

struct column {
    const char *key; /* in TSV and JSON; it never changes */
    enum column_type type;
    enum audience audience;
    const char *title;   /* for people; NULL for the key */
    const char *unit;    /* NULL for that of the table's metric */
    const char *legend;  /* a short sentence for people, under the table if the column is shown */
    bool is_optional;    /* a narrow terminal may leave it out */
    bool tells_inlining; /* programs get its cells' `is_inlined` as the key `inlined` */
    /* Its text is made by table_add_amount(), and JSON has an object in its place. */
    bool holds_amounts;
    bool is_prose; /* the last column, which a terminal wraps, since all of it matters */
    size_t weight; /* for a margin, the column that it belongs to */
};

/* {0} is null. Text is borrowed: from the profile, from static storage, or from table_printf(). */
struct cell {
    union {
        const char *text;
        uint64_t number;
        double real;
    };
    bool is_set;
    bool is_inlined; /* in a column of functions: all the frames behind this row are inlined */
};

struct table {
    struct error failure;
    const char *title;
    struct metric metric;
    uint64_t total;
    struct column columns[TABLE_MAX_COLUMNS];
    size_t column_count, row_count;
    /* The rows have a fixed order, as in a tree, and may be very many. They are spooled and cannot
     * be sorted. Set this before the first row. */
    bool is_sequence;
    bool has_inlined;           /* some cell has `is_inlined` set */
    bool has_more_rows;         /* the view stopped at the row limit */
    string_list footnotes;      /* sentences for people, to follow the rows */
    uint64_t sample_count;      /* behind `total`; 0 unless the table has margins */
    size_t margin_column_count; /* the last columns, whose cells are worked out as rows are read */

    /* Further tables, which text and Markdown show after this one. */
    ARRAY(struct table *) details;
    const char *key;  /* of a detail: JSON has its rows under this key, unless it is NULL */
    bool comes_first; /* of a detail: it is shown before the table that owns it */

    ARRAY(struct cell) cells;
    struct spool spooled;
    struct interner strings;
};

/* A table with no columns yet, measured in one of the profile's metrics. */
void table_init(struct table *table, const struct profile *profile, size_t metric);
/* Like table_init(), in the metric of another table of the same profile. */
void table_init_like(struct table *table, const struct table *other);
void table_free(struct table *table);

void table_add_columns(struct table *table, const struct column *columns, size_t count);
/* Three columns: `function`, `signature` and `module`. */
void table_add_function_columns(struct table *table);
/* After the last row of a sampled table: adds a margin for each weight, and `few_samples`. */
void table_add_margins(struct table *table, uint64_t sample_count, enum audience audience);
/* The index of the column with that key, or SIZE_MAX. */
size_t table_find_column(const struct table *table, const char *key);

/* One cell for each column. */
void table_add_row(struct table *table, const struct cell *cells);
/* A string that lives as long as the table. */
const char *table_printf(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);
void table_footnote(struct table *table, const char *sentence);
/* Returns `amounts`, which may be NULL, with one more: "binder=120;io=35". */
const char *table_add_amount(struct table *table, const char *amounts, const char *name,
                             uint64_t amount);

/* A table in the same metric, with no total or columns yet. `table` owns it. NULL when memory runs
 * out. */
struct table *table_add_detail(struct table *table, const char *key);
/* False, with the error set, if the table or a detail has failed. */
bool table_check(const struct table *table, struct error *error);

/* Sorts by that column: text and lines ascending, numbers descending, null last. It is stable. */
void table_sort(struct table *table, size_t column);
/* Sorts by all columns of text, from the left: a deterministic base for table_sort(). */
void table_sort_by_text(struct table *table);
/* Sorts by those columns in turn, and breaks ties by all columns of text and lines. */
void table_sort_by(struct table *table, const size_t *columns, size_t count);

static inline size_t table_stored_column_count(const struct table *table)
{
    return table->column_count - table->margin_column_count;
}

static inline bool column_is_text(const struct column *column)
{
    return column->type <= COLUMN_PATH;
}

static inline bool column_is_real(const struct column *column)
{
    return column->type >= COLUMN_CHANGE && column->type <= COLUMN_RATIO;
}

static inline struct cell text_cell(const char *text)
{
    return (struct cell){.text = text, .is_set = text != NULL};
}

static inline struct cell number_cell(uint64_t number)
{
    return (struct cell){.number = number, .is_set = true};
}

static inline struct cell signed_cell(int64_t number)
{
    return number_cell((uint64_t)number);
}

/* Null unless `is_known`. */
static inline struct cell optional_cell(uint64_t number, bool is_known)
{
    return (struct cell){.number = number, .is_set = is_known};
}

/* Null for NO_TASK_ID. */
static inline struct cell task_id_cell(int64_t id)
{
    return optional_cell((uint64_t)id, id >= 0);
}

static inline struct cell real_cell(double real)
{
    return (struct cell){.real = real, .is_set = true};
}

/* Fills the three cells of table_add_function_columns(), and returns the cell after them. */
struct cell *function_cells(struct cell *cells, const struct profile *profile, function_id id);

/* Goes through a table's rows. */
struct row_reader {
    const struct table *table;
    size_t count; /* of rows read */
    struct input spooled;
    struct cell row[TABLE_MAX_COLUMNS];
};

void rows_open(struct row_reader *rows, const struct table *table);
/* NULL after the last row. */
const struct cell *rows_next(struct row_reader *rows);
bool rows_close(struct row_reader *rows, struct error *error);

#endif
