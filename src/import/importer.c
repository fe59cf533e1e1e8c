/* Dispatches the sorted events to the trackers, and moves their results into the profile. What the
 * command needs decides at the start which kinds of event are tracked at all. */
#include "import/importer.h"

#include "import/slice_tree.h"

static bool needs(const struct importer *importer, enum interval_kind kind)
{
    return importer->options->needs & NEED_INTERVALS(kind);
}

static bool has_added(const struct importer *importer, enum event_kind kind)
{
    return importer->kinds_added >> kind & 1;
}

/* The slice_listener. */
static void end_slice(void *context, const struct slice_stack *stack, uint64_t end)
{
    struct importer *importer = context;
    const struct slice *slice = &ARRAY_LAST(&stack->slices);
    if (importer->binder.intervals)
        binder_tracker_end_slice(&importer->binder, stack, end);
    bool is_async = stack->kind == STACK_ASYNC;
    struct interval interval = {.kind = is_async ? INTERVAL_ASYNC_SLICE : INTERVAL_SLICE,
                                .flags = end == NEVER || slice->is_cut ? INTERVAL_IS_UNFINISHED : 0,
                                .start = slice->start,
                                .end = end,
                                .thread = stack->thread,
                                .name = slice_name_shown(&importer->names, slice->name),
                                .number = slice->number,
                                .depth = (uint32_t)stack->slices.count - 1};
    interval.detail = is_async ? stack->name : interval.name != slice->name ? slice->name : 0;
    if (needs(importer, interval.kind))
        interval_store_add(&importer->intervals, &interval, &importer->profile->failure);
}

/* `kinds` has a bit for each stack_kind that may become the call tree. */
static void choose_stacks(struct importer *importer, unsigned kinds)
{
    bool shows_threads = kinds & ~(1U << STACK_ASYNC);
    importer->slices.logged_kinds = kinds;
    importer->wants_async = (kinds >> STACK_ASYNC & 1) || needs(importer, INTERVAL_ASYNC_SLICE);
    importer->wants_slices = kinds != 0 || importer->wants_async ||
                             needs(importer, INTERVAL_SLICE) ||
                             needs(importer, INTERVAL_BINDER_CALL);
    importer->wants_scheduling = shows_threads || needs(importer, INTERVAL_STATE) ||
                                 (importer->options->needs & NEED_STATE_TOTALS);
}

void importer_init(struct importer *importer, struct profile *profile,
                   const struct read_options *options, struct import_counts *counts)
{
    static const unsigned kinds_by_source[SOURCE_COUNT] = {
        [SOURCE_DEFAULT] = (1U << STACK_KIND_COUNT) - 1,
        [SOURCE_SLICES] = 1U << STACK_OF_THREAD,
        [SOURCE_METHODS] = 1U << STACK_OF_METHODS,
        [SOURCE_ASYNC] = 1U << STACK_ASYNC,
    };
    *importer = (struct importer){
        .profile = profile,
        .options = options,
        .counts = counts,
        .names = {.profile = profile, .is_raw = options->is_raw},
        .tracks = {.threads = &importer->threads, .slices = &importer->slices},
        .slices = {.profile = profile, .context = importer},
        .states = {.threads = &importer->threads, .slices = &importer->slices},
        .binder = {.threads = &importer->threads,
                   .slices = &importer->slices,
                   .keeps_peers = options->needs & NEED_PEERS},
        .latest = NEVER,
        .cpu_ns = NO_CPU_TIME,
    };
    importer->slices.listener = options->needs & NEED_SYSTEM_INTERVALS ? end_slice : NULL;
    importer->states.intervals = needs(importer, INTERVAL_STATE) ? &importer->intervals : NULL;
    importer->binder.intervals =
        needs(importer, INTERVAL_BINDER_CALL) ? &importer->intervals : NULL;
    choose_stacks(importer, options->needs & NEED_NO_STACKS ? 0 : kinds_by_source[options->source]);
    event_queue_init(&importer->queue, &profile->failure);
    thread_tracker_init(&importer->threads, profile);
}

void importer_free(struct importer *importer)
{
    slice_names_free(&importer->names);
    event_queue_free(&importer->queue);
    thread_tracker_free(&importer->threads);
    track_tracker_free(&importer->tracks);
    slice_tracker_free(&importer->slices);
    state_tracker_free(&importer->states);
    binder_tracker_free(&importer->binder);
    interval_store_free(&importer->intervals);
    map_free(&importer->attached_pids);
}

void importer_leave_tree_alone(struct importer *importer)
{
    choose_stacks(importer, 0);
}

void importer_attach_thread(struct importer *importer, uint32_t source, struct event event)
{
    if (event.pid <= 0 ||
        map_get(&importer->attached_pids, (uint32_t)event.tid) == (uint32_t)event.pid)
        return;
    profile_check(importer->profile,
                  map_put(&importer->attached_pids, (uint32_t)event.tid, (uint32_t)event.pid));
    importer_add(importer, EVENT_THREAD, source,
                 (struct event){.time = event.time, .tid = event.tid, .pid = event.pid});
}

void importer_add_gap(struct importer *importer, uint32_t source, uint64_t start, uint64_t end)
{
    importer_add(importer, EVENT_GAP, source, (struct event){.time = start, .value = end});
    importer_add(importer, EVENT_GAP_END, source, (struct event){.time = end, .value = start});
}

void importer_begin_slice(struct importer *importer, uint32_t source, struct event event,
                          struct span name)
{
    /* Async slices are the default only where no thread has a slice. */
    if (UNLIKELY(importer->wants_async) && importer->options->source == SOURCE_DEFAULT &&
        event.pid != ON_TRACK)
        choose_stacks(importer, importer->slices.logged_kinds & ~(1U << STACK_ASYNC));
    event.name = slice_name(&importer->names, name);
    event.value = importer->slices.listener ? (uint64_t)slice_name_number(name) : 0;
    importer_add(importer, EVENT_BEGIN, source, event);
}

bool importer_accepts_async(struct importer *importer, enum event_kind kind)
{
    importer->skipped_async_count += !importer->wants_async && kind != EVENT_ASYNC_END;
    return importer->wants_async;
}

void importer_add_frame(struct importer *importer, int32_t pid, struct interval frame)
{
    frame.thread = (uint32_t)pid;
    interval_store_add(&importer->intervals, &frame, &importer->profile->failure);
    importer_add(importer, EVENT_PROCESS_HINT, FROM_PROGRAM,
                 (struct event){.time = frame.start, .pid = pid});
}

/* Recordings are laid end to end, since their clocks may have nothing to do with each other. */
void importer_place_recording(struct importer *importer, uint64_t start, uint64_t end)
{
    struct profile *profile = importer->profile;
    struct recording *recording = latest_recording(profile);
    recording->start = profile->recordings.count == 1 ? start : recording->start + 1;
    uint64_t room = LIMIT_WEIGHT - MIN_OF(recording->start - profile_start(profile), LIMIT_WEIGHT);
    importer->start = start;
    importer->end = MIN_OF(end, start + room);
    recording->end = importer_timeline_time(importer, importer->end);
    recording->scheduling = (struct scheduling_data){
        .has_switches = has_added(importer, EVENT_SWITCH),
        .has_wakeups = has_added(importer, EVENT_WAKING) || has_added(importer, EVENT_WAKEUP),
        .has_blocked_reasons = has_added(importer, EVENT_BLOCKED_REASON)};
}

static void log_state(struct importer *importer, uint32_t stack, uint64_t time)
{
    const struct slice_stack *found = slice_stack_at(&importer->slices, stack);
    if (has_added(importer, EVENT_SWITCH) && importer->slices.logged_kinds >> found->kind & 1)
        state_tracker_log(&importer->states, found->thread, time);
}

static void play_on_stack(struct importer *importer, uint32_t stack, const struct event *event)
{
    if (UNLIKELY(event->kind == EVENT_CUT)) {
        slice_tracker_cut(&importer->slices, stack, 0);
        return;
    }
    if (event->kind == EVENT_END || event->kind == EVENT_END_TOP) {
        slice_tracker_end(&importer->slices, stack, event, importer->cpu_ns);
        return;
    }
    bool is_complete = event->kind == EVENT_COMPLETE;
    const struct slice slice = {.start = event->time,
                                .end = is_complete ? event->time + event->value : NEVER,
                                .name = event->name,
                                .category = event->category,
                                .number = is_complete ? 0 : (int64_t)event->value,
                                .cpu_ns = importer->cpu_ns};
    slice_tracker_begin(&importer->slices, stack, &slice);
}

/* `event` is of a kind for threads. */
static void play_at_place(struct importer *importer, struct async_place place,
                          const struct event *event)
{
    bool is_end = event->kind != EVENT_BEGIN && event->kind != EVENT_COMPLETE;
    if (!importer_accepts_async(importer, is_end ? EVENT_ASYNC_END : EVENT_ASYNC_BEGIN))
        return;
    uint32_t stack = is_end ? track_tracker_open_stack(&importer->tracks, place.key)
                            : track_tracker_acquire(&importer->tracks, place);
    if (stack == 0)
        return;
    play_on_stack(importer, stack, event);
    track_tracker_release(&importer->tracks, place.key, event->time);
}

static void play_async(struct importer *importer, const struct event *event)
{
    if (event->kind == EVENT_ASYNC_BEGIN_ONCE &&
        track_tracker_open_stack(&importer->tracks, event->value))
        return;
    uint32_t process =
        event->pid > 0 ? thread_tracker_find_process(&importer->threads, event->pid) : 0;
    struct async_place place = {
        event->value, tracked_process(&importer->threads, process)->main_thread, event->category};
    struct event on_stack = {.kind = EVENT_BEGIN, .time = event->time, .name = event->name};
    if (event->kind == EVENT_ASYNC_END)
        on_stack.kind = EVENT_END;
    else if (event->kind == EVENT_ASYNC_INSTANT)
        on_stack.kind = EVENT_COMPLETE;
    play_at_place(importer, place, &on_stack);
}

static void play_slice(struct importer *importer, const struct event *event)
{
    struct async_place place;
    uint32_t stack =
        event->pid == ON_TRACK
            ? track_tracker_thread_stack(&importer->tracks, (uint32_t)event->tid, &place)
            : slice_tracker_own_stack(
                  &importer->slices,
                  thread_tracker_find_thread(&importer->threads, event->tid, event->pid));
    if (stack == 0) {
        if (event->pid == ON_TRACK)
            play_at_place(importer, place, event);
        return;
    }
    log_state(importer, stack, event->time);
    if (event->kind >= FIRST_BINDER_EVENT)
        binder_tracker_take(&importer->binder, stack, event);
    else
        play_on_stack(importer, stack, event);
}

static void play_task(struct importer *importer, const struct event *event)
{
    if (event->kind == EVENT_TRACK) {
        track_tracker_describe(&importer->tracks, (uint32_t)event->tid);
        return;
    }
    uint32_t thread = thread_tracker_take(&importer->threads, event);
    if ((event->kind == EVENT_NEW_THREAD || event->kind == EVENT_NEW_PROCESS) &&
        importer->wants_scheduling && event->time >= importer->slices_from)
        state_tracker_start_thread(&importer->states, thread, event);
}

static void play_gap(struct importer *importer, const struct event *event)
{
    slice_tracker_add_gap(&importer->slices, event->kind == EVENT_GAP ? event->time : event->value);
    if (event->kind == EVENT_GAP && importer->wants_scheduling)
        state_tracker_take(&importer->states, event);
}

/* Only the kernel's events can be from long before the recording. */
static inline bool is_possible(const struct importer *importer, const struct event *event)
{
    uint64_t end = event->time + (event->kind == EVENT_COMPLETE ? event->value : 0);
    return end <= importer->latest &&
           (event->source != FROM_PROGRAM || event->time >= importer->earliest);
}

static inline void play(struct importer *importer, const struct event *event)
{
    bool is_from_kernel = event->source != FROM_PROGRAM;
    importer->threads.now = event->time;
    if (event->kind < FIRST_SCHEDULING_EVENT) {
        if (!is_from_kernel || event->time >= importer->tasks_from)
            play_task(importer, event);
    } else if (UNLIKELY(event->kind >= FIRST_GAP_EVENT && event->kind < FIRST_SLICE_EVENT)) {
        play_gap(importer, event);
    } else if (UNLIKELY(!is_possible(importer, event))) {
        importer->impossible_time_count++;
    } else if (is_from_kernel && event->time < importer->slices_from) {
        return;
    } else if (event->kind < FIRST_GAP_EVENT) {
        if (importer->wants_scheduling &&
            (event->kind != EVENT_WAKEUP || !has_added(importer, EVENT_WAKING)))
            state_tracker_take(&importer->states, event);
    } else if (event->kind == EVENT_CPU_TIME) {
        importer->cpu_ns = event->value;
    } else if (importer->wants_slices) {
        if (event->kind >= FIRST_ASYNC_EVENT && event->kind < FIRST_BINDER_EVENT)
            play_async(importer, event);
        else
            play_slice(importer, event);
        importer->cpu_ns = NO_CPU_TIME;
    }
}

void importer_play(struct importer *importer)
{
    importer->slices_from = MAX_OF(importer->slices_from, importer->tasks_from);
    struct event event;
    while (!profile_failed(importer->profile) && event_queue_next(&importer->queue, &event))
        play(importer, &event);
    importer->impossible_time_count += importer->slices.impossible_length_count;
    error_forward(&importer->profile->failure, &importer->queue.others.failure);
    slice_tracker_finish(&importer->slices);
    state_tracker_finish(&importer->states);
}

/* The interval_rule that moves an interval from the trace's clock and threads to the profile's. */
static void add_to_profile(struct profile *profile, struct interval interval, void *context)
{
    struct importer *importer = context;
    if (interval.kind == INTERVAL_EXPECTED_FRAME || interval.kind == INTERVAL_ACTUAL_FRAME) {
        int32_t pid = (int32_t)interval.thread;
        uint64_t until;
        interval.thread =
            thread_tracker_thread_at(&importer->threads, pid, pid, interval.start, &until);
    }
    interval.start = importer_timeline_time(importer, interval.start);
    interval.end = importer_timeline_time(importer, interval.end);
    interval.thread = thread_tracker_in_profile(&importer->threads, interval.thread);
    interval.link = thread_tracker_in_profile(&importer->threads, interval.link);
    profile_add_interval(profile, &interval);
}

/* The first kind of stack that may become the call tree and has slices, or STACK_KIND_COUNT. */
static enum stack_kind shown_kind(const struct slice_tracker *slices)
{
    enum stack_kind kind = 0;
    while (kind < STACK_KIND_COUNT &&
           !(slices->slice_counts[kind] > 0 && slices->logged_kinds >> kind & 1))
        kind++;
    return kind;
}

bool importer_has_tree(const struct importer *importer)
{
    return shown_kind(&importer->slices) != STACK_KIND_COUNT;
}

void importer_finish(struct importer *importer)
{
    struct profile *profile = importer->profile;
    const uint64_t *slice_counts = importer->slices.slice_counts;
    enum stack_kind shown = shown_kind(&importer->slices);
    if (profile_failed(profile))
        return;
    if (shown != STACK_KIND_COUNT)
        slice_tree_build(importer, shown);
    importer->counts->lost_switches += importer->states.lost_switch_count;
    importer->counts->method_slices += slice_counts[STACK_OF_METHODS];
    if (shown == STACK_OF_THREAD && slice_counts[STACK_OF_METHODS] > 0)
        profile_add_fact(profile, "Also holds", "a method trace, for --source methods");
    if (shown == STACK_OF_THREAD || importer->options->source == SOURCE_SLICES)
        importer->counts->async_slices_left_out +=
            slice_counts[STACK_ASYNC] + importer->skipped_async_count;
    if (importer->options->needs & NEED_STATE_TOTALS)
        state_tracker_add_totals(&importer->states);
    intervals_copy(profile, &importer->intervals, add_to_profile, importer);
}

void importer_conclude(struct profile *profile, const struct import_counts *counts)
{
    if (profile->metric_count == 0)
        slice_tree_add_metrics(profile);
    if (counts->unfinished_slices > 0)
        profile_note(
            profile,
            (struct note){.kind = NOTE_CAVEAT,
                          .code = "unfinished-slices",
                          .count = counts->unfinished_slices},
            "Slices that never end: %s. Their length is unknown, so only the slices inside "
            "them count. They have \"(unfinished)\" after their names.",
            format_count(counts->unfinished_slices).text);
    /* A lost switch shortens no slice, so `wall` is complete. */
    if (counts->lost_switches > 0)
        profile_note(
            profile,
            (struct note){.kind = NOTE_LOSS,
                          .code = "context-switches-lost",
                          .count = counts->lost_switches,
                          .is_at_least = true,
                          .is_elsewhere = true,
                          .spares_slices = true,
                          .advice = "Record with a larger buffer for the kernel's events."},
            "Places where a context switch is missing: %s. What the threads did there is "
            "unknown, and counts neither as running nor as waiting.",
            format_count(counts->lost_switches).text);
    if (counts->async_slices_left_out > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "async-slices-left-out",
                                   .count = counts->async_slices_left_out,
                                   .advice = "See them with --source async."},
                     "Slices that belong to no thread are left out: %s.",
                     format_count(counts->async_slices_left_out).text);
}
