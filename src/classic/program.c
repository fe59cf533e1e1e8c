/* Parses the command line of a classic program, opens its trace, and warns of damage. */
#include "classic/program.h"

#include "base/escape.h"
#include "base/path.h"
#include "base/quantity.h"
#include "classic/android_tree.h"
#include "classic/symbol_setup.h"

enum { OUTPUT_BUFFER_BYTES = 64 << 10 };

#define FIELD(name) offsetof(struct classic_options, name)

static const struct option_spec name_specs[] = {
    {NULL, 'r', OPTION_TEXT, FIELD(root), "ROOT", "find the guest's ELF files under ROOT"},
    {NULL, 'i', OPTION_LIST, FIELD(selection.included), "WHAT",
     "include only a pid, a function, :kernel or :libs"},
    {NULL, 'e', OPTION_LIST, FIELD(selection.excluded), "WHAT",
     "exclude a pid, a function, :kernel or :libs"},
    {NULL, 'l', OPTION_LIST, FIELD(selection.lumped), "WHAT",
     "treat :kernel or :libs as one function"},
    {NULL, 'm', OPTION_FLAG, FIELD(keeps_mangled), NULL, "leave C++ names mangled"},
    {0},
};

void classic_warn(const struct classic *classic, const char *format, ...)
{
    struct text message = {0};
    struct text printable = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    escape_printable(&printable, text_string(&message));
    fflush(stdout);
    fprintf(stderr, "%s: %s\n", classic->program->name,
            message.failed || printable.failed ? "out of memory" : text_string(&printable));
    text_free(&message);
    text_free(&printable);
}

void classic_heading(const struct classic *classic, const char *heading)
{
    if (classic->is_on_terminal)
        puts(heading);
}

const char *classic_printable(struct classic *classic, const char *string)
{
    if (!classic->is_on_terminal)
        return string;
    text_clear(&classic->printable);
    escape_printable(&classic->printable, string);
    if (classic->printable.failed)
        error_no_memory(&classic->error);
    return text_string(&classic->printable);
}

static void warn_about_damage(const struct classic *classic, const struct qtrace_file *file,
                              const char *loss)
{
    if (!qtrace_file_is_damaged(file))
        return;
    struct text damage = {0};
    qtrace_file_describe(file, &damage);
    if (file->time > 0)
        text_printf(&damage, "; after cycle %s,", format_count(file->time).text);
    else
        text_add_char(&damage, ';');
    classic_warn(classic, "%s %s", text_string(&damage), loss);
    text_free(&damage);
}

static void warn_about_losses(const struct classic *classic)
{
    static const char *const losses[TRACE_FILE_COUNT] = {
        [STATIC_FILE] = "the code of any later blocks is lost",
        [BB_FILE] = "nothing more can be read",
        [EXC_FILE] = "blocks that an exception cut short may count as whole",
        [PID_FILE] = "the running task and its files are unknown",
        [METHOD_FILE] = "Java methods are unknown",
    };
    const struct qtrace *trace = &classic->trace;
    for (size_t i = 0; i < TRACE_FILE_COUNT; i++)
        warn_about_damage(classic, &trace->files[i], losses[i]);
    warn_about_damage(classic, &classic->times.file,
                      "all of a block's cycles fall to its last instruction");
    if (trace->unknown_block)
        classic_warn(classic, "reading stops at cycle %s: qtrace.static lacks block %u",
                     format_count(trace->time).text, trace->unknown_block);
}

bool classic_list_file(struct classic *classic, const char *name,
                       void (*list)(struct classic *classic, struct qtrace_file *file))
{
    if (!path_is_directory(classic->directory))
        return error_set(&classic->error, ERROR_INPUT, "%s: there is no such trace directory",
                         classic->directory);
    struct qtrace_file file;
    bool ok =
        qtrace_file_open(&file, classic->directory, name, &classic->error) &&
        (file.state != FILE_MISSING ||
         error_set(&classic->error, ERROR_INPUT, "%s: %s is missing", classic->directory, name));
    if (ok)
        list(classic, &file);
    ok = ok && qtrace_file_check(&file, &classic->error);
    if (ok)
        warn_about_damage(classic, &file, "any further records are lost");
    qtrace_file_close(&file);
    return ok;
}

static bool run_on_trace(struct classic *classic)
{
    const struct classic_program *program = classic->program;
    struct error *error = &classic->error;
    bool needs_times = program->needs & NEEDS_SLOT_TIMES;
    bool ok = trace_open(&classic->trace, classic->directory, error) &&
              (!needs_times ||
               qtrace_file_open(&classic->times.file, classic->directory, "qtrace.insn", error)) &&
              (program->needs & NEEDS_NAMES ? classic_run_with_names : program->run)(classic) &&
              trace_check(&classic->trace, error) && qtrace_file_check(&classic->times.file, error);
    if (ok && !program->tells_faults_itself)
        warn_about_losses(classic);
    qtrace_file_close(&classic->times.file);
    trace_close(&classic->trace);
    return ok;
}

/* Old scripts put "--" between the shared options and read_trace's own -s. */
static int drop_separator(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i++) {
        if (strcmp(argv[i], "--") == 0 && span_starts_with(span_of(argv[i + 1]), "-s")) {
            memmove(argv + i, argv + i + 1, (size_t)(argc - i) * sizeof *argv);
            return argc - 1;
        }
    }
    return argc;
}

/* A recording has no kernel, so that operand is not needed, and is ignored. */
static bool take_operands(struct classic *classic, const string_list *operands)
{
    bool needs_names = classic->program->needs & NEEDS_NAMES;
    classic->is_recording = operands->count > 0 && classic_is_recording(operands->items[0]);
    if (classic->is_recording && !classic->program->run_on_recording)
        return error_set(&classic->error, ERROR_INPUT,
                         "%s is from tracemill record, and this program reads only emulator "
                         "traces; try tracemill report",
                         operands->items[0]);
    needs_names &= !classic->is_recording || operands->count > 1;
    if (operands->count != (needs_names ? 2 : 1))
        return error_set(&classic->error, ERROR_USAGE, "give %s",
                         needs_names ? "a trace directory and the kernel's ELF file"
                                     : "one trace directory");
    classic->directory = operands->items[0];
    classic->kernel = needs_names ? operands->items[1] : NULL;
    return true;
}

static bool parse_and_run(struct classic *classic, int argc, char **argv)
{
    const struct classic_program *program = classic->program;
    struct option_group groups[2];
    struct command_line line = {
        .program = program->name, .about = program->about, .groups = groups};
    if (program->own_options)
        groups[line.group_count++] =
            (struct option_group){"Options", program->own_options, &classic->options};
    if (program->needs & (NEEDS_NAMES | TAKES_NAME_OPTIONS))
        groups[line.group_count++] =
            (struct option_group){"Names and filters", name_specs, &classic->options};
    line.usage = program->needs & NEEDS_NAMES ? "[OPTION]... TRACE KERNEL" : "[OPTION]... TRACE";
    bool ok = options_parse(&line, drop_separator(argc, argv), argv, &classic->error) &&
              (line.is_answered || (take_operands(classic, &line.operands) &&
                                    selection_check(&classic->options.selection, &classic->error)));
    ARRAY_FREE(&line.operands);
    if (!ok || line.is_answered)
        return ok;
    if (classic->is_recording)
        return classic_run_on_recording(classic);
    return program->needs & NEEDS_ONE_FILE ? program->run(classic) : run_on_trace(classic);
}

int classic_main(const struct classic_program *program, int argc, char **argv)
{
    static char buffer[OUTPUT_BUFFER_BYTES];
    terminal_begin();
    struct classic classic = {.program = program, .is_on_terminal = terminal_width(stdout) > 0};
    if (!classic.is_on_terminal)
        setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    bool ok = parse_and_run(&classic, argc, argv);
    selection_free(&classic.options.selection);
    text_free(&classic.printable);
    bool is_done = terminal_end(program->name, EXIT_DONE, &classic.error) == EXIT_DONE;
    return ok && is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
