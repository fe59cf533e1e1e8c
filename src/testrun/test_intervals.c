/* Adds an interval to a profile for each test that ran during its recording. */
#include <stdio.h>

#include "testrun/log_files.h"
#include "testrun/spans.h"

/* The host takes a while to notice that a device has gone. */
#define DISCONNECT_DELAY_NS (2 * MINUTE_NS)

enum { MOST_DISCONNECT_NOTES = 10 };

/* The state while the tests of one recording are found. */
struct marking {
    struct testrun *testrun;
    struct profile *profile;
    uint32_t index;
    const struct recording *recording;
    int64_t length_ns;
    struct test_log own; /* the lines in the recording, and then those of aligned logcats */
    span_list tests, modules;
};

static const char *name_of(const struct marking *marking, uint32_t name)
{
    return interner_get(&marking->testrun->test_results.names, name).data;
}

static struct note caveat(const char *code, const char *advice)
{
    return (struct note){.kind = NOTE_CAVEAT, .code = code, .advice = advice};
}

static int compare_events(const void *left, const void *right)
{
    const struct test_event *a = left;
    const struct test_event *b = right;
    return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns)
                                    : COMPARE(a->timestamp.ns, b->timestamp.ns);
}

static int64_t since_start(const struct recording *recording, uint64_t time)
{
    if (time < recording->start)
        return -(int64_t)MIN_OF(recording->start - time, (uint64_t)FURTHEST_NS);
    return (int64_t)MIN_OF(time - recording->start, (uint64_t)FURTHEST_NS);
}

static void read_own_log(struct marking *marking)
{
    struct profile *profile = marking->profile;
    struct test_log *own = &marking->own;
    for (size_t i = 0; i < profile->log.count; i++) {
        const struct log_line *line = &profile->log.items[i];
        /* In place of a stamp, its position keeps the lines of one instant in order. */
        struct test_event test_event = {.time_ns = since_start(marking->recording, line->time),
                                        .timestamp.ns = (int64_t)i};
        if (line->recording == marking->index && strcmp(line->tag, RUNNER_TAG) == 0)
            profile_check(
                profile,
                runner_parse(span_of(line->message), &marking->testrun->test_results.names,
                             &test_event) &&
                    (test_event.kind == EVENT_NONE || ARRAY_PUSH(&own->events, test_event)));
    }
    ARRAY_SORT(&own->events, compare_events);
    profile_check(profile, spans_add_tests(&marking->tests, own, marking->length_ns));
}

static struct alignment align(struct marking *marking, struct test_log *log,
                              const struct log_clock *clock, const char *wanted)
{
    struct alignment alignment = {0};
    if (log->events.count == 0)
        snprintf(alignment.reason, sizeof alignment.reason, "it has no lines about %s", wanted);
    else if (strcmp(marking->profile->timeline.unit, UNIT_NS) != 0)
        snprintf(alignment.reason, sizeof alignment.reason, "the recording counts %s, not time",
                 marking->profile->timeline.unit);
    else
        profile_check(marking->profile,
                      align_log(log, clock, marking->recording, &marking->own.events, &alignment));
    return alignment;
}

static void note_alignment(struct marking *marking, const char *path,
                           const struct alignment *alignment, bool has_spans)
{
    if (!alignment->is_found)
        profile_note(marking->profile, caveat("clock-not-aligned", alignment->advice),
                     "%s cannot be aligned with the recording: %s.", path, alignment->reason);
    else
        profile_note(marking->profile,
                     caveat(has_spans ? "clock-aligned" : "log-outside-recording", NULL),
                     "%s is aligned with the recording %s%s.", path, alignment->reason,
                     has_spans ? "" : ", but tells of nothing that ran during it");
}

/* Devices that ran at the same time all have logs that fit, but their process ids differ. */
static bool shares_process(const struct marking *marking, const struct test_log *log)
{
    int64_t tried = NO_TASK_ID;
    for (size_t i = 0; i < log->events.count; i++) {
        int64_t pid = log->events.items[i].pid;
        for (thread_id id = 1; pid != tried && pid >= 0 && id < marking->profile->threads.count;
             id++)
            if (thread_at(marking->profile, id)->pid == pid)
                return true;
        tried = pid;
    }
    return false;
}

/* With a log for each test or device, most are about something else. So the note describes only the
 * first log that is used, or the first of all if none is. */
static void add_logcats(struct marking *marking, span_list *tests, test_event_list *events)
{
    struct log_set *set = &marking->testrun->logcats;
    bool goes_by_process = false;
    for (size_t i = 0; i < set->logs.count; i++)
        goes_by_process |= shares_process(marking, &set->logs.items[i]);
    const char *told_path = NULL;
    struct alignment told = {0};
    for (size_t i = 0; i < set->logs.count; i++) {
        struct test_log *log = &set->logs.items[i];
        if (goes_by_process && !shares_process(marking, log))
            continue;
        struct alignment alignment = align(marking, log, &set->clock, "tests from TestRunner");
        size_t count = tests->count;
        if (alignment.is_found)
            profile_check(marking->profile, spans_add_tests(tests, log, marking->length_ns));
        for (size_t at = 0; tests->count > count && at < log->events.count; at++)
            profile_check(marking->profile, ARRAY_PUSH(events, log->events.items[at]));
        if (!told_path || (count == 0 && tests->count > 0)) {
            told_path = log->path;
            told = alignment;
        }
    }
    if (told_path)
        note_alignment(marking, told_path, &told, tests->count > 0);
}

/* The recording's own lines need no aligning, but a logcat can have more of them. */
static void find_tests(struct marking *marking)
{
    span_list tests = {0};
    test_event_list events = {0};
    read_own_log(marking);
    add_logcats(marking, &tests, &events);
    spans_settle(&tests);
    if (tests.count > marking->tests.count) {
        ARRAY_FREE(&marking->tests);
        ARRAY_FREE(&marking->own.events);
        marking->tests = tests;
        marking->own.events = events;
        return;
    }
    if (marking->tests.count > 0)
        profile_note(marking->profile, caveat("clock-aligned", NULL),
                     "The tests are placed by the log inside the recording, on its own clock.");
    ARRAY_FREE(&tests);
    ARRAY_FREE(&events);
}

static void note_disconnects(struct marking *marking, const struct test_log *log, bool is_aligned)
{
    const char *module = "";
    const char *test = "";
    size_t count = 0;
    for (size_t i = 0; i < log->events.count && count < MOST_DISCONNECT_NOTES; i++) {
        const struct test_event *test_event = &log->events.items[i];
        if (test_event->kind != EVENT_DISCONNECT && !log->is_sharded) {
            module = test_event->kind == EVENT_MODULE ? name_of(marking, test_event->name) : module;
            test = test_event->kind == EVENT_STARTED ? name_of(marking, test_event->name) : "";
        }
        if (test_event->kind != EVENT_DISCONNECT ||
            (is_aligned && (test_event->time_ns < 0 ||
                            test_event->time_ns > marking->length_ns + DISCONNECT_DELAY_NS)))
            continue;
        struct note note = caveat("device-disconnected", NULL);
        note.has_time = is_aligned;
        note.start = note.end = marking->recording->start + (uint64_t)test_event->time_ns;
        profile_note(marking->profile, note, "%s says that a device was lost%s%s%s%s.", log->path,
                     *module ? " in module " : "", module, *test ? " during " : "", test);
        count++;
    }
}

static void find_modules(struct marking *marking)
{
    struct log_set *set = &marking->testrun->host_logs;
    for (size_t i = 0; i < set->logs.count; i++) {
        struct test_log *log = &set->logs.items[i];
        struct alignment alignment = align(marking, log, &set->clock, "modules or disconnects");
        size_t count = marking->modules.count;
        if (alignment.is_found)
            profile_check(marking->profile,
                          spans_add_modules(&marking->modules, log, marking->length_ns));
        if (log->is_sharded)
            profile_note(marking->profile, caveat("host-log-sharded", "Give --results for them."),
                         "%s mixes several devices, so it cannot tell the modules.", log->path);
        else
            note_alignment(marking, log->path, &alignment, marking->modules.count > count);
        note_disconnects(marking, log, alignment.is_found);
    }
    spans_settle(&marking->modules);
}

static void add_interval(struct marking *marking, const struct test_span *span, const char *name,
                         const char *module, enum outcome outcome)
{
    struct profile *profile = marking->profile;
    const struct interval interval = {.kind = INTERVAL_TEST,
                                      .flags = span->is_cut_off ? INTERVAL_IS_UNFINISHED : 0,
                                      .start = marking->recording->start + (uint64_t)span->start_ns,
                                      .end = marking->recording->start + (uint64_t)span->end_ns,
                                      .name = profile_string_id(profile, span_of(name)),
                                      .detail = profile_string_id(profile, span_of(module)),
                                      .outcome = outcome};
    profile_add_interval(profile, &interval);
}

static const char *choose_module(const struct marking *marking, const struct test_span *test,
                                 size_t *started_count)
{
    const span_list *modules = &marking->modules;
    while (*started_count < modules->count &&
           modules->items[*started_count].start_ns <= test->start_ns)
        ++*started_count;
    uint32_t listed = test_results_find(&marking->testrun->test_results, test->name).module;
    if (listed != 0 && listed != SEVERAL_MODULES)
        return name_of(marking, listed);
    if (*started_count > 0)
        return name_of(marking, modules->items[*started_count - 1].name);
    return listed ? "(several)" : "";
}

static void add_intervals(struct marking *marking)
{
    size_t started_count = 0;
    for (size_t i = 0; i < marking->modules.count; i++)
        add_interval(marking, &marking->modules.items[i], "",
                     name_of(marking, marking->modules.items[i].name), OUTCOME_UNKNOWN);
    for (size_t i = 0; i < marking->tests.count; i++) {
        const struct test_span *test = &marking->tests.items[i];
        enum outcome listed =
            test_results_find(&marking->testrun->test_results, test->name).outcome;
        bool is_listed = listed != OUTCOME_UNKNOWN && listed != OUTCOME_MIXED;
        const char *name = name_of(marking, test->name);
        const char *module = choose_module(marking, test, &started_count);
        add_interval(marking, test, name, module, is_listed ? listed : test->outcome);
        if (test->is_cut_off)
            profile_note(marking->profile, caveat("test-cut-off", NULL),
                         "%s%s%s was running when the recording ended, so its cost is incomplete.",
                         name, *module ? " of " : "", module);
    }
}

static void note_unlisted_tests(struct marking *marking)
{
    const struct test_results *test_results = &marking->testrun->test_results;
    for (size_t i = 0; i < marking->tests.count; i++)
        if (test_results_find(test_results, marking->tests.items[i].name).outcome !=
            OUTCOME_UNKNOWN)
            return;
    if (test_results->result_count > 0 && marking->tests.count > 0)
        profile_note(marking->profile,
                     caveat("results-not-joined", "Check that they are from the same run."),
                     "The results list none of the recording's tests, such as %s.",
                     name_of(marking, marking->tests.items[0].name));
}

bool testrun_mark(struct testrun *testrun, struct profile *profile, struct error *error)
{
    for (size_t i = 0; i < testrun->damage.count; i++)
        profile_note(profile, caveat("test-log-damaged", NULL), "Only a part could be read of %s.",
                     testrun->damage.items[i].message);
    for (uint32_t i = 0; profile->timeline.kind != TIMELINE_NONE && i < profile->recordings.count;
         i++) {
        const struct recording *recording = &profile->recordings.items[i];
        struct marking marking = {testrun, profile, i, recording,
                                  .length_ns = recording_length_ns(recording)};
        find_tests(&marking);
        find_modules(&marking);
        add_intervals(&marking);
        note_unlisted_tests(&marking);
        ARRAY_FREE(&marking.own.events);
        ARRAY_FREE(&marking.tests);
        ARRAY_FREE(&marking.modules);
    }
    return error_forward(error, &profile->failure);
}
