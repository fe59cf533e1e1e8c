/* Words the errors and notes about data that a trace lacks. One table gives, for each kind of data,
 * the note's code, what is missing, and the lines of Perfetto config that record it. */
#include "views/config_advice.h"

#define IN_FTRACE_CONFIG "In the ftrace_config of the data source linux.ftrace, add: "
#define FRAME_SLICES "atrace_categories: \"gfx\" atrace_categories: \"view\""
#define FRAME_TIMELINE \
    "From Android 12 on, add to the config: data_sources { config { name: " \
    "\"android.surfaceflinger.frametimeline\" } }"

static const struct {
    const char *code, *lack, *advice;
} descriptions[] = {
    [TRACE_DATA_SCHEDULING] =
        {"no-scheduling", "no scheduling events",
         IN_FTRACE_CONFIG "ftrace_events: \"sched/sched_switch\" ftrace_events: "
                          "\"sched/sched_waking\" ftrace_events: \"sched/sched_blocked_reason\""},
    [TRACE_DATA_WAKEUPS] =
        {"no-wakeups",
         "no wakeup events, so the split of waiting into sleeping and runnable is unknown",
         IN_FTRACE_CONFIG "ftrace_events: \"sched/sched_waking\""},
    [TRACE_DATA_BLOCKED_REASONS] =
        {"no-blocked-reasons",
         "no blocked reasons, so it is unknown how much of the uninterruptible sleep is for I/O",
         IN_FTRACE_CONFIG "ftrace_events: \"sched/sched_blocked_reason\""},
    [TRACE_DATA_BINDER] = {"no-binder-calls", "no binder calls",
                           IN_FTRACE_CONFIG
                           "ftrace_events: \"binder/binder_transaction\" ftrace_events: "
                           "\"binder/binder_transaction_received\""},
    [TRACE_DATA_BINDER_METHODS] = {"no-binder-methods", "no names of binder methods",
                                   IN_FTRACE_CONFIG
                                   "atrace_categories: \"aidl\" atrace_categories: \"hal\""},
    [TRACE_DATA_CONTENTION] = {"no-contention", "no slices of monitor contention",
                               IN_FTRACE_CONFIG "atrace_categories: \"dalvik\""},
    [TRACE_DATA_STARTUPS] = {"no-startups", "no launch of an app",
                             "Start the trace before the app. " IN_FTRACE_CONFIG
                             "atrace_categories: \"am\" atrace_categories: \"wm\" " FRAME_SLICES},
    [TRACE_DATA_STARTUP_FRAME] =
        {"no-startup-frame",
         "a launch without the app's resume or first frame, so its time to display is unknown",
         IN_FTRACE_CONFIG "atrace_categories: \"am\" " FRAME_SLICES},
    [TRACE_DATA_FRAME_SLICES] =
        {"no-frame-slices",
         "no frames drawn by a thread named RenderThread, so the percentiles are unknown",
         "The data source linux.process_stats names threads. " IN_FTRACE_CONFIG FRAME_SLICES},
    [TRACE_DATA_FRAME_TIMELINE] = {"no-frame-timeline",
                                   "no frame timeline, so it is unknown which frames were janky",
                                   FRAME_TIMELINE},
    [TRACE_DATA_FRAMES] = {"no-frames", "no frames",
                           IN_FTRACE_CONFIG FRAME_SLICES ". " FRAME_TIMELINE},
};

bool refuse_without(enum trace_data data, const struct profile *profile, struct error *error)
{
    const char *input =
        profile->recordings.count > 1 ? "each of the inputs" : latest_recording(profile)->path;
    /* A failed command prints no notes, and the config may well have been right. */
    const struct note *cut = profile_find_note(profile, "trace-cut");
    return error_set(error, ERROR_USAGE, "%s has %s%s. A Perfetto trace can have them. %s", input,
                     descriptions[data].lack, cut ? " before the place where it is cut off" : "",
                     descriptions[data].advice);
}

static bool has_slices(const struct profile *profile)
{
    for (function_id id = 1; id < profile->names.functions.count; id++)
        if (function_at(profile, id)->kind == FUNCTION_SLICE)
            return true;
    return false;
}

bool require_data_of_metric(const char *metric, const struct profile *profile, struct error *error)
{
    static const char *const metrics[] = {METRIC_CPU, METRIC_RUNNABLE, METRIC_SLEEPING,
                                          METRIC_UNINTERRUPTIBLE, METRIC_IO};
    bool is_of_states = false;
    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        is_of_states |= strcmp(metric, metrics[i]) == 0;
    if (!is_of_states || profile_find_metric(profile, metric) != NO_METRIC || !has_slices(profile))
        return true;
    struct scheduling_data known = profile_scheduling(profile);
    enum trace_data lack = TRACE_DATA_SCHEDULING;
    if (known.has_switches)
        lack = strcmp(metric, METRIC_IO) == 0 ? TRACE_DATA_BLOCKED_REASONS : TRACE_DATA_WAKEUPS;
    if ((lack == TRACE_DATA_WAKEUPS && known.has_wakeups) ||
        (lack == TRACE_DATA_BLOCKED_REASONS && known.has_blocked_reasons))
        return true;
    return error_set(error, ERROR_USAGE, "this input has no metric '%s': it has %s. %s", metric,
                     descriptions[lack].lack, descriptions[lack].advice);
}

static void add_note(enum trace_data data, const char *place, const char *advice,
                     struct profile *profile)
{
    const struct note note = {
        .kind = NOTE_CAVEAT, .code = descriptions[data].code, .advice = advice};
    if (!profile_find_note(profile, note.code))
        profile_note(profile, note, "The %s has %s.", place, descriptions[data].lack);
}

void note_missing(enum trace_data data, struct profile *profile)
{
    add_note(data, "trace", descriptions[data].advice, profile);
}

void note_missing_in_window(enum trace_data data, struct profile *profile)
{
    add_note(data, "time window",
             "Try without the window. If the whole trace has none, that tells how to record them.",
             profile);
}
