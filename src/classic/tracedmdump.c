/* tracedmdump: converts a trace to dmtrace and HTML, finding symbols in an Android build tree. */
#include "base/escape.h"
#include "base/path.h"
#include "classic/android_tree.h"
#include "cli/command.h"
#include "cli/quoting.h"
#include "formats/registry.h"
#include "render/html/page.h"

static const struct option_spec specs[] = {
    {"min-duration", 0, OPTION_QUANTITY, offsetof(struct write_options, min_duration), "CYCLES",
     "fold shorter calls into their caller"},
    {"max-depth", 0, OPTION_COUNT, offsetof(struct write_options, max_depth), "FRAMES",
     "cut stacks here (2000)"},
    {0},
};

static void say_how_to_open(const char *dmtrace, const char *page)
{
    struct text commands[2] = {{0}, {0}};
    struct text advice = {0};
    quote_word(&commands[0], dmtrace);
    quote_word(&commands[1], page);
    text_add(&advice, "Wrote ");
    escape_printable(&advice, path_base_name(dmtrace));
    text_add(&advice, " and ");
    escape_printable(&advice, path_base_name(page));
    text_add(&advice, ". To open them:\n  traceview");
    escape_printable(&advice, text_string(&commands[0]));
    text_add(&advice, "\n  xdg-open");
    escape_printable(&advice, text_string(&commands[1]));
    puts(text_string(&advice));
    text_free(&commands[0]);
    text_free(&commands[1]);
    text_free(&advice);
}

/* The page comes first, so that it does not show the notes that are only about the dmtrace. */
static bool write_both(struct command *command, struct profile *profile,
                       const struct write_options *options, FILE *dmtrace, FILE *page)
{
    struct error *error = &command->error;
    size_t metric;
    return profile_choose_metric(profile, command->metric, &metric, error) &&
           render_page(profile, metric, "", page, error) &&
           dmtrace_writer.write(profile, options, dmtrace, error) &&
           error_forward(error, &profile->failure);
}

static struct profile *convert(struct command *command, const struct write_options *options,
                               const char *dmtrace_path, const char *page_path)
{
    struct output dmtrace;
    struct output page;
    if (!command_spares(command, &command->inputs, dmtrace_path) ||
        !command_spares(command, &command->inputs, page_path) ||
        !output_open(&dmtrace, dmtrace_path, &command->error))
        return NULL;
    struct profile *profile = NULL;
    bool ok = output_open(&page, page_path, &command->error);
    if (ok) {
        profile = command_load(command, &command->inputs, dmtrace_writer.needs);
        ok = profile && write_both(command, profile, options, dmtrace.stream, page.stream) &&
             output_flush(&dmtrace, &command->error);
        ok = command_close_output(command, &page, ok);
    }
    if (command_close_output(command, &dmtrace, ok))
        say_how_to_open(dmtrace_path, page_path);
    return profile;
}

static struct profile *find_and_convert(struct command *command,
                                        const struct write_options *options, struct interner *paths)
{
    struct error *error = &command->error;
    if (command->inputs.count != 1) {
        error_record(error, ERROR_USAGE, "give the name or the path of one trace");
        return NULL;
    }
    const char *trace = android_find_trace(command->inputs.items[0], paths, error);
    if (!trace || !android_add_symbols(&command->load.symbols, paths, error))
        return NULL;
    command->inputs.items[0] = trace;
    struct text dmtrace = {0};
    struct text page = {0};
    if (path_is_file(trace))
        text_printf(&dmtrace, "%s.dmtrace", trace);
    else
        path_join(&dmtrace, trace, "dmtrace");
    text_printf(&page, "%s.html", text_string(&dmtrace));
    bool has_paths = !(dmtrace.failed || page.failed) || error_no_memory(error);
    struct profile *profile = has_paths ? convert(command, options, dmtrace.data, page.data) : NULL;
    text_free(&dmtrace);
    text_free(&page);
    return profile;
}

int main(int argc, char **argv)
{
    terminal_begin();
    struct write_options options = {0};
    struct command command = {0};
    const struct command_line line = {
        .program = "tracedmdump",
        .usage = "NAME [OPTION]...",
        .about =
            "Converts an emulator trace to dmtrace, for traceview, and to dmtrace.html, both in\n"
            "the trace's directory. NAME is a path, or a name under $ANDROID_PRODUCT_OUT/traces.\n"
            "Outside an Android tree, give --symbols and --kernel. For a file from\n"
            "tracemill record, the outputs are NAME.dmtrace and NAME.dmtrace.html.",
        .groups = &(struct option_group){"Output", specs, &options},
        .group_count = 1,
    };
    struct interner paths = {0};
    struct text command_text = {0};
    struct profile *profile = NULL;
    quote_command(&command_text, line.program, argc, argv);
    if (command_begin(&command, line, argc, argv)) {
        options.metric = command.metric;
        bool is_recording =
            command.inputs.count == 1 && classic_is_recording(command.inputs.items[0]);
        options.clock = command.metric || is_recording ? CLOCK_DEFAULT : CLOCK_CPU;
        options.command = text_string(&command_text);
        profile = find_and_convert(&command, &options, &paths);
    }
    text_free(&command_text);
    ARRAY_FREE(&command.load.symbols.other_kernels);
    interner_free(&paths);
    return command_end(&command, profile);
}
