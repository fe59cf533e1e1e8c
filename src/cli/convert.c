/* tracemill convert: writes the inputs in another file format. */
#include <strings.h>
#include <unistd.h>

#include "base/path.h"
#include "cli/command.h"
#include "cli/quoting.h"
#include "cli/subcommands.h"
#include "formats/registry.h"

struct convert_options {
    const char *path, *format;
    struct write_options write;
};

#define FIELD(name) offsetof(struct convert_options, name)

static const struct option_spec specs[] = {
    {"output", 'o', OPTION_TEXT, FIELD(path), "FILE", "the file to write, or -"},
    {"to", 0, OPTION_TEXT, FIELD(format), "dmtrace|folded|pprof|perfetto|speedscope|callgrind",
     "by default FILE's extension decides, else dmtrace"},
    {"clock", 0, OPTION_CHOICE, FIELD(write.clock), "both|cpu|wall",
     "dmtrace: one clock suits more viewers"},
    {"max-depth", 0, OPTION_COUNT, FIELD(write.max_depth), "FRAMES",
     "cut stacks here (dmtrace 2000, Perfetto 255)"},
    {"min-duration", 0, OPTION_QUANTITY, FIELD(write.min_duration), "TIME",
     "dmtrace: fold shorter calls into their caller"},
    {"by-thread", 0, OPTION_FLAG, FIELD(write.by_thread), NULL,
     "folded: start each stack with its thread"},
    {0},
};

static const struct writer *choose_writer(const struct convert_options *options,
                                          struct error *error)
{
    if (!options->path) {
        error_record(error, ERROR_USAGE, "say where to write, with -o FILE");
        return NULL;
    }
    const struct writer *writer = format_find_writer(options->format, options->path, error);
    if (writer && writer->is_binary && strcmp(options->path, "-") == 0 && isatty(STDOUT_FILENO)) {
        error_record(error, ERROR_USAGE, "%s is binary, and standard output is a terminal",
                     writer->name);
        return NULL;
    }
    return writer;
}

/* Whether the output's name may be the first match of a wildcard after -o: the argument after it is
 * an input that lies beside it, has its extension, and sorts after it. */
static bool may_be_wildcard(const char *path, const string_list *inputs, int argc, char **argv)
{
    int at = 0;
    while (at + 1 < argc && argv[at] != path)
        at++;
    if (at + 1 >= argc || inputs->count == 0 || argv[at + 1] != inputs->items[0])
        return false;
    const char *next = inputs->items[0];
    const char *extension = strrchr(path_base_name(path), '.');
    size_t directory_bytes = (size_t)(path_base_name(path) - path);
    return (size_t)(path_base_name(next) - next) == directory_bytes &&
           strncmp(path, next, directory_bytes) == 0 &&
           (extension ? span_ends_with(span_of(next), extension)
                      : !strchr(path_base_name(next), '.')) &&
           (strcmp(path, next) < 0 || strcasecmp(path, next) < 0);
}

static struct profile *convert(struct command *command, const struct convert_options *options)
{
    struct error *error = &command->error;
    const struct writer *writer = choose_writer(options, error);
    struct output output;
    if (!writer || !command_open_output(command, &command->inputs, options->path, &output))
        return NULL;
    struct profile *profile = command_load(command, &command->inputs, writer->needs);
    size_t metric;
    bool ok = profile && profile_choose_metric(profile, command->metric, &metric, error) &&
              writer->write(profile, &options->write, output.stream, error) &&
              error_forward(error, &profile->failure);
    command_close_output(command, &output, ok);
    return profile;
}

int command_convert(int argc, char **argv)
{
    struct convert_options options = {0};
    struct command command = {0};
    const struct command_line line = {
        .program = "tracemill convert",
        .usage = "INPUT... -o FILE [OPTION]...",
        .about = "Writes recordings in a format for another viewer, or as a pprof baseline.",
        .groups = &(struct option_group){"Output", specs, &options},
        .group_count = 1,
    };
    struct text command_text = {0};
    struct profile *profile = NULL;
    quote_command(&command_text, "tracemill convert", argc, argv);
    if (command_begin(&command, line, argc, argv) &&
        (!command_text.failed || error_no_memory(&command.error))) {
        command.replaceable = may_be_wildcard(options.path, &command.inputs, argc, argv)
                                  ? REPLACE_OWN_RECORDINGS
                                  : REPLACE_OWN_OR_FOLDED;
        options.write.metric = command.metric;
        options.write.command = text_string(&command_text);
        profile = convert(&command, &options);
    }
    text_free(&command_text);
    return command_end(&command, profile);
}
