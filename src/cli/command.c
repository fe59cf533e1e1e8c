/* Takes a command through the steps that all share: parsing options, loading inputs, opening the
 * output and ending. The rule of --strict and the guards against overwriting an input are applied
 * here, so that commands agree on them. */
#include "cli/command.h"

#include "cli/output_defaults.h"

enum { MAX_GROUPS = 8 };

#define FIELD(name) offsetof(struct command, name)

static const struct option_spec specs[] = {
    {"metric", 0, OPTION_TEXT, FIELD(metric), "NAME", "what to measure; 'info' lists the metrics"},
    {"strict", 0, OPTION_FLAG, FIELD(is_strict), NULL, "exit with 1 if any data was lost"},
    {0},
};

bool command_begin(struct command *command, struct command_line line, int argc, char **argv)
{
    struct option_group groups[MAX_GROUPS + 1 + LOAD_OPTION_GROUPS];
    size_t own_count = MIN_OF(line.group_count, (size_t)MAX_GROUPS);
    for (size_t i = 0; i < own_count; i++)
        groups[i] = line.groups[i];
    groups[own_count] = (struct option_group){"Measuring", specs, command};
    load_option_groups(&command->load, groups + own_count + 1);
    line.groups = groups;
    line.group_count = own_count + 1 + LOAD_OPTION_GROUPS;
    command->program = line.program;
    command->load.read.progress = progress_line_begin(&command->progress);
    bool ok = options_parse(&line, argc, argv, &command->error);
    command->inputs = line.operands;
    /* Wall time includes waiting, so that metric keeps the idle samples. */
    if (command->load.idle == IDLE_BY_SAMPLER && command->metric &&
        strcmp(command->metric, METRIC_WALL) == 0)
        command->load.idle = IDLE_KEEP;
    return ok && !line.is_answered;
}

struct profile *command_load(struct command *command, const string_list *inputs, unsigned needs)
{
    command->load.read.needs = needs;
    struct profile *profile =
        load_profile(&command->load, inputs, &command->run_count, &command->error);
    progress_line_erase(&command->progress);
    if (profile)
        command_accepts(command, profile);
    return profile;
}

bool command_accepts(struct command *command, const struct profile *profile)
{
    for (size_t i = 0; command->is_strict && i < profile->notes.count; i++) {
        if (profile->notes.items[i].kind == NOTE_LOSS) {
            command->status = EXIT_CHECK_FAILED;
            command->has_met_loss = true;
        }
    }
    return !command->has_met_loss;
}

bool command_spares(struct command *command, const string_list *inputs, const char *path)
{
    return !path || overwrite_check_inputs(path, inputs, &command->load, &command->error);
}

bool command_open_output(struct command *command, const string_list *inputs, const char *path,
                         struct output *output)
{
    path = path ? path : "-";
    return command_spares(command, inputs, path) &&
           overwrite_check_content(path, command->replaceable, &command->error) &&
           (path != command->table_path || check_table_path(path, &command->error)) &&
           output_open(output, path, &command->error);
}

bool command_close_output(struct command *command, struct output *output, bool is_complete)
{
    return output_close(output, is_complete && !(command->has_met_loss && output->target),
                        &command->error);
}

int command_end(struct command *command, struct profile *profile)
{
    progress_line_erase(&command->progress);
    if (profile && command->error.kind != ERROR_USAGE)
        terminal_print_notes(profile);
    if (command->has_met_loss && command->error.kind == ERROR_NONE)
        fprintf(stderr, "%s: data was lost, which --strict does not allow\n", command->program);
    profile_free(profile);
    load_options_free(&command->load);
    ARRAY_FREE(&command->inputs);
    return terminal_end(command->program, command->status, &command->error);
}
