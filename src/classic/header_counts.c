/* Counts blocks and instructions as the old post_trace does, and rewrites qtrace.static. */
#include "classic/header_counts.h"

#include <errno.h>
#include <unistd.h>

#include "base/output.h"
#include "classic/trace_walk.h"

enum { PIDS_AT = 36, COUNTS_AT = 48, SLOT_BYTES = 4 };

/* Early emulators stop at this instruction, so what follows it in its block never runs. */
#define STOP_INSTRUCTION 0xE6C00110

static uint32_t stored_slot_count(const struct block *block)
{
    return block->slot_count + block->stale_slot_count;
}

static uint32_t count_slots_after_stop(const struct block_table *table, const struct block *block)
{
    const uint32_t *slots = block_slots(table, block);
    for (uint32_t i = 0; i < block->slot_count; i++)
        if (slots[i] == STOP_INSTRUCTION)
            return block->slot_count - i - 1;
    return 0;
}

void header_counts_begin(struct header_counts *counts, struct qtrace *trace)
{
    struct block_table *table = &trace->table;
    *counts = (struct header_counts){.static_blocks = table->blocks.count};
    if (trace_knows(trace, STATIC_FILE))
        counts->dropped_slot_count = count_slots_after_stop(table, &ARRAY_LAST(&table->blocks));
    ARRAY_LAST(&table->blocks).slot_count -= counts->dropped_slot_count;
    counts->static_instructions = table->slots.count - counts->dropped_slot_count;
}

static void count_current_task(struct header_counts *counts, const struct qtrace *trace)
{
    uint32_t pid = trace->tasks.current->pid;
    if (pid < CLASSIC_PID_COUNT)
        counts->has_run[pid] = true;
}

void header_counts_add(struct header_counts *counts, const struct qtrace *trace,
                       const struct execution_run *run)
{
    uint64_t slot_count = run->exception ? run->exception->slot_count : 0;
    for (size_t i = 0; i < run->count - (run->exception != NULL); i++)
        slot_count += stored_slot_count(run_block(trace, run, i));
    counts->executed_blocks += run->count;
    counts->executed_instructions += slot_count;
    count_current_task(counts, trace);
}

void header_counts_end(struct header_counts *counts, const struct qtrace *trace)
{
    if (trace_is_closed(trace)) {
        counts->executed_blocks++;
        count_current_task(counts, trace);
    }
}

void header_counts_make_header(const struct header_counts *counts, const struct qtrace *trace,
                               uint8_t header[QTRACE_HEADER_BYTES])
{
    uint32_t used_count = 0;
    uint32_t first_unused = UINT32_MAX;
    for (uint32_t pid = CLASSIC_PID_COUNT; pid-- > 0;) {
        used_count += counts->has_run[pid];
        first_unused = counts->has_run[pid] ? first_unused : pid;
    }
    memcpy(header, trace->table.header.bytes, QTRACE_HEADER_BYTES);
    memcpy(header, QTRACE_MAGIC, sizeof QTRACE_MAGIC);
    store_le(store_le(header + PIDS_AT, used_count, 4), first_unused, 4);
    uint8_t *at = store_le(header + COUNTS_AT, counts->static_blocks, 8);
    at = store_le(at, counts->static_instructions, 8);
    at = store_le(at, counts->executed_blocks, 8);
    store_le(at, counts->executed_instructions, 8);
}

static void copy_bytes(struct input *input, uint64_t size, FILE *stream)
{
    for (struct span part; size > 0 && (part = input_peek(input, 1)).size > 0; size -= part.size) {
        part.size = (size_t)MIN_OF(part.size, size);
        fwrite(part.data, 1, part.size, stream);
        input_consume(input, part.size);
    }
}

/* Copies all that follows the header, even a record that is cut off. */
static void copy_blocks(const struct header_counts *counts, const struct qtrace *trace,
                        struct input *input, FILE *stream)
{
    input_skip(input, QTRACE_HEADER_BYTES);
    if (counts->dropped_slot_count == 0) {
        copy_bytes(input, UINT64_MAX, stream);
        return;
    }
    uint32_t kept_count = stored_slot_count(&ARRAY_LAST(&trace->table.blocks));
    uint8_t length[SLOT_BYTES];
    store_le(length, kept_count, sizeof length);
    uint64_t length_at = input_offset(&trace->files[STATIC_FILE].input) -
                         (kept_count + counts->dropped_slot_count) * SLOT_BYTES - sizeof length;
    copy_bytes(input, length_at - QTRACE_HEADER_BYTES, stream);
    input_skip(input, sizeof length);
    fwrite(length, 1, sizeof length, stream);
    copy_bytes(input, kept_count * SLOT_BYTES, stream);
}

static bool write_static(const struct header_counts *counts, const struct qtrace *trace,
                         const uint8_t *header, struct qtrace_file *source, struct error *error)
{
    const char *path = text_string(&source->path);
    struct output output;
    if (source->input.was_compressed)
        return error_set(error, ERROR_INPUT, "%s is compressed; unpack it first", path);
    if (source->input.had_added_returns)
        return error_set(error, ERROR_INPUT,
                         "%s has every LF turned into CRLF; copy the trace again", path);
    if (!output_open(&output, path, error))
        return false;
    fwrite(header, 1, QTRACE_HEADER_BYTES, output.stream);
    copy_blocks(counts, trace, &source->input, output.stream);
    /* This may be the only copy, so the new one is on the disk before the old one goes. */
    bool ok = qtrace_file_check(source, error) &&
              ((fflush(output.stream) == 0 && fsync(fileno(output.stream)) == 0) ||
               error_set(error, ERROR_OUTPUT, "cannot write %s: %s", path, strerror(errno)));
    return output_close(&output, ok, error);
}

bool header_counts_store(const struct header_counts *counts, const struct qtrace *trace,
                         struct error *error)
{
    uint8_t header[QTRACE_HEADER_BYTES];
    header_counts_make_header(counts, trace, header);
    if (counts->dropped_slot_count == 0 &&
        memcmp(header, trace->table.header.bytes, sizeof header) == 0)
        return true;
    struct qtrace_file source;
    bool ok = qtrace_file_open(&source, trace->directory, trace->files[STATIC_FILE].name, error) &&
              write_static(counts, trace, header, &source, error);
    qtrace_file_close(&source);
    return ok;
}
