/* The checks that check_trace makes, in one pass over the trace. */
#include "classic/consistency.h"

#include <inttypes.h>

#include "classic/header_counts.h"
#include "classic/trace_walk.h"

/* Faults that can be met many times, of which only the first is reported. */
enum fault_kind { FAULT_ONCE, FAULT_SLOT_TIMES, FAULT_EXCEPTION, FAULT_METHOD_TASK, FAULT_KINDS };

struct checker {
    struct block_names *names;
    const struct qtrace *trace;
    struct slot_times *times;
    struct text *faults;
    bool is_reported[FAULT_KINDS];
    struct header_counts counts;
    struct slot_schedule schedule;
};

PRINTF_LIKE(3, 4)
static void report_fault(struct checker *checker, enum fault_kind kind, const char *format, ...)
{
    if (checker->is_reported[kind])
        return;
    checker->is_reported[kind] = kind != FAULT_ONCE;
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(checker->faults, format, arguments);
    va_end(arguments);
    text_add_char(checker->faults, '\0');
}

static void check_slot_times(struct checker *checker, const struct execution_run *run, size_t index,
                             uint64_t start)
{
    const struct qtrace *trace = checker->trace;
    const struct block *block = run_block(trace, run, index);
    uint32_t begun = run_slot_count(trace, run, index);
    const struct slot_schedule *schedule = &checker->schedule;
    slot_times_schedule(checker->times, &trace->table, block, begun, start,
                        start + run->items[index].cycles, &checker->schedule);
    /* The rest of a block still runs when the guest stops the trace in it. */
    bool is_stop = index + 1 == run->count && run->exception && run->exception->target == 0;
    bool agrees = schedule->agrees && (schedule->entry_count <= begun || is_stop);
    bool may_be_cut = !trace_knows(trace, EXC_FILE) && schedule->entry_count < begun;
    if (!agrees && !may_be_cut && !qtrace_file_is_damaged(&checker->times->file))
        report_fault(
            checker, FAULT_SLOT_TIMES,
            "qtrace.insn does not agree with qtrace.bb at cycle %" PRIu64
            ": block %u at 0x%08x begins %u instructions from then on, but %zu are timed%s",
            start, run->items[index].block, block->address, begun, schedule->entry_count,
            schedule->entry_count == begun ? ", from a later cycle" : "");
}

static void check_exception(struct checker *checker, const struct execution_run *run)
{
    const struct exception_record *exception = run->exception;
    const struct block *block = run_block(checker->trace, run, run->count - 1);
    const char *cause = NULL;
    if (exception->slot_count > block->slot_count + block->stale_slot_count)
        cause = "it counts more instructions than its block has";
    else if (exception->time < exception->block_start || exception->time > run->end)
        cause = "its block is not running at its time";
    else if ((exception->pc & ~1U) != block->address + 4 * (exception->slot_count - 1))
        cause = "its address is not that of its block in qtrace.static";
    if (cause)
        report_fault(checker, FAULT_EXCEPTION,
                     "qtrace.exc is wrong at cycle %" PRIu64 ", in block %u: %s", exception->time,
                     exception->block, cause);
}

static void check_run(struct checker *checker, const struct execution_run *run)
{
    uint64_t time = run->start;
    for (size_t i = 0; i < run->count; time += run->items[i++].cycles) {
        /* Naming a block compares it with its file. */
        block_names_native(checker->names, run->items[i].block);
        check_slot_times(checker, run, i, time);
    }
    if (run->exception)
        check_exception(checker, run);
    header_counts_add(&checker->counts, checker->trace, run);
}

static void check_method(struct checker *checker, const struct method_record *record)
{
    int64_t pid = trace_current_pid(checker->trace);
    if (pid != UNKNOWN_PID && pid != record->pid)
        report_fault(checker, FAULT_METHOD_TASK,
                     "qtrace.method does not agree with qtrace.pid at cycle %" PRIu64
                     ": a record is from task %u, but task %" PRId64 " is running",
                     record->time, record->pid, pid);
}

/* `unread_bytes` is how much of its end mark a file's reader leaves. */
static void check_ending(struct checker *checker, struct qtrace_file *file, size_t unread_bytes)
{
    uint64_t end = trace_end_time(checker->trace);
    size_t left = input_peek(&file->input, unread_bytes + 1).size;
    if (qtrace_file_is_damaged(file)) {
        qtrace_file_describe(file, checker->faults);
        text_add_char(checker->faults, '\0');
    } else if (file->state == FILE_COMPLETE && left > unread_bytes) {
        report_fault(checker, FAULT_ONCE, "%s goes on after its end mark, near byte %" PRIu64,
                     file->name, input_offset(&file->input));
    } else if (trace_is_closed(checker->trace) && file->time > end) {
        report_fault(checker, FAULT_ONCE,
                     "%s goes on until cycle %" PRIu64 ", but qtrace.bb ends at cycle %" PRIu64,
                     file->name, file->time, end);
    }
}

static void check_endings(struct checker *checker)
{
    static const size_t unread_bytes[TRACE_FILE_COUNT] = {
        [BB_FILE] = 3, [EXC_FILE] = 7, [METHOD_FILE] = 2};
    struct qtrace *trace = checker->names->trace;
    for (size_t i = 0; i < TRACE_FILE_COUNT; i++)
        check_ending(checker, &trace->files[i], unread_bytes[i]);
    slot_times_take(checker->times, 0, UINT64_MAX, NULL, 0);
    check_ending(checker, &checker->times->file, 0);
    if (trace->unknown_block)
        report_fault(checker, FAULT_ONCE,
                     "qtrace.bb runs block %u at cycle %" PRIu64
                     ", but qtrace.static has only %zu blocks",
                     trace->unknown_block, trace->time, trace->table.blocks.count);
}

static void check_header(struct checker *checker)
{
    const struct qtrace_header *header = &checker->trace->table.header;
    uint8_t expected[QTRACE_HEADER_BYTES];
    header_counts_end(&checker->counts, checker->trace);
    header_counts_make_header(&checker->counts, checker->trace, expected);
    size_t at = 0;
    while (at < sizeof expected && header->bytes[at] == expected[at])
        at++;
    if (header->is_post_processed && at < sizeof expected)
        report_fault(
            checker, FAULT_ONCE,
            "qtrace.static is wrong at byte %zu: the counts that post_trace stored in its header "
            "are not those of these files",
            at);
}

static void check_symbols(struct checker *checker)
{
    const struct block_names *names = checker->names;
    for (size_t i = 0; i < names->locator.files.count; i++) {
        const struct guest_file *file = names->locator.files.items[i];
        if (file->different_count > 0)
            report_fault(checker, FAULT_ONCE,
                         "%s is not the build of %s that ran: %" PRIu64 " of %" PRIu64
                         " recorded blocks differ, first the one at 0x%x",
                         file->image->host_path, file->path, file->different_count,
                         file->compared_count, file->first_difference);
    }
    if (names->locator.kernel_refusal.size > 0)
        report_fault(checker, FAULT_ONCE, "%s", names->locator.kernel_refusal.data);
    if (names->unnamed_method_count > 0)
        report_fault(checker, FAULT_ONCE,
                     "qtrace.dexlist or an archive is not the build that ran: %" PRIu64
                     " entries in qtrace.method are at the start of no method",
                     names->unnamed_method_count);
    if (names->java.damage.count > 0)
        report_fault(checker, FAULT_ONCE,
                     "qtrace.dexlist is damaged at line %" PRIu64 ": it lists no method",
                     names->java.damage.first_line);
}

void check_consistency(struct block_names *names, struct slot_times *times, struct text *faults)
{
    struct qtrace *trace = names->trace;
    struct checker checker = {.names = names, .trace = trace, .times = times, .faults = faults};
    header_counts_begin(&checker.counts, trace);
    for (enum trace_item item; (item = block_names_next(names)) != TRACE_END;) {
        if (item == TRACE_RUN)
            check_run(&checker, &trace->run);
        else if (item == TRACE_METHOD)
            check_method(&checker, &trace->method);
    }
    /* Until the stream has ended, another thread has qtrace.bb. */
    if (!trace->has_ended)
        return;
    check_endings(&checker);
    check_header(&checker);
    check_symbols(&checker);
}
