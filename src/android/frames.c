/* Pairs each DrawFrame slice with its Choreographer#doFrame slice to make a frame. Where the
 * recording has a frame timeline, slices pair by token and the frame gets a deadline; elsewhere
 * they pair by time. */
#include "android/frames.h"

#include "android/processes.h"

enum {
    /* Macrobenchmark lets a frame of the timeline start this much later than its UI slice. */
    START_TOLERANCE_NS = 50000,
    /* A few frames are under way at a time. Looking no further back keeps the work linear. */
    MAX_OVERLAPPING_FRAMES = 256,
};

void frame_slices_read(struct frame_slices *slices, struct profile *profile)
{
    thread_id *mains = find_main_threads(profile);
    if (!profile_check(profile, mains != NULL))
        return;
    struct interval_reader reader;
    struct interval slice;
    intervals_open(&reader, &profile->intervals, INTERVAL_SLICE);
    while (!profile_failed(profile) && intervals_next(&reader, &slice)) {
        if (!mains[slice.thread] || (interval_length(&slice) == 0 && interval_is_finished(&slice)))
            continue;
        const char *name = string_at(profile, slice.name);
        if (mains[slice.thread] == slice.thread) {
            if (span_starts_with(span_of(name), UI_SLICE_PREFIX))
                profile_check(profile, ARRAY_PUSH(&slices->ui, slice));
        } else if (span_starts_with(span_of(name), "DrawFrame") &&
                   strcmp(thread_at(profile, slice.thread)->name, "RenderThread") == 0) {
            slice.link = slice.thread;
            slice.thread = mains[slice.link];
            profile_check(profile, ARRAY_PUSH(&slices->render, slice));
        }
    }
    intervals_close(&reader, &profile->failure);
    free(mains);
    interval_list_sort(&slices->ui);
    interval_list_sort(&slices->render);
}

void frame_slices_free(struct frame_slices *slices)
{
    ARRAY_FREE(&slices->ui);
    ARRAY_FREE(&slices->render);
}

struct pairing {
    struct profile *profile;
    struct frame_slices slices;
    interval_list expected, actual; /* an actual frame has an `amount` of 1 once it is paired */
    struct map ui_by_token, expected_by_token; /* 1 + the index */
    bool *has_timeline;                        /* by recording */
};

void index_frames_by_token(struct profile *profile, const interval_list *list, struct map *map)
{
    for (size_t i = 0; i < list->count && !profile_failed(profile); i++)
        profile_check(profile, map_put(map, frame_token_key(&list->items[i]), (uint32_t)i + 1));
}

static void keep_outermost_ui_slices(struct pairing *pairing)
{
    interval_list *ui = &pairing->slices.ui;
    size_t count = 0;
    for (size_t i = 0; i < ui->count; i++)
        if (ui->items[i].depth == 0 && interval_is_finished(&ui->items[i]) &&
            !strstr(string_at(pairing->profile, ui->items[i].name), "resynced"))
            ui->items[count++] = ui->items[i];
    ui->count = count;
}

/* A frame that is drawn to two layers is in the timeline twice, and is one frame here. */
static void read_timeline(struct pairing *pairing, enum interval_kind kind, interval_list *list)
{
    interval_list_read(list, pairing->profile, kind);
    interval_list_sort(list);
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        const struct interval *frame = &list->items[i];
        struct interval *last = count > 0 ? &list->items[count - 1] : NULL;
        pairing->has_timeline[thread_at(pairing->profile, frame->thread)->recording] = true;
        if (last && frame_token_key(last) == frame_token_key(frame) &&
            last->start == frame->start && last->end == frame->end)
            last->jank_types |= frame->jank_types;
        else if (interval_length(frame) > 0 && interval_is_finished(frame))
            list->items[count++] = *frame;
    }
    list->count = count;
}

/* The first UI slice that holds the start of the render slice, ends included. */
static const struct interval *ui_slice_by_time(const interval_list *ui,
                                               const struct interval *render)
{
    const struct interval *found = NULL;
    for (size_t at = interval_list_seek(ui, render->thread, render->start + 1); at-- > 0;) {
        if (ui->items[at].thread != render->thread || ui->items[at].end < render->start)
            break;
        found = &ui->items[at];
    }
    return found;
}

/* A UI slice that starts late is given a newer token than its own, so the actual frame is matched
 * by time. */
static const struct interval *take_actual_frame(interval_list *actual, const struct interval *ui)
{
    uint64_t middle = ui->start + interval_length(ui) / 2;
    size_t at =
        interval_list_seek(actual, ui->thread, MIN_OF(ui->start + START_TOLERANCE_NS, middle + 1));
    for (size_t reach = MIN_OF(at, MAX_OVERLAPPING_FRAMES); reach > 0; reach--) {
        struct interval *frame = &actual->items[--at];
        if (frame->thread == ui->thread && frame->end >= middle && frame->amount == 0) {
            frame->amount = 1;
            return frame;
        }
    }
    return NULL;
}

/* Completes `frame`, which has the fields of its render slice. False if a part is missing. */
static bool pair_by_token(struct pairing *pairing, struct interval *frame)
{
    uint32_t ui = map_get(&pairing->ui_by_token, frame_token_key(frame));
    if (ui == 0)
        return false;
    frame->start = pairing->slices.ui.items[ui - 1].start;
    const struct interval *actual =
        take_actual_frame(&pairing->actual, &pairing->slices.ui.items[ui - 1]);
    uint32_t expected = actual ? map_get(&pairing->expected_by_token, frame_token_key(actual)) : 0;
    if (expected == 0)
        return false;
    frame->flags = INTERVAL_HAS_DEADLINE;
    frame->amount =
        (int64_t)(MAX_OF(actual->end, frame->end) - pairing->expected.items[expected - 1].end);
    frame->jank_types = actual->jank_types;
    frame->detail = actual->detail;
    return frame->start <= frame->end;
}

static void add_frame(struct pairing *pairing, const struct interval *render)
{
    struct interval frame = {.kind = INTERVAL_FRAME,
                             .end = render->end,
                             .thread = render->thread,
                             .link = render->link,
                             .number = render->number};
    if (pairing->has_timeline[thread_at(pairing->profile, render->thread)->recording]) {
        if (!pair_by_token(pairing, &frame))
            return;
    } else {
        const struct interval *ui = ui_slice_by_time(&pairing->slices.ui, render);
        if (!ui)
            return;
        frame.start = ui->start;
    }
    profile_add_interval(pairing->profile, &frame);
}

void derive_frames(struct profile *profile)
{
    if (!profile_has_intervals(profile, INTERVAL_SLICE))
        return;
    struct pairing pairing = {.profile = profile,
                              .has_timeline = calloc(profile->recordings.count, sizeof(bool))};
    if (!profile_check(profile, pairing.has_timeline != NULL))
        return;
    frame_slices_read(&pairing.slices, profile);
    keep_outermost_ui_slices(&pairing);
    read_timeline(&pairing, INTERVAL_EXPECTED_FRAME, &pairing.expected);
    read_timeline(&pairing, INTERVAL_ACTUAL_FRAME, &pairing.actual);
    index_frames_by_token(profile, &pairing.slices.ui, &pairing.ui_by_token);
    index_frames_by_token(profile, &pairing.expected, &pairing.expected_by_token);
    for (size_t i = 0; i < pairing.slices.render.count && !profile_failed(profile); i++)
        if (interval_is_finished(&pairing.slices.render.items[i]))
            add_frame(&pairing, &pairing.slices.render.items[i]);
    frame_slices_free(&pairing.slices);
    ARRAY_FREE(&pairing.expected);
    ARRAY_FREE(&pairing.actual);
    map_free(&pairing.ui_by_token);
    map_free(&pairing.expected_by_token);
    free(pairing.has_timeline);
}
