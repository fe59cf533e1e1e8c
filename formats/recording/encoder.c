/* Encodes the tables and events of a recording as protobuf records. Each block has two predicted
 * successors, so an execution takes one bit unless the prediction misses. */
#include "formats/recording/encoder.h"

#include "base/interner.h"
#include "base/limits.h"
#include "base/map.h"
#include "formats/recording/chunks.h"

/* A file that is cut loses its last chunk, so chunks start small and grow with the file. */
enum { SMALLEST_CHUNK_BYTES = 2 << 10, LARGEST_CHUNK_BYTES = 128 << 10, CHUNKS_PER_DOUBLING = 32 };

/* The distance from the last miss takes two bytes at most, and the block five. */
enum { MISS_MAX_BYTES = 7 };

struct successors {
    uint32_t blocks[2];
};

struct recording_encoder {
    struct chunk_writer writer;
    struct text tables, events; /* records that are still to be written */
    struct text record;
    struct interner blocks; /* their records */
    struct map signal_handlers;
    uint32_t module_count;
    ARRAY(struct successors) successors; /* by block */
    ARRAY(uint32_t) last_blocks;         /* by thread */
    uint8_t choices[RUN_MAX_EXECUTIONS / 8];
    uint8_t misses[RUN_MAX_EXECUTIONS * MISS_MAX_BYTES];
    bool failed;
};

static void write_chunk(struct recording_encoder *encoder, enum chunk_kind kind,
                        struct text *records)
{
    encoder->failed |= records->failed;
    if (records->size > 0 && !encoder->failed)
        encoder->failed = !chunk_write(&encoder->writer, kind, text_span(records));
    text_clear(records);
}

/* The tables go first, since the events refer to them. */
static void flush(struct recording_encoder *encoder)
{
    write_chunk(encoder, CHUNK_TABLES, &encoder->tables);
    write_chunk(encoder, CHUNK_EVENTS, &encoder->events);
}

static void end_table_record(struct recording_encoder *encoder, enum table_record kind)
{
    message_nest(&encoder->tables, kind, &encoder->record);
    if (encoder->tables.size >= LARGEST_CHUNK_BYTES)
        flush(encoder);
}

static void end_event(struct recording_encoder *encoder, enum event_record kind)
{
    message_nest(&encoder->events, kind, &encoder->record);
    uint64_t wanted = SMALLEST_CHUNK_BYTES + encoder->writer.written_bytes / CHUNKS_PER_DOUBLING;
    if (encoder->events.size >= MIN_OF(wanted, (uint64_t)LARGEST_CHUNK_BYTES))
        flush(encoder);
}

static void put_number(struct recording_encoder *encoder, uint32_t field, uint64_t value)
{
    if (value != 0)
        proto_put_number(&encoder->record, field, value);
}

static void put_bytes(struct recording_encoder *encoder, uint32_t field, const uint8_t *bytes,
                      size_t size)
{
    proto_put_bytes(&encoder->record, field, (struct span){(const char *)bytes, size});
}

static void put_string(struct recording_encoder *encoder, uint32_t field, const char *string)
{
    proto_put_bytes(&encoder->record, field, span_first(span_of(string), LIMIT_NAME_BYTES));
}

struct recording_encoder *recording_encoder_new(FILE *stream, const struct recording_header *header)
{
    struct recording_encoder *encoder = calloc(1, sizeof *encoder);
    if (!encoder)
        return NULL;
    encoder->writer.stream = stream;
    for (size_t i = 0; i < header->command.count; i++)
        put_string(encoder, HEADER_COMMAND, header->command.items[i]);
    for (size_t i = 0; i < header->functions.count; i++)
        put_string(encoder, HEADER_FUNCTION, header->functions.items[i]);
    put_string(encoder, HEADER_ARCHITECTURE, header->architecture);
    put_string(encoder, HEADER_EMULATOR, header->emulator);
    put_string(encoder, HEADER_CPU, header->cpu);
    end_table_record(encoder, TABLE_HEADER);
    return encoder;
}

void recording_encoder_free(struct recording_encoder *encoder)
{
    if (!encoder)
        return;
    chunk_writer_free(&encoder->writer);
    text_free(&encoder->tables);
    text_free(&encoder->events);
    text_free(&encoder->record);
    interner_free(&encoder->blocks);
    map_free(&encoder->signal_handlers);
    ARRAY_FREE(&encoder->successors);
    ARRAY_FREE(&encoder->last_blocks);
    free(encoder);
}

static void put_extent(struct recording_encoder *encoder, uint64_t *previous, uint64_t address,
                       uint64_t size)
{
    put_number(encoder, EXTENT_STEP, address - *previous);
    put_number(encoder, EXTENT_SIZE, size);
    *previous = address;
}

static void add_extents(struct recording_encoder *encoder, const struct recorded_module *module)
{
    uint64_t previous = 0;
    for (size_t i = 0; i < module->image.sections.count; i++) {
        const struct elf_section *section = &module->image.sections.items[i];
        put_extent(encoder, &previous, section->address, section->size);
        put_string(encoder, EXTENT_NAME, section->name);
        end_table_record(encoder, TABLE_SECTION);
    }
    previous = 0;
    for (size_t i = 0; i < module->image.symbols.count; i++) {
        const struct elf_symbol *symbol = &module->image.symbols.items[i];
        put_extent(encoder, &previous, symbol->address, symbol->size);
        put_string(encoder, EXTENT_NAME, symbol->name);
        put_number(encoder, EXTENT_IS_LABEL, symbol->is_label);
        put_number(encoder, EXTENT_IS_LOCAL, symbol->is_local);
        end_table_record(encoder, TABLE_SYMBOL);
    }
    previous = 0;
    for (size_t i = 0; i < module->unwind_ranges.count; i++) {
        struct elf_extent range = module->unwind_ranges.items[i];
        put_extent(encoder, &previous, range.start, range.end - range.start);
        end_table_record(encoder, TABLE_UNWIND_RANGE);
    }
}

uint32_t recording_add_module(struct recording_encoder *encoder,
                              const struct recorded_module *module)
{
    flush(encoder);
    put_string(encoder, MODULE_PATH, module->path);
    put_string(encoder, MODULE_HOST_PATH, module->image.host_path);
    put_string(encoder, MODULE_BUILD_ID, module->image.build_id);
    put_number(encoder, MODULE_IS_ARM32, module->image.is_arm32);
    put_number(encoder, MODULE_IS_FIXED, module->image.has_fixed_address);
    end_table_record(encoder, TABLE_MODULE);
    add_extents(encoder, module);
    return ++encoder->module_count;
}

uint32_t recording_add_block(struct recording_encoder *encoder, const struct recorded_block *block)
{
    put_number(encoder, BLOCK_MODULE, block->module);
    put_number(encoder, BLOCK_FILE_ADDRESS, block->file_address);
    put_number(encoder, BLOCK_BIAS, block->address - block->file_address);
    put_number(encoder, BLOCK_SET, block->set);
    put_bytes(encoder, BLOCK_SIZES, block->sizes, block->instruction_count);
    put_bytes(encoder, BLOCK_BYTES, block->bytes, block->byte_count);
    size_t known_count = encoder->blocks.entries.count;
    uint32_t number = interner_add(&encoder->blocks, text_span(&encoder->record));
    encoder->failed |= number == 0 || !ARRAY_EXTEND(&encoder->successors, (size_t)number + 1);
    if (number > known_count)
        end_table_record(encoder, TABLE_BLOCK);
    text_clear(&encoder->record);
    return number;
}

void recording_add_signal_handler(struct recording_encoder *encoder, uint64_t address)
{
    if (map_get(&encoder->signal_handlers, address))
        return;
    encoder->failed |= !map_put(&encoder->signal_handlers, address, 1);
    proto_put_number(&encoder->tables, TABLE_SIGNAL_HANDLER, address);
}

uint32_t recording_add_thread(struct recording_encoder *encoder, const struct recorded_event *event)
{
    uint32_t thread = (uint32_t)encoder->last_blocks.count;
    encoder->failed |= !ARRAY_PUSH(&encoder->last_blocks, 0);
    put_number(encoder, ANY_EVENT_THREAD, thread);
    put_number(encoder, THREAD_PID, event->pid);
    put_number(encoder, THREAD_TID, event->tid);
    put_number(encoder, THREAD_CREATOR, MIN_OF(event->creator, thread));
    put_number(encoder, THREAD_IS_FORK, event->is_fork);
    end_event(encoder, EVENT_THREAD);
    return thread;
}

/* Fills `choices` and `misses`, and gives the size of the latter. Which way a branch went is hard
 * for the host to predict, so only a miss takes a branch here. */
static size_t predict(struct recording_encoder *encoder, uint32_t previous, const uint32_t *blocks,
                      size_t count)
{
    struct successors *all = encoder->successors.items;
    uint8_t *miss = encoder->misses;
    size_t after_miss = 0;
    for (size_t first = 0; first < count; first += 64) {
        uint64_t choices = 0;
        for (size_t i = first, end = MIN_OF(first + 64, count); i < end; i++) {
            uint32_t block = blocks[i];
            uint32_t *successors = all[previous].blocks;
            uint64_t choice = block == successors[1];
            choices |= choice << i % 64;
            if (UNLIKELY(block != successors[choice])) {
                miss = store_varint(store_varint(miss, i - after_miss), block);
                after_miss = i + 1;
                successors_learn(successors, previous, block);
            }
            previous = block;
        }
        store_le64(encoder->choices + first / 8, choices);
    }
    return (size_t)(miss - encoder->misses);
}

void recording_add_run(struct recording_encoder *encoder, uint32_t thread, const uint32_t *blocks,
                       size_t count, uint32_t cut_count)
{
    while (count > 0 && !encoder->failed) {
        size_t taken = MIN_OF(count, (size_t)RUN_MAX_EXECUTIONS);
        size_t miss_bytes = predict(encoder, encoder->last_blocks.items[thread], blocks, taken);
        encoder->last_blocks.items[thread] = blocks[taken - 1];
        blocks += taken;
        count -= taken;
        put_number(encoder, ANY_EVENT_THREAD, thread);
        put_number(encoder, RUN_COUNT, taken);
        put_bytes(encoder, RUN_CHOICES, encoder->choices, (taken + 7) / 8);
        put_bytes(encoder, RUN_MISSES, encoder->misses, miss_bytes);
        put_number(encoder, RUN_CUT_COUNT, count == 0 ? cut_count : 0);
        end_event(encoder, EVENT_RUN);
    }
}

void recording_add_event(struct recording_encoder *encoder, const struct recorded_event *event)
{
    put_number(encoder, ANY_EVENT_THREAD, event->thread);
    if (event->kind == RECORDED_SIGRETURN) {
        end_event(encoder, EVENT_SIGRETURN);
        return;
    }
    put_string(encoder, NAMING_NAME, event->name);
    end_event(encoder, event->kind == RECORDED_EXEC ? EVENT_EXEC : EVENT_NAME);
}

bool recording_finish(struct recording_encoder *encoder, const struct recording_ending *ending)
{
    flush(encoder);
    proto_put_number(&encoder->record, ENDING_HAS_STATUS, ending->has_status);
    put_number(encoder, ENDING_EXIT_STATUS, ending->exit_status);
    put_number(encoder, ENDING_SIGNAL, ending->signal);
    put_number(encoder, ENDING_LOST_PROGRAMS, ending->lost_programs);
    put_number(encoder, ENDING_LOST_THREADS, ending->lost_threads);
    put_number(encoder, ENDING_UNFINISHED_THREADS, ending->unfinished_threads);
    write_chunk(encoder, CHUNK_LAST, &encoder->record);
    return !encoder->failed;
}
