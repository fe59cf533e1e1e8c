/* The view `binder`: which process called which, how often, and how long the callers waited.
 *
 * Calls are first added up for each pair of processes and each method. Without --by-method, the
 * sums of one pair then become one row, which names the method that took longest. */
#include "views/config_advice.h"
#include "views/view_options.h"

/* The profile's strings are equal only if their pointers are, so this struct's bytes can be a
 * key. */
struct process_pair {
    int64_t pid, server_pid;
    const char *process, *server;
};

struct binder_sum {
    struct process_pair pair;
    uint64_t calls, total_ns, main_thread_ns, server_ns, max_ns;
    uint32_t method; /* in `methods`; 0 if it is unknown */
    uint64_t method_ns;
};

/* Sums, each of which is found by its pair and a method. */
struct binder_sums {
    struct interner keys;
    ARRAY(struct binder_sum) by_key;
};

struct binder_report {
    const struct view_request *request;
    struct table *table;
    struct interner methods; /* "IWindowSession.relayout" */
    struct map methods_by_slice;
    struct binder_sums by_method, by_pair;
    uint64_t unplaced_count, unplaced_ns; /* of calls from or to a thread of no known process */
};

/* Turns "AIDL::java::IWindowSession::relayout::server" into "IWindowSession.relayout". HIDL's
 * slices do not name the language. */
static const char *append_method(struct table *table, struct span slice)
{
    struct span parts[4] = {{0}};
    size_t count = 0;
    bool has_language = span_starts_with(slice, "AIDL::");
    while (slice.size > 0 && count < COUNT_OF(parts)) {
        struct span part = span_take_field(&slice, ':');
        if (part.size > 0)
            parts[count++] = part;
    }
    const struct span *interface = &parts[has_language ? 2 : 1];
    return table_printf(table, "%.*s.%.*s", SPAN_ARGS(interface[0]), SPAN_ARGS(interface[1]));
}

static uint32_t find_method(struct binder_report *report, string_id slice)
{
    struct profile *profile = report->request->profile;
    uint32_t method = map_get(&report->methods_by_slice, slice);
    if (slice == 0 || method != 0)
        return method;
    const char *name = append_method(report->table, span_of(string_at(profile, slice)));
    method = interner_add(&report->methods, span_of(name));
    profile_check(profile, method != 0 && map_put(&report->methods_by_slice, slice, method));
    return method;
}

/* Adds `part` to the sum for its pair and `method`, which may be 0 for all methods. */
static bool add_to(struct binder_sums *sums, const struct binder_sum *part, uint32_t method)
{
    const struct process_pair *pair = &part->pair;
    const uint64_t key[] = {(uint64_t)pair->pid, (uint64_t)pair->server_pid,
                            (uintptr_t)pair->process, (uintptr_t)pair->server, method};
    uint32_t number = interner_add(&sums->keys, INTERNER_KEY(key));
    if (number == 0 || !ARRAY_EXTEND(&sums->by_key, number))
        return false;
    struct binder_sum *sum = &sums->by_key.items[number - 1];
    sum->pair = *pair;
    sum->calls += part->calls;
    sum->total_ns += part->total_ns;
    sum->main_thread_ns += part->main_thread_ns;
    sum->server_ns += part->server_ns;
    sum->max_ns = MAX_OF(sum->max_ns, part->max_ns);
    if (part->method != 0 && (sum->method == 0 || part->total_ns > sum->method_ns || method != 0)) {
        sum->method = part->method;
        sum->method_ns = method != 0 ? sum->total_ns : part->total_ns;
    }
    return true;
}

static void add_call(struct binder_report *report, const struct interval *call)
{
    struct profile *profile = report->request->profile;
    const struct thread *client = thread_at(profile, call->thread);
    const struct thread *server = thread_at(profile, call->link);
    if (!task_is_chosen(&report->request->load->tasks, client))
        return;
    uint64_t length = interval_length(call);
    if (client->pid == NO_TASK_ID || server->pid == NO_TASK_ID) {
        report->unplaced_count++;
        report->unplaced_ns += length;
        return;
    }
    const struct binder_sum part = {
        .pair = {client->pid, server->pid, client->process, server->process},
        .calls = !(call->flags & INTERVAL_IS_RESUMED),
        .total_ns = length,
        .main_thread_ns = client->tid == client->pid ? length : 0,
        .server_ns = MIN_OF((uint64_t)call->amount, length),
        .max_ns = length,
        .method = find_method(report, call->name)};
    profile_check(profile, add_to(&report->by_method, &part, part.method));
}

static void add_columns(struct table *table, bool is_by_method)
{
    const struct column columns[] = {
        {.key = "pid", .type = COLUMN_ID, .is_optional = true},
        {.key = "process", .title = "client"},
        {.key = "server_pid", .type = COLUMN_ID, .audience = FOR_PROGRAMS},
        {.key = "server"},
        {.key = "calls", .type = COLUMN_COUNT},
        {.key = "total",
         .type = COLUMN_WEIGHT,
         .legend = "total: how long the client's threads waited for their replies."},
        {.key = "main_thread", .type = COLUMN_AMOUNT, .title = "main thread", .is_optional = true},
        {.key = "max", .type = COLUMN_AMOUNT, .title = "longest", .is_optional = true},
        {.key = "server_total", .type = COLUMN_AMOUNT, .audience = FOR_PROGRAMS},
        {.key = "interface", .audience = FOR_PROGRAMS},
        {.key = "function",
         .type = COLUMN_FUNCTION,
         .title = is_by_method ? "method" : "top method",
         .legend = is_by_method ? NULL
                                : "top method: of those that the trace names, the one that took "
                                  "longest; --by-method lists all."},
        {.key = "function_total", .type = COLUMN_AMOUNT, .audience = FOR_PROGRAMS},
    };
    table_add_columns(table, columns, COUNT_OF(columns));
}

static void add_row(struct binder_report *report, const struct binder_sum *sum)
{
    struct table *table = report->table;
    struct span method = interner_get(&report->methods, sum->method);
    struct span interface = span_first(method, span_find_last(method, '.'));
    const struct cell row[] = {
        task_id_cell(sum->pair.pid),
        text_cell(sum->pair.process),
        task_id_cell(sum->pair.server_pid),
        text_cell(sum->pair.server),
        number_cell(sum->calls),
        number_cell(sum->total_ns),
        number_cell(sum->main_thread_ns),
        number_cell(sum->max_ns),
        /* A call tells how long its server took, but not when, so a window cannot cut that. */
        optional_cell(sum->server_ns, !is_narrowed_by_time(report->request)),
        text_cell(sum->method ? table_printf(table, "%.*s", SPAN_ARGS(interface)) : NULL),
        text_cell(sum->method ? table_printf(table, "%s", method.data) : NULL),
        optional_cell(sum->method_ns, sum->method != 0),
    };
    table->total += sum->total_ns;
    table_add_row(table, row);
}

static void add_rows(struct binder_report *report)
{
    const struct view_options *options = report->request->options;
    for (size_t i = 0; i < report->by_method.by_key.count; i++) {
        const struct binder_sum *sum = &report->by_method.by_key.items[i];
        const char *method = interner_get(&report->methods, sum->method).data;
        if (options->function.source && !pattern_matches(&options->function, method))
            continue;
        if (options->by_method)
            add_row(report, sum);
        else
            profile_check(report->request->profile, add_to(&report->by_pair, sum, 0));
    }
    for (size_t i = 0; i < report->by_pair.by_key.count; i++)
        add_row(report, &report->by_pair.by_key.items[i]);
    table_sort_by(report->table, &(size_t){table_find_column(report->table, "total")}, 1);
}

static void add_notes(const struct binder_report *report)
{
    struct profile *profile = report->request->profile;
    if (report->request->options->by_method && report->table->row_count > 0 &&
        report->methods.entries.count == 0)
        note_missing(TRACE_DATA_BINDER_METHODS, profile);
    const struct note note = {.kind = NOTE_CAVEAT,
                              .code = "binder-process-unknown",
                              .count = report->unplaced_count,
                              .advice =
                                  "To record the process of each thread, add to the config: "
                                  "data_sources { config { name: \"linux.process_stats\" } }"};
    if (note.count > 0)
        profile_note(profile, note,
                     "Binder calls of %s in all are left out, since the trace does not tell the "
                     "process of their client or server.",
                     format_duration(report->unplaced_ns).text);
}

static void free_sums(struct binder_sums *sums)
{
    interner_free(&sums->keys);
    ARRAY_FREE(&sums->by_key);
}

static bool build(const struct view_request *request, struct table *table, struct error *error)
{
    struct profile *profile = request->profile;
    if (!profile_has_intervals(profile, INTERVAL_BINDER_CALL)) {
        if (!is_narrowed_by_time(request))
            return refuse_without(TRACE_DATA_BINDER, profile, error);
        note_missing_in_window(TRACE_DATA_BINDER, profile);
    }
    table->metric = (struct metric){METRIC_WALL, UNIT_NS, ACCURACY_EXACT};
    table->total = 0;
    add_columns(table, request->options->by_method);
    struct binder_report report = {.request = request, .table = table};
    struct interval_reader reader;
    struct interval call;
    intervals_open(&reader, &profile->intervals, INTERVAL_BINDER_CALL);
    while (!profile_failed(profile) && intervals_next(&reader, &call))
        add_call(&report, &call);
    add_rows(&report);
    add_notes(&report);
    interner_free(&report.methods);
    map_free(&report.methods_by_slice);
    free_sums(&report.by_method);
    free_sums(&report.by_pair);
    return intervals_close(&reader, error);
}

const struct view binder_view = {.name = "binder",
                                 .summary = "Binder calls, by client and server",
                                 .needs = NEED_INTERVALS(INTERVAL_BINDER_CALL) | NEED_NO_STACKS,
                                 .chooses_rows = true,
                                 .build = build};
