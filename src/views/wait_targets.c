/* Chooses the targets of the view `waits`, with one function for each rule that the header lists.
 * The number of targets is limited, and the threads that ran longest are kept, because each target
 * is examined at every event of the trace. */
#include "views/wait_targets.h"

#include "android/frames.h"
#include "android/processes.h"
#include "views/view_options.h"

/* Each target is looked at for each event of the trace. */
enum { MAX_TARGETS = 32 };

struct choice {
    const struct view_request *request;
    struct profile *profile;
    struct table *table;
    wait_target_list *targets;
    struct android_app app;
    size_t left_out_count;
};

static bool is_eligible(const struct choice *choice, thread_id id)
{
    static const uint64_t none[STATE_COUNT] = {0};
    const struct thread *thread = thread_at(choice->profile, id);
    return memcmp(thread->state_ns, none, sizeof none) != 0 &&
           task_is_chosen(&choice->request->load->tasks, thread);
}

static uint64_t running_ns(const struct choice *choice, thread_id id)
{
    return thread_at(choice->profile, id)->state_ns[STATE_RUNNING];
}

/* Past the limit, a new span replaces that of the thread that ran least. */
static void add_span(struct choice *choice, struct wait_target target)
{
    wait_target_list *targets = choice->targets;
    if (targets->count < MAX_TARGETS) {
        profile_check(choice->profile, ARRAY_PUSH(targets, target));
        return;
    }
    struct wait_target *least = targets->items;
    for (size_t i = 1; i < targets->count; i++)
        if (running_ns(choice, targets->items[i].thread) < running_ns(choice, least->thread))
            least = &targets->items[i];
    if (running_ns(choice, target.thread) > running_ns(choice, least->thread))
        *least = target;
    choice->left_out_count++;
}

static void add_thread(struct choice *choice, thread_id id)
{
    add_span(choice, (struct wait_target){id, 0, UINT64_MAX});
}

static void choose_by_name(struct choice *choice)
{
    for (thread_id id = 1; id < choice->profile->threads.count; id++)
        if (is_eligible(choice, id))
            add_thread(choice, id);
}

static void choose_by_frame(struct choice *choice)
{
    interval_list frames = {0};
    struct frame_slices slices = {0};
    interval_list_read(&frames, choice->profile, INTERVAL_FRAME);
    frame_slices_read(&slices, choice->profile);
    for (size_t i = 0; i < frames.count; i++) {
        const struct interval *frame = &frames.items[i];
        const struct interval *ui = interval_list_first(&slices.ui, frame->thread, frame->start);
        if ((uint64_t)frame->number != choice->request->load->frame.amount || !ui ||
            !is_eligible(choice, frame->thread))
            continue;
        add_span(choice, (struct wait_target){frame->thread, 0, ui->end});
        add_span(choice, (struct wait_target){frame->link, ui->end, frame->end});
    }
    if (choice->targets->count > 0)
        table_footnote(choice->table, "This is the main thread until it has handed the frame over, "
                                      "and from then on the render thread.");
    frame_slices_free(&slices);
    ARRAY_FREE(&frames);
}

static void choose_by_slice(struct choice *choice)
{
    struct profile *profile = choice->profile;
    struct map seen = {0}; /* by thread and name; the name 0 stands for a thread that is taken */
    struct interval_reader reader;
    struct interval slice;
    intervals_open(&reader, &profile->intervals, INTERVAL_SLICE);
    while (!profile_failed(profile) && intervals_next(&reader, &slice)) {
        if (map_get(&seen, map_pair(slice.thread, 0)) ||
            map_get(&seen, map_pair(slice.thread, slice.name)))
            continue;
        bool is_taken =
            pattern_matches(&choice->request->load->during, string_at(profile, slice.name)) &&
            is_eligible(choice, slice.thread);
        profile_check(profile,
                      map_put(&seen, map_pair(slice.thread, is_taken ? 0 : slice.name), 1));
        if (is_taken)
            add_thread(choice, slice.thread);
    }
    intervals_close(&reader, &profile->failure);
    map_free(&seen);
}

static void tell_of_startup(struct choice *choice, const struct interval *startup,
                            size_t startup_count)
{
    const char *type = string_at(choice->profile, startup->detail);
    const char *which = table_printf(choice->table, "%s%sstartup of %s, which took %s", type,
                                     *type ? " " : "", string_at(choice->profile, startup->name),
                                     format_duration(interval_length(startup)).text);
    table_footnote(choice->table,
                   table_printf(choice->table, "This is the main thread during the %s.%s", which,
                                startup_count > 1 ? " --startup N chooses another." : ""));
}

/* A startup of the app comes before that of a launcher or a test's harness. */
static bool is_preferred(const struct choice *choice, const struct interval *startup,
                         const struct interval *other)
{
    const char *app = choice->app.name ? choice->app.name : "";
    bool is_app = strcmp(string_at(choice->profile, startup->name), app) == 0;
    if (is_app != (strcmp(string_at(choice->profile, other->name), app) == 0))
        return is_app;
    return interval_length(startup) > interval_length(other);
}

/* Takes one startup of each recording. */
static void choose_by_startup(struct choice *choice)
{
    struct profile *profile = choice->profile;
    bool has_window = is_narrowed_by_time(choice->request);
    interval_list startups = {0};
    interval_list_read(&startups, profile, INTERVAL_STARTUP);
    const struct interval *chosen = NULL;
    for (uint32_t recording = 0; recording < profile->recordings.count; recording++) {
        const struct interval *best = NULL;
        for (size_t i = 0; i < startups.count; i++) {
            const struct interval *startup = &startups.items[i];
            if (thread_at(profile, startup->thread)->recording == recording &&
                is_eligible(choice, startup->thread) &&
                (!best || is_preferred(choice, startup, best)))
                best = startup;
        }
        if (best && has_window)
            add_thread(choice, best->thread);
        else if (best)
            add_span(choice, (struct wait_target){best->thread, best->start, best->end});
        chosen = best ? best : chosen;
    }
    if (chosen && has_window && !choice->request->load->startup.source)
        table_footnote(choice->table, "This is the main thread of the app that was starting.");
    else if (choice->targets->count > 1)
        table_footnote(choice->table, "These are the main threads during each input's startup.");
    else if (chosen)
        tell_of_startup(choice, chosen, startups.count);
    ARRAY_FREE(&startups);
}

static void choose_app(struct choice *choice)
{
    if (choice->app.main_thread == 0 || !is_eligible(choice, choice->app.main_thread))
        return;
    add_thread(choice, choice->app.main_thread);
    table_footnote(
        choice->table,
        "This is the main thread of the app that drew most frames. --thread chooses another.");
}

/* Where no app drew, the launcher or the system's UI is what was used. */
static void choose_by_frame_count(struct choice *choice, const struct android_summary *summary)
{
    thread_id best = 0;
    uint64_t most = 0;
    for (size_t i = 0; i < summary->processes.count; i++) {
        const struct process_frames *frames = &summary->processes.items[i];
        uint64_t count = MAX_OF(frames->timeline_count, frames->durations.count);
        if (!frames->is_compositor && count > most && is_eligible(choice, frames->main_thread)) {
            best = frames->main_thread;
            most = count;
        }
    }
    if (best == 0)
        return;
    add_thread(choice, best);
    table_footnote(
        choice->table,
        "This is the main thread of the process that drew most frames. --thread chooses another.");
}

/* A main thread is preferred, and then one with slices, which the tracer and the kernel lack. */
static void choose_busiest(struct choice *choice)
{
    struct profile *profile = choice->profile;
    bool *has_slices = calloc(profile->threads.count, sizeof *has_slices);
    if (!profile_check(profile, has_slices != NULL))
        return;
    struct interval_reader reader;
    struct interval slice;
    intervals_open(&reader, &profile->intervals, INTERVAL_SLICE);
    while (intervals_next(&reader, &slice))
        has_slices[slice.thread] = true;
    intervals_close(&reader, &profile->failure);
    thread_id best = 0;
    unsigned best_rank = 0;
    for (thread_id id = 1; id < profile->threads.count; id++) {
        unsigned rank = 1U + has_slices[id] + (is_main_thread(thread_at(profile, id)) ? 2 : 0);
        if (is_eligible(choice, id) &&
            (rank > best_rank ||
             (rank == best_rank && running_ns(choice, id) > running_ns(choice, best)))) {
            best = id;
            best_rank = rank;
        }
    }
    free(has_slices);
    if (best == 0)
        return;
    add_thread(choice, best);
    table_footnote(choice->table,
                   table_printf(choice->table,
                                "This is the busiest %sthread. --thread chooses another.",
                                is_main_thread(thread_at(profile, best)) ? "main " : ""));
}

void choose_wait_targets(const struct view_request *request, struct table *table,
                         wait_target_list *targets)
{
    struct android_summary summary = {0};
    android_summarize(&summary, request->profile);
    struct choice choice = {
        request, request->profile, table, targets, android_find_app(&summary, request->profile), 0};
    const struct load_options *load = request->load;
    if (load->tasks.threads.count > 0) {
        choose_by_name(&choice);
    } else {
        if (load->frame.source)
            choose_by_frame(&choice);
        if (targets->count == 0 && load->during.source)
            choose_by_slice(&choice);
        if (targets->count == 0)
            choose_by_startup(&choice);
        if (targets->count == 0)
            choose_app(&choice);
        if (targets->count == 0)
            choose_by_frame_count(&choice, &summary);
        if (targets->count == 0)
            choose_busiest(&choice);
    }
    android_summary_free(&summary);
    if (choice.left_out_count > 0)
        profile_note(request->profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "threads-left-out",
                                   .count = choice.left_out_count,
                                   .advice = "Choose fewer with --process or --thread."},
                     "Only the waits of the %d threads that ran longest are shown.", MAX_TARGETS);
}
