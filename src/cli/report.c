/* tracemill report: prints one view as a table, or writes the HTML page. */
#include "cli/command.h"
#include "cli/output_defaults.h"
#include "cli/subcommands.h"
#include "cli/title.h"
#include "render/html/page.h"
#include "views/config_advice.h"
#include "views/view.h"

struct report_options {
    const char *view, *path;
    int format;
    struct view_options view_options;
};

#define FIELD(name) offsetof(struct report_options, name)

static const struct option_spec specs[] = {
    {"view", 0, OPTION_TEXT, FIELD(view), "NAME", "one of the views below (flat)"},
    {"format", 0, OPTION_CHOICE, FIELD(format), "text|tsv|csv|json|markdown|html",
     "by default FILE's extension decides, else text"},
    {"output", 'o', OPTION_TEXT, FIELD(path), "FILE", "write here, and not to standard output"},
    {"sort", 0, OPTION_TEXT, FIELD(view_options.sort), "COLUMN",
     "sort by this column, such as total or calls"},
    {"limit", 'n', OPTION_COUNT, FIELD(view_options.row_limit), "ROWS",
     "0 is all; see tracemill-report(1) for defaults"},
    {"function", 0, OPTION_PATTERN, FIELD(view_options.function), "PATTERN",
     "which functions to list, peek at or annotate"},
    {"source-dir", 0, OPTION_LIST, FIELD(view_options.source_directories), "DIR",
     "annotate: where source files are (repeats)"},
    {"bucket", 0, OPTION_QUANTITY, FIELD(view_options.bucket), "TIME",
     "timeline: the length of a row"},
    {"by-task", 0, OPTION_FLAG, FIELD(view_options.by_task), NULL,
     "latency: list where the other time went"},
    {"by-method", 0, OPTION_FLAG, FIELD(view_options.by_method), NULL,
     "binder: give each method a row"},
    {0},
};

static void print_views(void)
{
    puts("\nViews:");
    for (size_t i = 0; view_at(i); i++)
        printf("  %-10s %s\n", view_at(i)->name, view_at(i)->summary);
}

static void choose_defaults(struct report_options *options, const struct view *view)
{
    if (options->format == UNCHOSEN_FORMAT)
        options->format = (int)format_of_path(options->path);
    bool is_for_people = format_is_for_people((enum table_format)options->format);
    struct view_options *chosen = &options->view_options;
    if (chosen->row_limit != UNCHOSEN_LIMIT)
        return;
    chosen->has_default_bound = !is_for_people && view->is_bounded;
    if (is_for_people && !view->is_listing)
        chosen->row_limit = MAX_OF(ROWS_FOR_PEOPLE, view->rows_for_people);
    else
        chosen->row_limit = chosen->has_default_bound ? ROWS_FOR_PROGRAMS : 0;
}

static bool takes_function_option(const struct view *view)
{
    static const struct view *const others[] = {&threads_view, &classes_view, &packages_view,
                                                &modules_view, &tiers_view,   &timeline_view,
                                                &tests_view};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (view == others[i])
            return false;
    return !(view->needs & NEED_NO_STACKS) || view == &binder_view || view == &locks_view;
}

/* An option that would change nothing is a mistake. */
static bool check_options(const struct report_options *options, const struct view *view,
                          const struct filters *filters, struct error *error)
{
    const struct view_options *given = &options->view_options;
    const struct {
        bool is_given;
        const char *name;
        const struct view *view;
    } particular[] = {
        {given->by_task, "--by-task", &latency_view},
        {given->by_method, "--by-method", &binder_view},
        {given->bucket.source != NULL, "--bucket", &timeline_view},
        {given->source_directories.count > 0, "--source-dir", &annotate_view},
    };
    for (size_t i = 0; i < COUNT_OF(particular); i++)
        if (particular[i].is_given && view != particular[i].view)
            return error_set(error, ERROR_USAGE, "%s is for --view %s", particular[i].name,
                             particular[i].view->name);
    if ((view->needs & NEED_NO_STACKS) && filters_are_given(filters))
        return error_set(
            error, ERROR_USAGE,
            "--view %s shows no stacks, so --focus, --ignore, --hide and --show do not "
            "apply; --during keeps the time of a slice",
            view->name);
    if (given->function.source && (!takes_function_option(view) || options->format == FORMAT_HTML))
        return error_set(error, ERROR_USAGE,
                         "--function does not choose the rows of this report; use --focus to keep "
                         "the stacks that hold a function");
    if (options->format == FORMAT_HTML && view != &flat_view)
        return error_set(error, ERROR_USAGE,
                         "the HTML page has views of its own; for --view %s, choose another format",
                         view->name);
    return true;
}

static bool choose_metric(struct command *command, const struct view *view,
                          struct view_request *request)
{
    if (view->needs & NEED_NO_STACKS)
        return true;
    if (command->metric &&
        !require_data_of_metric(command->metric, request->profile, &command->error))
        return false;
    request->metric = profile_wall_metric(request->profile);
    return (view->prefers_wall_time && !command->metric && request->metric != NO_METRIC) ||
           profile_choose_metric(request->profile, command->metric, &request->metric,
                                 &command->error);
}

static bool write_view(const struct view *view, const struct view_request *request,
                       const struct report_options *options, FILE *stream, struct error *error)
{
    struct table table;
    const struct rendering rendering = {&table,
                                        request->profile,
                                        {options->view_options.row_limit, terminal_width(stream)},
                                        stream};
    bool ok = view_run(view, request, &table, error) &&
              render_table((enum table_format)options->format, &rendering, error);
    table_free(&table);
    return ok;
}

static bool write_page(const struct view_request *request, FILE *stream, struct error *error)
{
    struct text filters = {0};
    name_filters(&filters, request->load);
    bool ok = (!filters.failed || error_no_memory(error)) &&
              render_page(request->profile, request->metric, text_string(&filters), stream, error);
    text_free(&filters);
    return ok;
}

static struct profile *report(struct command *command, struct report_options *options)
{
    struct error *error = &command->error;
    const struct view *view = view_find(options->view, error);
    if (!view)
        return NULL;
    command->table_path = options->format == UNCHOSEN_FORMAT ? options->path : NULL;
    choose_defaults(options, view);
    /* A view without stacks has a column for each metric that it knows. */
    if ((view->needs & NEED_NO_STACKS) && command->metric && !options->view_options.sort &&
        strcmp(command->metric, METRIC_WALL) != 0)
        options->view_options.sort = command->metric;
    struct output output;
    if (!check_options(options, view, &command->load.filters, error) ||
        !command_open_output(command, &command->inputs, options->path, &output))
        return NULL;
    bool is_page = options->format == FORMAT_HTML;
    command->load.leaves_choosing_to_view = view->chooses_rows;
    struct profile *profile =
        command_load(command, &command->inputs, is_page ? page_needs() : view->needs);
    struct view_request request = {profile, 0, &options->view_options, &command->load};
    bool ok = profile && choose_metric(command, view, &request) &&
              (is_page ? write_page(&request, output.stream, error)
                       : write_view(view, &request, options, output.stream, error));
    command_close_output(command, &output, ok);
    return profile;
}

int command_report(int argc, char **argv)
{
    struct report_options options = {
        .view = "flat", .format = UNCHOSEN_FORMAT, .view_options.row_limit = UNCHOSEN_LIMIT};
    struct command command = {.load.idle = IDLE_BY_SAMPLER};
    const struct command_line line = {
        .program = "tracemill report",
        .usage = "INPUT... [OPTION]...",
        .about = "Prints a table that answers one question about the recordings.",
        .groups = &(struct option_group){"Report", specs, &options},
        .group_count = 1,
        .print_epilogue = print_views,
    };
    struct profile *profile = NULL;
    if (command_begin(&command, line, argc, argv))
        profile = report(&command, &options);
    pattern_free(&options.view_options.function);
    ARRAY_FREE(&options.view_options.source_directories);
    return command_end(&command, profile);
}
