/* Writes the output of `info`, either as aligned labels and values or as JSON. The JSON adds
 * complete lists of what the text gives only in part. */
#include "render/summary.h"

#include "base/escape.h"
#include "base/json.h"
#include "render/json.h"
#include "render/notes.h"
#include "views/overview.h"
#include "views/summary.h"

enum { GUTTER = 2 };

static int widest_label(const struct table *table)
{
    size_t widest = 0;
    for (size_t row = 0; row < table->row_count; row++)
        widest = MAX_OF(widest, strlen(table->cells.items[row * table->column_count].text));
    return (int)widest;
}

bool render_summary_text(const struct rendering *rendering, struct error *error)
{
    struct text line = {0};
    struct row_reader rows;
    int width = widest_label(rendering->table) + GUTTER;
    rows_open(&rows, rendering->table);
    for (const struct cell *row; (row = rows_next(&rows));) {
        text_clear(&line);
        escape_printable(&line, row[0].text);
        text_printf(&line, "%*s", width - (int)strlen(row[0].text), "");
        escape_printable(&line, row[1].text);
        fprintf(rendering->stream, "%s\n", text_string(&line));
    }
    if (rendering->profile->notes.count > 0)
        fputc('\n', rendering->stream);
    render_notes(rendering->profile, rendering->options.terminal_width, rendering->stream);
    bool ok = rows_close(&rows, error) && (!line.failed || error_no_memory(error));
    text_free(&line);
    return ok;
}

/* Releases `container`, and returns NULL, if something could not be put into it. */
static json_t *checked(json_t *container, int status)
{
    if (status == 0)
        return container;
    json_decref(container);
    return NULL;
}

static json_t *json_of_optional(uint64_t number, bool is_known)
{
    return is_known ? json_of_count(number) : json_null();
}

static json_t *json_of_recording(const struct profile *profile, const struct recording *recording)
{
    bool has_time = profile->timeline.kind != TIMELINE_NONE;
    return json_pack(
        "{s:o, s:o, s:o, s:o, s:o, s:s, s:o, s:o, s:[]}", "input", json_of_text(recording->path),
        "format", json_of_text(recording->format), "count", json_of_count(recording->count),
        "start", json_of_optional(recording->start - profile_start(profile), has_time), "duration",
        json_of_optional(recording->end - recording->start, has_time), "unit",
        profile->timeline.unit, "unix_start_ns",
        json_of_optional(recording->unix_start_ns, recording->has_unix_time), "sample_interval_ns",
        json_of_optional(recording->sample_interval_ns, recording->sample_interval_ns > 0),
        "facts");
}

static json_t *json_of_recordings(const struct profile *profile)
{
    json_t *all = json_array();
    int status = 0;
    for (size_t i = 0; i < profile->recordings.count; i++)
        status |=
            json_array_append_new(all, json_of_recording(profile, &profile->recordings.items[i]));
    for (size_t i = 0; i < profile->facts.count; i++) {
        const struct fact *fact = &profile->facts.items[i];
        status |=
            json_array_append_new(json_object_get(json_array_get(all, fact->recording), "facts"),
                                  json_pack("{s:o, s:o}", "label", json_of_text(fact->label),
                                            "value", json_of_text(fact->value)));
    }
    return checked(all, status);
}

static json_t *json_of_metrics(const struct profile *profile)
{
    json_t *all = json_array();
    int status = 0;
    for (size_t i = 0; i < profile->metric_count; i++) {
        json_t *metric = json_of_metric(&profile->metrics[i]);
        status |= json_object_set_new(metric, "total", json_of_count(profile_total(profile, i)));
        status |= json_array_append_new(all, metric);
    }
    return checked(all, status);
}

static json_t *json_of_list(const struct rendering *rendering, tabulator *tabulate)
{
    struct table list;
    table_init_like(&list, rendering->table);
    tabulate(rendering->profile, &list);
    json_t *rows = list.failure.kind == ERROR_NONE ? json_of_rows(&list) : NULL;
    table_free(&list);
    return rows;
}

static json_t *json_of_samples(const struct rendering *rendering)
{
    if (profile_find_metric(rendering->profile, METRIC_SAMPLES) == NO_METRIC)
        return json_null();
    struct sample_count count = count_samples(rendering->profile);
    return json_pack("{s:o, s:o, s:b, s:o}", "kept", json_of_count(count.kept), "lost",
                     json_of_count(count.lost), "at_least", count.has_loss_of_unknown_size,
                     "causes", json_of_list(rendering, tabulate_losses));
}

bool render_summary_json(const struct rendering *rendering, struct error *error)
{
    json_t *extra = json_pack(
        "{s:o, s:o, s:o, s:o, s:o}", "recordings", json_of_recordings(rendering->profile),
        "metrics", json_of_metrics(rendering->profile), "samples", json_of_samples(rendering),
        "processes", json_of_list(rendering, tabulate_processes), "unnamed_modules",
        json_of_list(rendering, tabulate_unnamed_modules));
    return render_json_with(rendering, extra, error);
}
