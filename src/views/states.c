/* The view `states`: how much of each thread's time went to running, and to each kind of waiting.
 */
#include "views/config_advice.h"
#include "views/view.h"

static bool has_states(const struct thread *thread)
{
    static const uint64_t none[STATE_COUNT] = {0};
    return memcmp(thread->state_ns, none, sizeof none) != 0;
}

static void add_columns(struct table *table, const struct profile *profile,
                        struct scheduling_data scheduling)
{
    const struct column columns[] = {
        {.key = "pid", .type = COLUMN_ID},
        {.key = "tid", .type = COLUMN_ID},
        {.key = "process", .is_optional = true},
        {.key = "thread"},
        {.key = "cpu", .type = COLUMN_AMOUNT, .title = "running"},
        {.key = "runnable", .type = COLUMN_AMOUNT, .legend = "runnable: waiting for a CPU."},
        {.key = "sleeping", .type = COLUMN_AMOUNT},
        {.key = "uninterruptible",
         .type = COLUMN_AMOUNT,
         .title = "in kernel",
         .legend =
             "in kernel: in uninterruptible sleep; io is the part of it that waited for I/O."},
        {.key = "io", .type = COLUMN_AMOUNT},
        {.key = "runnable_or_sleeping",
         .type = COLUMN_AMOUNT,
         .title = "runnable or sleeping",
         .audience = scheduling.has_wakeups ? FOR_PROGRAMS : FOR_ALL},
        {.key = "preempted", .type = COLUMN_AMOUNT, .audience = FOR_PROGRAMS},
        {.key = "other", .type = COLUMN_AMOUNT, .audience = FOR_PROGRAMS},
        {.key = "recording",
         .type = COLUMN_ID,
         .audience = profile->recordings.count > 1 ? FOR_ALL : FOR_PROGRAMS},
    };
    table_add_columns(table, columns, COUNT_OF(columns));
}

static void add_row(struct table *table, const struct profile *profile, const struct thread *thread)
{
    struct scheduling_data scheduling = profile->recordings.items[thread->recording].scheduling;
    const uint64_t *ns = thread->state_ns;
    const struct cell row[] = {
        task_id_cell(thread->pid),
        task_id_cell(thread->tid),
        text_cell(thread->process),
        text_cell(thread->name),
        number_cell(ns[STATE_RUNNING]),
        optional_cell(runnable_ns(ns), scheduling.has_wakeups),
        optional_cell(ns[STATE_SLEEPING], scheduling.has_wakeups),
        number_cell(uninterruptible_ns(ns)),
        optional_cell(ns[STATE_IO], scheduling.has_blocked_reasons || uninterruptible_ns(ns) == 0),
        number_cell(runnable_ns(ns) + ns[STATE_SLEEPING]),
        number_cell(ns[STATE_PREEMPTED]),
        number_cell(ns[STATE_OTHER]),
        number_cell(thread->recording + 1),
    };
    table->total += ns[STATE_RUNNING];
    table_add_row(table, row);
}

static bool build(const struct view_request *request, struct table *table, struct error *error)
{
    struct profile *profile = request->profile;
    struct scheduling_data scheduling = profile_scheduling(profile);
    if (!scheduling.has_switches)
        return refuse_without(TRACE_DATA_SCHEDULING, profile, error);
    table->metric = (struct metric){METRIC_CPU, UNIT_NS, ACCURACY_EXACT};
    table->total = 0;
    add_columns(table, profile, scheduling);
    bool has_kernel_waits = false;
    for (thread_id id = 1; id < profile->threads.count; id++) {
        if (has_states(thread_at(profile, id)))
            add_row(table, profile, thread_at(profile, id));
        has_kernel_waits |= uninterruptible_ns(thread_at(profile, id)->state_ns) > 0;
    }
    if (!scheduling.has_wakeups)
        note_missing(TRACE_DATA_WAKEUPS, profile);
    if (!scheduling.has_blocked_reasons && has_kernel_waits)
        note_missing(TRACE_DATA_BLOCKED_REASONS, profile);
    table_sort_by(table, &(size_t){table_find_column(table, "cpu")}, 1);
    return true;
}

const struct view states_view = {.name = "states",
                                 .summary = "Threads, by time spent running",
                                 .needs = NEED_STATE_TOTALS | NEED_NO_STACKS,
                                 .build = build};
