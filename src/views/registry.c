/* Lists the views, and runs one with the steps that all of them share. */
#include "base/text.h"
#include "views/summary.h"
#include "views/view.h"

static const struct view *const views[] = {
    &flat_view,     &edges_view,    &threads_view, &tree_view,     &callers_view,  &peek_view,
    &lines_view,    &annotate_view, &classes_view, &packages_view, &modules_view,  &tiers_view,
    &timeline_view, &latency_view,  &calls_view,   &blocks_view,   &coverage_view, &tests_view,
    &states_view,   &startups_view, &jank_view,    &waits_view,    &binder_view,   &locks_view,
};

const struct view *view_at(size_t index)
{
    return index < COUNT_OF(views) ? views[index] : NULL;
}

const struct view *view_find(const char *name, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(views); i++)
        if (strcmp(views[i]->name, name) == 0)
            return views[i];
    struct text known = {0};
    for (size_t i = 0; i < COUNT_OF(views); i++)
        text_printf(&known, "%s%s", i ? ", " : "", views[i]->name);
    error_record(error, ERROR_USAGE, "there is no view '%s'; choose from %s", name,
                 text_string(&known));
    text_free(&known);
    return NULL;
}

static bool sort_rows(const struct view *view, struct table *table, const char *key,
                      struct error *error)
{
    if (table->is_sequence)
        return error_set(
            error, ERROR_USAGE,
            "the rows of the view %s are in an order of their own, and cannot be sorted",
            view->name);
    struct text known = {0};
    size_t found = SIZE_MAX;
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].audience == FOR_PEOPLE)
            continue;
        found = strcmp(table->columns[i].key, key) == 0 ? i : found;
        text_printf(&known, "%s%s", known.size ? ", " : "", table->columns[i].key);
    }
    if (found == SIZE_MAX)
        error_record(error, ERROR_USAGE, "the view %s cannot be sorted by '%s'; choose from %s",
                     view->name, key, text_string(&known));
    else
        table_sort(table, found);
    text_free(&known);
    return found != SIZE_MAX;
}

/* A listing gets no margins, since they would push its text out of sight. */
static void add_margins(const struct view *view, const struct view_request *request,
                        struct table *table)
{
    if (table->metric.accuracy == ACCURACY_EXACT || table->total == 0)
        return;
    uint64_t sample_count = table->metric.accuracy == ACCURACY_SAMPLED
                                ? table->total
                                : count_samples(request->profile).kept;
    if (sample_count > 0)
        table_add_margins(table, sample_count, view->is_listing ? FOR_PROGRAMS : FOR_ALL);
    else
        table_footnote(table, "These are estimates from an unknown number of samples.");
}

/* Tables for people say this in their last line, which TSV and JSON do not have. */
static void note_cut_rows(const struct view_request *request, const struct table *table)
{
    if (table->has_more_rows && request->options->has_default_bound)
        profile_note(request->profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "rows-cut",
                                   .advice = "--limit 0 writes all rows, and --function those of "
                                             "a few functions."},
                     "Only the %s rows that weigh most are written. Their costs are complete, but "
                     "lighter rows are left out.",
                     format_count(table->row_count).text);
}

bool view_run(const struct view *view, const struct view_request *request, struct table *table,
              struct error *error)
{
    const char *sort = view->sorts_itself ? NULL : request->options->sort;
    table_init(table, request->profile, request->metric);
    table->title = view->summary;
    if (!view->build(request, table, error) || (sort && !sort_rows(view, table, sort, error)))
        return false;
    add_margins(view, request, table);
    note_cut_rows(request, table);
    return table_check(table, error) && error_forward(error, &request->profile->failure);
}
