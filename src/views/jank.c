/* The view `jank`: a row for each process that draws, with its janky frames from the frame timeline
 * and Macrobenchmark's percentiles. Further tables give the causes and the worst frames. */
#include "views/config_advice.h"
#include "views/view.h"
#include "views/worst_frames.h"

static const unsigned percents[] = {50, 90, 95, 99};

static void add_columns(struct table *table)
{
    static const char durations[] = "p50, p90, p99: of the time from a frame's start on the main "
                                    "thread to its end on the render thread.";
    static const char overruns[] = "over: by how much frames missed their deadline, at that "
                                   "percentile; a negative time is to spare.";
    static const struct column columns[] = {
        {.key = "pid", .type = COLUMN_ID},
        {.key = "process"},
        {.key = "frames", .type = COLUMN_COUNT},
        {.key = "janky", .type = COLUMN_COUNT},
        {.key = "self_jank",
         .type = COLUMN_COUNT,
         .title = "own fault",
         .legend = "own fault: janky because the process itself was late, and not the system."},
        {.key = "other_jank", .type = COLUMN_COUNT, .audience = FOR_PROGRAMS},
        {.key = "stuffing", .type = COLUMN_COUNT, .audience = FOR_PROGRAMS},
        {.key = "dropped", .type = COLUMN_COUNT, .audience = FOR_PROGRAMS},
        {.key = "causes", .audience = FOR_PROGRAMS, .holds_amounts = true},
        {.key = "timed",
         .type = COLUMN_COUNT,
         .is_optional = true,
         .legend = "timed: the frames behind the percentiles, which are Macrobenchmark's."},
        {"duration_p50", COLUMN_AMOUNT, FOR_ALL, "p50", UNIT_NS, .legend = durations},
        {"duration_p90", COLUMN_AMOUNT, FOR_ALL, "p90", UNIT_NS, durations, .is_optional = true},
        {"duration_p95", COLUMN_AMOUNT, FOR_PROGRAMS, .unit = UNIT_NS},
        {"duration_p99", COLUMN_AMOUNT, FOR_ALL, "p99", UNIT_NS, .legend = durations},
        {"overrun_p50", COLUMN_CHANGE, FOR_ALL, "over p50", UNIT_NS, overruns, .is_optional = true},
        {"overrun_p90", COLUMN_CHANGE, FOR_ALL, "over p90", UNIT_NS, overruns, .is_optional = true},
        {"overrun_p95", COLUMN_CHANGE, FOR_PROGRAMS, .unit = UNIT_NS},
        {"overrun_p99", COLUMN_CHANGE, FOR_ALL, "over p99", UNIT_NS, .legend = overruns},
        {.key = "layer",
         .legend = "layer: what a process drew to, where the trace does not tell its name."},
    };
    table_add_columns(table, columns, COUNT_OF(columns));
}

/* The frames of a process. Several recordings are pooled by its name, as Macrobenchmark pools
 * iterations. */
struct pool {
    const char *process;
    int64_t pid;
    struct process_frames frames;
};

typedef ARRAY(struct pool) pool_list;

static bool pool_frames(pool_list *pools, const struct profile *profile,
                        const struct android_summary *summary)
{
    struct map places = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < summary->processes.count; i++) {
        const struct process_frames *frames = &summary->processes.items[i];
        const struct thread *thread = thread_at(profile, frames->main_thread);
        bool is_pooled = profile->recordings.count > 1 && *thread->process;
        uint32_t place = is_pooled ? map_get(&places, (uintptr_t)thread->process) : 0;
        if (place == 0) {
            place = (uint32_t)pools->count + 1;
            ok = ARRAY_PUSH(pools, (struct pool){thread->process, .pid = thread->pid}) &&
                 map_put(&places, (uintptr_t)thread->process, place);
        }
        ok = ok && process_frames_add(&pools->items[place - 1].frames, frames);
        if (ok && pools->items[place - 1].pid != thread->pid)
            pools->items[place - 1].pid = NO_TASK_ID;
    }
    map_free(&places);
    return ok;
}

static uint64_t frame_count(const struct process_frames *frames)
{
    return MAX_OF(frames->timeline_count, frames->durations.count);
}

/* The compositor comes last, since its frames are those of all the others. */
static int compare_pools(const void *left, const void *right)
{
    const struct pool *a = left, *b = right;
    const int orders[] = {
        COMPARE(a->frames.is_compositor, b->frames.is_compositor),
        COMPARE(b->frames.tag_counts[TAG_SELF], a->frames.tag_counts[TAG_SELF]),
        COMPARE(frame_count(&b->frames), frame_count(&a->frames)),
        COMPARE(a->pid, b->pid),
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i] != 0)
            return orders[i];
    return strcmp(a->process, b->process);
}

static const char *describe_causes(struct table *table, const struct process_frames *frames)
{
    const char *amounts = frames->timeline_count > 0 ? "" : NULL;
    for (unsigned bit = 1; bit < JANK_TYPE_COUNT; bit++)
        if (frames->type_counts[bit] > 0)
            amounts =
                table_add_amount(table, amounts, jank_type_name(bit), frames->type_counts[bit]);
    return amounts;
}

static void add_row(struct table *table, const struct profile *profile, const struct pool *pool)
{
    const struct process_frames *frames = &pool->frames;
    bool has_timeline = frames->timeline_count > 0;
    struct cell row[TABLE_MAX_COLUMNS] = {
        task_id_cell(pool->pid),
        text_cell(pool->process),
        optional_cell(frames->timeline_count, has_timeline),
        optional_cell(frames->janky_count, has_timeline),
        optional_cell(frames->tag_counts[TAG_SELF], has_timeline),
        optional_cell(frames->tag_counts[TAG_OTHER], has_timeline),
        optional_cell(frames->tag_counts[TAG_STUFFING], has_timeline),
        optional_cell(frames->tag_counts[TAG_DROPPED], has_timeline),
        text_cell(describe_causes(table, frames)),
        optional_cell(frames->durations.count, frames->durations.count > 0),
    };
    struct cell *durations = &row[table_find_column(table, "duration_p50")];
    struct cell *overruns = &row[table_find_column(table, "overrun_p50")];
    for (size_t i = 0; i < COUNT_OF(percents); i++) {
        if (frames->durations.count > 0)
            durations[i] = number_cell((uint64_t)ns_percentile(&frames->durations, percents[i]));
        if (frames->overruns.count > 0)
            overruns[i] = real_cell((double)ns_percentile(&frames->overruns, percents[i]));
    }
    if (!*pool->process)
        row[table_find_column(table, "layer")] = text_cell(name_layer(table, profile, frames));
    table->total += frame_count(frames);
    table_add_row(table, row);
}

static const char *name_fault(enum jank_tag tag)
{
    return tag == TAG_SELF       ? "its own"
           : tag == TAG_STUFFING ? "none: frames queued up"
                                 : "the system's";
}

static void add_causes(struct table *table, const struct profile *profile, const pool_list *pools)
{
    static const struct column columns[] = {
        {.key = "pid", .type = COLUMN_ID},
        {.key = "frames", .type = COLUMN_COUNT},
        {.key = "cause"},
        {.key = "fault"},
        {.key = "process", .is_optional = true},
    };
    uint64_t janky_count = 0;
    for (size_t i = 0; i < pools->count; i++)
        janky_count +=
            pools->items[i].frames.is_compositor ? 0 : pools->items[i].frames.janky_count;
    struct table *detail = janky_count > 0 ? table_add_detail(table, NULL) : NULL;
    if (!detail)
        return;
    detail->title = "Janky frames of apps, under each of their causes";
    detail->total = janky_count;
    table_add_columns(detail, columns, COUNT_OF(columns));
    for (size_t i = 0; i < pools->count && !pools->items[i].frames.is_compositor; i++) {
        const struct pool *pool = &pools->items[i];
        for (unsigned bit = 1; bit < JANK_TYPE_COUNT; bit++) {
            const struct interval typical = {.kind = INTERVAL_FRAME, .jank_types = 1U << bit};
            const struct cell row[] = {
                task_id_cell(pool->pid), number_cell(pool->frames.type_counts[bit]),
                text_cell(jank_type_name(bit)),
                text_cell(name_fault(jank_tag_of(profile, &typical))), text_cell(pool->process)};
            if (pool->frames.type_counts[bit] > 0)
                table_add_row(detail, row);
        }
    }
    table_sort(detail, table_find_column(detail, "frames"));
}

static bool build(const struct view_request *request, struct table *table, struct error *error)
{
    struct profile *profile = request->profile;
    bool has_timeline = profile_has_intervals(profile, INTERVAL_ACTUAL_FRAME);
    bool has_slices = profile_has_intervals(profile, INTERVAL_FRAME);
    if (!has_timeline && !has_slices && !load_options_narrow(request->load))
        return refuse_without(TRACE_DATA_FRAMES, profile, error);
    struct android_summary summary = {0};
    pool_list pools = {0};
    android_summarize(&summary, profile);
    profile_check(profile, pool_frames(&pools, profile, &summary));
    ARRAY_SORT(&pools, compare_pools);
    table->metric = (struct metric){UNIT_FRAMES, UNIT_FRAMES, ACCURACY_EXACT};
    table->total = 0;
    add_columns(table);
    for (size_t i = 0; i < pools.count; i++) {
        process_frames_sort(&pools.items[i].frames);
        add_row(table, profile, &pools.items[i]);
    }
    if (pools.count == 0 && load_options_narrow(request->load))
        table_footnote(
            table, "The filters leave no frames. A frame belongs to its process's main thread.");
    add_causes(table, profile, &pools);
    add_worst_frames(table, profile, &summary);
    if (has_timeline != has_slices)
        note_missing(has_slices ? TRACE_DATA_FRAME_TIMELINE : TRACE_DATA_FRAME_SLICES, profile);
    for (size_t i = 0; i < pools.count; i++)
        process_frames_free(&pools.items[i].frames);
    ARRAY_FREE(&pools);
    android_summary_free(&summary);
    return error_forward(error, &profile->failure);
}

const struct view jank_view = {.name = "jank",
                               .summary = "Frames, by process",
                               .needs = NEED_WORST_FRAMES | NEED_NO_STACKS,
                               .build = build};
