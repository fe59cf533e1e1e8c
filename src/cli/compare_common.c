/* Parses the options that `diff` and `check` share, loads the runs of both sides, and writes the
 * resulting table. For HTML it also overlays the runs' stacks, for the page's flame graph. */
#include "cli/compare_common.h"

#include "cli/title.h"
#include "compare/run_overlay.h"
#include "render/html/comparison_page.h"

#define FIELD(name) offsetof(struct compare_common, name)

static const struct option_spec specs[] = {
    {"base", 0, OPTION_INPUTS, FIELD(sides[SIDE_BASE]), "INPUT...", "the runs before the change"},
    {"new", 0, OPTION_INPUTS, FIELD(sides[SIDE_NEW]), "INPUT...", "the runs after it"},
    {"normalize", 0, OPTION_FLAG, FIELD(normalizes), NULL,
     "compare shares, for runs of any length"},
    {"format", 0, OPTION_CHOICE, FIELD(format), "text|tsv|csv|json|markdown|html",
     "by default FILE's extension decides, else text"},
    {"output", 'o', OPTION_TEXT, FIELD(path), "FILE", "write here, and not to standard output"},
    {"limit", 'n', OPTION_COUNT, FIELD(row_limit), "ROWS",
     "0 is all (30 for people, all for programs)"},
    {0},
};

bool compare_common_begin(struct compare_common *compare_common, struct command_line line, int argc,
                          char **argv)
{
    *compare_common = (struct compare_common){.command.load.idle = IDLE_BY_SAMPLER,
                                              .format = UNCHOSEN_FORMAT,
                                              .row_limit = UNCHOSEN_LIMIT};
    const struct option_group groups[] = {*line.groups, {"Runs and output", specs, compare_common}};
    line.groups = groups;
    line.group_count = COUNT_OF(groups);
    if (!command_begin(&compare_common->command, line, argc, argv))
        return false;
    if (compare_common->format == UNCHOSEN_FORMAT) {
        compare_common->format = (int)format_of_path(compare_common->path);
        compare_common->command.table_path = compare_common->path;
    }
    return true;
}

bool compare_common_open_output(struct compare_common *compare_common, const char *path,
                                struct output *output)
{
    return command_spares(&compare_common->command, &compare_common->sides[SIDE_BASE], path) &&
           command_open_output(&compare_common->command, &compare_common->sides[SIDE_NEW], path,
                               output);
}

bool compare_common_load(struct compare_common *compare_common)
{
    struct command *command = &compare_common->command;
    bool ok =
        runs_load(&compare_common->runs, &command->load, compare_common->sides, &command->error);
    progress_line_erase(&command->progress);
    if (ok)
        command_accepts(command, compare_common->runs.shared);
    return ok;
}

static bool write_page(struct compare_common *compare_common, const struct rendering *verdicts)
{
    struct error *error = &compare_common->command.error;
    struct text title = {0};
    name_inputs(&title, &compare_common->sides[SIDE_NEW]);
    if (compare_common->sides[SIDE_BASE].count > 0) {
        text_add(&title, " against ");
        name_inputs(&title, &compare_common->sides[SIDE_BASE]);
    }
    name_filters(&title, &compare_common->command.load);
    const struct run_overlay_request request = {&compare_common->runs, verdicts->table->metric,
                                                compare_common->benchmark,
                                                compare_common->normalizes};
    struct picture_data picture_data;
    bool ok = run_overlay_build(&request, &picture_data, error) &&
              (!title.failed || error_no_memory(error)) &&
              render_comparison_page(verdicts, &picture_data, text_string(&title), error);
    profile_free(picture_data.profile);
    text_free(&title);
    return ok;
}

bool compare_common_render(struct compare_common *compare_common, const struct table *table,
                           enum table_format format, json_t *extra, FILE *stream)
{
    struct rendering rendering = {table,
                                  compare_common->runs.shared,
                                  {compare_common->row_limit, terminal_width(stream)},
                                  stream};
    if (compare_common->row_limit == UNCHOSEN_LIMIT)
        rendering.options.row_limit = format_is_for_people(format) ? ROWS_FOR_PEOPLE : 0;
    if (format == FORMAT_JSON)
        return render_json_with(&rendering, extra, &compare_common->command.error);
    json_decref(extra);
    if (format == FORMAT_HTML)
        return write_page(compare_common, &rendering);
    return render_table(format, &rendering, &compare_common->command.error);
}

int compare_common_end(struct compare_common *compare_common)
{
    struct profile *shared = compare_common->runs.shared;
    compare_common->runs.shared = NULL;
    runs_free(&compare_common->runs);
    for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++)
        ARRAY_FREE(&compare_common->sides[side]);
    return command_end(&compare_common->command, shared);
}
