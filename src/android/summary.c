/* Gathers a profile's startup and frame intervals into a record for each startup and each process.
 * It also interprets SurfaceFlinger's jank types, and decides which app a trace is about. */
#include "android/summary.h"

#include "android/processes.h"
#include "android/startups.h"
#include "base/binary_search.h"

enum {
    JANK_BY_COMPOSITOR = 0x3e, /* its scheduling, prediction, CPU and GPU, and the display's HAL */
    JANK_APP_DEADLINE = 1 << 6,
    JANK_BUFFER_STUFFING = 1 << 7,
    JANK_UNKNOWN = 1 << 8,
    JANK_COMPOSITOR_STUFFING = 1 << 9,
    JANK_DROPPED = 1 << 10,
};

const char *jank_type_name(unsigned bit)
{
    static const char *const names[JANK_TYPE_COUNT] = {
        "None",
        "SurfaceFlinger Scheduling",
        "Prediction Error",
        "Display HAL",
        "SurfaceFlinger CPU Deadline Missed",
        "SurfaceFlinger GPU Deadline Missed",
        "App Deadline Missed",
        "Buffer Stuffing",
        "Unknown Jank",
        "SurfaceFlinger Stuffing",
        "Dropped Frame",
        "Non Animating",
        "App Resynced Jitter",
        "Display Not On",
        "Display Mode Change",
        "Display Power Mode Change",
    };
    return names[bit];
}

static bool is_of_display(const struct interval *frame)
{
    return frame->kind == INTERVAL_ACTUAL_FRAME && frame->name == 0;
}

enum jank_tag jank_tag_of(const struct profile *profile, const struct interval *frame)
{
    uint32_t types = frame->jank_types;
    if (is_of_display(frame))
        return types & JANK_BY_COMPOSITOR          ? TAG_SELF
               : types == JANK_COMPOSITOR_STUFFING ? TAG_STUFFING
               : types == JANK_DROPPED             ? TAG_DROPPED
                                                   : TAG_NO_JANK;
    if (types & (JANK_APP_DEADLINE | JANK_UNKNOWN))
        return TAG_SELF;
    if (types & JANK_BY_COMPOSITOR)
        return TAG_OTHER;
    if (types == JANK_BUFFER_STUFFING)
        return TAG_STUFFING;
    bool is_dropped = strcmp(string_at(profile, frame->detail), PRESENT_TYPE_DROPPED) == 0;
    return is_dropped ? TAG_DROPPED : TAG_NO_JANK;
}

static int compare_ns(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

void ns_list_sort(ns_list *list)
{
    ARRAY_SORT(list, compare_ns);
}

int64_t ns_percentile(const ns_list *sorted, unsigned percent)
{
    size_t place = percent * (sorted->count - 1);
    int64_t low = sorted->items[place / 100];
    uint64_t step = (uint64_t)sorted->items[(place + 99) / 100] - (uint64_t)low;
    return (int64_t)((uint64_t)low + step / 100 * (place % 100) +
                     (step % 100 * (place % 100) + 50) / 100);
}

static bool append(ns_list *list, const ns_list *more)
{
    bool ok = true;
    for (size_t i = 0; ok && i < more->count; i++)
        ok = ARRAY_PUSH(list, more->items[i]);
    return ok;
}

bool process_frames_add(struct process_frames *sum, const struct process_frames *part)
{
    sum->timeline_count += part->timeline_count;
    sum->layer = sum->layer ? sum->layer : part->layer;
    sum->janky_count += part->janky_count;
    sum->is_compositor |= part->is_compositor;
    for (enum jank_tag tag = 0; tag < TAG_COUNT; tag++)
        sum->tag_counts[tag] += part->tag_counts[tag];
    for (unsigned bit = 0; bit < JANK_TYPE_COUNT; bit++)
        sum->type_counts[bit] += part->type_counts[bit];
    return append(&sum->durations, &part->durations) && append(&sum->overruns, &part->overruns);
}

void process_frames_sort(struct process_frames *frames)
{
    ns_list_sort(&frames->durations);
    ns_list_sort(&frames->overruns);
}

void process_frames_free(struct process_frames *frames)
{
    ARRAY_FREE(&frames->durations);
    ARRAY_FREE(&frames->overruns);
}

static bool count_frame(struct process_frames *frames, const struct profile *profile,
                        const struct interval *frame)
{
    if (frame->kind == INTERVAL_FRAME)
        return ARRAY_PUSH(&frames->durations, (int64_t)interval_length(frame)) &&
               (!(frame->flags & INTERVAL_HAS_DEADLINE) ||
                ARRAY_PUSH(&frames->overruns, frame->amount));
    frames->timeline_count++;
    frames->layer = frames->layer ? frames->layer : frame->name;
    frames->janky_count += is_janky(frame);
    frames->tag_counts[jank_tag_of(profile, frame)]++;
    frames->is_compositor |= is_of_display(frame);
    for (unsigned bit = 0; bit < JANK_TYPE_COUNT; bit++)
        frames->type_counts[bit] += frame->jank_types >> bit & 1;
    return true;
}

/* `places` has 1 + the index of each main thread's process. */
static void count_frames(struct android_summary *summary, struct profile *profile,
                         enum interval_kind kind, struct map *places)
{
    struct interval_reader reader;
    struct interval frame;
    intervals_open(&reader, &profile->intervals, kind);
    while (!profile_failed(profile) && intervals_next(&reader, &frame)) {
        const struct process_frames fresh = {.main_thread = frame.thread};
        bool ok = map_get(places, frame.thread) ||
                  (ARRAY_PUSH(&summary->processes, fresh) &&
                   map_put(places, frame.thread, (uint32_t)summary->processes.count));
        profile_check(
            profile, ok && count_frame(&summary->processes.items[map_get(places, frame.thread) - 1],
                                       profile, &frame));
    }
    intervals_close(&reader, &profile->failure);
}

static int compare_amounts(const void *left, const void *right)
{
    const struct interval *a = left, *b = right;
    return a->amount != b->amount ? COMPARE(b->amount, a->amount) : COMPARE(a->name, b->name);
}

static int compare_startups(const void *left, const void *right)
{
    const struct interval *a = &((const struct startup *)left)->span;
    const struct interval *b = &((const struct startup *)right)->span;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->thread, b->thread);
}

static void take_time(struct startup *startup, struct profile *profile, const struct interval *time)
{
    if (time->startup_part == STARTUP_DISPLAY) {
        bool is_full = strcmp(string_at(profile, time->name), TIME_TO_FULL_DISPLAY) == 0;
        *(is_full ? &startup->full : &startup->initial) = (struct display_time){
            true, (uint64_t)time->amount, time->start + (uint64_t)time->number};
    } else if (time->startup_part == STARTUP_REASON) {
        profile_check(profile, ARRAY_PUSH(&startup->reasons, *time));
    } else if (time->startup_part == STARTUP_STATE && (uint64_t)time->number < STATE_COUNT) {
        startup->state_ns[time->number] = (uint64_t)time->amount;
    }
}

static void read_startups(struct android_summary *summary, struct profile *profile)
{
    interval_list spans = {0}, times = {0};
    interval_list_read(&spans, profile, INTERVAL_STARTUP);
    interval_list_read(&times, profile, INTERVAL_STARTUP_TIME);
    interval_list_sort(&times);
    for (size_t i = 0; i < spans.count && !profile_failed(profile); i++) {
        const struct interval *span = &spans.items[i];
        size_t recording = COUNT_AT_OR_BEFORE(&profile->recordings, start, span->start);
        struct startup startup = {*span, string_at(profile, span->name),
                                  string_at(profile, span->detail),
                                  .recording = (uint32_t)MAX_OF(recording, 1) - 1};
        interval_list own =
            interval_list_between(&times, span->thread, span->start, span->start + 1);
        for (size_t at = 0; at < own.count; at++)
            if (own.items[at].amount >= 0)
                take_time(&startup, profile, &own.items[at]);
        ARRAY_SORT(&startup.reasons, compare_amounts);
        if (!profile_check(profile, ARRAY_PUSH(&summary->startups, startup)))
            ARRAY_FREE(&startup.reasons);
    }
    ARRAY_SORT(&summary->startups, compare_startups);
    ARRAY_FREE(&spans);
    ARRAY_FREE(&times);
}

void android_summarize(struct android_summary *summary, struct profile *profile)
{
    struct map places = {0};
    read_startups(summary, profile);
    count_frames(summary, profile, INTERVAL_ACTUAL_FRAME, &places);
    count_frames(summary, profile, INTERVAL_FRAME, &places);
    for (size_t i = 0; i < summary->processes.count; i++)
        process_frames_sort(&summary->processes.items[i]);
    map_free(&places);
}

void android_summary_free(struct android_summary *summary)
{
    for (size_t i = 0; i < summary->startups.count; i++)
        ARRAY_FREE(&summary->startups.items[i].reasons);
    for (size_t i = 0; i < summary->processes.count; i++)
        process_frames_free(&summary->processes.items[i]);
    ARRAY_FREE(&summary->startups);
    ARRAY_FREE(&summary->processes);
}

static struct android_app find_app(const struct android_summary *summary,
                                   const struct profile *profile, bool takes_any)
{
    struct android_app app = {0};
    uint64_t most = 0;
    for (size_t i = 0; i < summary->startups.count; i++) {
        const struct startup *startup = &summary->startups.items[i];
        if ((takes_any || !is_system_or_harness(startup->package)) &&
            interval_length(&startup->span) > most) {
            app = (struct android_app){startup->package, startup->span.thread};
            most = interval_length(&startup->span);
        }
    }
    if (app.name)
        return app;
    for (size_t i = 0; i < summary->processes.count; i++) {
        const struct process_frames *frames = &summary->processes.items[i];
        const char *name = process_name(thread_at(profile, frames->main_thread));
        uint64_t count = MAX_OF(frames->timeline_count, frames->durations.count);
        if ((takes_any || !(frames->is_compositor || is_system_or_harness(name))) && count > most) {
            app = (struct android_app){name, frames->main_thread};
            most = count;
        }
    }
    return app;
}

struct android_app android_find_app(const struct android_summary *summary,
                                    const struct profile *profile)
{
    return find_app(summary, profile, false);
}

struct android_app android_find_busiest(const struct android_summary *summary,
                                        const struct profile *profile)
{
    return find_app(summary, profile, true);
}
