/* The view `startups`: a row for each launch of an app. For the longest few, further tables say
 * where the main thread's time went. */
#include <inttypes.h>

#include "android/summary.h"
#include "base/text.h"
#include "views/config_advice.h"
#include "views/slice_time_columns.h"
#include "views/view.h"

enum { MOST_DETAILED_STARTUPS = 3, MOST_SLICES = 8 };

/* The spans of a startup whose slices are listed. */
enum phase { PHASE_LAUNCH, PHASE_UNTIL_FULL_DISPLAY, PHASE_COUNT };

static void add_columns(struct table *table, const struct profile *profile)
{
    const struct column columns[] = {
        {.key = "package"},
        {.key = "type"},
        {.key = "start", .type = COLUMN_INSTANT},
        {.key = "duration",
         .type = COLUMN_AMOUNT,
         .legend = "duration: the launch, as the system timed it."},
        {.key = "ttid",
         .type = COLUMN_AMOUNT,
         .legend = "ttid, ttfd: the times to initial and to full display, as Macrobenchmark "
                   "reports them."},
        {.key = "ttfd", .type = COLUMN_AMOUNT},
        {.key = "breakdown", .audience = FOR_PROGRAMS, .holds_amounts = true},
        {.key = "pid", .type = COLUMN_ID, .is_optional = true},
        {.key = "cpu", .type = COLUMN_AMOUNT, .audience = FOR_PROGRAMS},
        {.key = "runnable", .type = COLUMN_AMOUNT, .audience = FOR_PROGRAMS},
        {.key = "sleeping", .type = COLUMN_AMOUNT, .audience = FOR_PROGRAMS},
        {.key = "uninterruptible", .type = COLUMN_AMOUNT, .audience = FOR_PROGRAMS},
        {.key = "io", .type = COLUMN_AMOUNT, .audience = FOR_PROGRAMS},
        {.key = "recording",
         .type = COLUMN_ID,
         .audience = profile->recordings.count > 1 ? FOR_ALL : FOR_PROGRAMS},
    };
    table_add_columns(table, columns, COUNT_OF(columns));
}

static uint64_t start_of(const struct profile *profile, const struct startup *startup)
{
    uint64_t origin = profile->recordings.items[startup->recording].start;
    return startup->span.start - MIN_OF(origin, startup->span.start);
}

static const char *describe_breakdown(struct table *table, const struct profile *profile,
                                      const struct startup *startup)
{
    const char *amounts = NULL;
    for (size_t i = 0; i < startup->reasons.count; i++)
        amounts =
            table_add_amount(table, amounts, string_at(profile, startup->reasons.items[i].name),
                             (uint64_t)startup->reasons.items[i].amount);
    return amounts;
}

static void add_row(struct table *table, const struct profile *profile,
                    const struct startup *startup)
{
    struct scheduling_data known = profile->recordings.items[startup->recording].scheduling;
    const uint64_t *ns = startup->state_ns;
    bool is_finished = interval_is_finished(&startup->span);
    bool has_states = is_finished && startup->reasons.count > 0;
    const struct cell row[] = {
        text_cell(startup->package),
        text_cell(*startup->type ? startup->type : NULL),
        number_cell(start_of(profile, startup)),
        optional_cell(interval_length(&startup->span), is_finished),
        optional_cell(startup->initial.ns, startup->initial.is_known),
        optional_cell(startup->full.ns, startup->full.is_known),
        text_cell(has_states ? describe_breakdown(table, profile, startup) : NULL),
        task_id_cell(startup->span.thread ? thread_at(profile, startup->span.thread)->pid
                                          : NO_TASK_ID),
        optional_cell(ns[STATE_RUNNING], has_states),
        optional_cell(runnable_ns(ns), has_states && known.has_wakeups),
        optional_cell(ns[STATE_SLEEPING], has_states && known.has_wakeups),
        optional_cell(uninterruptible_ns(ns), has_states),
        optional_cell(ns[STATE_IO],
                      has_states && (known.has_blocked_reasons || uninterruptible_ns(ns) == 0)),
        number_cell(startup->recording + 1),
    };
    table->total += is_finished ? interval_length(&startup->span) : 0;
    table_add_row(table, row);
}

/* Most reasons are the names of slices, and speak for themselves. */
static const char *explain_reason(const char *reason, bool has_wakeups)
{
    static const char *const meanings[][2] = {
        {"launch_delay", "before the main thread's first event"},
        {"Running", "other work"},
        {"R", "waiting for a CPU"},
        {"R+", "preempted"},
        {"D", "waiting in the kernel"},
        {"io", "waiting for I/O"},
        {"irq", "waiting for a CPU, after an interrupt"},
        {"binder", "calls to other processes"},
    };
    if (strcmp(reason, "S") == 0)
        return has_wakeups ? "other sleep" : "other sleep, or waiting for a CPU";
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        if (strcmp(reason, meanings[i][0]) == 0)
            return meanings[i][1];
    return NULL;
}

static const char *name_startup(struct table *table, const struct profile *profile,
                                const struct startup *startup)
{
    return table_printf(table, "%s%sstart at %s%s", startup->type, *startup->type ? " " : "",
                        format_duration(start_of(profile, startup)).text,
                        profile->recordings.count > 1
                            ? table_printf(table, " of recording %" PRIu32, startup->recording + 1)
                            : "");
}

static void add_reasons(struct table *table, const struct profile *profile,
                        const struct startup *startup)
{
    static const struct column columns[] = {
        {.key = "time", .type = COLUMN_WEIGHT},
        {.key = "reason"},
        {.key = "meaning", .is_optional = true},
    };
    bool has_wakeups = profile->recordings.items[startup->recording].scheduling.has_wakeups;
    struct table *detail = startup->reasons.count > 0 ? table_add_detail(table, NULL) : NULL;
    if (!detail)
        return;
    detail->title = table_printf(table, "Main thread in the %s, by reason",
                                 name_startup(table, profile, startup));
    detail->total = interval_length(&startup->span);
    table_add_columns(detail, columns, COUNT_OF(columns));
    for (size_t i = 0; i < startup->reasons.count; i++) {
        const char *reason = string_at(profile, startup->reasons.items[i].name);
        const struct cell row[] = {number_cell((uint64_t)startup->reasons.items[i].amount),
                                   text_cell(reason),
                                   text_cell(explain_reason(reason, has_wakeups))};
        table_add_row(detail, row);
    }
}

static void add_slices(struct table *table, const struct profile *profile,
                       const struct startup *startup, enum phase phase,
                       const struct thread_time *span)
{
    static const struct column columns[] = {
        {.key = "function", .type = COLUMN_FUNCTION, .title = "slice"},
        {.key = "phase", .audience = FOR_PROGRAMS},
        {.key = "start", .type = COLUMN_INSTANT, .audience = FOR_PROGRAMS},
        {.key = "recording", .type = COLUMN_ID, .audience = FOR_PROGRAMS},
    };
    struct table *detail = span->slices.count > 0 ? table_add_detail(table, "slices") : NULL;
    if (!detail)
        return;
    detail->title = phase == PHASE_LAUNCH ? table_printf(table, "Main thread in the %s, by slice",
                                                         name_startup(table, profile, startup))
                                          : "From then until full display, by slice";
    detail->total = span->end - span->start;
    table_add_slice_time_columns(detail, COLUMN_WEIGHT);
    table_add_columns(detail, columns, COUNT_OF(columns));
    for (size_t i = 0; i < MIN_OF(span->slices.count, MOST_SLICES); i++) {
        /* A slice below 1% explains nothing. */
        if (span->slices.items[i].wall_ns < detail->total / 100)
            break;
        struct cell row[TABLE_MAX_COLUMNS];
        struct cell *cell = slice_time_cells(row, profile, span->thread, &span->slices.items[i]);
        *cell++ = text_cell(slice_time_name(profile, &span->slices.items[i]));
        *cell++ = text_cell(phase == PHASE_LAUNCH ? "launch" : "full-display");
        *cell++ = number_cell(start_of(profile, startup));
        *cell = number_cell(startup->recording + 1);
        table_add_row(detail, row);
    }
}

/* Those that can be detailed come first, the longest at the front. */
static int compare_lengths(const void *left, const void *right)
{
    const struct interval *a = &((const struct startup *)left)->span;
    const struct interval *b = &((const struct startup *)right)->span;
    int order = COMPARE(b->thread && interval_is_finished(b), a->thread && interval_is_finished(a));
    order = order ? order : COMPARE(interval_length(b), interval_length(a));
    return order ? order : COMPARE(a->start, b->start);
}

/* Reorders the startups. */
static void add_details(struct table *table, const struct view_request *request,
                        struct android_summary *summary)
{
    struct profile *profile = request->profile;
    struct thread_time spans[MOST_DETAILED_STARTUPS * PHASE_COUNT] = {0};
    size_t count = 0;
    ARRAY_SORT(&summary->startups, compare_lengths);
    for (; count < MIN_OF(summary->startups.count, MOST_DETAILED_STARTUPS); count++) {
        const struct startup *startup = &summary->startups.items[count];
        const struct interval *launch = &startup->span;
        if (!launch->thread || !interval_is_finished(launch))
            break;
        spans[count * PHASE_COUNT + PHASE_LAUNCH] =
            (struct thread_time){launch->thread, launch->start, .end = launch->end};
        spans[count * PHASE_COUNT + PHASE_UNTIL_FULL_DISPLAY] = (struct thread_time){
            launch->thread, launch->end, .end = MAX_OF(startup->full.end, launch->end)};
    }
    if (profile_has_intervals(profile, INTERVAL_SLICE))
        thread_times_find(spans, count * PHASE_COUNT, profile);
    for (size_t i = 0; i < count * PHASE_COUNT; i++) {
        const struct startup *startup = &summary->startups.items[i / PHASE_COUNT];
        if (i % PHASE_COUNT == PHASE_LAUNCH)
            add_reasons(table, profile, startup);
        add_slices(table, profile, startup, i % PHASE_COUNT, &spans[i]);
        ARRAY_FREE(&spans[i].slices);
    }
    if (count > 0 && count < summary->startups.count)
        table_footnote(table, "The longest are taken apart below; --startup N chooses another.");
}

static void note_unknowns(struct profile *profile, const struct android_summary *summary)
{
    struct note cut = {.kind = NOTE_CAVEAT, .code = "startup-unfinished"};
    struct scheduling_data known = profile_scheduling(profile);
    for (size_t i = 0; i < summary->startups.count; i++) {
        const struct startup *startup = &summary->startups.items[i];
        if (!interval_is_finished(&startup->span))
            cut.count++;
        else if (!startup->initial.is_known)
            note_missing(TRACE_DATA_STARTUP_FRAME, profile);
    }
    if (cut.count > 0)
        profile_note(
            profile, cut,
            "Launches that a loss or the end of the trace has cut off: %s. Their length is "
            "unknown.",
            format_count(cut.count).text);
    if (!known.has_switches)
        note_missing(TRACE_DATA_SCHEDULING, profile);
    else if (!known.has_wakeups)
        note_missing(TRACE_DATA_WAKEUPS, profile);
}

static bool build(const struct view_request *request, struct table *table, struct error *error)
{
    if (!profile_has_intervals(request->profile, INTERVAL_STARTUP) &&
        !load_options_narrow(request->load))
        return refuse_without(TRACE_DATA_STARTUPS, request->profile, error);
    struct android_summary summary = {0};
    android_summarize(&summary, request->profile);
    table->metric = (struct metric){METRIC_WALL, UNIT_NS, ACCURACY_EXACT};
    table->total = 0;
    add_columns(table, request->profile);
    for (size_t i = 0; i < summary.startups.count; i++)
        add_row(table, request->profile, &summary.startups.items[i]);
    if (summary.startups.count > 0)
        note_unknowns(request->profile, &summary);
    else
        table_footnote(table,
                       "The filters leave no launch. A launch belongs to the app's main thread.");
    add_details(table, request, &summary);
    android_summary_free(&summary);
    return error_forward(error, &request->profile->failure);
}

const struct view startups_view = {.name = "startups",
                                   .summary = "Launches of apps",
                                   .needs = NEED_STARTUPS | NEED_SLICE_TIMES | NEED_NO_STACKS,
                                   .build = build};
