#include "analysis/summary.h"

struct sample_count count_samples(const struct profile *profile)
{
    size_t samples = profile_find_metric(profile, METRIC_SAMPLES);
    struct sample_count count = {.kept =
                                     samples == NO_METRIC ? 0 : profile_total(profile, samples)};
    for (size_t i = 0; i < profile->notes.count; i++) {
        const struct note *note = &profile->notes.items[i];
        if (note->kind == NOTE_LOSS && note->counts_samples && note->count > 0)
            count.lost += note->count;
        else if (note->kind == NOTE_LOSS)
            count.has_loss_of_unknown_size = true;
    }
    return count;
}

static void add_line(struct table *table, const char *label, const char *value)
{
    table_add_row(table, (struct cell[]){text_cell(label), text_cell(value)});
}

static void add_recording(const struct profile *profile, uint32_t index, struct table *table)
{
    const struct recording *recording = &profile->recordings.items[index];
    add_line(table, "Input", table_printf(table, "%s (%s)", recording->path, recording->format));
    if (recording->end > recording->start)
        add_line(table, "Duration",
                 table_printf(
                     table, "%s",
                     spell_amount(recording->end - recording->start, profile->timeline.unit).text));
    for (size_t i = 0; i < profile->facts.count; i++)
        if (profile->facts.items[i].recording == index)
            add_line(table, profile->facts.items[i].label, profile->facts.items[i].value);
}

void summarize(const struct profile *profile, struct table *table)
{
    static const struct column columns[] = {{.key = "label"}, {.key = "value"}};
    table_add_columns(table, columns, COUNT_OF(columns));
    for (uint32_t i = 0; i < profile->recordings.count; i++)
        add_recording(profile, i, table);
    for (size_t i = 0; i < profile->metric_count; i++) {
        const struct metric *metric = &profile->metrics[i];
        add_line(table, i == 0 ? "Metrics" : "",
                 table_printf(table, "%s: %s", metric->name,
                              spell_number(profile_total(profile, i), metric->unit).text));
    }
}
