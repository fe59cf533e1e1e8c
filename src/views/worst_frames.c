/* Keeps the few worst frames in one pass over all frames, with those that the app itself made late
 * first. For each, it lists the slices in which the main thread and the render thread spent most
 * time. */
#include "views/worst_frames.h"

#include <inttypes.h>

#include "android/frames.h"
#include "android/processes.h"

enum { MOST_FRAMES = 5, MOST_SLICES = 3 };
enum frame_thread { ON_MAIN_THREAD, ON_RENDER_THREAD, FRAME_THREAD_COUNT };

struct ranking {
    struct profile *profile;
    interval_list expected;
    struct map expected_by_token;
    struct interval frames[MOST_FRAMES + 1]; /* the worst first, and room for a candidate */
    size_t count;
    struct thread_time spans[MOST_FRAMES * FRAME_THREAD_COUNT];
};

static bool has_deadline(const struct interval *frame)
{
    return frame->flags & INTERVAL_HAS_DEADLINE;
}

/* The frames that a process made late itself come first, since its developer can fix those. */
static bool is_worse(const struct profile *profile, const struct interval *a,
                     const struct interval *b)
{
    const int orders[] = {
        COMPARE(jank_tag_of(profile, a) == TAG_SELF, jank_tag_of(profile, b) == TAG_SELF),
        COMPARE(has_deadline(a), has_deadline(b)),
        COMPARE(a->amount, b->amount),
        COMPARE(interval_length(a), interval_length(b)),
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i] != 0)
            return orders[i] > 0;
    return false;
}

static const struct interval *expected_frame(const struct ranking *ranking,
                                             const struct interval *frame)
{
    uint32_t place = map_get(&ranking->expected_by_token, frame_token_key(frame));
    return place ? &ranking->expected.items[place - 1] : NULL;
}

/* A frame that is drawn to two layers is listed once. */
static void rank(struct ranking *ranking, struct interval frame)
{
    const struct interval *expected = expected_frame(ranking, &frame);
    if (frame.kind == INTERVAL_ACTUAL_FRAME && expected) {
        frame.flags |= INTERVAL_HAS_DEADLINE;
        frame.amount = (int64_t)(frame.end - expected->end);
    }
    for (size_t i = 0; frame.kind == INTERVAL_ACTUAL_FRAME && i < ranking->count; i++)
        if (frame_token_key(&ranking->frames[i]) == frame_token_key(&frame))
            return;
    size_t at = ranking->count;
    for (; at > 0 && is_worse(ranking->profile, &frame, &ranking->frames[at - 1]); at--)
        ranking->frames[at] = ranking->frames[at - 1];
    ranking->frames[at] = frame;
    ranking->count = MIN_OF(ranking->count + 1, MOST_FRAMES);
}

/* A process's frames are Macrobenchmark's where it has those, and else the timeline's. */
static void rank_all(struct ranking *ranking, const struct android_summary *summary)
{
    struct profile *profile = ranking->profile;
    struct map kinds = {0}; /* by main thread */
    for (size_t i = 0; i < summary->processes.count; i++) {
        const struct process_frames *frames = &summary->processes.items[i];
        if (!frames->is_compositor)
            profile_check(
                profile, map_put(&kinds, frames->main_thread,
                                 frames->durations.count ? INTERVAL_FRAME : INTERVAL_ACTUAL_FRAME));
    }
    for (enum interval_kind kind = INTERVAL_ACTUAL_FRAME; kind <= INTERVAL_FRAME; kind++) {
        struct interval_reader reader;
        struct interval frame;
        intervals_open(&reader, &profile->intervals, kind);
        while (intervals_next(&reader, &frame))
            if (map_get(&kinds, frame.thread) == kind &&
                (is_janky(&frame) || (kind == INTERVAL_FRAME && frame.amount >= 0)))
                rank(ranking, frame);
        intervals_close(&reader, &profile->failure);
    }
    map_free(&kinds);
}

/* The main thread's part runs from when the frame was due to start, since other work can hold it
 * up, to the end of its UI slice. The render thread's part is its own slice. */
static void find_spans(struct ranking *ranking)
{
    struct frame_slices slices = {0};
    frame_slices_read(&slices, ranking->profile);
    for (size_t i = 0; i < ranking->count; i++) {
        const struct interval *frame = &ranking->frames[i];
        const struct interval *expected = expected_frame(ranking, frame);
        interval_list ui =
            interval_list_between(&slices.ui, frame->thread, frame->start, frame->start + 1);
        interval_list render =
            interval_list_between(&slices.render, frame->thread, frame->start, frame->end);
        struct thread_time *spans = &ranking->spans[i * FRAME_THREAD_COUNT];
        spans[ON_MAIN_THREAD] = (struct thread_time){
            frame->thread, expected ? MIN_OF(expected->start, frame->start) : frame->start,
            .end = ui.count > 0 ? ARRAY_LAST(&ui).end : frame->end};
        if (render.count > 0 && frame->link)
            spans[ON_RENDER_THREAD] =
                (struct thread_time){frame->link, ARRAY_LAST(&render).start, .end = frame->end};
    }
    frame_slices_free(&slices);
}

static void add_columns(struct table *table, const struct profile *profile)
{
    static const struct column before[] = {
        {.key = "frame", .type = COLUMN_GROUP},
        {.key = "depth", .type = COLUMN_DEPTH},
        {.key = "start", .type = COLUMN_INSTANT, .is_optional = true},
        {.key = "duration", .type = COLUMN_AMOUNT},
        {.key = "overrun", .type = COLUMN_CHANGE},
        {.key = "token",
         .type = COLUMN_ID,
         .legend = "token: --view waits --frame TOKEN follows that frame's waits."},
        {.key = "pid", .type = COLUMN_ID, .audience = FOR_PROGRAMS},
        {.key = "thread", .is_optional = true},
        {.key = "function", .type = COLUMN_FUNCTION, .title = "frame, and its largest slices"},
    };
    const struct column recording = {.key = "recording",
                                     .type = COLUMN_ID,
                                     .audience =
                                         profile->recordings.count > 1 ? FOR_ALL : FOR_PROGRAMS};
    table_add_columns(table, before, COUNT_OF(before));
    table_add_columns(table, &recording, 1);
    table_add_slice_time_columns(table, COLUMN_AMOUNT);
    /* With a frame's own columns beside it, the kinds of waiting need a wide terminal. */
    for (size_t i = table_find_column(table, "runnable"); i < table->column_count; i++)
        table->columns[i].is_optional = true;
    table_footnote(table, "The main thread's slices count from when the frame was due, so they can "
                          "exceed its duration.");
}

/* An activity's layer is named "TX - PACKAGE/CLASS#ID", of which the package says most. */
const char *name_layer(struct table *table, const struct profile *profile,
                       const struct process_frames *frames)
{
    struct span layer =
        span_of(frames->is_compositor ? "(the display)" : string_at(profile, frames->layer));
    span_take_prefix(&layer, "TX - ");
    layer = span_first(layer, MIN_OF(span_find(layer, "/"), span_find(layer, "#")));
    return layer.size > 0 ? table_printf(table, "%.*s", SPAN_ARGS(layer)) : NULL;
}

static const char *name_process(struct table *table, const struct profile *profile,
                                const struct android_summary *summary, thread_id main_thread)
{
    const struct thread *thread = thread_at(profile, main_thread);
    const char *name = *thread->process ? thread->process : NULL;
    for (size_t i = 0; !name && i < summary->processes.count; i++)
        if (summary->processes.items[i].main_thread == main_thread)
            name = name_layer(table, profile, &summary->processes.items[i]);
    if (name)
        return name;
    return *process_name(thread) ? process_name(thread)
                                 : table_printf(table, "pid %" PRId64, thread->pid);
}

static const char *name_frame(struct table *table, const struct profile *profile,
                              const struct android_summary *summary, const struct interval *frame)
{
    const char *name = name_process(table, profile, summary, frame->thread);
    const char *separator = ": ";
    for (unsigned bit = 1; bit < JANK_TYPE_COUNT; bit++) {
        if (frame->jank_types >> bit & 1) {
            name = table_printf(table, "%s%s%s", name, separator, jank_type_name(bit));
            separator = ", ";
        }
    }
    return name;
}

static void add_frame_row(struct table *table, const struct profile *profile,
                          const struct android_summary *summary, const struct interval *frame,
                          size_t number)
{
    const struct thread *thread = thread_at(profile, frame->thread);
    uint64_t origin = profile->recordings.items[thread->recording].start;
    const struct cell row[TABLE_MAX_COLUMNS] = {
        number_cell(number),
        number_cell(0),
        number_cell(frame->start - MIN_OF(origin, frame->start)),
        number_cell(interval_length(frame)),
        {.real = (double)frame->amount, .is_set = has_deadline(frame)},
        optional_cell((uint64_t)frame->number, frame->number > 0),
        task_id_cell(thread->pid),
        text_cell(NULL),
        text_cell(name_frame(table, profile, summary, frame)),
        number_cell(thread->recording + 1),
    };
    table->total += interval_length(frame);
    table_add_row(table, row);
}

/* Each thread's slices are sorted, so this merges the two lists. */
static void add_slice_rows(struct table *table, const struct profile *profile,
                           const struct thread_time *spans, size_t number)
{
    const struct thread_time *main = &spans[ON_MAIN_THREAD], *render = &spans[ON_RENDER_THREAD];
    size_t taken[FRAME_THREAD_COUNT] = {0};
    size_t count = MIN_OF(main->slices.count + render->slices.count, MOST_SLICES);
    for (size_t i = 0; i < count; i++) {
        bool is_main = taken[ON_RENDER_THREAD] == render->slices.count ||
                       (taken[ON_MAIN_THREAD] < main->slices.count &&
                        main->slices.items[taken[ON_MAIN_THREAD]].wall_ns >=
                            render->slices.items[taken[ON_RENDER_THREAD]].wall_ns);
        enum frame_thread on = is_main ? ON_MAIN_THREAD : ON_RENDER_THREAD;
        const struct slice_time *time = &spans[on].slices.items[taken[on]++];
        struct cell row[TABLE_MAX_COLUMNS] = {number_cell(number), number_cell(1)};
        row[table_find_column(table, "thread")] = text_cell(is_main ? "main" : "render");
        row[table_find_column(table, "function")] = text_cell(slice_time_name(profile, time));
        slice_time_cells(&row[table_find_column(table, "self")], profile, spans[on].thread, time);
        table_add_row(table, row);
    }
}

void add_worst_frames(struct table *table, struct profile *profile,
                      const struct android_summary *summary)
{
    struct ranking ranking = {.profile = profile};
    interval_list_read(&ranking.expected, profile, INTERVAL_EXPECTED_FRAME);
    index_frames_by_token(profile, &ranking.expected, &ranking.expected_by_token);
    rank_all(&ranking, summary);
    struct table *detail = ranking.count > 0 ? table_add_detail(table, "worst_frames") : NULL;
    if (detail) {
        detail->title = "The worst frames";
        detail->metric = (struct metric){METRIC_WALL, UNIT_NS, ACCURACY_EXACT};
        add_columns(detail, profile);
        find_spans(&ranking);
    }
    if (profile_has_intervals(profile, INTERVAL_SLICE) ||
        profile_has_intervals(profile, INTERVAL_STATE))
        thread_times_find(ranking.spans, ranking.count * FRAME_THREAD_COUNT, profile);
    for (size_t i = 0; detail && i < ranking.count; i++) {
        add_frame_row(detail, profile, summary, &ranking.frames[i], i + 1);
        add_slice_rows(detail, profile, &ranking.spans[i * FRAME_THREAD_COUNT], i + 1);
    }
    for (size_t i = 0; i < COUNT_OF(ranking.spans); i++)
        ARRAY_FREE(&ranking.spans[i].slices);
    ARRAY_FREE(&ranking.expected);
    map_free(&ranking.expected_by_token);
}
