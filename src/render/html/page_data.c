/* Writes the JSON for a page's flame graphs and tables. The threads share an allowance of boxes and
 * rows, and the data is written again with a smaller allowance until it fits. */
#include "render/html/page_data.h"

#include <math.h>

#include "aggregate/thread_costs.h"
#include "render/html/timeline_data.h"
#include "render/web/packed.h"

#define LEAST_BOX_SHARE 1e-5

enum {
    MOST_THREADS = 2000,
    /* For a profile with one metric. Each list has this many for all threads together, and as many
     * again to share among the threads. */
    MOST_ROWS = 40000,
    LEAST_ROWS = 16,
    /* The flames of single threads are packed, so this many boxes take the room of one. */
    PACKING_GAIN = 4,
    /* Rows are left out by rank: one rank holds the shares from 2^-(rank + 1) to 2^-rank. */
    RANK_COUNT = 66,
};

struct listed_thread {
    thread_id id;
    uint64_t total, running_ns;
    bool has_weight, is_of_app;
};

/* How many more boxes, functions and edges may be written. */
struct allowance {
    size_t boxes, rows[THREAD_COST_KINDS];
};

struct page_builder {
    const struct profile *profile;
    const struct thread *app; /* NULL if there is none */
    struct script_data *data;
    struct merged_paths paths;
    struct thread_costs tables[THREAD_COST_KINDS];
    struct timeline_data timeline;
    struct text boxes; /* varints: those of each thread in turn, but for its root */
    struct thread_activity *activities;  /* by thread */
    ARRAY(struct listed_thread) threads; /* the app's first, and then the heaviest */
};

static uint64_t thread_total(const struct page_builder *builder, thread_id thread, size_t metric)
{
    const struct compressed_tree *compressed = &builder->paths.compressed;
    return compressed->totals[metric][compressed->roots[thread]];
}

static int compare_threads(const void *left, const void *right)
{
    const struct listed_thread *a = left;
    const struct listed_thread *b = right;
    if (a->is_of_app != b->is_of_app)
        return COMPARE(b->is_of_app, a->is_of_app);
    if (a->has_weight != b->has_weight)
        return COMPARE(b->has_weight, a->has_weight);
    if (a->total != b->total)
        return COMPARE(b->total, a->total);
    return a->running_ns != b->running_ns ? COMPARE(b->running_ns, a->running_ns)
                                          : COMPARE(a->id, b->id);
}

/* Processes of one name count as one, as they do in web/threads.js. */
static bool is_of_app(const struct page_builder *builder, const struct thread *thread)
{
    const struct thread *app = builder->app;
    return app && strcmp(thread->process, app->process) == 0 &&
           (*app->process || thread->pid == app->pid);
}

/* A thread without stacks is listed too, if the timeline has something to show of it. */
static bool list_threads(struct page_builder *builder, size_t metric, struct error *error)
{
    builder->activities = calloc(builder->profile->threads.count, sizeof *builder->activities);
    if (!builder->activities ||
        !timeline_tracks_find_activities(builder->profile, builder->activities, error))
        return false;
    for (thread_id id = 1; id < builder->profile->threads.count; id++) {
        bool has_weight = false;
        for (size_t any = 0; any < builder->profile->metric_count; any++)
            has_weight |= thread_total(builder, id, any) > 0;
        const struct thread_activity *activity = &builder->activities[id];
        struct listed_thread thread = {id, thread_total(builder, id, metric), activity->running_ns,
                                       has_weight,
                                       is_of_app(builder, thread_at(builder->profile, id))};
        if ((has_weight || activity->running_ns > 0 || activity->has_frames) &&
            !ARRAY_PUSH(&builder->threads, thread))
            return false;
    }
    ARRAY_SORT(&builder->threads, compare_threads);
    return true;
}

/* Ranks a row by its largest share of the thread in any metric. RANK_COUNT if it has no weight. */
static size_t rank_row(const struct page_builder *builder, const struct thread_costs *table,
                       uint32_t row, thread_id thread)
{
    double share = 0;
    for (size_t metric = 0; metric < builder->profile->metric_count; metric++) {
        uint64_t total = group_cost(&table->group_costs, row, metric).total;
        if (total > 0)
            share = fmax(share, (double)total / (double)thread_total(builder, thread, metric));
    }
    return share > 0 ? (size_t)MAX_OF(-ilogb(share) - 1, 0) : RANK_COUNT;
}

static void add_row(const struct page_builder *builder, const struct thread_costs *table,
                    uint32_t row)
{
    if (table->kind == BY_EDGE)
        script_data_add_function(builder->data, table->rows.items[row].caller);
    script_data_add_function(builder->data, table->rows.items[row].function);
    for (size_t metric = 0; metric < builder->profile->metric_count; metric++) {
        struct cost cost = group_cost(&table->group_costs, row, metric);
        if (table->kind == BY_FUNCTION)
            script_data_add_number(builder->data, cost.self);
        script_data_add_number(builder->data, cost.total);
    }
    script_data_add_number(builder->data, group_cost(&table->group_costs, row, 0).calls);
}

/* Returns how many rows it wrote. */
static size_t add_table(const struct page_builder *builder, const struct thread_costs *table,
                        thread_id thread, size_t max_rows)
{
    size_t counts[RANK_COUNT + 1] = {0};
    for (uint32_t row = table->first_rows[thread]; row; row = table->rows.items[row].next)
        counts[rank_row(builder, table, row, thread)]++;
    size_t omitted = table->row_counts[thread] - counts[RANK_COUNT];
    size_t written = MIN_OF(omitted, max_rows);
    size_t last_rank = 0; /* only some of its rows may fit */
    size_t room = written;
    for (; last_rank + 1 < RANK_COUNT && counts[last_rank] <= room; last_rank++)
        room -= counts[last_rank];
    text_printf(&builder->data->text, "{\"omitted\":%zu,\"omittedShare\":%g,\"rows\":[",
                omitted - written, ldexp(1, -(int)last_rank));
    for (uint32_t row = table->first_rows[thread]; row; row = table->rows.items[row].next) {
        size_t rank = rank_row(builder, table, row, thread);
        if (rank > last_rank || (rank == last_rank && room == 0))
            continue;
        room -= rank == last_rank;
        add_row(builder, table, row);
    }
    text_add(&builder->data->text, "]}");
    return written;
}

/* The root stays plain, and `packedCount` says how many of the packed boxes follow it. */
static void add_packed_flame(struct page_builder *builder, const struct flame *flame)
{
    struct flame root = *flame;
    root.boxes.count = 1;
    script_data_add_flame(builder->data, &root);
    text_printf(&builder->data->text, ",\"packedCount\":%zu", flame->boxes.count - 1);
    for (size_t i = 1; i < flame->boxes.count; i++) {
        const struct flame_box *box = &flame->boxes.items[i];
        varints_add(&builder->boxes, (uint64_t[]){box->depth, box->function}, 2);
        varints_add(&builder->boxes, flame_weights(flame, i), flame->metric_count);
        script_data_name_function(builder->data, box->function);
    }
}

/* Returns how many boxes it wrote. */
static size_t add_flame(struct page_builder *builder, thread_id thread, size_t max_boxes)
{
    const struct flame_options options = {NO_METRIC, thread, LEAST_BOX_SHARE,
                                          MIN_OF(max_boxes, (size_t)FLAME_USUAL_BOXES),
                                          FLAME_USUAL_DEPTH};
    struct flame flame;
    if (!flame_build(&builder->paths, &options, &flame))
        builder->data->text.failed = true;
    else if (thread == 0)
        script_data_add_flame(builder->data, &flame);
    else
        add_packed_flame(builder, &flame);
    size_t count = flame.boxes.count;
    flame_free(&flame);
    return count;
}

static void add_thread_names(const struct page_builder *builder, const struct thread *thread)
{
    struct script_data *data = builder->data;
    script_data_open(data, "\"name\":");
    script_data_add_text(data, thread->name);
    script_data_open(data, "\"process\":");
    script_data_add_text(data, thread->process);
    if (thread->pid != NO_TASK_ID)
        text_printf(&data->text, ",\"pid\":%lld", (long long)thread->pid);
    if (thread->tid != NO_TASK_ID)
        text_printf(&data->text, ",\"tid\":%lld", (long long)thread->tid);
    if (builder->profile->recordings.count > 1)
        text_printf(&data->text, ",\"recording\":%u", thread->recording + 1);
}

/* Adds a thread, which may use one of `parts` equal shares of the allowance. */
static void add_thread(struct page_builder *builder, thread_id thread, struct allowance *left,
                       size_t parts)
{
    static const char *const keys[] = {[BY_FUNCTION] = "\"functions\":", [BY_EDGE] = "\"edges\":"};
    script_data_open(builder->data, "{\"id\":");
    script_data_add_number(builder->data, thread);
    /* A single thread is written only as all threads. */
    thread_id named = builder->threads.count == 1 ? builder->threads.items[0].id : thread;
    if (named == 0)
        text_add(&builder->data->text, ",\"name\":\"\",\"process\":\"\"");
    else
        add_thread_names(builder, thread_at(builder->profile, named));
    if (named != 0 && builder->activities[named].running_ns > 0) {
        script_data_open(builder->data, "\"running\":");
        script_data_add_number(builder->data, builder->activities[named].running_ns);
    }
    script_data_open(builder->data, "\"flame\":");
    size_t boxes = add_flame(builder, thread, left->boxes / parts);
    left->boxes -= MIN_OF(boxes, left->boxes);
    for (size_t kind = 0; kind < COUNT_OF(keys); kind++) {
        script_data_open(builder->data, keys[kind]);
        left->rows[kind] -=
            add_table(builder, &builder->tables[kind], thread, left->rows[kind] / parts);
    }
    text_add_char(&builder->data->text, '}');
}

static bool write_data(struct page_builder *builder, size_t metric, size_t rows)
{
    const struct profile *profile = builder->profile;
    size_t listed = MIN_OF(builder->threads.count, MIN_OF(rows / LEAST_ROWS, MOST_THREADS));
    script_data_begin(builder->data, profile);
    if (builder->app) {
        script_data_open(builder->data, "\"app\":{");
        add_thread_names(builder, builder->app);
        text_add(&builder->data->text, "},");
    }
    text_printf(&builder->data->text,
                "\"metric\":%zu,\"hasCalls\":%s,\"threadCount\":%zu,\"threads\":[", metric,
                profile->calls_metric == NO_METRIC ? "false" : "true", builder->threads.count);
    struct allowance left = {rows, {rows, rows}};
    add_thread(builder, 0, &left, 1);
    left = (struct allowance){PACKING_GAIN * rows, {rows, rows}};
    text_clear(&builder->boxes);
    /* The lightest come first, and leave what they do not need to the others. */
    for (size_t i = listed; builder->threads.count > 1 && i > 0; i--)
        add_thread(builder, builder->threads.items[i - 1].id, &left, i);
    text_add(&builder->data->text, "],\"packedBoxes\":");
    add_packed(&builder->data->text, &builder->boxes);
    timeline_data_add(builder->data, &builder->timeline);
    return script_data_finish(builder->data);
}

/* The timeline may take two thirds of the room, and the tables have whatever it leaves. */
static bool pack_timeline(struct page_builder *builder, size_t metric, size_t max_bytes,
                          struct error *error)
{
    enum lane *lanes = calloc(builder->profile->threads.count, sizeof *lanes);
    for (size_t i = 0; lanes && i < MIN_OF(builder->threads.count, (size_t)MOST_THREADS); i++)
        lanes[builder->threads.items[i].id] =
            builder->threads.items[i].has_weight ? LANE_WITH_STACKS : LANE_WITHOUT_STACKS;
    bool ok = lanes && timeline_data_build(&builder->timeline, builder->profile, metric, lanes,
                                           max_bytes / 3 * 2, error);
    free(lanes);
    return ok;
}

bool page_data_build(struct script_data *data, const struct page_request *request,
                     struct error *error)
{
    const struct profile *profile = request->profile;
    size_t metric = request->metric;
    size_t max_bytes = request->max_bytes;
    struct page_builder builder = {.profile = profile,
                                   .app = request->app ? thread_at(profile, request->app) : NULL,
                                   .data = data};
    size_t rows = MOST_ROWS * 2 / (profile->metric_count + 1);
    bool ok = merged_paths_open(&builder.paths, profile, NO_METRIC, TOWARD_CALLEES) &&
              thread_costs_build(builder.tables, &builder.paths.compressed) &&
              list_threads(&builder, metric, error) &&
              pack_timeline(&builder, metric, max_bytes, error) &&
              write_data(&builder, metric, rows);
    while (ok && data->text.size > max_bytes && rows > LEAST_ROWS) {
        double fitting = (double)max_bytes / (double)data->text.size;
        rows = (size_t)((double)rows * 0.8 * fitting);
        script_data_free(data);
        ok = write_data(&builder, metric, rows);
    }
    merged_paths_close(&builder.paths);
    thread_costs_free(&builder.tables[BY_FUNCTION]);
    thread_costs_free(&builder.tables[BY_EDGE]);
    free(builder.activities);
    ARRAY_FREE(&builder.threads);
    text_free(&builder.boxes);
    timeline_data_free(&builder.timeline);
    return ok || error_no_memory(error);
}
