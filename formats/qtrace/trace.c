/* Cuts the batches of executions into runs, at each event, method record and exception. */
#include "formats/qtrace/trace.h"

#include "base/path.h"

static bool open_files(struct qtrace *trace, struct error *error)
{
    static const char *const names[TRACE_FILE_COUNT] = {"qtrace.static", "qtrace.bb", "qtrace.exc",
                                                        "qtrace.pid", "qtrace.method"};
    if (!path_is_directory(trace->directory))
        return error_set(error, ERROR_INPUT, "%s: there is no such trace directory",
                         trace->directory);
    for (size_t i = 0; i < TRACE_FILE_COUNT; i++) {
        if (!qtrace_file_open(&trace->files[i], trace->directory, names[i], error))
            return false;
        if (i <= BB_FILE && trace->files[i].state == FILE_MISSING)
            return error_set(error, ERROR_INPUT,
                             "%s: %s is missing, and without it nothing can be read",
                             trace->directory, names[i]);
    }
    /* Only an emulator that knows of Dalvik writes qtrace.method. */
    if (trace->files[METHOD_FILE].state == FILE_MISSING)
        trace->files[METHOD_FILE].state = FILE_COMPLETE;
    return true;
}

static bool order_batch(void *ordering, void *batch)
{
    return ordering_next(ordering, batch);
}

bool trace_open(struct qtrace *trace, const char *directory, struct error *error)
{
    *trace = (struct qtrace){.directory = directory};
    if (!open_files(trace, error) ||
        !block_table_read(&trace->table, &trace->files[STATIC_FILE], error))
        return false;
    trace->ordering = calloc(1, sizeof *trace->ordering);
    if (!trace->ordering)
        return error_no_memory(error);
    trace->ordering->file = &trace->files[BB_FILE];
    trace->ordering->block_count = trace->table.blocks.count;
    trace->batches =
        batch_queue_start((struct batch_queue_job){.fill = order_batch,
                                                   .context = trace->ordering,
                                                   .batch_bytes = sizeof(struct execution_batch)});
    return (trace->batches && tasks_begin(&trace->tasks)) || error_no_memory(error);
}

static void take_batch(struct qtrace *trace)
{
    const struct input *input = &trace->files[BB_FILE].input;
    trace->batch = batch_queue_next(trace->batches);
    trace->batch_used = 0;
    trace->has_ended = !trace->batch;
    if (trace->has_ended) {
        trace->unknown_block = trace->ordering->unknown_block;
        /* The batches take megabytes, and a reader needs the most memory after the end. */
        batch_queue_free(trace->batches);
        trace->batches = NULL;
        return;
    }
    trace->time = trace->batch->start;
    if (trace->progress && trace->progress->report && input->file_bytes > 0)
        trace->progress->report(trace->progress->context, trace->directory,
                                trace->batch->file_offset, input->file_bytes);
}

/* Of two records for one execution, the first counts. */
static void read_ahead(struct qtrace *trace)
{
    if (!trace->has_event)
        trace->has_event = qtrace_read_task_event(&trace->files[PID_FILE], &trace->event);
    if (!trace->has_method)
        trace->has_method = qtrace_read_method(&trace->files[METHOD_FILE], &trace->method);
    while ((!trace->has_exception || trace->next_exception.ordinal <= trace->execution_count ||
            trace->has_ended) &&
           (trace->has_exception =
                qtrace_read_exception(&trace->files[EXC_FILE], &trace->next_exception)))
        continue;
}

/* The record names its execution twice over, which shows whether the files belong together. */
static void attach_exception(struct qtrace *trace, struct execution_run *run)
{
    const struct execution *last = &run->items[run->count - 1];
    trace->exception = trace->next_exception;
    trace->has_exception = false;
    if (trace->exception.block == last->block &&
        trace->exception.block_start == run->end - last->cycles) {
        run->exception = &trace->exception;
        return;
    }
    qtrace_file_refuse(&trace->files[EXC_FILE], "a record does not agree with qtrace.bb");
    trace->files[EXC_FILE].time = run->end;
}

static void take_run(struct qtrace *trace, uint64_t limit_time)
{
    const struct execution_batch *batch = trace->batch;
    struct execution_run *run = &trace->run;
    size_t left = batch->count - trace->batch_used;
    uint64_t until_exception =
        trace->has_exception ? trace->next_exception.ordinal - trace->execution_count : UINT64_MAX;
    *run = (struct execution_run){batch->items + trace->batch_used, left, trace->time, batch->end,
                                  NULL};
    if (until_exception < left || limit_time < batch->end) {
        size_t most = (size_t)MIN_OF(until_exception, left);
        size_t count = 0;
        uint64_t end = run->start;
        while (count < most && end < limit_time)
            end += run->items[count++].cycles;
        run->count = count;
        run->end = end;
    }
    if (run->count == until_exception)
        attach_exception(trace, run);
    trace->batch_used += run->count;
    trace->execution_count += run->count;
    trace->time = run->end;
}

enum trace_item trace_next(struct qtrace *trace)
{
    if (!trace->has_ended && (!trace->batch || trace->batch_used == trace->batch->count))
        take_batch(trace);
    read_ahead(trace);
    uint64_t now = trace->has_ended ? UINT64_MAX : trace->time;
    uint64_t event_time = trace->has_event ? trace->event.time : UINT64_MAX;
    uint64_t method_time = trace->has_method ? trace->method.time : UINT64_MAX;
    if (trace->has_event && event_time <= MIN_OF(now, method_time)) {
        trace->has_event = false;
        bool ok = tasks_apply(&trace->tasks, &trace->event) || error_no_memory(&trace->failure);
        return ok ? TRACE_EVENT : TRACE_END;
    }
    if (trace->has_method && method_time <= now) {
        trace->has_method = false;
        return TRACE_METHOD;
    }
    if (trace->has_ended)
        return TRACE_END;
    take_run(trace, MIN_OF(event_time, method_time));
    return TRACE_RUN;
}

bool trace_check(const struct qtrace *trace, struct error *error)
{
    bool ok = error_forward(error, &trace->failure);
    for (size_t i = 0; ok && i < TRACE_FILE_COUNT; i++)
        ok = qtrace_file_check(&trace->files[i], error);
    return ok;
}

void trace_close(struct qtrace *trace)
{
    batch_queue_free(trace->batches);
    ordering_free(trace->ordering);
    for (size_t i = 0; i < TRACE_FILE_COUNT; i++)
        qtrace_file_close(&trace->files[i]);
    block_table_free(&trace->table);
    tasks_free(&trace->tasks);
    text_free(&trace->event.text);
}
