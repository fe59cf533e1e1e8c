/* The sequence of calls. A row is placed at its entry, but its length is known only at its exit. So
 * rows wait in a batch, and the few that outlast their batch are mended when all are read back.
 * With --sort, each call goes to an external sort at its exit instead. */
#include "base/external_sort.h"
#include "model/playback.h"
#include "views/view_options.h"

enum { SPENT_METRIC, SPENT_WALL };
enum { BATCH_CALLS = 1 << 14, ROWS_FOR_PEOPLE = 60 };

enum order { BY_ENTRY, BY_DURATION, BY_TOTAL, BY_SELF, ORDER_COUNT };

/* One call, which is also a record of the external sort. */
struct call {
    uint64_t rank;   /* with --sort; the longest call has the least */
    uint64_t number; /* in order of entry, from 1 */
    uint64_t start, self, total, wall;
    node_id node;
    uint32_t depth;
    bool is_resumed, is_unfinished;
};

struct sequence {
    const struct view_request *request;
    size_t wall_metric;
    enum order order;
    bool *is_shown; /* by node */
    /* The open calls by node, since a node has one call at a time. Until the exit, lengths hold
     * their clock's reading at the entry, and `self` what the callees took. */
    struct call *open;
    uint64_t call_count, open_count;
    bool has_more;

    ARRAY(struct call) batch, late;
    struct spool finished;
    struct external_sort sorted;
    struct error *error;
};

static bool spool_batch(struct sequence *sequence)
{
    size_t bytes = sequence->batch.count * sizeof *sequence->batch.items;
    sequence->batch.count = 0;
    return bytes == 0 ||
           spool_append(&sequence->finished, sequence->batch.items, bytes, sequence->error);
}

static bool never_ends(const struct profile *profile, node_id node)
{
    return function_never_ends(function_at(profile, node_function(profile, node)));
}

static bool enter(struct sequence *sequence, const struct call_event *event)
{
    const struct view_request *request = sequence->request;
    node_id caller = node_at(request->profile, event->node)->parent;
    struct call *call = &sequence->open[event->node];
    *call =
        (struct call){.start = event->recording_time,
                      .total = event->spent[SPENT_METRIC],
                      .wall = event->spent[SPENT_WALL],
                      .node = event->node,
                      .depth = sequence->is_shown[caller] ? sequence->open[caller].depth + 1 : 0,
                      .is_resumed = event->edge == CALL_RESUME};
    if (call->is_resumed && never_ends(request->profile, event->node))
        return true;
    if (sequence->order != BY_ENTRY) {
        call->number = ++sequence->call_count;
        return true;
    }
    sequence->has_more =
        request->options->row_limit > 0 && sequence->call_count == request->options->row_limit;
    if (sequence->has_more)
        return sequence->open_count > 0;
    call->number = ++sequence->call_count;
    sequence->open_count++;
    return (ARRAY_PUSH(&sequence->batch, *call) || error_no_memory(sequence->error)) &&
           (sequence->batch.count < BATCH_CALLS || spool_batch(sequence));
}

/* A call of unknown length comes last. */
static bool add_to_sort(struct sequence *sequence, struct call *call)
{
    const uint64_t lengths[ORDER_COUNT] = {
        [BY_DURATION] = call->wall, [BY_TOTAL] = call->total, [BY_SELF] = call->self};
    bool is_known = !never_ends(sequence->request->profile, call->node);
    call->rank = UINT64_MAX - (is_known ? lengths[sequence->order] + 1 : 0);
    external_sort_add(&sequence->sorted, call);
    return error_forward(sequence->error, &sequence->sorted.failure);
}

static bool leave(struct sequence *sequence, const struct call_event *event)
{
    const struct view_request *request = sequence->request;
    struct call *call = &sequence->open[event->node];
    call->total = event->spent[SPENT_METRIC] - call->total;
    sequence->open[node_at(request->profile, event->node)->parent].self += call->total;
    if (call->number == 0)
        return true;
    call->self = call->total - call->self;
    call->wall = event->spent[SPENT_WALL] - call->wall;
    call->is_unfinished = event->edge == CALL_CUT;
    if (sequence->order != BY_ENTRY)
        return add_to_sort(sequence, call);
    sequence->open_count--;
    uint64_t spooled_count = sequence->call_count - sequence->batch.count;
    if (call->number <= spooled_count)
        return ARRAY_PUSH(&sequence->late, *call) || error_no_memory(sequence->error);
    sequence->batch.items[call->number - spooled_count - 1] = *call;
    return true;
}

static bool on_event(void *context, const struct call_event *event)
{
    struct sequence *sequence = context;
    if (!sequence->is_shown[event->node])
        return true;
    return is_entry(event) ? enter(sequence, event) : leave(sequence, event);
}

static void add_columns(const struct sequence *sequence, struct table *table)
{
    const struct profile *profile = sequence->request->profile;
    const struct metric *wall = &profile->metrics[sequence->wall_metric];
    bool is_repeated = sequence->wall_metric == sequence->request->metric;
    /* Gaps and indentation would mislead once calls have left their order. */
    bool is_outline = sequence->order == BY_ENTRY;
    const struct column task[] = {
        {.key = "start", .type = COLUMN_INSTANT, .unit = profile->timeline.unit},
        {.key = "pid", .type = COLUMN_ID, .audience = FOR_PROGRAMS},
        {.key = "tid", .type = COLUMN_ID},
        {.key = "thread", .is_optional = true},
        {.key = "group", .type = COLUMN_GROUP, .audience = FOR_PEOPLE},
        {.key = "depth", .type = COLUMN_DEPTH, .audience = is_outline ? FOR_ALL : FOR_PROGRAMS},
    };
    const struct column lengths[] = {
        {.key = "self", .type = COLUMN_AMOUNT},
        {.key = "total", .type = COLUMN_AMOUNT},
        {.key = "duration",
         .type = COLUMN_AMOUNT,
         .audience = is_repeated ? FOR_PROGRAMS : FOR_ALL,
         .title = wall->name,
         .unit = wall->unit},
        {.key = "resumed",
         .type = COLUMN_FLAG,
         .title = "<",
         .legend = "<: it was already running, so its start is not its entry."},
        {.key = "unfinished",
         .type = COLUMN_FLAG,
         .title = ">",
         .legend = ">: it had not returned when its thread or the recording ended."},
    };
    table->is_sequence = true;
    table_add_columns(table, task, COUNT_OF(task));
    table_add_function_columns(table);
    table_add_columns(table, lengths, COUNT_OF(lengths));
}

static void add_row(const struct sequence *sequence, struct table *table, const struct call *call)
{
    const struct profile *profile = sequence->request->profile;
    thread_id id = node_at(profile, call->node)->thread;
    const struct thread *thread = thread_at(profile, id);
    struct cell row[TABLE_MAX_COLUMNS];
    struct cell *cell = row;
    *cell++ = number_cell(call->start);
    *cell++ = task_id_cell(thread->pid);
    *cell++ = task_id_cell(thread->tid);
    *cell++ = text_cell(thread->name);
    *cell++ = optional_cell(id, sequence->order == BY_ENTRY);
    *cell++ = number_cell(call->depth);
    cell = function_cells(cell, profile, node_function(profile, call->node));
    bool is_unknown = never_ends(profile, call->node);
    *cell++ = is_unknown ? (struct cell){0} : number_cell(call->self);
    *cell++ = is_unknown ? (struct cell){0} : number_cell(call->total);
    *cell++ = is_unknown ? (struct cell){0} : number_cell(call->wall);
    *cell++ = number_cell(call->is_resumed);
    *cell = number_cell(call->is_unfinished || is_unknown);
    table_add_row(table, row);
}

static int compare_numbers(const void *left, const void *right)
{
    return COMPARE(((const struct call *)left)->number, ((const struct call *)right)->number);
}

static bool add_rows(struct sequence *sequence, struct table *table)
{
    ARRAY_SORT(&sequence->late, compare_numbers);
    size_t mended_count = 0;
    struct input finished;
    struct call call;
    spool_read(&sequence->finished, 0, &finished);
    for (struct span bytes; (bytes = input_take(&finished, sizeof call)).size == sizeof call;) {
        memcpy(&call, bytes.data, sizeof call);
        if (mended_count < sequence->late.count &&
            sequence->late.items[mended_count].number == call.number)
            call = sequence->late.items[mended_count++];
        add_row(sequence, table, &call);
    }
    table->has_more_rows = sequence->has_more;
    bool ok = error_forward(sequence->error, &finished.failure);
    input_close(&finished);
    return ok;
}

static bool add_sorted_rows(struct sequence *sequence, struct table *table)
{
    uint64_t limit = sequence->request->options->row_limit;
    struct call call;
    while ((limit == 0 || table->row_count < limit) && external_sort_next(&sequence->sorted, &call))
        add_row(sequence, table, &call);
    table->title = "Calls, the longest first";
    table->has_more_rows = table->row_count < sequence->call_count;
    return true;
}

static bool choose_order(const char *key, enum order *order, struct error *error)
{
    static const char *const keys[ORDER_COUNT] = {
        [BY_DURATION] = "duration", [BY_TOTAL] = "total", [BY_SELF] = "self"};
    *order = BY_ENTRY;
    for (enum order other = BY_DURATION; key && other < ORDER_COUNT; other++)
        *order = strcmp(key, keys[other]) == 0 ? other : *order;
    return !key || *order != BY_ENTRY ||
           error_set(error, ERROR_USAGE,
                     "the view calls cannot be sorted by '%s'; choose from duration, total, self",
                     key);
}

static bool build(const struct view_request *request, struct table *table, struct error *error)
{
    const struct profile *profile = request->profile;
    enum order order;
    if (!require_timed_calls(request, error) ||
        !choose_order(request->options->sort, &order, error))
        return false;
    bool *is_chosen = choose_functions(request);
    struct sequence sequence = {.request = request,
                                .wall_metric = profile->timeline.length_metric,
                                .order = order,
                                .sorted = {.record_bytes = sizeof(struct call)},
                                .is_shown = is_chosen ? choose_stacks(profile, is_chosen) : NULL,
                                .open = calloc(profile->tree.nodes.count, sizeof *sequence.open),
                                .error = error};
    const struct playback playback = {
        request->metric,
        {[SPENT_METRIC] = request->metric, [SPENT_WALL] = sequence.wall_metric},
        on_event,
        &sequence};
    add_columns(&sequence, table);
    bool ok = ((sequence.is_shown && sequence.open) || error_no_memory(error)) &&
              playback_run(profile, &playback, error) && error->kind == ERROR_NONE &&
              (order == BY_ENTRY ? spool_batch(&sequence) && add_rows(&sequence, table)
                                 : add_sorted_rows(&sequence, table));
    ok = external_sort_close(&sequence.sorted, error) && ok;
    free(is_chosen);
    free(sequence.is_shown);
    free(sequence.open);
    ARRAY_FREE(&sequence.batch);
    ARRAY_FREE(&sequence.late);
    spool_free(&sequence.finished);
    return ok;
}

const struct view calls_view = {.name = "calls",
                                .summary = "Every call, in order",
                                .needs = NEED_TIMELINE,
                                .sorts_itself = true,
                                .rows_for_people = ROWS_FOR_PEOPLE,
                                .build = build};
