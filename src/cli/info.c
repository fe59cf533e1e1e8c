/* tracemill info: says what each input holds, and what it has lost. */
#include "cli/command.h"
#include "cli/output_defaults.h"
#include "cli/subcommands.h"
#include "render/summary.h"
#include "views/summary.h"

struct info_options {
    int format;
    const char *path;
    bool suggests_config;
};

#define FIELD(name) offsetof(struct info_options, name)

static const struct option_spec specs[] = {
    {"format", 0, OPTION_CHOICE, FIELD(format), "text|tsv|csv|json",
     "by default FILE's extension decides, else text"},
    {"output", 'o', OPTION_TEXT, FIELD(path), "FILE", "write here, and not to standard output"},
    {"suggest-config", 0, OPTION_FLAG, FIELD(suggests_config), NULL,
     "print a Perfetto config that would lose nothing"},
    {0},
};

static bool write_summary(struct command *command, const struct profile *profile, int format,
                          FILE *stream)
{
    struct error *error = &command->error;
    size_t metric;
    if (!profile_choose_metric(profile, command->metric, &metric, error))
        return false;
    struct table table;
    table_init(&table, profile, metric);
    summarize(profile, &table);
    const struct rendering rendering = {.table = &table,
                                        .profile = profile,
                                        .options = {.terminal_width = terminal_width(stream)},
                                        .stream = stream};
    bool ok = error_forward(error, &table.failure);
    if (ok && format == FORMAT_TEXT)
        ok = render_summary_text(&rendering, error);
    else if (ok)
        ok = format == FORMAT_JSON ? render_summary_json(&rendering, error)
                                   : render_table((enum table_format)format, &rendering, error);
    table_free(&table);
    return ok;
}

static bool write_config(const struct profile *profile, FILE *stream, struct error *error)
{
    if (!*profile->suggested_config)
        return error_set(error, ERROR_USAGE,
                         "--suggest-config needs a Perfetto trace that has its config in it");
    fputs(profile->suggested_config, stream);
    return true;
}

/* Logs and results show in the notes: how they align, a lost device, a test that was cut off. */
static unsigned needs_of(const struct command *command, const struct info_options *options)
{
    const struct testrun_options *run = &command->load.testrun;
    bool has_test_files = run->host_logs.count + run->logcats.count + run->results.count > 0;
    return (options->suggests_config ? NEED_CONFIG : 0U) |
           (has_test_files ? NEED_INTERVALS(INTERVAL_TEST) | NEED_TIMELINE : 0U);
}

/* Returns the profile if its notes are still to be printed. */
static struct profile *describe(struct command *command, const struct info_options *options)
{
    struct output output;
    if (options->suggests_config && options->format != FORMAT_TEXT) {
        error_record(&command->error, ERROR_USAGE, "--suggest-config has no --format but text");
        return NULL;
    }
    if (!command_open_output(command, &command->inputs, options->path, &output))
        return NULL;
    struct profile *profile = command_load(command, &command->inputs, needs_of(command, options));
    bool ok = profile && (options->suggests_config
                              ? write_config(profile, output.stream, &command->error)
                              : write_summary(command, profile, options->format, output.stream));
    bool is_kept = command_close_output(command, &output, ok);
    if (!is_kept || options->suggests_config || options->format == FORMAT_TSV ||
        options->format == FORMAT_CSV)
        return profile;
    profile_free(profile);
    return NULL;
}

int command_info(int argc, char **argv)
{
    struct info_options options = {.format = UNCHOSEN_FORMAT};
    struct command command = {0};
    const struct command_line line = {
        .program = "tracemill info",
        .usage = "INPUT... [OPTION]...",
        .about = "Says what a recording holds, what was lost, and what to do about that.",
        .groups = &(struct option_group){"Output", specs, &options},
        .group_count = 1,
    };
    bool has_work = command_begin(&command, line, argc, argv);
    if (options.format == UNCHOSEN_FORMAT) {
        command.table_path = options.suggests_config ? NULL : options.path;
        enum table_format implied = format_of_path(command.table_path);
        options.format = (int)(implied <= FORMAT_JSON ? implied : FORMAT_TEXT);
    }
    return command_end(&command, has_work ? describe(&command, &options) : NULL);
}
