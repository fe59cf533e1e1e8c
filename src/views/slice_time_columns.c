/* Turns a slice's time in each thread state into cells. A cell stays empty if the trace lacks the
 * scheduling events for it, so that an unknown time is not shown as zero. */
#include "views/slice_time_columns.h"

void table_add_slice_time_columns(struct table *table, enum column_type self_type)
{
    const struct column columns[] = {
        {.key = "self", .type = self_type},
        {.key = "cpu", .type = COLUMN_AMOUNT, .title = "running"},
        {.key = "runnable", .type = COLUMN_AMOUNT, .is_optional = true},
        {.key = "sleeping", .type = COLUMN_AMOUNT},
        {.key = "runnable_or_sleeping", .type = COLUMN_AMOUNT, .title = "runnable or sleeping"},
        {.key = "uninterruptible", .type = COLUMN_AMOUNT, .title = "in kernel"},
        {.key = "woken_by", .title = "woken by", .is_optional = true},
    };
    table_add_columns(table, columns, COUNT_OF(columns));
}

/* Only a wait that is a good part of the slice explains it. */
static const char *name_waker(const struct profile *profile, const struct slice_time *time)
{
    const struct interval *wait = &time->longest_wait;
    if (interval_length(wait) <= time->wall_ns / 4)
        return NULL;
    if (time->waker)
        return thread_at(profile, time->waker)->name;
    enum activity activity = activity_of(profile, wait);
    if (activity == ACTIVITY_WAITING_FOR_IO)
        return "I/O";
    return activity == ACTIVITY_WAITING_FOR_INTERRUPT ? "a timer or interrupt" : NULL;
}

struct cell *slice_time_cells(struct cell *cells, const struct profile *profile, thread_id thread,
                              const struct slice_time *time)
{
    struct scheduling_data known =
        profile->recordings.items[thread_at(profile, thread)->recording].scheduling;
    const uint64_t *ns = time->state_ns;
    *cells++ = number_cell(time->wall_ns);
    *cells++ = optional_cell(ns[STATE_RUNNING], known.has_switches);
    *cells++ = optional_cell(runnable_ns(ns), known.has_switches && known.has_wakeups);
    *cells++ = optional_cell(ns[STATE_SLEEPING], known.has_switches && known.has_wakeups);
    *cells++ = optional_cell(runnable_ns(ns) + ns[STATE_SLEEPING],
                             known.has_switches && !known.has_wakeups);
    *cells++ = optional_cell(uninterruptible_ns(ns), known.has_switches);
    *cells++ = text_cell(name_waker(profile, time));
    return cells;
}

const char *slice_time_name(const struct profile *profile, const struct slice_time *time)
{
    return time->name ? string_at(profile, time->name) : "(outside any slice)";
}
