/* Reads the files of a qtrace directory as one stream, joined by time. It never writes to them, and
 * gives the same result before and after post_trace. */
#ifndef FORMATS_QTRACE_TRACE_H
#define FORMATS_QTRACE_TRACE_H

#include "base/batch_queue.h"
#include "formats/qtrace/blocks.h"
#include "formats/qtrace/ordering.h"
#include "formats/qtrace/tasks.h"

enum trace_file { STATIC_FILE, BB_FILE, EXC_FILE, PID_FILE, METHOD_FILE, TRACE_FILE_COUNT };

/* Executions in one task, with no event or method record between them. There is at least one. */
struct execution_run {
    const struct execution *items;
    size_t count;
    uint64_t start, end;
    /* The exception that cut the last execution short or came straight after it, or NULL. */
    const struct exception_record *exception;
};

enum trace_item {
    TRACE_END,
    TRACE_EVENT,  /* `event`, which `tasks` already shows */
    TRACE_METHOD, /* `method` */
    TRACE_RUN,    /* `run`, in tasks.current */
};

struct qtrace {
    const char *directory;
    struct qtrace_file files[TRACE_FILE_COUNT];
    struct block_table table;
    struct tasks tasks;
    const struct progress *progress; /* may be NULL */

    /* The latest item. */
    struct task_event event;
    struct method_record method;
    struct execution_run run;

    uint64_t time;            /* at which the next run starts, or the trace ended */
    uint64_t execution_count; /* so far */
    uint32_t unknown_block;   /* at the end: the block that qtrace.static lacked, or 0 */
    struct error failure;

    /* Until the batches end, `ordering`, `batches` and files[BB_FILE] belong to another thread. */
    struct ordering *ordering;
    struct batch_queue *batches;
    const struct execution_batch *batch;
    size_t batch_used;
    struct exception_record exception, next_exception;
    bool has_event, has_method, has_exception, has_ended;
};

/* Close the trace even after a failure. */
bool trace_open(struct qtrace *trace, const char *directory, struct error *error);

/* Events and method records come before the first execution at or after their time. Those that
 * are later than all executions come last. An item is valid until the next call. */
enum trace_item trace_next(struct qtrace *trace);

/* Whether a file still covers the present time. It does not once it has ended in damage. */
static inline bool trace_knows(const struct qtrace *trace, enum trace_file file)
{
    return !qtrace_file_is_damaged(&trace->files[file]);
}

/* How many slots of the run's last execution were begun. */
static inline uint32_t run_last_slot_count(const struct qtrace *trace,
                                           const struct execution_run *run)
{
    uint32_t whole = trace->table.blocks.items[run->items[run->count - 1].block].slot_count;
    return run->exception ? MIN_OF(run->exception->slot_count, whole) : whole;
}

/* After TRACE_END: false if reading was given up. Damage is no failure; the files' states tell it.
 */
bool trace_check(const struct qtrace *trace, struct error *error);

void trace_close(struct qtrace *trace);

#endif
