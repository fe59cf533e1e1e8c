/* Attributes the cycles that a call spent off the processor to the threads that ran meanwhile. One
 * replay of the timeline lists when each thread ran, and a second looks up each call in that
 * list. */
#include "views/other_tasks.h"

#include "base/binary_search.h"
#include "views/outer_calls.h"

/* A span of the trace in which only one thread ran. */
struct run {
    uint64_t start, end;
    thread_id thread;
};

struct share {
    frame_id frame;
    thread_id thread; /* 0 for cycles that were spent in no frame */
    uint64_t cycles;
};

struct waiting {
    uint64_t calls, others;
};

struct attribution {
    ARRAY(struct run) runs; /* in time order */
    ARRAY(struct share) shares;
    struct map places;       /* from frame and thread to a share, from 1 */
    struct waiting *waiting; /* by frame */
};

static bool find_runs(struct attribution *attribution, const struct profile *profile,
                      struct error *error)
{
    size_t cycles = profile_find_metric(profile, METRIC_CYCLES);
    struct replay replay;
    struct step step;
    bool ok = true;
    replay_open(&replay, profile);
    while (ok && replay_next(&replay, &step)) {
        uint64_t start = step.time - MIN_OF(step.time, profile_start(profile));
        struct run run = {start, start + step.weights[cycles], step.thread};
        struct run *last = attribution->runs.count > 0 ? &ARRAY_LAST(&attribution->runs) : NULL;
        if (last && last->thread == run.thread && last->end == run.start)
            last->end = run.end;
        else if (run.end > run.start)
            ok = ARRAY_PUSH(&attribution->runs, run) || error_no_memory(error);
    }
    return replay_close(&replay, error) && ok;
}

static bool add_share(struct attribution *attribution, struct share share)
{
    uint64_t key = map_pair(share.frame, share.thread);
    uint32_t place = map_get(&attribution->places, key);
    if (place != 0)
        attribution->shares.items[place - 1].cycles += share.cycles;
    return place != 0 || (ARRAY_PUSH(&attribution->shares, share) &&
                          map_put(&attribution->places, key, (uint32_t)attribution->shares.count));
}

static bool attribute(void *context, const struct outer_call *call)
{
    struct attribution *attribution = context;
    uint64_t left = call->length - MIN_OF(call->length, call->own);
    attribution->waiting[call->frame].calls++;
    attribution->waiting[call->frame].others += left;
    if (left == 0)
        return true;
    uint64_t end = call->start + call->length;
    for (size_t i = COUNT_AT_OR_BEFORE(&attribution->runs, end, call->start);
         left > 0 && i < attribution->runs.count && attribution->runs.items[i].start < end; i++) {
        const struct run *run = &attribution->runs.items[i];
        uint64_t cycles = MIN_OF(left, MIN_OF(run->end, end) - MAX_OF(run->start, call->start));
        if (run->thread == call->thread)
            continue;
        if (!add_share(attribution, (struct share){call->frame, run->thread, cycles}))
            return false;
        left -= cycles;
    }
    return left == 0 || add_share(attribution, (struct share){call->frame, 0, left});
}

static void add_columns(struct table *table)
{
    static const struct column columns[] = {
        {.key = "calls", .type = COLUMN_COUNT, .audience = FOR_PROGRAMS},
        {.key = "all_others", .type = COLUMN_AMOUNT, .audience = FOR_PROGRAMS},
        {.key = "group", .type = COLUMN_GROUP, .audience = FOR_PEOPLE},
        {.key = "others", .type = COLUMN_AMOUNT},
        {.key = "percent",
         .type = COLUMN_PERCENT,
         .title = "%",
         .legend = "%: of all cycles that other tasks took during the function's calls."},
        {.key = "per_call", .type = COLUMN_AMOUNT, .title = "per call"},
        {.key = "pid", .type = COLUMN_ID, .is_optional = true},
        {.key = "tid", .type = COLUMN_ID},
        {.key = "process", .is_optional = true},
        {.key = "thread"},
    };
    table->title = "Other tasks that ran between entry and exit";
    table_add_function_columns(table);
    table->columns[table->column_count - 1].audience = FOR_PROGRAMS;
    table_add_columns(table, columns, COUNT_OF(columns));
}

static void add_row(struct table *table, const struct profile *profile, const struct share *share,
                    const struct waiting *waiting)
{
    static const struct thread unknown = {
        .pid = NO_TASK_ID, .tid = NO_TASK_ID, .process = "", .name = "(unknown)"};
    const struct thread *thread = share->thread ? thread_at(profile, share->thread) : &unknown;
    struct cell row[TABLE_MAX_COLUMNS];
    struct cell *cell = function_cells(row, profile, frame_at(profile, share->frame)->function);
    *cell++ = number_cell(waiting->calls);
    *cell++ = number_cell(waiting->others);
    *cell++ = number_cell(share->frame);
    *cell++ = number_cell(share->cycles);
    *cell++ = real_cell(percent_of(share->cycles, waiting->others));
    *cell++ = number_cell(per_call(share->cycles, waiting->calls));
    *cell++ = task_id_cell(thread->pid);
    *cell++ = task_id_cell(thread->tid);
    *cell++ = text_cell(thread->process);
    *cell = text_cell(thread->name);
    table_add_row(table, row);
}

bool build_other_tasks(const struct view_request *request, struct table *table, struct error *error)
{
    const struct profile *profile = request->profile;
    struct attribution attribution = {
        .waiting = calloc(profile->names.frames.count, sizeof *attribution.waiting)};
    bool ok = (attribution.waiting || error_no_memory(error)) &&
              find_runs(&attribution, profile, error) &&
              visit_outer_calls(request, profile_find_metric(profile, METRIC_ELAPSED), attribute,
                                &attribution, error);
    add_columns(table);
    for (size_t i = 0; ok && i < attribution.shares.count; i++) {
        const struct share *share = &attribution.shares.items[i];
        add_row(table, profile, share, &attribution.waiting[share->frame]);
    }
    const size_t order[] = {table_find_column(table, "all_others"),
                            table_find_column(table, "group"), table_find_column(table, "others")};
    table_sort_by(table, order, COUNT_OF(order));
    ARRAY_FREE(&attribution.runs);
    ARRAY_FREE(&attribution.shares);
    map_free(&attribution.places);
    free(attribution.waiting);
    return ok;
}
