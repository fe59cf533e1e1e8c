/* The program tracemill, which hands its command line to a subcommand. */
#include <unistd.h>

#include "cli/subcommands.h"
#include "cli/terminal.h"

static const struct subcommand {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} subcommands[] = {
    {"record", command_record, "run a program under QEMU, and record every instruction"},
    {"info", command_info, "what a recording holds, what was lost, and what to do about it"},
    {"report", command_report, "tables: hot spots, callers, lines, threads, latency and more"},
    {"convert", command_convert, "write dmtrace, folded, pprof, Perfetto, speedscope or callgrind"},
    {"graph", command_graph, "draw a call graph"},
    {"flame", command_flame, "draw a flame graph"},
    {"diff", command_diff, "say what became slower or faster, allowing for noise"},
    {"check", command_check, "pass or fail a build against a file of budgets"},
};

static void print_help(void)
{
    puts("Usage: tracemill INPUT...            what it is, what stands out, what to run next\n"
         "       tracemill COMMAND [OPTION]... INPUT...\n\n"
         "Turns Android performance recordings into answers. An input is an emulator qtrace\n"
         "directory; a file of Perfetto, atrace, Chrome JSON, dmtrace, HPROF, simpleperf,\n"
         "perf.data, perf script, pprof, folded stacks or 'tracemill record'; a directory\n"
         "or an archive of those; or - for standard input.\n\nCommands:");
    for (size_t i = 0; i < COUNT_OF(subcommands); i++)
        printf("  %-9s %s\n", subcommands[i].name, subcommands[i].summary);
    puts("\n'tracemill help COMMAND' lists a command's options. See also tracemill(1).");
}

static const struct subcommand *find_subcommand(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(subcommands); i++)
        if (strcmp(name, subcommands[i].name) == 0)
            return &subcommands[i];
    return NULL;
}

static int help_with(char *name)
{
    const struct subcommand *subcommand = find_subcommand(name);
    char option[] = "--help";
    struct error error = {0};
    if (subcommand)
        return subcommand->run(2, (char *[]){name, option, NULL});
    error_record(&error, ERROR_USAGE, "there is no command '%s'", name);
    return terminal_end("tracemill", EXIT_DONE, &error);
}

/* A path that does not exist is still an input, and a plain word is then a mistyped command. */
static bool is_input(const char *word)
{
    if (word[0] == '-')
        return word[1] == '\0';
    return strpbrk(word, "./") || (strcmp(word, "help") != 0 && access(word, F_OK) == 0);
}

/* The first screen has no options for output, so these mean that a command was forgotten. */
static int show_first_screen(int argc, char **argv)
{
    static const char *const report_options[] = {"--view", "--format", "-o", "--output"};
    struct error error = {0};
    for (int i = 2; i < argc; i++) {
        struct span rest = span_of(argv[i]), option = span_take_field(&rest, '=');
        for (size_t k = 0; k < COUNT_OF(report_options); k++) {
            if (!span_is(option, report_options[k]))
                continue;
            error_record(&error, ERROR_USAGE, "%s needs a command, as in 'tracemill report %s'",
                         report_options[k], argv[1]);
            return terminal_end("tracemill", EXIT_DONE, &error);
        }
    }
    return command_first_screen(argc, argv);
}

int main(int argc, char **argv)
{
    terminal_begin();
    struct error error = {0};
    struct span word = span_of(argc > 1 ? argv[1] : "");
    const struct subcommand *subcommand = find_subcommand(word.data);
    if (subcommand)
        return subcommand->run(argc - 1, argv + 1);
    if (span_is(word, "help") && argc > 2)
        return help_with(argv[2]);
    if (is_input(word.data))
        return show_first_screen(argc, argv);
    if (span_is(word, "--help") || span_is(word, "-h") || span_is(word, "help"))
        print_help();
    else if (span_is(word, "--version"))
        puts(PACKAGE_STRING);
    else if (argc > 1)
        error_record(&error, ERROR_USAGE, "there is no command or file '%s'", argv[1]);
    else
        error_record(&error, ERROR_USAGE, "no command was given");
    return terminal_end("tracemill", EXIT_DONE, &error);
}
