/* Sorts the slices that mark a launch into a list for each kind, by their names. The recording's
 * API level then decides which of those markers are joined into launches. */
#include "android/launches.h"

#include "android/processes.h"

#define OBSERVER "MetricsLogger:launchObserverNotify"

static enum marker_kind thread_marker_kind(struct span name, bool is_main)
{
    if (span_take_prefix(&name, OBSERVER))
        return span_is(name, "IntentStarted")            ? MARKER_INTENT
               : span_is(name, "ActivityLaunchFinished") ? MARKER_FINISH
                                                         : MARKER_KIND_COUNT;
    if (!is_main)
        return MARKER_KIND_COUNT;
    return span_is(name, "bindApplication")                    ? MARKER_BIND
           : span_is(name, "activityStart")                    ? MARKER_START
           : span_is(name, "activityResume")                   ? MARKER_RESUME
           : span_starts_with(name, "reportFullyDrawn() for ") ? MARKER_FULLY_DRAWN
                                                               : MARKER_KIND_COUNT;
}

/* `rest` is "N", "N:completed:PACKAGE", "N:completed-cold:PACKAGE" or the like. */
static enum marker_kind parse_activity(struct profile *profile, struct span rest,
                                       struct interval *marker)
{
    uint64_t id;
    if (!span_to_decimal(span_take_field(&rest, ':'), &id))
        return MARKER_KIND_COUNT;
    marker->number = (int64_t)(uint32_t)id;
    if (rest.size == 0)
        return marker->kind == INTERVAL_ASYNC_SLICE ? MARKER_ACTIVITY : MARKER_KIND_COUNT;
    struct span type = span_take_field(&rest, ':');
    if (!span_take_prefix(&type, "completed") || span_is(type, "-same-process"))
        return MARKER_KIND_COUNT;
    bool has_type = span_is(type, "-cold") || span_is(type, "-warm") || span_is(type, "-hot");
    marker->name = profile_string_id(profile, rest);
    marker->detail = has_type ? profile_string_id(profile, span_after(type, 1)) : 0;
    return MARKER_COMPLETION;
}

/* In atrace text a process has at most the name of its main thread, and often none. */
static bool may_be_system_server(const struct thread *thread)
{
    return !*thread->process || strcmp(thread->process, "system_server") == 0;
}

static enum marker_kind parse_marker(struct profile *profile, struct interval *marker)
{
    const struct thread *thread = thread_at(profile, marker->thread);
    struct span name = span_of(string_at(profile, marker->name));
    marker->link = marker->thread;
    marker->thread = thread->recording;
    marker->detail = 0;
    if (span_take_prefix(&name, "launchingActivity#"))
        return parse_activity(profile, name, marker);
    if (marker->kind == INTERVAL_SLICE)
        return thread_marker_kind(name, is_main_thread(thread));
    if (!span_take_prefix(&name, "launching: ") || !may_be_system_server(thread) ||
        (interval_length(marker) == 0 && interval_is_finished(marker)))
        return MARKER_KIND_COUNT;
    marker->name = profile_string_id(profile, name);
    return MARKER_LAUNCHING;
}

void launch_markers_read(struct launch_markers *markers, struct profile *profile)
{
    for (enum interval_kind source = INTERVAL_SLICE; source <= INTERVAL_ASYNC_SLICE; source++) {
        struct interval_reader reader;
        struct interval marker;
        intervals_open(&reader, &profile->intervals, source);
        while (!profile_failed(profile) && intervals_next(&reader, &marker)) {
            enum marker_kind kind = parse_marker(profile, &marker);
            if (kind != MARKER_KIND_COUNT)
                profile_check(profile, ARRAY_PUSH(&markers->kinds[kind], marker));
        }
        intervals_close(&reader, &profile->failure);
    }
    for (enum marker_kind kind = 0; kind < MARKER_KIND_COUNT; kind++)
        interval_list_sort(&markers->kinds[kind]);
}

void launch_markers_free(struct launch_markers *markers)
{
    for (enum marker_kind kind = 0; kind < MARKER_KIND_COUNT; kind++)
        ARRAY_FREE(&markers->kinds[kind]);
}

uint32_t launch_api_level(const struct launch_markers *markers, const struct profile *profile,
                          uint32_t recording)
{
    if (profile->recordings.items[recording].api_level > 0)
        return profile->recordings.items[recording].api_level;
    if (interval_list_first(&markers->kinds[MARKER_COMPLETION], recording, 0))
        return FIRST_API_WITH_LAUNCH_IDS;
    bool has_intents = interval_list_first(&markers->kinds[MARKER_INTENT], recording, 0) ||
                       interval_list_first(&markers->kinds[MARKER_FINISH], recording, 0);
    return FIRST_API_WITH_INTENTS - !has_intents;
}

struct search {
    const interval_list *markers; /* by kind */
    struct profile *profile;
    uint32_t recording;
    interval_list *launches;
};

/* The recording's markers of a kind that start between these times. */
static interval_list markers_between(const struct search *search, enum marker_kind kind,
                                     uint64_t start, uint64_t end)
{
    return interval_list_between(&search->markers[kind], search->recording, start, end);
}

static void add_launch(const struct search *search, uint64_t start, const struct interval *span,
                       const struct interval *named)
{
    const struct interval launch = {.kind = INTERVAL_STARTUP,
                                    .flags = span->flags & INTERVAL_IS_UNFINISHED,
                                    .start = start,
                                    .end = span->end,
                                    .name = named->name,
                                    .detail = named->detail};
    profile_check(search->profile, ARRAY_PUSH(search->launches, launch));
}

static void find_by_id(const struct search *search)
{
    interval_list activities = markers_between(search, MARKER_ACTIVITY, 0, UINT64_MAX);
    interval_list completions = markers_between(search, MARKER_COMPLETION, 0, UINT64_MAX);
    struct map by_id = {0};
    for (size_t i = 0; i < completions.count; i++)
        profile_check(search->profile,
                      map_put(&by_id, (uint64_t)completions.items[i].number, (uint32_t)i + 1));
    for (size_t i = 0; i < activities.count; i++) {
        const struct interval *activity = &activities.items[i];
        uint32_t place = map_get(&by_id, (uint64_t)activity->number);
        if (place > 0)
            add_launch(search, activity->start, activity, &completions.items[place - 1]);
    }
    map_free(&by_id);
}

static void find_by_intent(const struct search *search)
{
    interval_list intents = markers_between(search, MARKER_INTENT, 0, UINT64_MAX);
    for (size_t i = 0; i < intents.count; i++) {
        uint64_t start = intents.items[i].start;
        uint64_t next = i + 1 < intents.count ? intents.items[i + 1].start : UINT64_MAX;
        interval_list launching = markers_between(search, MARKER_LAUNCHING, start, next);
        if (launching.count == 1 && launching.items->end <= next &&
            markers_between(search, MARKER_FINISH, start, next).count > 0)
            add_launch(search, start, launching.items, launching.items);
    }
}

void find_launches(const struct launch_markers *markers, struct profile *profile,
                   uint32_t recording, interval_list *launches)
{
    const struct search search = {markers->kinds, profile, recording, launches};
    uint32_t api_level = launch_api_level(markers, profile, recording);
    if (api_level >= FIRST_API_WITH_LAUNCH_IDS) {
        find_by_id(&search);
    } else if (api_level >= FIRST_API_WITH_INTENTS) {
        find_by_intent(&search);
    } else {
        interval_list all = markers_between(&search, MARKER_LAUNCHING, 0, UINT64_MAX);
        for (size_t i = 0; i < all.count; i++)
            add_launch(&search, all.items[i].start, &all.items[i], &all.items[i]);
    }
}
