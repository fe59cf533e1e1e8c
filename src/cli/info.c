#include "analysis/summary.h"
#include "base/escape.h"
#include "cli/commands.h"
#include "cli/session.h"
#include "render/json.h"
#include "render/notes.h"

enum info_format { INFO_TEXT, INFO_TSV, INFO_JSON };

struct info_options {
    int format;
};

static const struct option_spec specs[] = {
    {"format", 0, OPTION_CHOICE, offsetof(struct info_options, format), "text|tsv|json",
     "for people (the default) or for programs"},
    {0},
};

static bool write_text(const struct rendering *rendering, struct error *error)
{
    struct text value = {0};
    struct row_reader rows;
    const struct cell *row;
    rows_open(&rows, rendering->table);
    while ((row = rows_next(&rows))) {
        text_clear(&value);
        escape_printable(&value, row[1].text);
        printf("%-11s %s\n", row[0].text, text_string(&value));
    }
    text_free(&value);
    render_notes(rendering->profile, terminal_width(stdout), stdout);
    return rows_close(&rows, error);
}

static void describe(const struct profile *profile, int format, struct error *error)
{
    struct table table;
    table_init(&table, profile, 0);
    summarize(profile, &table);
    const struct rendering rendering = {.table = &table, .profile = profile, .stream = stdout};
    if (error_forward(error, &table.failure) && format == INFO_TEXT)
        write_text(&rendering, error);
    else if (error->kind == ERROR_NONE)
        render_table(format == INFO_JSON ? FORMAT_JSON : FORMAT_TSV, &rendering, error);
    table_free(&table);
}

int command_info(int argc, char **argv)
{
    struct info_options options = {0};
    struct session session = {0};
    const struct command_line line = {
        .program = "tracemill info",
        .usage = "INPUT... [OPTION]...",
        .about = "Says what a recording holds, what was lost, and what to do about that.",
        .groups = &(struct option_group){"Output", specs, &options},
        .group_count = 1,
    };
    if (session_begin(&session, line, argc, argv)) {
        struct profile *profile = session_load(&session, &session.inputs, 0);
        if (profile)
            describe(profile, options.format, &session.error);
        profile_free(profile);
    }
    return session_end(&session, NULL);
}
