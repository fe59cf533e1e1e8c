/* Defines the tables of the loading options, with the name, type, field and help text of each, and
 * sets an option by its name. */
#include "load/load_options.h"

#define FIELD(name) offsetof(struct load_options, name)

static const struct option_spec reading_specs[] = {
    {"source", 0, OPTION_CHOICE, FIELD(read.source), "auto|samples|slices|methods|async|heap",
     "which part of a system trace to read"},
    {"frames", 0, OPTION_CHOICE, FIELD(read.frames), "mixed|native|java",
     "which frames of a qtrace to show"},
    {"interval", 0, OPTION_QUANTITY, FIELD(read.interval), "TIME",
     "time between HPROF or folded samples, as in 10ms"},
    {"sampled", 0, OPTION_FLAG, FIELD(read.is_sampled), NULL,
     "a method trace was sampled: count no calls"},
    {"instrumented", 0, OPTION_FLAG, FIELD(read.is_instrumented), NULL,
     "a method trace was not sampled: count its calls"},
    {"raw", 0, OPTION_FLAG, FIELD(read.is_raw), NULL, "leave names and frames as recorded"},
    {"no-inline", 0, OPTION_FLAG, FIELD(read.folds_inlined), NULL,
     "fold inlined frames into their callers"},
    {"keep-going", 0, OPTION_FLAG, FIELD(keep_going), NULL, "count an unreadable input as a loss"},
    {0},
};

static const struct option_spec symbol_specs[] = {
    {"symbols", 0, OPTION_LIST, FIELD(symbols.directories), "DIR",
     "where unstripped files are (repeats)"},
    {"kernel", 0, OPTION_TEXT, FIELD(symbols.kernel), "ELF", "the kernel's vmlinux"},
    {"mapping", 0, OPTION_LIST, FIELD(symbols.mappings), "FILE",
     "an R8 or ProGuard mapping (repeats)"},
    {"jit-map", 0, OPTION_LIST, FIELD(symbols.jit_maps), "FILE",
     "a perf map or a jitdump (repeats)"},
    {"dex", 0, OPTION_LIST, FIELD(symbols.dex_files), "FILE", "a dex, jar or apk (repeats)"},
    {0},
};

static const struct option_spec narrowing_specs[] = {
    {"focus", 0, OPTION_PATTERN, FIELD(filters.patterns[FILTER_FOCUS]), "PATTERN",
     "keep only stacks with a matching function"},
    {"ignore", 0, OPTION_PATTERN, FIELD(filters.patterns[FILTER_IGNORE]), "PATTERN",
     "drop stacks with a matching function"},
    {"hide", 0, OPTION_PATTERN, FIELD(filters.patterns[FILTER_HIDE]), "PATTERN",
     "give matching frames' cost to their callers"},
    {"show", 0, OPTION_PATTERN, FIELD(filters.patterns[FILTER_SHOW]), "PATTERN",
     "hide all frames that do not match"},
    {"process", 0, OPTION_LIST, FIELD(tasks.processes), "NAME|PID",
     "keep only this process (repeats)"},
    {"thread", 0, OPTION_LIST, FIELD(tasks.threads), "NAME|TID", "keep only this thread (repeats)"},
    {"since", 0, OPTION_QUANTITY, FIELD(since), "TIME", "start here, as in 1.5s or 900cycles"},
    {"until", 0, OPTION_QUANTITY, FIELD(until), "TIME", "stop just before this time"},
    {"during", 0, OPTION_PATTERN, FIELD(during), "PATTERN",
     "keep the time of matching slices or calls"},
    {"startup", 0, OPTION_QUANTITY, FIELD(startup), "N", "keep the time of the Nth app startup"},
    {"frame", 0, OPTION_QUANTITY, FIELD(frame), "TOKEN", "keep the time of this frame of an app"},
    {"idle", 0, OPTION_CHOICE, FIELD(idle), "keep|drop",
     "threads that waited (dropped from HPROF reports)"},
    {0},
};

static const struct option_spec testrun_specs[] = {
    {"test", 0, OPTION_PATTERN, FIELD(testrun.test), "PATTERN", "keep the time of matching tests"},
    {"logcat", 0, OPTION_LIST, FIELD(testrun.logcats), "FILE",
     "a device log with TestRunner lines"},
    {"results", 0, OPTION_LIST, FIELD(testrun.results), "FILE", "CTS test_result.xml or JUnit XML"},
    {"host-log", 0, OPTION_LIST, FIELD(testrun.host_logs), "FILE", "Tradefed's host log"},
    {"logcat-zone", 0, OPTION_TEXT, FIELD(testrun.logcat_clock.zone), "+HH:MM",
     "the device's time zone, or UTC"},
    {"logcat-start", 0, OPTION_TEXT, FIELD(testrun.logcat_clock.start), "STAMP",
     "the log's time when the recording began"},
    {"host-log-zone", 0, OPTION_TEXT, FIELD(testrun.host_clock.zone), "+HH:MM",
     "the host's time zone, or UTC"},
    {"host-log-start", 0, OPTION_TEXT, FIELD(testrun.host_clock.start), "STAMP",
     "the host's time when the recording began"},
    {0},
};

void load_option_groups(struct load_options *options,
                        struct option_group groups[LOAD_OPTION_GROUPS])
{
    groups[0] = (struct option_group){"Reading", reading_specs, options};
    groups[1] = (struct option_group){"Names", symbol_specs, options};
    groups[2] = (struct option_group){"Narrowing", narrowing_specs, options};
    groups[3] = (struct option_group){"Tests", testrun_specs, options};
}

static const struct option_spec *find_spec(struct load_options *options, const char *name)
{
    struct option_group groups[LOAD_OPTION_GROUPS];
    load_option_groups(options, groups);
    for (size_t i = 0; i < LOAD_OPTION_GROUPS; i++)
        for (const struct option_spec *spec = groups[i].specs; spec->help; spec++)
            if (strcmp(spec->name, name) == 0)
                return spec;
    return NULL;
}

bool load_options_set(struct load_options *options, const char *name, const char *value,
                      struct error *error)
{
    const struct option_spec *spec = find_spec(options, name);
    if (!spec)
        return error_set(error, ERROR_USAGE, "there is no option '%s' for reading or narrowing",
                         name);
    if ((spec->type == OPTION_FLAG) != (value == NULL))
        return error_set(error, ERROR_USAGE, "%s %s value", name, value ? "takes no" : "needs a");
    if (option_set(spec, options, value, error))
        return true;
    error_add_context(error, name);
    return false;
}

struct time_window load_options_window(const struct load_options *options)
{
    return (struct time_window){options->since, options->until,   options->startup,
                                options->frame, &options->during, &options->testrun.test};
}

void load_options_free(struct load_options *options)
{
    string_list *lists[] = {
        &options->symbols.directories, &options->symbols.mappings, &options->symbols.jit_maps,
        &options->symbols.dex_files,   &options->testrun.logcats,  &options->testrun.results,
        &options->testrun.host_logs,   &options->tasks.processes,  &options->tasks.threads,
    };
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        ARRAY_FREE(lists[i]);
    pattern_free(&options->during);
    pattern_free(&options->testrun.test);
    filters_free(&options->filters);
}
