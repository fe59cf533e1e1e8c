/* The view `locks`: which thread waited for a Java monitor, in which method, and who held it. */
#include "android/lock_waits.h"
#include "views/config_advice.h"
#include "views/view_options.h"

/* The waits of one thread in one method, for one owner in one method. */
struct lock_sum {
    thread_id thread, owner_thread;
    const char *function, *owner, *owner_function; /* NULL if unknown */
    bool has_several_owners;                       /* threads of one name */
    uint64_t calls, total_ns, max_ns, unfinished;
};

struct lock_report {
    const struct view_request *request;
    struct table *table;
    struct interner keys;
    ARRAY(struct lock_sum) sums; /* by key */
};

static const char *copy_if_known(struct table *table, struct span part)
{
    return part.size > 0 ? table_printf(table, "%.*s", SPAN_ARGS(part)) : NULL;
}

/* NULL when memory runs out. The table's strings are equal only if their pointers are. */
static struct lock_sum *find_sum(struct lock_report *report, const struct interval *wait)
{
    struct contention parts =
        contention_parse(span_of(string_at(report->request->profile, wait->detail)));
    const struct lock_sum empty = {.thread = wait->thread,
                                   .function = copy_if_known(report->table, parts.blocked_method),
                                   .owner = copy_if_known(report->table, parts.owner),
                                   .owner_function =
                                       copy_if_known(report->table, parts.owner_method)};
    /* A thread that lives through several recordings has one row for all of them. */
    const struct thread *thread = thread_at(report->request->profile, wait->thread);
    const uint64_t key[] = {(uint64_t)thread->pid,          (uint64_t)thread->tid,
                            (uintptr_t)thread->process,     (uintptr_t)thread->name,
                            (uintptr_t)empty.function,      (uintptr_t)empty.owner,
                            (uintptr_t)empty.owner_function};
    uint32_t number = interner_add(&report->keys, INTERNER_KEY(key));
    if (number == 0 || (number > report->sums.count && !ARRAY_PUSH(&report->sums, empty)))
        return NULL;
    return &report->sums.items[number - 1];
}

static void add_wait(struct lock_report *report, const struct interval *wait)
{
    struct profile *profile = report->request->profile;
    if (!task_is_chosen(&report->request->load->tasks, thread_at(profile, wait->thread)))
        return;
    struct lock_sum *sum = find_sum(report, wait);
    if (!profile_check(profile, sum != NULL))
        return;
    if (wait->link != 0) {
        sum->has_several_owners |=
            sum->owner_thread != 0 &&
            thread_at(profile, sum->owner_thread)->tid != thread_at(profile, wait->link)->tid;
        sum->owner_thread = wait->link;
    }
    bool is_entry = !(wait->flags & INTERVAL_IS_RESUMED);
    if (wait->flags & INTERVAL_IS_UNFINISHED) {
        sum->unfinished = MAX_OF(sum->unfinished + is_entry, 1U);
        return;
    }
    sum->calls += is_entry;
    sum->total_ns += interval_length(wait);
    sum->max_ns = MAX_OF(sum->max_ns, interval_length(wait));
}

static void add_columns(struct table *table)
{
    static const struct column columns[] = {
        {.key = "pid", .type = COLUMN_ID, .audience = FOR_PROGRAMS},
        {.key = "tid", .type = COLUMN_ID, .is_optional = true},
        {.key = "process", .is_optional = true},
        {.key = "thread"},
        {.key = "function", .type = COLUMN_FUNCTION, .title = "waited in"},
        {.key = "owner"},
        {.key = "owner_tid", .type = COLUMN_ID, .audience = FOR_PROGRAMS},
        {.key = "owner_function",
         .type = COLUMN_FUNCTION,
         .title = "owner was in",
         .is_optional = true},
        {.key = "calls", .type = COLUMN_COUNT, .title = "waits"},
        {.key = "total", .type = COLUMN_WEIGHT},
        {.key = "max", .type = COLUMN_AMOUNT, .title = "longest", .is_optional = true},
        {.key = "unfinished", .type = COLUMN_COUNT, .audience = FOR_PROGRAMS},
        {.key = "never_ended",
         .type = COLUMN_FLAG,
         .audience = FOR_PEOPLE,
         .title = ">",
         .legend = ">: a further wait has no end in the trace, so its time is not counted."},
    };
    table_add_columns(table, columns, COUNT_OF(columns));
}

static void add_row(struct lock_report *report, const struct lock_sum *sum)
{
    const struct profile *profile = report->request->profile;
    const struct pattern *wanted = &report->request->options->function;
    if (wanted->source && !(sum->function && pattern_matches(wanted, sum->function)) &&
        !(sum->owner_function && pattern_matches(wanted, sum->owner_function)))
        return;
    const struct thread *thread = thread_at(profile, sum->thread);
    bool knows_owner = sum->owner_thread != 0 && !sum->has_several_owners;
    const struct cell row[] = {
        task_id_cell(thread->pid),
        task_id_cell(thread->tid),
        text_cell(thread->process),
        text_cell(thread->name),
        text_cell(sum->function),
        text_cell(sum->owner),
        task_id_cell(knows_owner ? thread_at(profile, sum->owner_thread)->tid : NO_TASK_ID),
        text_cell(sum->owner_function),
        number_cell(sum->calls),
        number_cell(sum->total_ns),
        number_cell(sum->max_ns),
        number_cell(sum->unfinished),
        number_cell(sum->unfinished > 0),
    };
    report->table->total += sum->total_ns;
    table_add_row(report->table, row);
}

/* A trace with slices and no contention may simply have had none, so that is no error. */
static bool check_data(const struct view_request *request, struct error *error)
{
    struct profile *profile = request->profile;
    if (profile_has_intervals(profile, INTERVAL_LOCK_WAIT))
        return true;
    if (is_narrowed_by_time(request))
        note_missing_in_window(TRACE_DATA_CONTENTION, profile);
    else if (profile_has_intervals(profile, INTERVAL_SLICE))
        note_missing(TRACE_DATA_CONTENTION, profile);
    else
        return refuse_without(TRACE_DATA_CONTENTION, profile, error);
    return true;
}

static bool build(const struct view_request *request, struct table *table, struct error *error)
{
    struct profile *profile = request->profile;
    if (!check_data(request, error))
        return false;
    table->metric = (struct metric){METRIC_WALL, UNIT_NS, ACCURACY_EXACT};
    table->total = 0;
    add_columns(table);
    struct lock_report report = {.request = request, .table = table};
    struct interval_reader reader;
    struct interval wait;
    intervals_open(&reader, &profile->intervals, INTERVAL_LOCK_WAIT);
    while (!profile_failed(profile) && intervals_next(&reader, &wait))
        add_wait(&report, &wait);
    for (size_t i = 0; i < report.sums.count; i++)
        add_row(&report, &report.sums.items[i]);
    table_sort_by(table, &(size_t){table_find_column(table, "total")}, 1);
    interner_free(&report.keys);
    ARRAY_FREE(&report.sums);
    return intervals_close(&reader, error);
}

const struct view locks_view = {.name = "locks",
                                .summary = "Waits for Java locks, by thread and owner",
                                .needs = NEED_INTERVALS(INTERVAL_LOCK_WAIT) |
                                         NEED_INTERVALS(INTERVAL_SLICE) | NEED_NO_STACKS,
                                .chooses_rows = true,
                                .build = build};
