/* The view `latency`: how long the calls of each function take, from entry to exit. */
#include "views/other_tasks.h"
#include "views/outer_calls.h"
#include "views/view_options.h"

/* The calls of one frame: a function, or a binder slice with one server. */
struct latency {
    uint64_t calls, unfinished;
    uint64_t total, own, kernel;
    ARRAY(uint64_t) lengths; /* of the finished calls, unless cycles are split */
};

struct latencies {
    const struct profile *profile;
    bool is_split;
    struct latency *by_frame;
};

static bool never_ends(const struct profile *profile, frame_id frame)
{
    return function_never_ends(function_at(profile, frame_at(profile, frame)->function));
}

static bool add_call(void *context, const struct outer_call *call)
{
    const struct latencies *latencies = context;
    struct latency *latency = &latencies->by_frame[call->frame];
    latency->calls++;
    latency->unfinished += call->is_unfinished;
    latency->total += call->length;
    latency->own += call->own;
    latency->kernel += call->kernel;
    return latencies->is_split || call->is_unfinished ||
           ARRAY_PUSH(&latency->lengths, call->length);
}

static void add_columns(struct table *table, bool is_split)
{
    static const struct column split[] = {
        {.key = "user", .type = COLUMN_AMOUNT},
        {.key = "kernel", .type = COLUMN_AMOUNT},
        {.key = "others",
         .type = COLUMN_AMOUNT,
         .legend =
             "user, kernel: the thread's own cycles. others: those of other tasks meanwhile."},
        {.key = "user_per_call", .type = COLUMN_AMOUNT, .audience = FOR_PROGRAMS},
        {.key = "kernel_per_call", .type = COLUMN_AMOUNT, .audience = FOR_PROGRAMS},
        {.key = "others_per_call", .type = COLUMN_AMOUNT, .audience = FOR_PROGRAMS},
    };
    static const struct column spread[] = {
        {.key = "median", .type = COLUMN_AMOUNT},
        {.key = "p90", .type = COLUMN_AMOUNT, .is_optional = true},
        {.key = "p99", .type = COLUMN_AMOUNT},
        {.key = "max", .type = COLUMN_AMOUNT},
        {.key = "server"},
    };
    const struct column sums[] = {
        {.key = "total", .type = COLUMN_AMOUNT, .is_optional = is_split},
        {.key = "per_call", .type = COLUMN_AMOUNT, .title = "per call", .is_optional = !is_split},
        {.key = "ratio",
         .type = COLUMN_RATIO,
         .legend = "ratio: per call, as a multiple of the cheapest row.",
         .is_optional = !is_split},
        {.key = "unfinished", .type = COLUMN_COUNT, .audience = FOR_PROGRAMS},
        {.key = "cut",
         .type = COLUMN_FLAG,
         .audience = FOR_PEOPLE,
         .title = ">",
         .legend = ">: some calls had not returned when their thread or the recording ended."},
    };
    table_add_function_columns(table);
    table_add_columns(table, &(struct column){.key = "calls", .type = COLUMN_COUNT}, 1);
    table_add_columns(table, is_split ? split : spread,
                      is_split ? COUNT_OF(split) : COUNT_OF(spread));
    table_add_columns(table, sums, COUNT_OF(sums));
}

static struct cell *split_cells(struct cell *cell, const struct latency *latency)
{
    const uint64_t parts[] = {latency->own - MIN_OF(latency->own, latency->kernel), latency->kernel,
                              latency->total - MIN_OF(latency->total, latency->own)};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        cell[i] = number_cell(parts[i]);
        cell[COUNT_OF(parts) + i] = number_cell(per_call(parts[i], latency->calls));
    }
    return cell + 2 * COUNT_OF(parts);
}

static int compare_lengths(const void *left, const void *right)
{
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Percentiles are by nearest rank, so each is the length of a real call. */
static struct cell *spread_cells(struct cell *cell, struct latency *latency, const char *server)
{
    static const uint64_t percentiles[] = {50, 90, 99, 100};
    size_t count = latency->lengths.count;
    ARRAY_SORT(&latency->lengths, compare_lengths);
    for (size_t i = 0; i < COUNT_OF(percentiles); i++)
        *cell++ = count > 0
                      ? number_cell(latency->lengths.items[(count * percentiles[i] - 1) / 100])
                      : (struct cell){0};
    *cell++ = text_cell(*server ? server : NULL);
    return cell;
}

static double mean_of(const struct latency *latency)
{
    return latency->calls > 0 ? (double)latency->total / (double)latency->calls : 0;
}

/* The least mean of any row that took time, or 0 if none did. */
static double cheapest_mean(const struct latencies *latencies)
{
    double cheapest = 0;
    for (frame_id id = 1; id < latencies->profile->names.frames.count; id++) {
        double mean = mean_of(&latencies->by_frame[id]);
        if (mean > 0 && (cheapest == 0 || mean < cheapest))
            cheapest = mean;
    }
    return cheapest;
}

static void add_rows(const struct latencies *latencies, struct table *table)
{
    const struct profile *profile = latencies->profile;
    double cheapest = cheapest_mean(latencies);
    for (frame_id id = 1; id < profile->names.frames.count; id++) {
        struct latency *latency = &latencies->by_frame[id];
        if (latency->calls == 0)
            continue;
        struct cell row[TABLE_MAX_COLUMNS];
        struct cell *cell = function_cells(row, profile, frame_at(profile, id)->function);
        bool is_unknown = never_ends(profile, id);
        *cell++ = number_cell(latency->calls);
        cell = latencies->is_split ? split_cells(cell, latency)
                                   : spread_cells(cell, latency, frame_at(profile, id)->peer);
        *cell++ = is_unknown ? (struct cell){0} : number_cell(latency->total);
        *cell++ =
            is_unknown ? (struct cell){0} : number_cell(per_call(latency->total, latency->calls));
        *cell++ =
            cheapest > 0 && !is_unknown ? real_cell(mean_of(latency) / cheapest) : (struct cell){0};
        *cell++ = number_cell(latency->unfinished);
        *cell = number_cell(latency->unfinished > 0);
        table_add_row(table, row);
    }
    table_sort_by(table, &(size_t){table_find_column(table, "total")}, 1);
}

static bool check_request(const struct view_request *request, struct error *error)
{
    const struct profile *profile = request->profile;
    const struct metric *metric = &profile->metrics[request->metric];
    bool is_split = has_cycle_split(profile);
    if (!require_timed_calls(request, error))
        return false;
    if (request->load->idle == IDLE_DROP)
        return error_set(error, ERROR_USAGE,
                         "waiting is part of a call's latency, so --idle drop does not apply");
    if (is_split && strcmp(metric->unit, UNIT_CYCLES) != 0)
        return error_set(error, ERROR_USAGE, "latency is measured in cycles, and not in %s",
                         metric->name);
    if (!is_split && request->options->by_task)
        return error_set(error, ERROR_USAGE,
                         "--by-task needs a qtrace: no other input tells which task ran while a "
                         "thread waited");
    return true;
}

static bool build(const struct view_request *request, struct table *table, struct error *error)
{
    const struct profile *profile = request->profile;
    struct latencies latencies = {.profile = profile, .is_split = has_cycle_split(profile)};
    size_t metric = request->metric;
    if (!check_request(request, error))
        return false;
    if (latencies.is_split) {
        /* The total of `elapsed` counts a cycle once for each thread that was alive. */
        size_t cycles = profile_find_metric(profile, METRIC_CYCLES);
        table->metric = profile->metrics[cycles];
        table->total = profile_total(profile, cycles);
        metric = profile_find_metric(profile, METRIC_ELAPSED);
    }
    if (request->options->by_task)
        return build_other_tasks(request, table, error);
    latencies.by_frame = calloc(profile->names.frames.count, sizeof *latencies.by_frame);
    if (!latencies.by_frame)
        return error_no_memory(error);
    add_columns(table, latencies.is_split);
    bool ok = visit_outer_calls(request, metric, add_call, &latencies, error);
    if (ok)
        add_rows(&latencies, table);
    for (frame_id id = 0; id < profile->names.frames.count; id++)
        ARRAY_FREE(&latencies.by_frame[id].lengths);
    free(latencies.by_frame);
    return ok;
}

const struct view latency_view = {.name = "latency",
                                  .summary = "How long calls take, from entry to exit",
                                  .needs = NEED_TIMELINE | NEED_PEERS,
                                  .chooses_rows = true,
                                  .prefers_wall_time = true,
                                  .build = build};
