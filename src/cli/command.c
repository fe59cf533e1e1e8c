#include "cli/command.h"

#include "cli/testrun_options.h"

enum { MAX_GROUPS = 8 };

#define FIELD(name) offsetof(struct command, name)

static const struct option_spec reading_specs[] = {
    {"metric", 0, OPTION_TEXT, FIELD(metric), "NAME", "what to measure; 'info' lists the metrics"},
    {"source", 0, OPTION_CHOICE, FIELD(load.read.source), "auto|samples|slices|methods|async|heap",
     "which part of a system trace to read"},
    {"frames", 0, OPTION_CHOICE, FIELD(load.read.frames), "mixed|native|java",
     "which frames of a qtrace to show"},
    {"interval", 0, OPTION_QUANTITY, FIELD(load.read.interval), "TIME",
     "time between HPROF or folded samples, as in 10ms"},
    {"sampled", 0, OPTION_FLAG, FIELD(load.read.is_sampled), NULL,
     "a method trace was sampled: count no calls"},
    {"instrumented", 0, OPTION_FLAG, FIELD(load.read.is_instrumented), NULL,
     "a method trace was not sampled: count its calls"},
    {"raw", 0, OPTION_FLAG, FIELD(load.read.is_raw), NULL, "leave names and frames as recorded"},
    {"strict", 0, OPTION_FLAG, FIELD(is_strict), NULL, "exit with 1 if any data was lost"},
    {"keep-going", 0, OPTION_FLAG, FIELD(load.keep_going), NULL,
     "count an unreadable input as a loss"},
    {0},
};

static const struct option_spec symbol_specs[] = {
    {"symbols", 0, OPTION_LIST, FIELD(load.symbols.directories), "DIR",
     "where unstripped files are (repeats)"},
    {"kernel", 0, OPTION_TEXT, FIELD(load.symbols.kernel), "ELF", "the kernel's vmlinux"},
    {"mapping", 0, OPTION_LIST, FIELD(load.symbols.mappings), "FILE",
     "an R8 or ProGuard mapping (repeats)"},
    {"jit-map", 0, OPTION_LIST, FIELD(load.symbols.jit_maps), "FILE",
     "a perf map or a jitdump (repeats)"},
    {"dex", 0, OPTION_LIST, FIELD(load.symbols.dex_files), "FILE", "a dex, jar or apk (repeats)"},
    {0},
};

static const struct option_spec narrowing_specs[] = {
    {"focus", 0, OPTION_PATTERN, FIELD(load.filters.patterns[FILTER_FOCUS]), "PATTERN",
     "keep only stacks with a matching function"},
    {"ignore", 0, OPTION_PATTERN, FIELD(load.filters.patterns[FILTER_IGNORE]), "PATTERN",
     "drop stacks with a matching function"},
    {"hide", 0, OPTION_PATTERN, FIELD(load.filters.patterns[FILTER_HIDE]), "PATTERN",
     "give matching frames' cost to their callers"},
    {"show", 0, OPTION_PATTERN, FIELD(load.filters.patterns[FILTER_SHOW]), "PATTERN",
     "hide all frames that do not match"},
    {"process", 0, OPTION_LIST, FIELD(load.tasks.processes), "NAME|PID",
     "keep only this process (repeats)"},
    {"thread", 0, OPTION_LIST, FIELD(load.tasks.threads), "NAME|TID",
     "keep only this thread (repeats)"},
    {"since", 0, OPTION_QUANTITY, FIELD(load.since), "TIME", "start here, as in 1.5s or 900cycles"},
    {"until", 0, OPTION_QUANTITY, FIELD(load.until), "TIME", "stop just before this time"},
    {"during", 0, OPTION_PATTERN, FIELD(load.during), "PATTERN",
     "keep the time of matching slices or calls"},
    {"idle", 0, OPTION_CHOICE, FIELD(load.idle), "keep|drop",
     "threads that waited (dropped from HPROF reports)"},
    {0},
};

bool command_begin(struct command *session, struct command_line line, int argc, char **argv)
{
    const struct option_group shared[] = {
        {"Reading", reading_specs, session},
        {"Names", symbol_specs, session},
        {"Narrowing", narrowing_specs, session},
        {"Tests", testrun_specs, &session->load.testrun},
    };
    struct option_group groups[MAX_GROUPS + COUNT_OF(shared)];
    size_t own_count = MIN_OF(line.group_count, (size_t)MAX_GROUPS);
    memcpy(groups, line.groups, own_count * sizeof *groups);
    memcpy(groups + own_count, shared, sizeof shared);
    line.groups = groups;
    line.group_count = own_count + COUNT_OF(shared);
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
