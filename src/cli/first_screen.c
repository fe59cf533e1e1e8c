/* `tracemill INPUT...`: one screen that says what a recording is, what it lost, what stands out in
 * it, and which commands to try next. It is for people; programs use info and report. */
#include "android/summary.h"
#include "base/escape.h"
#include "base/path.h"
#include "base/text_width.h"
#include "cli/command.h"
#include "cli/quoting.h"
#include "cli/subcommands.h"
#include "model/sample_count.h"
#include "render/app.h"
#include "render/short_name.h"

enum { LABEL_COLUMNS = 10, USUAL_COLUMNS = 100, LEAST_COLUMNS = 60 };
enum { MOST_LOSSES = 3, MOST_STARTUPS = 3, MOST_REASONS = 3, MOST_FUNCTIONS = 5 };

struct screen {
    struct profile *profile;
    struct android_summary android;
    struct android_app app;
    size_t metric;       /* that the hottest functions are ranked by */
    function_id hottest; /* 0 if there is none */

    size_t columns;    /* after the label */
    const char *label; /* of the next line */
    struct text line, arguments;
};

/* Prints as much of `text` as fits, up to a space, and returns the rest. */
static const char *print_part(struct screen *screen, const char *text, bool is_last)
{
    struct span part = text_start_within(span_of(text), screen->columns);
    size_t space = span_find_last(part, ' ');
    bool wraps =
        !is_last && text[part.size] != '\0' && space != SPAN_ABSENT && space > part.size / 2;
    struct text whole = {0}, fitted = {0};
    text_append(&whole, wraps ? span_first(part, space) : span_of(text));
    shorten_text(&fitted, text_string(&whole), screen->columns);
    printf("%-*s%s\n", LABEL_COLUMNS, screen->label, text_string(&fitted));
    profile_check(screen->profile, !whole.failed && !fitted.failed);
    text_free(&whole);
    text_free(&fitted);
    screen->label = "";
    return wraps ? text + space + 1 : "";
}

/* A line that is too long takes a second one, and is cut after that. */
static void print_line(struct screen *screen)
{
    const char *rest = print_part(screen, text_string(&screen->line), false);
    if (*rest)
        print_part(screen, rest, true);
    profile_check(screen->profile, !screen->line.failed);
    text_clear(&screen->line);
}

static void print_rest(struct screen *screen, uint64_t count, uint64_t shown_count)
{
    if (count <= shown_count)
        return;
    text_printf(&screen->line, "and %s more", format_count(count - shown_count).text);
    print_line(screen);
}

static void print_input(struct screen *screen)
{
    const struct profile *profile = screen->profile;
    const struct recording *first = &profile->recordings.items[0];
    uint64_t count = profile_recording_count(profile);
    screen->label = "Input";
    shorten_text(&screen->line, first->path, screen->columns * 2 / 3);
    text_printf(&screen->line, " (%s)", first->format);
    if (count > 1)
        text_printf(&screen->line, " and %s", format_amount(count - 1, "others").text);
    print_line(screen);
    screen->label = "Holds";
    const struct metric *metric = &profile->metrics[0];
    text_add(&screen->line, format_amount(profile_total(profile, 0), metric->unit).text);
    if (strcmp(metric->name, metric->unit) != 0)
        text_printf(&screen->line, " (%s)", metric->name);
    if (strcmp(profile->timeline.unit, UNIT_NS) == 0 && profile_end(profile) > first->start)
        text_printf(&screen->line, ", recorded over %s",
                    format_duration(profile_end(profile) - first->start).text);
    print_line(screen);
}

static void print_losses(struct screen *screen)
{
    const struct profile *profile = screen->profile;
    struct sample_count samples = count_samples(profile);
    size_t count = 0;
    screen->label = "Lost";
    if (samples.lost > 0) {
        text_printf(&screen->line, "%s%s, which is %.1f%% of all",
                    samples.has_loss_of_unknown_size ? "at least " : "",
                    format_amount(samples.lost, UNIT_SAMPLES).text,
                    percent_of(samples.lost, samples_taken(&samples)));
        print_line(screen);
    }
    for (size_t i = 0; i < profile->notes.count; i++) {
        if (profile->notes.items[i].kind == NOTE_LOSS && count++ < MOST_LOSSES) {
            text_add(&screen->line, profile->notes.items[i].message);
            print_line(screen);
        }
    }
    print_rest(screen, count, MOST_LOSSES);
    if (count == 0) {
        text_add(&screen->line, "nothing that the recording tells of");
        print_line(screen);
    }
}

static void print_caveats(struct screen *screen)
{
    const struct profile *profile = screen->profile;
    for (size_t i = 0; i < profile->notes.count; i++) {
        const struct note *note = &profile->notes.items[i];
        if (note->kind != NOTE_LOSS && profile_find_note(profile, note->code) == note)
            text_printf(&screen->line, "%s%s", screen->line.size > 0 ? ", " : "", note->code);
    }
    screen->label = "Notes";
    if (screen->line.size > 0)
        print_line(screen);
    /* This note is about the command line, and explains an empty screen. */
    const struct note *unmatched = profile_find_note(profile, "pattern-matches-nothing");
    if (unmatched) {
        text_add(&screen->line, unmatched->message);
        print_line(screen);
    }
}

/* A reason is the name of a slice, or else the kernel's letters for a state. */
static const char *plain_reason(const char *reason)
{
    static const char *const words[][2] = {{"S", "sleeping"},
                                           {"R", "runnable"},
                                           {"R+", "preempted"},
                                           {"D", "uninterruptible"},
                                           {"Running", "other work"}};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcmp(reason, words[i][0]) == 0)
            return words[i][1];
    return reason;
}

static void print_startup(struct screen *screen, const struct startup *startup)
{
    text_printf(&screen->line, "%s%s%s: ", startup->package, *startup->type ? ", " : "",
                startup->type);
    if (startup->initial.is_known)
        text_printf(&screen->line, "%s to the first frame",
                    format_duration(startup->initial.ns).text);
    else
        text_add(&screen->line, "no first frame is known");
    if (startup->full.is_known)
        text_printf(&screen->line, ", %s until fully drawn",
                    format_duration(startup->full.ns).text);
    print_line(screen);
    for (size_t i = 0; i < MIN_OF(startup->reasons.count, MOST_REASONS); i++)
        text_printf(&screen->line, "%s%s %s", i ? ", " : "  mostly ",
                    plain_reason(string_at(screen->profile, startup->reasons.items[i].name)),
                    format_duration((uint64_t)startup->reasons.items[i].amount).text);
    if (screen->line.size > 0)
        print_line(screen);
}

static void print_startups(struct screen *screen)
{
    screen->label = "Startup";
    for (size_t i = 0; i < MIN_OF(screen->android.startups.count, MOST_STARTUPS); i++)
        print_startup(screen, &screen->android.startups.items[i]);
    print_rest(screen, screen->android.startups.count, MOST_STARTUPS);
}

static bool is_of_app(const struct screen *screen, thread_id id)
{
    const struct thread *app = thread_at(screen->profile, screen->app.main_thread);
    const struct thread *thread = thread_at(screen->profile, id);
    return screen->app.main_thread != 0 &&
           (*app->process ? thread->process == app->process : thread->pid == app->pid);
}

static void print_frames(struct screen *screen)
{
    struct process_frames frames = {0};
    for (size_t i = 0; i < screen->android.processes.count; i++)
        if (is_of_app(screen, screen->android.processes.items[i].main_thread))
            profile_check(screen->profile,
                          process_frames_add(&frames, &screen->android.processes.items[i]));
    process_frames_sort(&frames);
    screen->label = "Frames";
    if (frames.timeline_count > 0) {
        text_printf(&screen->line, "%s of %s are janky, %s of them by the app's own fault",
                    format_count(frames.janky_count).text, format_count(frames.timeline_count).text,
                    format_count(frames.tag_counts[TAG_SELF]).text);
        print_line(screen);
    }
    if (frames.durations.count > 0) {
        text_printf(&screen->line, "%s took %s at the median, and %s at the longest",
                    format_amount(frames.durations.count, "frames").text,
                    format_duration((uint64_t)ns_percentile(&frames.durations, 50)).text,
                    format_duration((uint64_t)ARRAY_LAST(&frames.durations)).text);
        print_line(screen);
    }
    process_frames_free(&frames);
}

/* By function, and for all of them at 0: the own cost, in the app if the recording has one. */
static uint64_t *sum_own_costs(const struct screen *screen)
{
    const struct profile *profile = screen->profile;
    uint64_t *costs = calloc(profile->names.functions.count, sizeof *costs);
    for (node_id node = 1; costs && node < profile->tree.nodes.count; node++) {
        if (screen->app.main_thread != 0 && !is_of_app(screen, node_at(profile, node)->thread))
            continue;
        costs[node_function(profile, node)] += node_weights(profile, node)[screen->metric];
        costs[0] += node_weights(profile, node)[screen->metric];
    }
    return costs;
}

/* Overloads, and functions of one name in several modules, would look like one row twice. */
static void add_distinct_name(struct screen *screen, function_id id, size_t columns)
{
    const struct profile *profile = screen->profile;
    const struct function *function = function_at(profile, id);
    bool is_overloaded = false, is_in_other_module = false;
    for (function_id other = 1; other < profile->names.functions.count; other++) {
        const struct function *twin = function_at(profile, other);
        if (strcmp(twin->name, function->name) == 0) {
            is_overloaded |= strcmp(twin->signature, function->signature) != 0;
            is_in_other_module |= twin->module != function->module;
        }
    }
    const char *module = path_base_name(module_at(profile, function->module)->path);
    shorten_name(&screen->line, function->name, columns);
    if (is_overloaded)
        text_add(&screen->line, function->signature);
    if (is_in_other_module && *module)
        text_printf(&screen->line, " in %s", module);
}

/* Takes the costliest function that is left out of `costs`, and prints it. */
static void print_next_hottest(struct screen *screen, uint64_t *costs)
{
    enum { NUMBER_COLUMNS = 24 };
    const struct profile *profile = screen->profile;
    function_id best = 0;
    for (function_id id = 1; id < profile->names.functions.count; id++)
        best = costs[id] > (best ? costs[best] : 0) ? id : best;
    if (best == 0)
        return;
    screen->hottest = screen->hottest ? screen->hottest : best;
    text_printf(&screen->line, "%5.1f%%  %11s  ", percent_of(costs[best], costs[0]),
                format_number(costs[best], profile->metrics[screen->metric].unit).text);
    add_distinct_name(screen, best, screen->columns - NUMBER_COLUMNS);
    print_line(screen);
    costs[best] = 0;
}

static void print_hottest(struct screen *screen)
{
    uint64_t *costs = sum_own_costs(screen);
    if (profile_check(screen->profile, costs != NULL) && costs[0] > 0) {
        const struct metric *metric = &screen->profile->metrics[screen->metric];
        screen->label = "Hottest";
        text_printf(&screen->line, "by their own %s", metric->name);
        if (strcmp(metric->unit, UNIT_NS) == 0)
            text_add(&screen->line, " time");
        else if (strcmp(metric->unit, "bytes") == 0)
            text_add(&screen->line, " bytes");
        if (screen->app.main_thread != 0)
            text_printf(&screen->line, ", in %s", *screen->app.name ? screen->app.name : "the app");
        print_line(screen);
        for (size_t i = 0; i < MOST_FUNCTIONS; i++)
            print_next_hottest(screen, costs);
    }
    free(costs);
}

/* A command is never shortened, so that it can be pasted. `word` is quoted, and may be NULL. */
static void suggest(struct screen *screen, const char *command, const char *options,
                    const char *word)
{
    text_printf(&screen->line, "  tracemill %s%s%s%s", command, text_string(&screen->arguments),
                *options ? " " : "", options);
    if (word)
        quote_word(&screen->line, word);
    struct text printable = {0};
    escape_printable(&printable, text_string(&screen->line));
    puts(text_string(&printable));
    text_free(&printable);
    text_clear(&screen->line);
}

/* The slices of clang's -ftime-trace are kinds of work. Its headers and functions are their lines.
 */
static bool is_of_clang(const struct profile *profile)
{
    for (function_id id = 1; id < profile->names.functions.count; id++)
        if (strcmp(function_at(profile, id)->name, "ExecuteCompiler") == 0)
            return strcmp(profile->recordings.items[0].format, "chrome") == 0;
    return false;
}

static void print_next_commands(struct screen *screen)
{
    const struct profile *profile = screen->profile;
    bool has_scheduling = profile_scheduling(profile).has_switches;
    bool is_device_trace = screen->android.startups.count + screen->android.processes.count > 0;
    puts("\nTry next:");
    if (screen->android.startups.count > 0)
        suggest(screen, "report", "--view startups", NULL);
    if (screen->android.processes.count > 0)
        suggest(screen, "report", "--view jank", NULL);
    if (has_scheduling)
        suggest(screen, "report", is_device_trace ? "--view waits" : "--view states", NULL);
    if (is_of_clang(profile))
        suggest(screen, "report", "--view lines", NULL);
    if (!is_device_trace)
        suggest(screen, "report", "", NULL);
    if (!is_device_trace && screen->hottest != 0)
        suggest(screen, "report", "--view peek --function",
                function_at(profile, screen->hottest)->name);
    suggest(screen, "report", "-o report.html", NULL);
    if (profile->notes.count > 0)
        suggest(screen, "info", "", NULL);
}

/* Where slices have CPU time, that finds the work, and their wall time finds mostly waiting. */
static bool choose_metric(struct screen *screen, struct command *command)
{
    size_t cpu = profile_find_metric(screen->profile, METRIC_CPU);
    bool prefers_cpu =
        !command->metric && cpu != NO_METRIC && profile_wall_metric(screen->profile) == 0;
    return profile_choose_metric(screen->profile, prefers_cpu ? METRIC_CPU : command->metric,
                                 &screen->metric, &command->error);
}

static void print_screen(struct screen *screen)
{
    size_t columns = terminal_width(stdout);
    screen->columns = (columns ? MAX_OF(columns, LEAST_COLUMNS) : USUAL_COLUMNS) - LABEL_COLUMNS;
    android_summarize(&screen->android, screen->profile);
    screen->app = find_app_to_show(&screen->android, screen->profile);
    print_input(screen);
    print_losses(screen);
    print_caveats(screen);
    print_startups(screen);
    print_frames(screen);
    print_hottest(screen);
    print_next_commands(screen);
    android_summary_free(&screen->android);
}

int command_first_screen(int argc, char **argv)
{
    struct command command = {.load.idle = IDLE_BY_SAMPLER};
    const struct command_line line = {
        .program = "tracemill",
        .usage = "INPUT... [OPTION]...",
        .about = "Says what the recordings are, what stands out in them, and what to run next.",
    };
    struct screen screen = {0};
    for (int i = 1; i < argc; i++)
        quote_word(&screen.arguments, argv[i]);
    if (command_begin(&command, line, argc, argv))
        screen.profile = command_load(&command, &command.inputs, NEED_ANDROID_SUMMARY);
    if (screen.profile && profile_check(screen.profile, !screen.arguments.failed) &&
        choose_metric(&screen, &command))
        print_screen(&screen);
    if (screen.profile)
        error_forward(&command.error, &screen.profile->failure);
    profile_free(screen.profile);
    text_free(&screen.line);
    text_free(&screen.arguments);
    return command_end(&command, NULL);
}
