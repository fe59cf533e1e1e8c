/* Breaks down each startup by cutting the main thread's states at the edges of the slices that have
 * a label, and summing the pieces by reason. A table gives the label for each slice name. */
#include "android/startup_breakdown.h"

#include "android/frames.h"
#include "android/thread_time.h"

/* A final * stands for any text, and the first match wins. */
static const struct {
    const char *slice, *reason;
} labels[] = {
    {"mm_vmscan_direct_reclaim", "kernel_memory_reclaim"},
    {"GC: Wait For*", "userspace_memory_reclaim"},
    {"monitor contention*", "monitor_contention"},
    {"Lock contention on a monitor lock*", "monitor_contention"},
    {"Lock contention*", "art_lock_contention"},
    {"binder transaction", "binder"},
    {"binder reply", "binder"},
    {"Contending for pthread mutex", "mutex_contention"},
    {"dlopen*", "dlopen"},
    {"VerifyClass*", "verify_class"},
    {"inflate", "inflate"},
    {UI_SLICE_PREFIX "*", "choreographer_do_frame"},
    {"OpenDexFilesFromOat*", "open_dex_files_from_oat"},
    {"ResourcesManager#getResources", "resources_manager_get_resources"},
    {"bindApplication", "bind_application"},
    {"activityStart", "activity_start"},
    {"activityResume", "activity_resume"},
    {"activityRestart", "activity_restart"},
    {"clientTransactionExecuted", "client_transaction_executed"},
};

struct breakdown {
    interval_list reasons;
    uint64_t state_ns[STATE_COUNT];
};

static const char *label_of(const char *slice)
{
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        size_t length = strcspn(labels[i].slice, "*");
        if (strncmp(slice, labels[i].slice, length) == 0 &&
            (labels[i].slice[length] || !slice[length]))
            return labels[i].reason;
    }
    return NULL;
}

/* The startups that an interval touches: from the index returned to `*end`. */
static size_t find_touched(const interval_list *startups, const struct interval *interval,
                           size_t *end)
{
    size_t first = *end = interval_list_seek(startups, interval->thread, interval->end);
    while (first > 0 && startups->items[first - 1].thread == interval->thread &&
           startups->items[first - 1].end > interval->start)
        first--;
    return first;
}

/* Reads the slices that have a label, each with that label as its name. */
static void read_labelled_slices(struct profile *profile, const interval_list *startups,
                                 interval_list *slices)
{
    struct interval_reader reader;
    struct interval slice;
    intervals_open(&reader, &profile->intervals, INTERVAL_SLICE);
    while (!profile_failed(profile) && intervals_next(&reader, &slice)) {
        size_t end;
        if (find_touched(startups, &slice, &end) == end || !interval_is_finished(&slice))
            continue;
        const char *label = label_of(string_at(profile, slice.name));
        if (!label)
            continue;
        slice.name = profile_string_id(profile, span_of(label));
        profile_check(profile, ARRAY_PUSH(slices, slice));
    }
    intervals_close(&reader, &profile->failure);
}

static void add_reason(struct profile *profile, interval_list *reasons, string_id name, uint64_t ns)
{
    size_t at = 0;
    while (at < reasons->count && reasons->items[at].name != name)
        at++;
    if (profile_check(profile, ARRAY_EXTEND(reasons, at + 1))) {
        reasons->items[at].name = name;
        reasons->items[at].amount += (int64_t)ns;
    }
}

static void add_state(struct profile *profile, struct breakdown *breakdown,
                      const struct interval *startup, struct interval state,
                      const interval_list *labelled)
{
    state = interval_within(state, startup->start, startup->end);
    if (interval_length(&state) == 0)
        return;
    if (breakdown->reasons.count == 0 && state.start > startup->start)
        add_reason(profile, &breakdown->reasons,
                   profile_string_id(profile, span_of("launch_delay")),
                   state.start - startup->start);
    breakdown->state_ns[state.state] += interval_length(&state);
    while (interval_length(&state) > 0) {
        struct interval piece = take_piece(&state, labelled);
        if (state.state == STATE_IO)
            piece.name = profile_string_id(profile, span_of("io"));
        else if (piece.name == 0 && state.flags & INTERVAL_STARTS_BY_INTERRUPT)
            piece.name = profile_string_id(profile, span_of("irq"));
        add_reason(profile, &breakdown->reasons, piece.name ? piece.name : state.name,
                   interval_length(&piece));
    }
}

static void add_times(struct profile *profile, const struct interval *startup,
                      const struct breakdown *breakdown)
{
    struct interval time = startup_time(startup, STARTUP_REASON);
    for (size_t i = 0; i < breakdown->reasons.count; i++) {
        time.name = breakdown->reasons.items[i].name;
        time.amount = breakdown->reasons.items[i].amount;
        profile_add_interval(profile, &time);
    }
    time = startup_time(startup, STARTUP_STATE);
    for (enum thread_state state = 0; state < STATE_COUNT; state++) {
        time.number = state;
        time.amount = (int64_t)breakdown->state_ns[state];
        if (time.amount > 0)
            profile_add_interval(profile, &time);
    }
}

void add_startup_breakdowns(struct profile *profile, const interval_list *startups)
{
    if (startups->count == 0)
        return;
    struct breakdown *breakdowns = calloc(startups->count, sizeof *breakdowns);
    if (!profile_check(profile, breakdowns != NULL))
        return;
    interval_list labelled = {0};
    read_labelled_slices(profile, startups, &labelled);
    keep_innermost_parts(&labelled, profile);
    struct interval_reader reader;
    struct interval state;
    intervals_open(&reader, &profile->intervals, INTERVAL_STATE);
    while (!profile_failed(profile) && intervals_next(&reader, &state))
        for (size_t end, i = find_touched(startups, &state, &end); i < end; i++)
            if (interval_is_finished(&state))
                add_state(profile, &breakdowns[i], &startups->items[i], state, &labelled);
    intervals_close(&reader, &profile->failure);
    for (size_t i = 0; i < startups->count; i++) {
        add_times(profile, &startups->items[i], &breakdowns[i]);
        ARRAY_FREE(&breakdowns[i].reasons);
    }
    ARRAY_FREE(&labelled);
    free(breakdowns);
}
