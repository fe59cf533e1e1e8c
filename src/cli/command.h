/* What tracemill's commands share: the options for inputs, loading, output and the ending. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "base/output.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include "load/overwrite.h"

/* Starts as {0}. */
struct command {
    struct load_options load;
    const char *metric; /* NULL for the default */
    bool is_strict;
    enum replaceable replaceable; /* for a command that writes a recording */
    const char *table_path; /* the output whose name chooses the format of its table, or NULL */
    string_list inputs;     /* the operands */
    struct progress_line progress;

    const char *program;
    int status;         /* to end with, unless there is an error */
    uint64_t run_count; /* how many recordings the latest command_load() merged */
    bool has_met_loss;
    struct error error;
};

/* Parses the command's own options, which `line` describes, and the shared ones. False if there is
 * nothing more to do: after an error, or --help. Call command_end() either way. */
bool command_begin(struct command *command, struct command_line line, int argc, char **argv);

/* The inputs as one profile, with whatever `needs` asks for, after command_accepts() has seen it.
 * NULL after an error. */
struct profile *command_load(struct command *command, const string_list *inputs, unsigned needs);

/* With --strict, whether the profile has lost nothing; if it has, the command will end with
 * EXIT_CHECK_FAILED. Without it, always true. */
bool command_accepts(struct command *command, const struct profile *profile);

/* Refuses a `path` to write, which may be NULL, if loading `inputs` reads that file. */
bool command_spares(struct command *command, const string_list *inputs, const char *path);

/* Opens the output, after command_spares() and overwrite_check_content().
 * It is standard output if `path` is NULL. */
bool command_open_output(struct command *command, const string_list *inputs, const char *path,
                         struct output *output);

/* Commits the output if it `is_complete`. A file is not kept if --strict has failed the run. */
bool command_close_output(struct command *command, struct output *output, bool is_complete);

/* Prints the notes of `profile` if there is one, then the error if there is one. Frees the profile
 * and the command, and gives the exit status. */
int command_end(struct command *command, struct profile *profile);

#endif
