/* Collects the threads, traces and table rows that both HPROF parsers find. It also adds up what a
 * table's rows leave of its total, so that the missing weight can be reported. */
#include "formats/hprof/dump.h"

#include <inttypes.h>

#include "base/cursor.h"
#include "base/modified_utf8.h"

enum {
    WHOLE_SHARE = 10000,
    NS_PER_MS_AND_SHARE = 1000000 / WHOLE_SHARE,
};

static const char *keep_scratch(struct dump *dump)
{
    const char *string = profile_string(dump->profile, text_span(&dump->scratch));
    profile_check(dump->profile, !dump->scratch.failed);
    text_clear(&dump->scratch);
    return string;
}

static const char *keep_string(struct dump *dump, struct span bytes)
{
    modified_utf8_append(&dump->scratch, bytes);
    return keep_scratch(dump);
}

static thread_id add_thread(struct dump *dump, uint64_t serial)
{
    bool has_id = serial > 0 && serial <= INT64_MAX;
    thread_id thread =
        profile_add_thread(dump->profile, NO_TASK_ID, has_id ? (int64_t)serial : NO_TASK_ID);
    profile_check(dump->profile, thread && map_put(&dump->threads, serial, thread));
    return thread;
}

void dump_start_thread(struct dump *dump, uint64_t serial, struct span name)
{
    thread_id thread = add_thread(dump, serial);
    thread_at(dump->profile, thread)->name = keep_string(dump, name);
}

frame_id dump_frame(struct dump *dump, const struct span name[2], struct span signature,
                    struct hprof_place place)
{
    modified_utf8_append(&dump->scratch, name[0]);
    text_add(&dump->scratch, name[0].size > 0 && name[1].size > 0 ? "." : "");
    struct function function = {.name = keep_string(dump, name[1]), .kind = FUNCTION_JAVA};
    function.signature = keep_string(dump, signature);
    function.file = keep_string(dump, place.file);
    struct frame frame = {.function = profile_function(dump->profile, function)};
    if (dump->keeps_lines) {
        frame.file = function.file;
        frame.line = place.line <= INT32_MAX ? (uint32_t)place.line : 0;
    }
    return profile_frame(dump->profile, frame);
}

void dump_begin_trace(struct dump *dump, uint64_t serial, uint64_t thread_serial)
{
    thread_id thread = map_get(&dump->threads, thread_serial);
    struct hprof_trace trace = {.thread = thread ? thread : add_thread(dump, thread_serial)};
    profile_check(dump->profile,
                  dump->traces.count < INT32_MAX && ARRAY_PUSH(&dump->traces, trace) &&
                      map_put(&dump->trace_numbers, serial, (uint32_t)dump->traces.count));
}

void dump_add_frames(struct dump *dump, const frame_id *frames, size_t count)
{
    struct error *failure = &dump->profile->failure;
    uint8_t *room = spool_reserve(&dump->frames, count * VARINT_MAX_BYTES, failure);
    if (!room || profile_failed(dump->profile))
        return;
    for (size_t i = 0; i < count; i++)
        room = store_varint(room, frames[i]);
    spool_commit(&dump->frames, room);
    ARRAY_LAST(&dump->traces).depth += (uint32_t)count;
    if (ARRAY_LAST(&dump->traces).depth > LIMIT_STACK_FRAMES)
        error_record(failure, ERROR_INPUT, "a stack is deeper than %u frames, which is the limit",
                     LIMIT_STACK_FRAMES);
}

void dump_begin_table(struct dump *dump, enum table_kind kind, uint64_t total)
{
    dump->table = (struct sample_table){kind, MIN_OF(total, UINT32_MAX), 0};
    dump->table_counts[kind]++;
}

bool dump_add_row(struct dump *dump, uint64_t trace_serial, uint64_t count, uint64_t share)
{
    bool is_time = dump->table.kind == TABLE_TIMES;
    uint64_t ns = is_time ? share * dump->table.total * NS_PER_MS_AND_SHARE : 0;
    if (count > LIMIT_WEIGHT || share > WHOLE_SHARE || count + ns > INT64_MAX - dump->weight_total)
        return false;
    uint32_t number = map_get(&dump->trace_numbers, trace_serial);
    if (number == 0 && is_time)
        return false;
    dump->weight_total += count + ns;
    dump->table.rows_total += is_time ? share : count;
    if (number == 0) {
        dump->samples_without_trace += count;
        return true;
    }
    struct hprof_trace *trace = &dump->traces.items[number - 1];
    *(is_time ? &trace->calls : &trace->samples) += count;
    trace->cpu_ns += ns;
    return true;
}

void dump_end_table(struct dump *dump, bool is_whole)
{
    const struct sample_table *table = &dump->table;
    bool is_time = table->kind == TABLE_TIMES;
    uint64_t whole = is_time ? WHOLE_SHARE : table->total;
    uint64_t missing = whole - MIN_OF(whole, table->rows_total);
    dump->cut_tables += !is_whole;
    if (!is_time)
        *(is_whole ? &dump->samples_under_cutoff : &dump->samples_in_cut_tables) += missing;
    else if (is_whole)
        dump->ns_under_cutoff += missing * table->total * NS_PER_MS_AND_SHARE;
}

void dump_skip_entry(struct dump *dump, const char *unit, uint64_t position)
{
    if (dump->bad_entries++ == 0)
        snprintf(dump->first_bad_entry, sizeof dump->first_bad_entry, "%s %" PRIu64, unit,
                 position);
}

void dump_mark_cut(struct dump *dump, const char *unit, uint64_t position)
{
    snprintf(dump->cut_place, sizeof dump->cut_place, "%s %" PRIu64, unit, position);
}

void dump_free(struct dump *dump)
{
    text_free(&dump->scratch);
    map_free(&dump->threads);
    map_free(&dump->trace_numbers);
    ARRAY_FREE(&dump->traces);
    spool_free(&dump->frames);
}
