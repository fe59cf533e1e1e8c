/* tracemill record: runs a program under QEMU, and writes its instruction trace. */
#include <inttypes.h>
#include <signal.h>

#include "base/path.h"
#include "cli/options.h"
#include "cli/subcommands.h"
#include "cli/terminal.h"
#include "load/overwrite.h"
#include "record/record.h"

#define PROGRAM "tracemill record"

/* These statuses are those of env(1) and the shells, so that they stand apart from the program's
 * own. */
enum {
    EXIT_OWN_FAILURE = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNAL_BASE = 128
};

struct record_command {
    const char *path;
    struct record_options options;
};

#define FIELD(name) offsetof(struct record_command, name)

static const struct option_spec specs[] = {
    {"output", 'o', OPTION_TEXT, FIELD(path), "FILE", "write the recording here"},
    {"function", 0, OPTION_LIST, FIELD(options.functions), "NAME",
     "count only inside this function (repeats)"},
    {"sysroot", 0, OPTION_TEXT, FIELD(options.sysroot), "DIR",
     "where the program's loader and libraries are"},
    {"env", 0, OPTION_LIST, FIELD(options.variables), "NAME[=VALUE]",
     "give the program this variable (repeats)"},
    {"keep-env", 0, OPTION_FLAG, FIELD(options.keeps_environment), NULL,
     "give it all of them, though counts then vary"},
    {"real-random", 0, OPTION_FLAG, FIELD(options.has_real_random), NULL,
     "give it random bytes that differ in each run"},
    {"cpu", 0, OPTION_TEXT, FIELD(options.cpu), "MODEL", "the processor, as QEMU names it"},
    {"qemu", 0, OPTION_TEXT, FIELD(options.qemu), "PROGRAM", "run this QEMU"},
    {0},
};

static bool takes_next_word(const char *word)
{
    for (const struct option_spec *spec = specs; spec->help; spec++) {
        bool is_letter = spec->letter && word[1] == spec->letter && !word[2];
        if (is_letter || (word[1] == '-' && strcmp(word + 2, spec->name) == 0))
            return spec->type != OPTION_FLAG;
    }
    return false;
}

/* The program's own options are not ours, even without "--" before it. */
static int count_own_words(int argc, char **argv)
{
    int count = 1;
    while (count < argc && argv[count][0] == '-' && strcmp(argv[count], "--") != 0)
        count += takes_next_word(argv[count]) ? 2 : 1;
    return MIN_OF(count, argc);
}

/* False if there is nothing more to do: after an error, or --help. */
static bool parse(struct record_command *command, int argc, char **argv, struct error *error)
{
    struct command_line line = {
        .program = PROGRAM,
        .usage = "-o FILE [OPTION]... -- PROGRAM [ARG]...",
        .about =
            "Runs an AArch64, ARM or x86-64 program under QEMU, and records every instruction.\n"
            "Instructions are not time, and the kernel's are not counted. So that counts repeat,\n"
            "the program gets a fixed environment and fixed random bytes.",
        .groups = &(struct option_group){"Recording", specs, command},
        .group_count = 1,
    };
    int own_count = count_own_words(argc, argv);
    bool ok = options_parse(&line, own_count, argv, error) && !line.is_answered;
    command->options.command = line.operands;
    own_count += own_count < argc && strcmp(argv[own_count], "--") == 0;
    for (int i = own_count; ok && i < argc; i++)
        ok = ARRAY_PUSH(&command->options.command, argv[i]) || error_no_memory(error);
    if (ok && command->options.command.count == 0)
        return error_set(error, ERROR_USAGE, "no program was given");
    if (ok && !command->path)
        return error_set(error, ERROR_USAGE, "-o FILE is needed, before the program");
    if (ok && strcmp(command->path, "-") == 0)
        return error_set(error, ERROR_USAGE, "standard output is the program's; give -o a file");
    return ok;
}

static bool spares_arguments(const struct record_command *command, struct error *error)
{
    for (size_t i = 0; i < command->options.command.count; i++)
        if (path_is_file(command->path) &&
            path_is_same_file(command->path, command->options.command.items[i]))
            return error_set(error, ERROR_USAGE,
                             "%s is a part of the command; give the output another name",
                             command->path);
    return true;
}

static void warn(uint32_t count, const char *what)
{
    if (count > 0)
        fprintf(stderr, PROGRAM ": %s: %" PRIu32 "\n", what, count);
}

/* Standard error is the program's, so nothing is said of a run that went well. */
static void explain(const struct record_options *options, const struct recording_ending *ending)
{
    warn(ending->lost_programs, "programs that were started but could not be recorded");
    warn(ending->lost_threads, "threads that were not recorded, because too many ran at once");
    warn(ending->unfinished_threads, "threads that still ran when the recording was stopped");
    if (ending->signal == SIGILL && !options->cpu)
        fputs(PROGRAM ": if the program needs a newer processor, try --cpu max\n", stderr);
    if (ending->exit_status == EXIT_NOT_FOUND && !options->keeps_environment &&
        options->variables.count == 0)
        fputs(PROGRAM ": the program does not get your PATH or LD_LIBRARY_PATH; --env NAME passes "
                      "a variable on\n",
              stderr);
}

int command_record(int argc, char **argv)
{
    static const int failure_statuses[] = {[RECORD_FAILED] = EXIT_OWN_FAILURE,
                                           [RECORD_CANNOT_RUN] = EXIT_CANNOT_RUN,
                                           [RECORD_NOT_FOUND] = EXIT_NOT_FOUND};
    struct record_command command = {0};
    struct record_result result = {0};
    struct error error = {0};
    struct output output;
    if (parse(&command, argc, argv, &error) && spares_arguments(&command, &error) &&
        overwrite_check_content(command.path, REPLACE_OWN_RECORDINGS, &error) &&
        output_open(&output, command.path, &error) &&
        record_program(&command.options, &output, &result, &error))
        explain(&command.options, &result.ending);
    ARRAY_FREE(&command.options.command);
    ARRAY_FREE(&command.options.functions);
    ARRAY_FREE(&command.options.variables);
    if (terminal_end(PROGRAM, EXIT_DONE, &error) != EXIT_DONE)
        return failure_statuses[result.failure];
    return (int)(result.ending.signal ? EXIT_SIGNAL_BASE + result.ending.signal
                                      : result.ending.exit_status);
}
