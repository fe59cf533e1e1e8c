/* The command `check` tests runs against a budgets file, and writes the findings in up to four
 * formats at once. With --init it writes a first budgets file instead. */
#include "compare/check.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "cli/compare_common.h"
#include "cli/subcommands.h"
#include "compare/initial_budgets.h"
#include "render/junit.h"

enum destination { TO_MAIN, TO_JUNIT, TO_MARKDOWN, TO_HTML, DESTINATION_COUNT };

struct check_options {
    const char *budgets, *paths[DESTINATION_COUNT];
    bool initializes, allows_missing_base;
};

#define FIELD(name) offsetof(struct check_options, name)

static const struct option_spec specs[] = {
    {"budgets", 0, OPTION_TEXT, FIELD(budgets), "FILE", "the limits; see tracemill-budgets(5)"},
    {"junit", 0, OPTION_TEXT, FIELD(paths[TO_JUNIT]), "FILE",
     "also write the results as JUnit XML"},
    {"markdown", 0, OPTION_TEXT, FIELD(paths[TO_MARKDOWN]), "FILE", "also write them as Markdown"},
    {"html", 0, OPTION_TEXT, FIELD(paths[TO_HTML]), "FILE", "also write a page with a flame graph"},
    {"allow-missing-base", 0, OPTION_FLAG, FIELD(allows_missing_base), NULL,
     "skip max-growth if there is no base yet"},
    {"init", 0, OPTION_FLAG, FIELD(initializes), NULL,
     "write a first budgets file from the inputs"},
    {0},
};

static bool gather_new_runs(struct compare_common *compare_common)
{
    struct command *command = &compare_common->command;
    for (size_t i = 0; i < command->inputs.count; i++)
        if (!ARRAY_PUSH(&compare_common->sides[SIDE_NEW], command->inputs.items[i]))
            return error_no_memory(&command->error);
    return compare_common->sides[SIDE_NEW].count > 0 ||
           error_set(&command->error, ERROR_USAGE, "no input was given%s",
                     compare_common->sides[SIDE_BASE].count > 0 ? " but the base; add --new" : "");
}

static enum walk_choice find_file(void *has_file, const char *path, bool is_directory)
{
    (void)path;
    *(bool *)has_file |= !is_directory;
    return WALK_ON;
}

/* A base that is there but cannot be read is not missing. */
static bool is_missing(const char *path)
{
    struct error ignored = {0};
    bool has_file = false;
    if (path_is_directory(path))
        return path_walk(path, find_file, &has_file, &ignored) && !has_file;
    return strcmp(path, "-") != 0 && access(path, F_OK) != 0 && errno == ENOENT;
}

static void drop_missing(string_list *paths)
{
    size_t count = 0;
    for (size_t i = 0; i < paths->count; i++)
        if (!is_missing(paths->items[i]))
            paths->items[count++] = paths->items[i];
    paths->count = count;
}

static void initialize(struct compare_common *compare_common, const char *budgets_path)
{
    struct command *command = &compare_common->command;
    const char *path = compare_common->path ? compare_common->path : budgets_path;
    struct output output;
    if (path && path_is_file(path)) {
        error_record(&command->error, ERROR_USAGE, "%s exists, and --init replaces nothing", path);
        return;
    }
    command->table_path = NULL;
    if (!compare_common_open_output(compare_common, path, &output))
        return;
    const struct check_request request = {&compare_common->runs, command->metric, false};
    struct text file = {0};
    command->load.read.needs |= NEED_ANDROID_SUMMARY;
    bool ok = compare_common_load(compare_common) &&
              initial_budgets_format(&request, &file, &command->error);
    if (ok)
        fputs(text_string(&file), output.stream);
    text_free(&file);
    command_close_output(command, &output, ok);
}

static bool read_budgets(const char *path, struct budgets *budgets, struct error *error)
{
    if (!path)
        return error_set(error, ERROR_USAGE, "--budgets is needed; --init writes a first file");
    struct input input;
    bool ok = input_open(&input, path, error);
    if (ok) {
        ok = budgets_read(budgets, &input, error);
        input_close(&input);
    }
    if (error->kind == ERROR_INPUT)
        error->kind = ERROR_USAGE;
    return ok;
}

static bool open_outputs(struct compare_common *compare_common, const struct check_options *options,
                         struct output *outputs)
{
    for (enum destination to = TO_MAIN; to < DESTINATION_COUNT; to++) {
        const char *path = options->paths[to];
        if (path && path_is_same_file(path, options->budgets))
            return error_set(&compare_common->command.error, ERROR_USAGE,
                             "%s is the budgets file, and inputs are never changed", path);
        if ((path || to == TO_MAIN) &&
            !compare_common_open_output(compare_common, path, &outputs[to]))
            return false;
        /* Standard output holds one document. */
        if (to != TO_MAIN && outputs[to].stream == stdout && outputs[TO_MAIN].stream == stdout)
            outputs[TO_MAIN] = (struct output){0};
    }
    return true;
}

static bool write_findings(struct compare_common *compare_common, const struct findings *findings,
                           const char *budgets_path, enum destination to, FILE *stream)
{
    struct command *command = &compare_common->command;
    const struct junit_report junit = {findings, budgets_path, compare_common->runs.shared,
                                       command->has_met_loss};
    if (to == TO_JUNIT)
        return render_junit(&junit, stream, &command->error);
    if (to != TO_MAIN)
        return compare_common_render(compare_common, &findings->table,
                                     to == TO_HTML ? FORMAT_HTML : FORMAT_MARKDOWN, NULL, stream);
    return compare_common_render(
        compare_common, &findings->table, (enum table_format)compare_common->format,
        json_pack("{s:b}", "passed", command->status == EXIT_DONE), stream);
}

static bool is_pipe(FILE *stream)
{
    struct stat status;
    return fstat(fileno(stream), &status) == 0 &&
           (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

/* Writes and closes either the files or the pipes. Unless `ok` is set, no file is kept. */
static bool finish_outputs(struct compare_common *compare_common, const struct findings *findings,
                           const char *budgets_path, struct output *outputs, bool does_files,
                           bool ok)
{
    struct error *error = &compare_common->command.error;
    for (enum destination to = TO_MAIN; ok && to < DESTINATION_COUNT; to++)
        if (outputs[to].stream && is_pipe(outputs[to].stream) != does_files)
            ok = write_findings(compare_common, findings, budgets_path, to, outputs[to].stream) &&
                 output_flush(&outputs[to], error);
    for (enum destination to = TO_MAIN; to < DESTINATION_COUNT; to++)
        if (outputs[to].stream && is_pipe(outputs[to].stream) != does_files)
            ok = output_close(&outputs[to], ok, error);
    return ok;
}

static void check(struct compare_common *compare_common, const struct check_options *options)
{
    struct command *command = &compare_common->command;
    const struct check_request request = {&compare_common->runs, command->metric,
                                          compare_common->normalizes};
    struct output outputs[DESTINATION_COUNT] = {0};
    struct budgets budgets = {0};
    struct findings findings = {0};
    bool ok = read_budgets(options->budgets, &budgets, &command->error);
    command->load.read.needs |= budgets_needs(&budgets);
    ok = ok &&
         (compare_common->sides[SIDE_BASE].count > 0 || options->allows_missing_base ||
          check_needs_no_base(&budgets, &command->error)) &&
         open_outputs(compare_common, options, outputs) && compare_common_load(compare_common) &&
         (options->allows_missing_base ||
          check_base_fits(&compare_common->runs, &budgets, &command->error)) &&
         check_budgets(&request, &budgets, &findings, &command->error);
    if (findings_count_failures(&findings) > 0)
        command->status = EXIT_CHECK_FAILED;
    /* Files come first, because a reader that closes its pipe ends the program. They are kept when
     * --strict fails the run too, since they say why. */
    ok = finish_outputs(compare_common, &findings, options->budgets, outputs, true, ok);
    finish_outputs(compare_common, &findings, options->budgets, outputs, false, ok);
    findings_free(&findings);
    budgets_free(&budgets);
}

int command_check(int argc, char **argv)
{
    struct check_options options = {0};
    const struct command_line line = {
        .program = "tracemill check",
        .usage = "--budgets FILE [--base INPUT... --new] INPUT... [OPTION]...",
        .about = "Holds runs to a file of budgets, and exits with 1 if any is broken, or if lost\n"
                 "data leaves that open. Each input is one run, and a directory stands for its\n"
                 "recordings.",
        .groups = &(struct option_group){"Check", specs, &options},
    };
    struct compare_common compare_common;
    if (compare_common_begin(&compare_common, line, argc, argv) &&
        gather_new_runs(&compare_common)) {
        options.paths[TO_MAIN] = compare_common.path;
        if (options.allows_missing_base)
            drop_missing(&compare_common.sides[SIDE_BASE]);
        if (options.initializes)
            initialize(&compare_common, options.budgets);
        else
            check(&compare_common, &options);
    }
    return compare_common_end(&compare_common);
}
