#include "analysis/views/view.h"
#include "base/text.h"

static const struct view *const views[] = {
    &flat_view,     &edges_view,    &threads_view, &tree_view,     &callers_view,  &peek_view,
    &lines_view,    &annotate_view, &classes_view, &packages_view, &modules_view,  &tiers_view,
    &timeline_view, &latency_view,  &calls_view,   &blocks_view,   &coverage_view, &tests_view,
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

bool view_run(const struct view *view, const struct view_request *request, struct table *table,
              struct error *error)
{
    table_init(table, request->profile, request->metric);
    table->title = view->summary;
    return view->build(request, table, error) && error_forward(error, &table->failure) &&
           error_forward(error, &request->profile->failure);
}
