#include "formats/qtrace/classic/audit.h"

#include <inttypes.h>

#include "formats/qtrace/classic/totals.h"
#include "formats/qtrace/classic/walk.h"

/* Faults that can be met many times, of which only the first is told. */
enum fault_kind { FAULT_ONCE, FAULT_SLOT_TIMES, FAULT_EXCEPTION, FAULT_METHOD_TASK, FAULT_KINDS };

enum { FEWEST_TELLING_CALLS = 16 };

struct audit {
    struct namer *namer;
    const struct trace *trace;
    struct slot_times *times;
    struct text *faults;
    bool is_told[FAULT_KINDS];
    struct totals totals;
    struct slot_schedule schedule;
};

PRINTF_LIKE(3, 4)
static void tell(struct audit *audit, enum fault_kind kind, const char *format, ...)
{
    if (audit->is_told[kind])
        return;
    audit->is_told[kind] = kind != FAULT_ONCE;
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(audit->faults, format, arguments);
    va_end(arguments);
    text_add_char(audit->faults, '\0');
}

static void check_slot_times(struct audit *audit, const struct run *run, size_t index,
                             uint64_t start)
{
    const struct trace *trace = audit->trace;
    const struct block *block = run_block(trace, run, index);
    uint32_t begun = run_slot_count(trace, run, index);
    const struct slot_schedule *schedule = &audit->schedule;
    slot_times_schedule(audit->times, &trace->table, block, begun, start,
                        start + run->items[index].cycles, &audit->schedule);
    /* The rest of a block still runs when the guest stops the trace in it. */
    bool is_stop = index + 1 == run->count && run->exception && run->exception->target == 0;
    bool agrees = schedule->agrees && (schedule->entry_count <= begun || is_stop);
    bool may_be_cut = !trace_knows(trace, EXC_FILE) && schedule->entry_count < begun;
    if (!agrees && !may_be_cut && !qtrace_file_is_damaged(&audit->times->file))
        tell(audit, FAULT_SLOT_TIMES,
             "qtrace.insn does not agree with qtrace.bb at cycle %" PRIu64
             ": block %u at 0x%08x begins %u instructions from then on, but %zu are timed%s",
             start, run->items[index].block, block->address, begun, schedule->entry_count,
             schedule->entry_count == begun ? ", from a later cycle" : "");
}

static void check_exception(struct audit *audit, const struct run *run)
{
    const struct exception *exception = run->exception;
    const struct block *block = run_block(audit->trace, run, run->count - 1);
    const char *cause = NULL;
    if (exception->slot_count > block->slot_count + block->stale_slot_count)
        cause = "it counts more instructions than its block has";
    else if (exception->time < exception->block_start || exception->time > run->end)
        cause = "its block is not running at its time";
    else if ((exception->pc & ~1U) != block->address + 4 * (exception->slot_count - 1))
        cause = "its address is not that of its block in qtrace.static";
    if (cause)
        tell(audit, FAULT_EXCEPTION, "qtrace.exc is wrong at cycle %" PRIu64 ", in block %u: %s",
             exception->time, exception->block, cause);
}

static void check_run(struct audit *audit, const struct run *run)
{
    uint64_t time = run->start;
    for (size_t i = 0; i < run->count; time += run->items[i++].cycles) {
        /* Naming a block compares it with its file. */
        namer_native(audit->namer, run->items[i].block);
        check_slot_times(audit, run, i, time);
    }
    if (run->exception)
        check_exception(audit, run);
    totals_add(&audit->totals, audit->trace, run);
}

static void check_method(struct audit *audit, const struct method_record *record)
{
    int64_t pid = trace_current_pid(audit->trace);
    if (pid != UNKNOWN_PID && pid != record->pid)
        tell(audit, FAULT_METHOD_TASK,
             "qtrace.method does not agree with qtrace.pid at cycle %" PRIu64
             ": a record is from task %u, but task %" PRId64 " is running",
             record->time, record->pid, pid);
}

/* `unread_bytes` is how much of its end mark a file's reader leaves. */
static void check_ending(struct audit *audit, struct qtrace_file *file, size_t unread_bytes)
{
    uint64_t end = trace_end_time(audit->trace);
    size_t left = input_peek(&file->input, unread_bytes + 1).size;
    if (qtrace_file_is_damaged(file)) {
        qtrace_file_describe(file, audit->faults);
        text_add_char(audit->faults, '\0');
    } else if (file->state == FILE_COMPLETE && left > unread_bytes) {
        tell(audit, FAULT_ONCE, "%s goes on after its end mark, near byte %" PRIu64, file->name,
             input_offset(&file->input));
    } else if (trace_is_closed(audit->trace) && file->time > end) {
        tell(audit, FAULT_ONCE,
             "%s goes on until cycle %" PRIu64 ", but qtrace.bb ends at cycle %" PRIu64, file->name,
             file->time, end);
    }
}

static void check_endings(struct audit *audit)
{
    static const size_t unread_bytes[TRACE_FILE_COUNT] = {
        [BB_FILE] = 3, [EXC_FILE] = 7, [METHOD_FILE] = 2};
    struct trace *trace = audit->namer->trace;
    for (size_t i = 0; i < TRACE_FILE_COUNT; i++)
        check_ending(audit, &trace->files[i], unread_bytes[i]);
    slot_times_take(audit->times, 0, UINT64_MAX, NULL, 0);
    check_ending(audit, &audit->times->file, 0);
    if (trace->unknown_block)
        tell(audit, FAULT_ONCE,
             "qtrace.bb runs block %u at cycle %" PRIu64 ", but qtrace.static has only %zu blocks",
             trace->unknown_block, trace->time, trace->table.blocks.count);
}

static void check_header(struct audit *audit)
{
    const struct qtrace_header *header = &audit->trace->table.header;
    uint8_t expected[QTRACE_HEADER_BYTES];
    totals_end(&audit->totals, audit->trace);
    totals_make_header(&audit->totals, audit->trace, expected);
    size_t at = 0;
    while (at < sizeof expected && header->bytes[at] == expected[at])
        at++;
    if (header->is_post_processed && at < sizeof expected)
        tell(audit, FAULT_ONCE,
             "qtrace.static is wrong at byte %zu: the counts that post_trace stored in its header "
             "are not those of these files",
             at);
}

/* Where a block ends with an ARM BL, or 0. */
static uint32_t call_target(const struct block_table *table, const struct block *block)
{
    uint32_t last = block->slot_count ? block_slots(table, block)[block->slot_count - 1] : 0;
    uint32_t words = ((last & 0xFFFFFF) ^ 0x800000) - 0x800000;
    return last >> 24 == 0xEB ? block_end(block) + 4 + 4 * words : 0;
}

/* A kernel of symbols only has no code to compare, but its calls have to arrive at symbols. */
static void check_kernel_calls(struct audit *audit)
{
    const struct placements *placements = &audit->namer->placements;
    const struct elf_image *image = placements->kernel->image;
    const struct block_table *table = &audit->trace->table;
    size_t call_count = 0;
    size_t stray_count = 0;
    for (size_t i = 0; image && i < table->blocks.count; i++) {
        uint32_t target = call_target(table, &table->blocks.items[i]);
        if (target < placements->kernel_start)
            continue;
        const struct elf_symbol *symbol = elf_symbol_before(image, target);
        call_count++;
        stray_count += !symbol || symbol->address != target;
    }
    if (call_count >= FEWEST_TELLING_CALLS && stray_count > call_count / 2)
        tell(audit, FAULT_ONCE,
             "%s is not the kernel that ran: %zu of %zu recorded calls arrive at no symbol",
             image->host_path, stray_count, call_count);
}

static void check_symbols(struct audit *audit)
{
    const struct namer *namer = audit->namer;
    for (size_t i = 0; i < namer->placements.files.count; i++) {
        const struct guest_file *file = namer->placements.files.items[i];
        if (file->different_count > 0)
            tell(audit, FAULT_ONCE,
                 "%s is not the build of %s that ran: %" PRIu64 " of %" PRIu64
                 " recorded blocks differ, first the one at 0x%x",
                 file->image->host_path, file->path, file->different_count, file->compared_count,
                 file->first_difference);
    }
    if (namer->placements.kernel->compared_count == 0)
        check_kernel_calls(audit);
    if (namer->unnamed_method_count > 0)
        tell(audit, FAULT_ONCE,
             "qtrace.dexlist or an archive is not the build that ran: %" PRIu64
             " entries in qtrace.method are at the start of no method",
             namer->unnamed_method_count);
    if (namer->java.damage.count > 0)
        tell(audit, FAULT_ONCE, "qtrace.dexlist is damaged at line %" PRIu64 ": it lists no method",
             namer->java.damage.first_line);
}

void audit_trace(struct namer *namer, struct slot_times *times, struct text *faults)
{
    struct trace *trace = namer->trace;
    struct audit audit = {.namer = namer, .trace = trace, .times = times, .faults = faults};
    totals_begin(&audit.totals, trace);
    for (enum trace_item item; (item = namer_next(namer)) != TRACE_END;) {
        if (item == TRACE_RUN)
            check_run(&audit, &trace->run);
        else if (item == TRACE_METHOD)
            check_method(&audit, &trace->method);
    }
    /* Until the stream has ended, another thread has qtrace.bb. */
    if (!trace->has_ended)
        return;
    check_endings(&audit);
    check_header(&audit);
    check_symbols(&audit);
}
