/* q2dm: converts a trace to dmtrace, with the arguments of the old program. */
#include "classic/profile_selection.h"
#include "cli/command.h"
#include "cli/quoting.h"
#include "formats/registry.h"

enum { TRACE_OPERAND, KERNEL_OPERAND, OUTPUT_OPERAND, OPERAND_COUNT };

struct q2dm {
    struct command command;
    struct selection selection;
    struct write_options write;
};

#define FIELD(name) offsetof(struct q2dm, name)

static const struct option_spec specs[] = {
    {NULL, 'r', OPTION_LIST, FIELD(command.load.symbols.directories), "ROOT",
     "find the guest's ELF files under ROOT"},
    {NULL, 'i', OPTION_LIST, FIELD(selection.included), "WHAT",
     "include only a pid, a function, :kernel or :libs"},
    {NULL, 'e', OPTION_LIST, FIELD(selection.excluded), "WHAT",
     "exclude a pid, a function, :kernel or :libs"},
    {NULL, 'l', OPTION_LIST, FIELD(selection.lumped), "WHAT",
     "make one frame of :kernel, :libs, or a call"},
    {NULL, 'm', OPTION_FLAG, FIELD(command.load.read.is_raw), NULL, "leave C++ names mangled"},
    {"min-duration", 0, OPTION_QUANTITY, FIELD(write.min_duration), "CYCLES",
     "fold shorter calls into their caller"},
    {"max-depth", 0, OPTION_COUNT, FIELD(write.max_depth), "FRAMES", "cut stacks here (2000)"},
    {0},
};

/* Here -l takes a function too. */
static bool check_selection(const struct selection *selection, struct error *error)
{
    struct selection strict = {selection->included, selection->excluded, {0}};
    bool ok = true;
    for (size_t i = 0; ok && i < selection->lumped.count; i++)
        ok = selection_names_function(selection->lumped.items[i]) ||
             ARRAY_PUSH(&strict.lumped, selection->lumped.items[i]) || error_no_memory(error);
    ok = ok && selection_check(&strict, error);
    ARRAY_FREE(&strict.lumped);
    return ok;
}

static struct profile *convert(struct q2dm *q2dm)
{
    struct command *command = &q2dm->command;
    struct error *error = &command->error;
    const char **operands = command->inputs.items;
    if (command->inputs.count != OPERAND_COUNT) {
        error_record(error, ERROR_USAGE,
                     "give a trace directory, the kernel's ELF file and the file to write");
        return NULL;
    }
    const string_list trace = {operands, 1, 1};
    const string_list read_files = {operands, OUTPUT_OPERAND, OUTPUT_OPERAND};
    struct output output;
    command->load.symbols.kernel = operands[KERNEL_OPERAND];
    if (!check_selection(&q2dm->selection, error) ||
        !command_open_output(command, &read_files, operands[OUTPUT_OPERAND], &output))
        return NULL;
    struct profile *profile = command_load(command, &trace, dmtrace_writer.needs);
    bool ok = profile && selection_apply(&q2dm->selection, profile) &&
              dmtrace_writer.write(profile, &q2dm->write, output.stream, error);
    command_close_output(command, &output,
                         profile && error_forward(error, &profile->failure) && ok);
    return profile;
}

int main(int argc, char **argv)
{
    terminal_begin();
    struct q2dm q2dm = {.command = {.program = "q2dm", .replaceable = REPLACE_OWN_RECORDINGS},
                        .write.clock = CLOCK_CPU};
    struct command_line line = {
        .program = q2dm.command.program,
        .usage = "[OPTION]... TRACE KERNEL OUT",
        .about =
            "Converts an emulator trace to a dmtrace file for traceview. One microsecond there\n"
            "is one cycle of the thread's own, with the kernel's work under the call that\n"
            "caused it.",
        .groups = &(struct option_group){"Options", specs, &q2dm},
        .group_count = 1,
    };
    struct text command_text = {0};
    quote_command(&command_text, line.program, argc, argv);
    q2dm.write.command = text_string(&command_text);
    q2dm.command.load.read.progress = progress_line_begin(&q2dm.command.progress);
    bool is_parsed = options_parse(&line, argc, argv, &q2dm.command.error);
    q2dm.command.inputs = line.operands;
    struct profile *profile = is_parsed && !line.is_answered ? convert(&q2dm) : NULL;
    text_free(&command_text);
    selection_free(&q2dm.selection);
    /* Like the other classic programs, q2dm has one status for all failures. */
    return command_end(&q2dm.command, profile) == EXIT_DONE ? EXIT_SUCCESS : EXIT_FAILURE;
}
