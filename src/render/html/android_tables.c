/* Runs the views `startups` and `jank` with their default options, and adds their tables to a page
 * as HTML. */
#include "render/html/android_tables.h"

#include "render/html/table.h"
#include "views/view.h"

unsigned android_tables_needs(void)
{
    return (startups_view.needs | jank_view.needs) & ~(unsigned)NEED_NO_STACKS;
}

static bool add_view(struct text *out, const struct view *view, struct profile *profile,
                     size_t max_bytes, struct error *error)
{
    static const struct view_options usual_options;
    static const struct load_options usual_load;
    const struct view_request request = {profile, 0, &usual_options, &usual_load};
    struct table table;
    /* A table counts time from the start of each recording, and the timeline from the first. */
    const struct html_table html = {.table = &table,
                                    .max_bytes = max_bytes,
                                    .folds_details = true,
                                    .links_times = profile->recordings.count == 1};
    bool ok = view_run(view, &request, &table, error) && html_add_table(out, &html, error);
    table_free(&table);
    return ok;
}

bool html_add_android_tables(struct text *out, struct profile *profile, size_t max_bytes,
                             struct error *error)
{
    bool has_startups = profile_has_intervals(profile, INTERVAL_STARTUP);
    bool has_frames = profile_has_intervals(profile, INTERVAL_FRAME) ||
                      profile_has_intervals(profile, INTERVAL_ACTUAL_FRAME);
    return (!has_startups || add_view(out, &startups_view, profile, max_bytes / 2, error)) &&
           (!has_frames || add_view(out, &jank_view, profile, max_bytes / 2, error));
}
