#include "cli/comparing.h"

#define FIELD(name) offsetof(struct comparing, name)

static const struct option_spec specs[] = {
    {"base", 0, OPTION_INPUTS, FIELD(sides[SIDE_BASE]), "INPUT...", "the runs before the change"},
    {"new", 0, OPTION_INPUTS, FIELD(sides[SIDE_NEW]), "INPUT...", "the runs after it"},
    {"normalize", 0, OPTION_FLAG, FIELD(normalizes), NULL,
     "compare shares, for runs of any length"},
    {"format", 0, OPTION_CHOICE, FIELD(format), "text|tsv|csv|json|markdown",
     "by default FILE's extension decides, else text"},
    {"output", 'o', OPTION_TEXT, FIELD(path), "FILE", "write here, and not to standard output"},
    {"limit", 'n', OPTION_COUNT, FIELD(row_limit), "ROWS",
     "0 is all (30 for people, all for programs)"},
    {0},
};

bool comparing_begin(struct comparing *comparing, struct command_line line, int argc, char **argv)
{
    *comparing = (struct comparing){.session.load.idle = IDLE_BY_SAMPLER,
                                    .format = UNCHOSEN_FORMAT,
                                    .row_limit = UNCHOSEN_LIMIT};
    const struct option_group groups[] = {*line.groups, {"Runs and output", specs, comparing}};
    line.groups = groups;
    line.group_count = COUNT_OF(groups);
    if (!session_begin(&comparing->session, line, argc, argv))
        return false;
    if (comparing->format == UNCHOSEN_FORMAT)
        comparing->format = (int)format_of_path(comparing->path);
    if (comparing->format == FORMAT_HTML)
        comparing->format = FORMAT_TEXT;
    return true;
}

bool comparing_open_output(struct comparing *comparing, const char *path, struct output *output)
{
    return session_spares(&comparing->session, &comparing->sides[SIDE_BASE], path) &&
           session_open_output(&comparing->session, &comparing->sides[SIDE_NEW], path, output);
}

bool comparing_load(struct comparing *comparing)
{
    struct session *session = &comparing->session;
    bool ok = runs_load(&comparing->runs, &session->load, comparing->sides, &session->error);
    progress_line_erase(&session->progress);
    if (ok)
        session_accepts(session, comparing->runs.shared);
    return ok;
}

bool comparing_render(struct comparing *comparing, const struct table *table,
                      enum table_format format, json_t *extra, FILE *stream)
{
    struct rendering rendering = {
        table, comparing->runs.shared, {comparing->row_limit, terminal_width(stream)}, stream};
    if (comparing->row_limit == UNCHOSEN_LIMIT)
        rendering.options.row_limit = format_is_for_people(format) ? ROWS_FOR_PEOPLE : 0;
    if (format == FORMAT_JSON)
        return render_json_with(&rendering, extra, &comparing->session.error);
    json_decref(extra);
    return render_table(format, &rendering, &comparing->session.error);
}

int comparing_end(struct comparing *comparing)
{
    struct profile *shared = comparing->runs.shared;
    comparing->runs.shared = NULL;
    runs_free(&comparing->runs);
    for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++)
        ARRAY_FREE(&comparing->sides[side]);
    return session_end(&comparing->session, shared);
}
