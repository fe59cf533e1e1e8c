/* The view `threads`: each thread's share of the metric, and the samples that it lost. */
#include "aggregate/costs.h"
#include "views/waiting_columns.h"

static bool has_losses(const struct profile *profile)
{
    for (thread_id id = 1; id < profile->threads.count; id++)
        if (thread_at(profile, id)->lost_samples > 0)
            return true;
    return false;
}

static uint32_t node_thread(const struct profile *profile, node_id node)
{
    return node_at(profile, node)->thread;
}

static void add_columns(struct table *table, const struct profile *profile)
{
    const struct column columns[] = {
        {.key = "pid", .type = COLUMN_ID},
        {.key = "tid", .type = COLUMN_ID},
        {.key = "process"},
        {.key = "thread"},
        {.key = "self", .type = COLUMN_WEIGHT},
        {.key = "lost",
         .type = COLUMN_COUNT,
         .title = "samples lost",
         .audience = has_losses(profile) ? FOR_ALL : FOR_PROGRAMS},
        {.key = "recording",
         .type = COLUMN_ID,
         .audience = profile->recordings.count > 1 ? FOR_ALL : FOR_PROGRAMS},
    };
    table_add_columns(table, columns, COUNT_OF(columns));
}

static bool build(const struct view_request *request, struct table *table, struct error *error)
{
    const struct profile *profile = request->profile;
    bool is_sampled = profile_find_metric(profile, METRIC_SAMPLES) != NO_METRIC;
    uint64_t *sums = sum_threads(profile, request->metric);
    struct waiting_split *splits =
        shows_waiting(request) ? split_waiting(profile, node_thread, profile->threads.count) : NULL;
    bool ok = (sums && (splits || !shows_waiting(request))) || error_no_memory(error);
    add_columns(table, profile);
    if (splits) {
        add_waiting_columns(table);
        table->title = "Threads, by wall time inside slices";
    }
    for (thread_id id = 1; ok && id < profile->threads.count; id++) {
        const struct thread *thread = thread_at(profile, id);
        struct cell row[TABLE_MAX_COLUMNS] = {
            task_id_cell(thread->pid),
            task_id_cell(thread->tid),
            text_cell(thread->process),
            text_cell(thread->name),
            number_cell(sums[id]),
            optional_cell(thread->lost_samples, is_sampled),
            number_cell(thread->recording + 1),
        };
        if (splits)
            waiting_cells(&row[table_find_column(table, "running")], splits[id]);
        if (sums[id] > 0 || thread->lost_samples > 0)
            table_add_row(table, row);
    }
    free(sums);
    free(splits);
    table_sort_by(table, &(size_t){table_find_column(table, "self")}, 1);
    return ok;
}

const struct view threads_view = {.name = "threads", .summary = "Threads", .build = build};
