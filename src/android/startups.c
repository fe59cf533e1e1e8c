/* Completes each launch from the app's own slices. The process that resumes an activity is the app,
 * its bindApplication and activityStart slices tell cold from warm and hot, and the ends of its
 * frames give the times to display. */
#include "android/startups.h"

#include "android/frames.h"
#include "android/launches.h"
#include "android/processes.h"
#include "android/startup_breakdown.h"

/* A launch involves a few activities. Looking at no more markers keeps the work linear. */
enum { MAX_MARKERS_SEARCHED = 256 };

struct derivation {
    struct profile *profile;
    struct launch_markers markers;
    struct frame_slices frames;
    uint32_t recording;
    interval_list startups;
};

static interval_list markers_between(const struct derivation *derivation, enum marker_kind kind,
                                     uint64_t start, uint64_t end)
{
    interval_list found =
        interval_list_between(&derivation->markers.kinds[kind], derivation->recording, start, end);
    found.count = MIN_OF(found.count, MAX_MARKERS_SEARCHED);
    return found;
}

/* The first marker that the app's main thread starts from the launch until `end`, or NULL. */
static const struct interval *app_marker(const struct derivation *derivation, enum marker_kind kind,
                                         const struct interval *startup, uint64_t end)
{
    interval_list markers = markers_between(derivation, kind, startup->start, end);
    for (size_t i = 0; i < markers.count; i++)
        if (markers.items[i].link == startup->thread)
            return &markers.items[i];
    return NULL;
}

/* The app is the process of the package that resumes an activity. */
static void find_app(const struct derivation *derivation, struct interval *startup)
{
    struct profile *profile = derivation->profile;
    interval_list resumes =
        markers_between(derivation, MARKER_RESUME, startup->start, startup->end);
    for (size_t i = 0; i < resumes.count && !startup->thread; i++)
        if (is_of_package(profile, resumes.items[i].link, string_at(profile, startup->name)))
            startup->thread = resumes.items[i].link;
    if (!startup->thread || startup->detail)
        return;
    const char *type = !app_marker(derivation, MARKER_START, startup, startup->end)  ? "hot"
                       : !app_marker(derivation, MARKER_BIND, startup, startup->end) ? "warm"
                                                                                     : "cold";
    startup->detail = profile_string_id(profile, span_of(type));
}

/* The render slice of the frame that `ui` prepares, or NULL if the end of either is unknown. */
static const struct interval *drawn_by(const struct derivation *derivation,
                                       const struct interval *ui)
{
    if (!ui || !interval_is_finished(ui))
        return NULL;
    const struct interval *render =
        interval_list_first(&derivation->frames.render, ui->thread, ui->start + 1);
    return render && interval_is_finished(render) ? render : NULL;
}

/* The thread's first UI slice that ends after `time`. */
static const struct interval *ui_slice_after(const interval_list *ui, thread_id thread,
                                             uint64_t time)
{
    const struct interval *found = interval_list_first(ui, thread, time);
    for (size_t at = interval_list_seek(ui, thread, time);
         at-- > 0 && ui->items[at].thread == thread;) {
        found = ui->items[at].end > time ? &ui->items[at] : found;
        if (ui->items[at].depth == 0 || ui->items[at].end <= time)
            break;
    }
    return found;
}

/* Whether events are known to have been lost between these times. */
static bool has_gap(const struct profile *profile, uint64_t start, uint64_t end)
{
    for (size_t i = 0; i < profile->notes.count; i++) {
        const struct note *note = &profile->notes.items[i];
        if (note_may_cost_slices(note) && note->has_time &&
            ((start <= note->start && note->start < end) || (start < note->end && note->end < end)))
            return true;
    }
    return false;
}

struct display_search {
    const struct interval *startup;
    uint64_t origin;    /* from which Macrobenchmark counts */
    uint64_t launching; /* when the system began to launch */
    uint64_t limit;     /* the package's next launch, to which any later frame belongs */
};

/* `ui` is the first UI slice after `since`, unless an earlier one is lost. */
static void add_display(const struct derivation *derivation, const struct display_search *search,
                        const char *name, const struct interval *ui, uint64_t since)
{
    const struct interval *render = drawn_by(derivation, ui);
    if (!render || ui->start >= search->limit || render->end < search->startup->start ||
        has_gap(derivation->profile, since, render->end))
        return;
    struct interval time = startup_time(search->startup, STARTUP_DISPLAY);
    time.name = profile_string_id(derivation->profile, span_of(name));
    time.amount = (int64_t)(render->end - search->origin);
    time.number = (int64_t)(render->end - time.start);
    profile_add_interval(derivation->profile, &time);
}

/* Macrobenchmark counts from the last intent before the slice "launching: PACKAGE". */
static void find_origin(const struct derivation *derivation, struct display_search *search)
{
    const struct interval *startup = search->startup;
    const interval_list *markers = derivation->markers.kinds;
    interval_list launching =
        markers_between(derivation, MARKER_LAUNCHING, startup->start, startup->end);
    for (size_t i = launching.count; i-- > 0;)
        if (launching.items[i].name == startup->name)
            search->origin = search->launching = launching.items[i].start;
    /* An intent from before another launch belongs to that launch. */
    interval_list earlier =
        interval_list_between(&markers[MARKER_LAUNCHING], derivation->recording, 0, startup->start);
    interval_list intents =
        interval_list_between(&markers[MARKER_INTENT], derivation->recording,
                              earlier.count ? ARRAY_LAST(&earlier).start : 0, search->launching);
    if (intents.count > 0)
        search->origin = ARRAY_LAST(&intents).start;
}

static void add_displays(const struct derivation *derivation, size_t index)
{
    const struct interval *startup = &derivation->startups.items[index];
    const interval_list *ui = &derivation->frames.ui;
    struct display_search search = {startup, startup->start, startup->start, UINT64_MAX};
    for (size_t i = MIN_OF(derivation->startups.count, index + MAX_MARKERS_SEARCHED); --i > index;)
        if (derivation->startups.items[i].name == startup->name)
            search.limit = derivation->startups.items[i].start;
    find_origin(derivation, &search);
    const struct interval *first = interval_list_first(ui, startup->thread, search.launching + 1);
    /* Where a loss has cut the launch off, the first frame may be lost too. */
    if (first && (interval_is_finished(startup) || first->start < startup->end))
        add_display(derivation, &search, TIME_TO_INITIAL_DISPLAY, first, search.launching);
    const struct interval *report =
        app_marker(derivation, MARKER_FULLY_DRAWN, startup, search.limit);
    if (report)
        add_display(derivation, &search, TIME_TO_FULL_DISPLAY,
                    ui_slice_after(ui, startup->thread, report->start), report->start);
}

/* Before API 29 the system does not mark a hot start. It runs from the resume to the next frame. */
static void find_unmarked_hot_starts(struct derivation *derivation)
{
    struct profile *profile = derivation->profile;
    const interval_list *markers = derivation->markers.kinds;
    interval_list resumes =
        interval_list_between(&markers[MARKER_RESUME], derivation->recording, 0, UINT64_MAX);
    for (size_t i = 0; i < resumes.count; i++) {
        const struct interval *resume = &resumes.items[i];
        interval_list earlier = interval_list_between(&markers[MARKER_LAUNCHING],
                                                      derivation->recording, 0, resume->start + 1);
        const struct interval *render = drawn_by(
            derivation, interval_list_first(&derivation->frames.ui, resume->link, resume->start));
        if (!render || (earlier.count > 0 && (ARRAY_LAST(&earlier).end >= resume->start ||
                                              !interval_is_finished(&ARRAY_LAST(&earlier)))))
            continue;
        const char *name = process_name(thread_at(profile, resume->link));
        const struct interval startup = {.kind = INTERVAL_STARTUP,
                                         .start = resume->start,
                                         .end = render->end,
                                         .link = resume->link,
                                         .name = profile_string_id(profile, span_of(name)),
                                         .detail = profile_string_id(profile, span_of("hot"))};
        profile_check(profile, ARRAY_PUSH(&derivation->startups, startup));
    }
}

static void add_startups(struct derivation *derivation, interval_list *with_app)
{
    struct profile *profile = derivation->profile;
    derivation->startups.count = 0;
    find_launches(&derivation->markers, profile, derivation->recording, &derivation->startups);
    if (launch_api_level(&derivation->markers, profile, derivation->recording) <
        FIRST_API_WITH_INTENTS)
        find_unmarked_hot_starts(derivation);
    /* No startup has a thread yet, so this puts them in time order. */
    interval_list_sort(&derivation->startups);
    for (size_t i = 0; i < derivation->startups.count; i++) {
        struct interval *startup = &derivation->startups.items[i];
        startup->thread = startup->link;
        startup->link = 0;
        find_app(derivation, startup);
        profile_add_interval(profile, startup);
        if (startup->thread && profile_check(profile, ARRAY_PUSH(with_app, *startup)))
            add_displays(derivation, i);
    }
}

void derive_startups(struct profile *profile)
{
    struct derivation derivation = {.profile = profile};
    interval_list with_app = {0};
    launch_markers_read(&derivation.markers, profile);
    if (derivation.markers.kinds[MARKER_RESUME].count > 0)
        frame_slices_read(&derivation.frames, profile);
    for (; derivation.recording < profile->recordings.count; derivation.recording++)
        add_startups(&derivation, &with_app);
    interval_list_sort(&with_app);
    add_startup_breakdowns(profile, &with_app);
    ARRAY_FREE(&with_app);
    ARRAY_FREE(&derivation.startups);
    frame_slices_free(&derivation.frames);
    launch_markers_free(&derivation.markers);
}
