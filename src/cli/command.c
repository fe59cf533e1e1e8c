#include "cli/command.h"

enum { MAX_GROUPS = 8 };

#define FIELD(name) offsetof(struct command, name)

static const struct option_spec specs[] = {
    {"metric", 0, OPTION_TEXT, FIELD(metric), "NAME", "what to measure; 'info' lists the metrics"},
    {"strict", 0, OPTION_FLAG, FIELD(is_strict), NULL, "exit with 1 if any data was lost"},
    {0},
};

bool command_begin(struct command *session, struct command_line line, int argc, char **argv)
{
    struct option_group groups[MAX_GROUPS + 1 + LOAD_OPTION_GROUPS];
    size_t own_count = MIN_OF(line.group_count, (size_t)MAX_GROUPS);
    for (size_t i = 0; i < own_count; i++)
        groups[i] = line.groups[i];
    groups[own_count] = (struct option_group){"Measuring", specs, session};
    load_option_groups(&session->load, groups + own_count + 1);
    line.groups = groups;
    line.group_count = own_count + 1 + LOAD_OPTION_GROUPS;
    session->program = line.program;
    session->load.read.progress = progress_line_begin(&session->progress);
    bool ok = options_parse(&line, argc, argv, &session->error);
    session->inputs = line.operands;
    /* Whoever asks for time on the clock asks for the waiting too. */
    if (session->load.idle == IDLE_BY_SAMPLER && session->metric &&
        strcmp(session->metric, METRIC_WALL) == 0)
        session->load.idle = IDLE_KEEP;
    return ok && !line.is_answered;
}

struct profile *command_load(struct command *session, const string_list *inputs, unsigned needs)
{
    session->load.read.needs = needs;
    struct profile *profile =
        load_profile(&session->load, inputs, &session->run_count, &session->error);
    progress_line_erase(&session->progress);
    if (profile)
        command_accepts(session, profile);
    return profile;
}

bool command_accepts(struct command *session, const struct profile *profile)
{
    for (size_t i = 0; session->is_strict && i < profile->notes.count; i++) {
        if (profile->notes.items[i].kind == NOTE_LOSS) {
            session->status = EXIT_CHECK_FAILED;
            session->has_met_loss = true;
        }
    }
    return !session->has_met_loss;
}

bool command_spares(struct command *session, const string_list *inputs, const char *path)
{
    return !path || overwrite_check_inputs(path, inputs, &session->load, &session->error);
}

bool command_open_output(struct command *session, const string_list *inputs, const char *path,
                         struct output *output)
{
    path = path ? path : "-";
    return command_spares(session, inputs, path) &&
           overwrite_check_content(path, session->replaceable, &session->error) &&
           output_open(output, path, &session->error);
}

bool command_close_output(struct command *session, struct output *output, bool is_complete)
{
    return output_close(output, is_complete && !(session->has_met_loss && output->target),
                        &session->error);
}

int command_end(struct command *session, struct profile *profile)
{
    progress_line_erase(&session->progress);
    if (profile && session->error.kind != ERROR_USAGE)
        terminal_print_notes(profile);
    if (session->has_met_loss && session->error.kind == ERROR_NONE)
        fprintf(stderr, "%s: data was lost, which --strict does not allow\n", session->program);
    profile_free(profile);
    load_options_free(&session->load);
    ARRAY_FREE(&session->inputs);
    return terminal_end(session->program, session->status, &session->error);
}
