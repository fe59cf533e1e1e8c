/* Words the lines of a profile's summary: its inputs, metrics, samples, processes and unnamed
 * modules. Long lists are cut short, so that the summary fits on a screen. */
#include "views/summary.h"

#include <inttypes.h>
#include <time.h>

#include "base/text.h"
#include "base/time_units.h"
#include "views/overview.h"

/* These limits keep the summary within a screen. */
enum {
    MAX_RECORDINGS_IN_FULL = 2,
    MAX_RECORDINGS = 6,
    MAX_PROCESSES = 5,
    MAX_MODULES = 4,
    MAX_DIAGNOSIS_LINES = 5,
};

void tabulate_losses(const struct profile *profile, struct table *table)
{
    static const struct column columns[] = {
        [LOSS_CODE] = {.key = "code"},
        [LOSS_SAMPLES] = {.key = "samples", .type = COLUMN_COUNT},
        [LOSS_IS_AT_LEAST] = {.key = "at_least", .type = COLUMN_FLAG},
    };
    struct interner codes = {0};
    ARRAY(struct sample_count) sums = {0};
    table_add_columns(table, columns, COUNT_OF(columns));
    for (size_t i = 0; i < profile->notes.count; i++) {
        const struct note *note = &profile->notes.items[i];
        if (note->kind != NOTE_LOSS)
            continue;
        uint32_t number = interner_add(&codes, span_of(note->code));
        if (number != 0 && ARRAY_EXTEND(&sums, number))
            sample_count_add_loss(&sums.items[number - 1], note);
        else
            error_no_memory(&table->failure);
    }
    for (uint32_t i = 0; i < sums.count; i++)
        table_add_row(
            table,
            (struct cell[]){text_cell(table_printf(table, "%s", interner_get(&codes, i + 1).data)),
                            number_cell(sums.items[i].lost),
                            number_cell(sums.items[i].has_loss_of_unknown_size)});
    table_sort(table, LOSS_SAMPLES);
    interner_free(&codes);
    ARRAY_FREE(&sums);
}

struct summary {
    const struct profile *profile;
    struct table *table;

    const char *label; /* of the next line */
    struct text line;
};

static void end_line(struct summary *summary)
{
    const char *value = table_printf(summary->table, "%s", text_string(&summary->line));
    table_add_row(summary->table, (struct cell[]){text_cell(summary->label), text_cell(value)});
    summary->label = "";
    text_clear(&summary->line);
}

static void add_rest(struct summary *summary, uint64_t count, uint64_t shown)
{
    if (count <= shown)
        return;
    text_printf(&summary->line, "and %s more", format_count(count - shown).text);
    end_line(summary);
}

static void append_period(struct summary *summary, const struct recording *recording)
{
    text_add(
        &summary->line,
        format_amount(recording->end - recording->start, summary->profile->timeline.unit).text);
    time_t seconds = (time_t)(recording->unix_start_ns / NS_PER_SECOND);
    struct tm fields;
    char date[64];
    if (recording->has_unix_time && gmtime_r(&seconds, &fields) &&
        strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S", &fields) > 0)
        text_printf(&summary->line, ", from %s UTC", date);
}

static void append_input(struct summary *summary, size_t index)
{
    const struct recording *all = summary->profile->recordings.items;
    size_t first = index;
    size_t end = index + 1;
    while (first > 0 && all[first - 1].path == all[index].path)
        first--;
    while (end < summary->profile->recordings.count && all[end].path == all[index].path)
        end++;
    text_printf(&summary->line, "%s (%s)", all[index].path, all[index].format);
    if (end - first > 1)
        text_printf(&summary->line, ", session %zu of %zu", index - first + 1, end - first);
    if (all[index].count > 1)
        text_printf(&summary->line, " and %s", format_amount(all[index].count - 1, "others").text);
}

static void add_recording(struct summary *summary, uint32_t index)
{
    const struct profile *profile = summary->profile;
    const struct recording *recording = &profile->recordings.items[index];
    summary->label = "Input";
    append_input(summary, index);
    end_line(summary);
    if (recording->end > recording->start) {
        summary->label = "Duration";
        append_period(summary, recording);
        end_line(summary);
    }
    bool tells_rate = false;
    for (size_t i = 0; i < profile->facts.count; i++) {
        if (profile->facts.items[i].recording != index)
            continue;
        summary->label = profile->facts.items[i].label;
        tells_rate |= strcmp(summary->label, "Rate") == 0;
        text_add(&summary->line, profile->facts.items[i].value);
        end_line(summary);
    }
    if (!tells_rate && recording->sample_interval_ns > 0) {
        summary->label = "Rate";
        text_printf(&summary->line, "a sample every %s",
                    format_duration(recording->sample_interval_ns).text);
        end_line(summary);
    }
}

static void add_recordings(struct summary *summary)
{
    const struct profile *profile = summary->profile;
    size_t count = profile->recordings.count;
    summary->label = "Inputs";
    for (uint32_t i = 0; i < MIN_OF(count, (size_t)MAX_RECORDINGS); i++) {
        const struct recording *recording = &profile->recordings.items[i];
        if (count <= MAX_RECORDINGS_IN_FULL) {
            add_recording(summary, i);
            continue;
        }
        append_input(summary, i);
        if (recording->end > recording->start) {
            text_add(&summary->line, ": ");
            append_period(summary, recording);
        }
        end_line(summary);
    }
    add_rest(summary, count, MAX_RECORDINGS);
    if (count > 1 && profile_end(profile) - profile_start(profile) >= count) {
        summary->label = "In all";
        text_add(&summary->line, format_amount(profile_end(profile) - profile_start(profile),
                                               profile->timeline.unit)
                                     .text);
        end_line(summary);
    }
}

static void add_metrics(struct summary *summary)
{
    const struct profile *profile = summary->profile;
    summary->label = "Metrics";
    for (size_t i = 0; i < profile->metric_count; i++) {
        const struct metric *metric = &profile->metrics[i];
        bool is_shown = metric->name == summary->table->metric.name;
        uint64_t total = is_shown ? summary->table->total : profile_total(profile, i);
        text_printf(&summary->line, "%s%s %s%s", i > 0 ? "; " : "", metric->name,
                    format_number(total, metric->unit).text,
                    metric->accuracy == ACCURACY_ESTIMATED ? " (estimated)" : "");
    }
    end_line(summary);
}

static void add_cause(struct summary *summary, const struct cell *row)
{
    uint64_t lost = row[LOSS_SAMPLES].number;
    text_printf(&summary->line, "%s%s to %s",
                lost > 0 && row[LOSS_IS_AT_LEAST].number ? "over " : "",
                lost > 0 ? format_count(lost).text : "an unknown number", row[LOSS_CODE].text);
    end_line(summary);
}

static void add_process(struct summary *summary, const struct cell *row)
{
    const char *name = row[PROCESS_NAME].text;
    text_printf(&summary->line, "%5.1f%%  %s",
                percent_of(row[PROCESS_SELF].number, summary->table->total),
                *name ? name : "(no name)");
    if (row[PROCESS_PID].is_set)
        text_printf(&summary->line, ", pid %" PRIu64, row[PROCESS_PID].number);
    text_printf(&summary->line, ", %s", format_amount(row[PROCESS_THREADS].number, "threads").text);
    if (row[PROCESS_LOST].number > 0)
        text_printf(&summary->line, ", %s lost",
                    format_amount(row[PROCESS_LOST].number, UNIT_SAMPLES).text);
    end_line(summary);
}

static void add_module(struct summary *summary, const struct cell *row)
{
    /* Every stack of a recorded program has start-up code, which is usually stripped. */
    bool is_recorded = strcmp(summary->profile->timeline.unit, UNIT_INSTRUCTIONS) == 0;
    const char *build_id = row[UNNAMED_BUILD_ID].text;
    struct span diagnosis = span_of(row[UNNAMED_DIAGNOSIS].text);
    text_printf(
        &summary->line, "%5.1f%%  %s%s%s",
        percent_of(row[is_recorded ? UNNAMED_SELF : UNNAMED_TOTAL].number, summary->table->total),
        row[UNNAMED_MODULE].text, *build_id ? ", build id " : "", build_id);
    end_line(summary);
    if (span_starts_with(diagnosis, "build id wanted"))
        span_take_field(&diagnosis, '\n');
    for (int count = 1; count <= MAX_DIAGNOSIS_LINES && diagnosis.size > 0; count++) {
        struct span reason = span_take_field(&diagnosis, '\n');
        text_printf(&summary->line, "        %.*s%s", SPAN_ARGS(reason),
                    count == MAX_DIAGNOSIS_LINES && diagnosis.size > 0 ? " (--format json has more)"
                                                                       : "");
        end_line(summary);
    }
}

/* Adds lines for the first rows of another table. */
static void add_list(struct summary *summary, const char *label, tabulator *tabulate,
                     void (*add_row)(struct summary *, const struct cell *), size_t limit)
{
    struct table list;
    struct row_reader rows;
    table_init_like(&list, summary->table);
    tabulate(summary->profile, &list);
    summary->label = label;
    rows_open(&rows, &list);
    for (const struct cell *row; rows.count < limit && (row = rows_next(&rows));)
        add_row(summary, row);
    add_rest(summary, list.row_count, limit);
    rows_close(&rows, &summary->table->failure);
    error_forward(&summary->table->failure, &list.failure);
    table_free(&list);
}

static void add_samples(struct summary *summary)
{
    struct sample_count count = count_samples(summary->profile);
    summary->label = "Samples";
    bool is_part = count.narrowed > 0 && count.lost > 0;
    text_printf(&summary->line, "%s kept%s ", format_count(count.kept).text,
                is_part ? " in the chosen part;" : ",");
    if (is_part)
        text_printf(&summary->line, "%s%s lost in the whole input",
                    count.has_loss_of_unknown_size ? "over " : "", format_count(count.lost).text);
    else if (count.lost > 0)
        text_printf(&summary->line, "%s%s lost (%.1f%%%s)",
                    count.has_loss_of_unknown_size ? "over " : "", format_count(count.lost).text,
                    percent_of(count.lost, samples_taken(&count)),
                    count.has_loss_of_unknown_size ? " or more" : "");
    else
        text_add(&summary->line, count.has_loss_of_unknown_size ? "some lost" : "none lost");
    end_line(summary);
    add_list(summary, "Lost", tabulate_losses, add_cause, SIZE_MAX);
}

void summarize(const struct profile *profile, struct table *table)
{
    static const struct column columns[] = {{.key = "label"}, {.key = "value"}};
    struct summary summary = {.profile = profile, .table = table};
    table_add_columns(table, columns, COUNT_OF(columns));
    add_recordings(&summary);
    add_metrics(&summary);
    if (profile_find_metric(profile, METRIC_SAMPLES) != NO_METRIC)
        add_samples(&summary);
    add_list(&summary, "Processes", tabulate_processes, add_process, MAX_PROCESSES);
    add_list(&summary, "No names", tabulate_unnamed_modules, add_module, MAX_MODULES);
    if (summary.line.failed)
        error_no_memory(&table->failure);
    text_free(&summary.line);
}
