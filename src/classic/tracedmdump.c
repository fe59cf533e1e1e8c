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
static bool write_both(struct command *session, struct profile *profile,
                       const struct write_options *options, FILE *dmtrace, FILE *page)
{
    struct error *error = &session->error;
    size_t metric;
    return profile_choose_metric(profile, session->metric, &metric, error) &&
           render_page(profile, metric, "", page, error) &&
           dmtrace_writer.write(profile, options, dmtrace, error) &&
           error_forward(error, &profile->failure);
}

static struct profile *convert(struct command *session, const struct write_options *options,
                               const char *dmtrace_path, const char *page_path)
{
    struct output dmtrace;
    struct output page;
    if (!command_spares(session, &session->inputs, dmtrace_path) ||
        !command_spares(session, &session->inputs, page_path) ||
        !output_open(&dmtrace, dmtrace_path, &session->error))
        return NULL;
    struct profile *profile = NULL;
    bool ok = output_open(&page, page_path, &session->error);
    if (ok) {
        profile = command_load(session, &session->inputs, dmtrace_writer.needs);
        ok = profile && write_both(session, profile, options, dmtrace.stream, page.stream) &&
             output_flush(&dmtrace, &session->error);
        ok = command_close_output(session, &page, ok);
    }
    if (command_close_output(session, &dmtrace, ok))
        say_how_to_open(dmtrace_path, page_path);
    return profile;
}

static struct profile *find_and_convert(struct command *session,
                                        const struct write_options *options, struct interner *paths)
{
    struct error *error = &session->error;
    if (session->inputs.count != 1) {
        error_record(error, ERROR_USAGE, "give the name or the path of one trace");
        return NULL;
    }
    const char *trace = android_find_trace(session->inputs.items[0], paths, error);
    if (!trace || !android_add_symbols(&session->load.symbols, paths, error))
        return NULL;
    session->inputs.items[0] = trace;
    struct text dmtrace = {0};
    struct text page = {0};
    if (path_is_file(trace))
        text_printf(&dmtrace, "%s.dmtrace", trace);
    else
        path_join(&dmtrace, trace, "dmtrace");
    text_printf(&page, "%s.html", text_string(&dmtrace));
    bool has_paths = !(dmtrace.failed || page.failed) || error_no_memory(error);
    struct profile *profile = has_paths ? convert(session, options, dmtrace.data, page.data) : NULL;
    text_free(&dmtrace);
    text_free(&page);
    return profile;
}

int main(int argc, char **argv)
{
    terminal_begin();
    struct write_options options = {0};
    struct command session = {0};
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
    struct text command = {0};
    struct profile *profile = NULL;
    quote_command(&command, line.program, argc, argv);
    if (command_begin(&session, line, argc, argv)) {
        options.metric = session.metric;
        bool is_recording =
            session.inputs.count == 1 && classic_is_recording(session.inputs.items[0]);
        options.clock = session.metric || is_recording ? CLOCK_DEFAULT : CLOCK_CPU;
        options.command = text_string(&command);
        profile = find_and_convert(&session, &options, &paths);
    }
    text_free(&command);
    ARRAY_FREE(&session.load.symbols.other_kernels);
    interner_free(&paths);
    return command_end(&session, profile);
}
