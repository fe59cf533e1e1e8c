/* Writes a table and the profile's notes as JSON. Jansson encodes one row at a time, and the
 * enclosing object is written by hand, because a table can be larger than memory. */
#include "render/json.h"

#include <math.h>

#include "base/json.h"
#include "base/text.h"

enum { DUMP_FLAGS = JSON_ENCODE_ANY | JSON_REAL_PRECISION(6) };

json_t *json_of_metric(const struct metric *metric)
{
    static const char *const accuracies[] = {[ACCURACY_EXACT] = "exact",
                                             [ACCURACY_SAMPLED] = "sampled",
                                             [ACCURACY_ESTIMATED] = "estimated"};
    return json_pack("{s:o, s:o, s:s}", "name", json_of_text(metric->name), "unit",
                     json_of_text(metric->unit), "accuracy", accuracies[metric->accuracy]);
}

static json_t *json_of_time(const struct profile *profile, const struct note *note, uint64_t time)
{
    return note->has_time ? json_of_count(time - MIN_OF(time, profile_start(profile)))
                          : json_null();
}

static json_t *json_of_note(const struct profile *profile, const struct note *note)
{
    return json_pack("{s:s, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "kind", note_kind_name(note->kind),
                     "code", json_of_text(note->code), "count",
                     note->count ? json_of_count(note->count) : json_null(), "message",
                     json_of_text(note->message), "advice", json_of_text(note->advice), "start",
                     json_of_time(profile, note, note->start), "end",
                     json_of_time(profile, note, note->end), "input", json_of_text(note->source));
}

/* Releases `array` and returns NULL if `item` cannot be added. */
static json_t *append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

json_t *json_of_notes(const struct profile *profile)
{
    json_t *notes = json_array();
    for (size_t i = 0; notes && i < profile->notes.count; i++)
        notes = append(notes, json_of_note(profile, &profile->notes.items[i]));
    return notes;
}

static json_t *json_of_amounts(const char *amounts)
{
    json_t *object = json_object();
    for (struct span rest = span_of(amounts); object && rest.size > 0;) {
        struct span number = span_take_field(&rest, ';');
        struct span name = span_take_field(&number, '=');
        uint64_t amount;
        if (span_to_decimal(number, &amount))
            json_object_setn_new(object, name.data, name.size, json_of_count(amount));
    }
    return object;
}

static json_t *json_of_cell(const struct column *column, struct cell cell)
{
    if (!cell.is_set || (column_is_real(column) && !isfinite(cell.real)))
        return json_null();
    if (column_is_text(column))
        return column->holds_amounts ? json_of_amounts(cell.text) : json_of_text(cell.text);
    if (column->type == COLUMN_FLAG)
        return json_boolean(cell.number);
    if (column->type == COLUMN_SIGNED)
        return json_integer((int64_t)cell.number);
    if (column->type == COLUMN_CHANGE)
        return json_integer(llround(cell.real));
    if (column->type == COLUMN_MARGIN)
        return json_integer(llround(ceil(cell.real)));
    return column_is_real(column) ? json_real(cell.real) : json_of_count(cell.number);
}

static json_t *json_of_row(const struct table *table, const struct cell *row)
{
    json_t *object = json_object();
    for (size_t i = 0; object && i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        if (column->audience == FOR_PEOPLE)
            continue;
        if (json_object_set_new_nocheck(object, column->key, json_of_cell(column, row[i])) != 0 ||
            (column->tells_inlining &&
             json_object_set_new_nocheck(object, "inlined", json_boolean(row[i].is_inlined)) !=
                 0)) {
            json_decref(object);
            object = NULL;
        }
    }
    return object;
}

json_t *json_of_rows(const struct table *table)
{
    json_t *array = json_array();
    struct row_reader rows;
    struct error error = {0};
    const struct cell *row;
    rows_open(&rows, table);
    while (array && (row = rows_next(&rows)))
        array = append(array, json_of_row(table, row));
    return rows_close(&rows, &error) ? array : append(array, NULL);
}

static int collect(const char *bytes, size_t size, void *text)
{
    text_append(text, (struct span){bytes, size});
    return 0;
}

/* Writes `before` and then `value`, which it releases. The stream's own errors are found later.
 * Jansson gives its output a token at a time, which is slow to write that way. */
static bool put(FILE *stream, const char *before, json_t *value)
{
    struct text text = {0};
    text_add(&text, before);
    bool ok = value && json_dump_callback(value, collect, &text, DUMP_FLAGS) == 0 && !text.failed;
    fputs(text_string(&text), stream);
    text_free(&text);
    json_decref(value);
    return ok;
}

/* Row by row, since a table can be larger than memory. */
static bool put_rows(const struct rendering *rendering, struct error *error)
{
    struct row_reader rows;
    const struct cell *row;
    bool ok = true;
    fputs(",\n \"rows\": [", rendering->stream);
    rows_open(&rows, rendering->table);
    while (ok && rows.count < rendered_row_count(rendering) && (row = rows_next(&rows)))
        ok = put(rendering->stream, rows.count > 1 ? ",\n  " : "\n  ",
                 json_of_row(rendering->table, row));
    fputs("]", rendering->stream);
    return rows_close(&rows, error) && ok;
}

bool render_json_with(const struct rendering *rendering, json_t *extra, struct error *error)
{
    FILE *stream = rendering->stream;
    bool ok = extra && put(stream, "{\"metric\": ", json_of_metric(&rendering->table->metric)) &&
              put(stream, ",\n \"total\": ", json_of_count(rendering->table->total));
    if (ok && rendering->table->sample_count > 0)
        ok = put(stream, ",\n \"sample_count\": ", json_of_count(rendering->table->sample_count));
    for (void *at = json_object_iter(extra); ok && at; at = json_object_iter_next(extra, at))
        ok = put(stream, ",\n ", json_string(json_object_iter_key(at))) &&
             put(stream, ": ", json_incref(json_object_iter_value(at)));
    json_decref(extra);
    ok = ok && put_rows(rendering, error) &&
         put(stream, ",\n \"notes\": ", json_of_notes(rendering->profile));
    fputs("}\n", stream);
    return ok || error_no_memory(error);
}

/* Details that share a key are one list. */
static json_t *json_of_details(const struct table *table)
{
    json_t *object = json_object();
    for (size_t i = 0; object && i < table->details.count; i++) {
        const struct table *detail = table->details.items[i];
        if (!detail->key)
            continue;
        json_t *rows = json_of_rows(detail);
        json_t *earlier = json_object_get(object, detail->key);
        if ((earlier ? json_array_extend(earlier, rows)
                     : json_object_set(object, detail->key, rows)) != 0) {
            json_decref(object);
            object = NULL;
        }
        json_decref(rows);
    }
    return object;
}

bool render_json(const struct rendering *rendering, struct error *error)
{
    return render_json_with(rendering, json_of_details(rendering->table), error);
}
