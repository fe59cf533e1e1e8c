/* The first pass builds the tables, and sets the chunks of events aside, still compressed. */
#include "formats/recording/decoder.h"

#include <inttypes.h>

#include "base/expansion.h"
#include "base/spool.h"
#include "formats/recording/chunks.h"
#include "formats/recording/tables.h"

/* What stands before each chunk in the spool. */
struct spooled_chunk {
    uint64_t offset, size;
};

struct recording_decoder {
    struct table_reader table_reader;
    struct recording_damage damage;

    struct spool spool;
    struct input spooled; /* open if there are `successors` */
    struct chunk_decompressor decompressor;
    uint64_t chunk_offset;
    struct cursor records; /* what is left of the chunk */
    bool has_ended;

    uint32_t *successors;         /* two for each block */
    uint32_t *instruction_counts; /* by block */
    ARRAY(uint32_t) last_blocks;  /* by thread */
    struct recorded_event event;
    struct text name;
    struct execution executions[RUN_MAX_EXECUTIONS];
};

static bool read_version(struct input *input, struct error *error)
{
    struct span head = input_take(input, FILE_HEAD_BYTES);
    if (!recording_has_magic(head) || head.size < FILE_HEAD_BYTES)
        return error_forward(error, &input->failure) &&
               error_set(error, ERROR_INPUT, "it lacks the head of a recording");
    uint32_t version = load_le32((const uint8_t *)head.data + RECORDING_MAGIC_BYTES);
    return version == RECORDING_VERSION ||
           error_set(error, ERROR_INPUT,
                     "it is a recording of version %" PRIu32 ", and this tracemill reads version "
                     "%d; a newer tracemill may read it",
                     version, RECORDING_VERSION);
}

static bool set_aside(struct recording_decoder *decoder, const struct chunk *chunk,
                      struct error *error)
{
    const struct spooled_chunk head = {chunk->offset, chunk->payload.size};
    return spool_append(&decoder->spool, &head, sizeof head, error) &&
           spool_append(&decoder->spool, chunk->payload.data, chunk->payload.size, error);
}

static void note_nonsense(struct recording_decoder *decoder, uint64_t offset)
{
    decoder->damage = (struct recording_damage){"a record makes no sense", false, offset};
}

static bool read_chunks(struct recording_decoder *decoder, struct input *input, struct error *error)
{
    struct table_reader *tables = &decoder->table_reader;
    uint64_t table_bytes = 0;
    uint32_t checksum = 0;
    struct chunk chunk = {0};
    while (error->kind == ERROR_NONE && !decoder->damage.cause && chunk.kind != CHUNK_LAST &&
           chunk_take(input, &checksum, &chunk, &decoder->damage)) {
        struct span records = {0};
        bool is_sound = true;
        if (chunk.kind == CHUNK_EVENTS)
            set_aside(decoder, &chunk, error);
        else if (chunk.kind == CHUNK_LAST)
            is_sound = table_reader_end(tables, chunk.payload);
        else if (chunk.kind == CHUNK_TABLES)
            is_sound = chunk_expand(&decoder->decompressor, chunk.payload, &records) &&
                       table_reader_add(tables, records);
        if (!is_sound)
            note_nonsense(decoder, chunk.offset);
        table_bytes += records.size;
        limit_expansion("its table of code", input_offset(input), table_bytes, error);
    }
    if (!decoder->damage.cause && input_peek(input, 1).size > 0)
        decoder->damage =
            (struct recording_damage){"other data follows its end", false, input_offset(input)};
    if (tables->is_out_of_memory || decoder->decompressor.is_out_of_memory)
        error_no_memory(error);
    chunk_decompressor_free(&decoder->decompressor);
    return error_forward(error, &input->failure) && error->kind == ERROR_NONE;
}

static bool prepare_events(struct recording_decoder *decoder, struct error *error)
{
    const struct recording_tables *tables = &decoder->table_reader.tables;
    if (tables->blocks.count <= 1 || spool_size(&decoder->spool) == 0)
        return decoder->damage.cause
                   ? error_set(error, ERROR_INPUT,
                               "at byte %" PRIu64 ", before the first instruction, %s",
                               decoder->damage.offset, decoder->damage.cause)
                   : error_set(error, ERROR_INPUT, "it holds no instruction");
    decoder->instruction_counts = calloc(tables->blocks.count, sizeof(uint32_t));
    if (decoder->instruction_counts)
        decoder->successors = calloc(tables->blocks.count, 2 * sizeof(uint32_t));
    if (!decoder->instruction_counts || !decoder->successors)
        return error_no_memory(error);
    for (size_t i = 1; i < tables->blocks.count; i++)
        decoder->instruction_counts[i] = tables->blocks.items[i].instruction_count;
    spool_read(&decoder->spool, 0, &decoder->spooled);
    return true;
}

struct recording_decoder *recording_decoder_open(struct input *input, struct error *error)
{
    struct recording_decoder *decoder = calloc(1, sizeof *decoder);
    if (!decoder)
        error_no_memory(error);
    else if (read_version(input, error) && read_chunks(decoder, input, error) &&
             prepare_events(decoder, error))
        return decoder;
    recording_decoder_free(decoder);
    return NULL;
}

void recording_decoder_free(struct recording_decoder *decoder)
{
    if (!decoder)
        return;
    if (decoder->successors)
        input_close(&decoder->spooled);
    table_reader_free(&decoder->table_reader);
    spool_free(&decoder->spool);
    chunk_decompressor_free(&decoder->decompressor);
    free(decoder->successors);
    free(decoder->instruction_counts);
    ARRAY_FREE(&decoder->last_blocks);
    text_free(&decoder->name);
    free(decoder);
}

const struct recording_tables *recording_decoder_tables(const struct recording_decoder *decoder)
{
    return &decoder->table_reader.tables;
}

struct recording_damage recording_decoder_damage(const struct recording_decoder *decoder)
{
    return decoder->damage;
}

/* Fills in `count` executions, and gives the last block, or 0 if the run makes no sense. A choice
 * of a successor that is not known leads to block 0, and that only to itself. */
static uint32_t follow_choices(struct recording_decoder *decoder, uint32_t block, size_t count,
                               const uint8_t *choices, struct cursor misses)
{
    uint32_t *successors = decoder->successors;
    const uint32_t *instruction_counts = decoder->instruction_counts;
    struct execution *executions = decoder->executions;
    size_t block_count = decoder->table_reader.tables.blocks.count;
    for (size_t i = 0;; i++) {
        bool has_miss = cursor_left(&misses) > 0;
        uint64_t hit_count = has_miss ? cursor_varint(&misses) : count - i;
        if (has_miss && hit_count >= count - i)
            return 0;
        for (size_t end = i + hit_count; i < end; i++) {
            /* Each block waits for the one before it, so that step is kept to a single load. */
            const uint32_t *chosen = successors + (choices[i / 8] >> i % 8 & 1);
            block = chosen[(size_t)block * 2];
            executions[i] = (struct execution){block, instruction_counts[block]};
        }
        if (!has_miss || (block == 0 && hit_count > 0))
            return block;
        uint64_t next;
        if (!cursor_take_varint(&misses, &next) || next == 0 || next >= block_count)
            return 0;
        successors_learn(&successors[(size_t)block * 2], block, (uint32_t)next);
        block = (uint32_t)next;
        executions[i] = (struct execution){block, instruction_counts[block]};
    }
}

static bool read_run(struct recording_decoder *decoder, const struct proto_message *message)
{
    struct recorded_event *event = &decoder->event;
    uint32_t *last_block = &decoder->last_blocks.items[event->thread];
    uint64_t count = message_number(message, RUN_COUNT);
    uint64_t cut_count = message_number(message, RUN_CUT_COUNT);
    struct span choices = message_bytes(message, RUN_CHOICES);
    if (count == 0 || count > RUN_MAX_EXECUTIONS || choices.size != (count + 7) / 8)
        return false;
    *last_block = follow_choices(decoder, *last_block, count, (const uint8_t *)choices.data,
                                 cursor_over(message_bytes(message, RUN_MISSES)));
    if (*last_block == 0 || cut_count > decoder->executions[count - 1].cycles)
        return false;
    event->executions = decoder->executions;
    event->count = count;
    event->cut_count = (uint32_t)cut_count;
    decoder->executions[count - 1].cycles -= event->cut_count;
    return true;
}

static bool read_thread(struct recording_decoder *decoder, const struct proto_message *message,
                        struct error *error)
{
    struct recorded_event *event = &decoder->event;
    uint64_t creator = message_number(message, THREAD_CREATOR);
    event->pid = (uint32_t)message_number(message, THREAD_PID);
    event->tid = (uint32_t)message_number(message, THREAD_TID);
    event->creator = (uint32_t)creator;
    event->is_fork = message_number(message, THREAD_IS_FORK) != 0;
    return (event->is_fork ? creator < event->thread : creator <= event->thread) &&
           (ARRAY_PUSH(&decoder->last_blocks, 0) || error_no_memory(error));
}

static bool read_event(struct recording_decoder *decoder, const struct proto_field *record,
                       struct error *error)
{
    static const enum recorded_event_kind kinds[] = {
        [EVENT_RUN] = RECORDED_BLOCKS,          [EVENT_THREAD] = RECORDED_THREAD,
        [EVENT_EXEC] = RECORDED_EXEC,           [EVENT_NAME] = RECORDED_NAME,
        [EVENT_SIGRETURN] = RECORDED_SIGRETURN,
    };
    struct proto_message message;
    if (!message_read(&message, record->bytes))
        return false;
    uint64_t thread = message_number(&message, ANY_EVENT_THREAD);
    decoder->event =
        (struct recorded_event){.kind = kinds[record->number], .thread = (uint32_t)thread};
    if (record->number == EVENT_THREAD)
        return thread == decoder->last_blocks.count && read_thread(decoder, &message, error);
    if (thread >= decoder->last_blocks.count)
        return false;
    if (record->number == EVENT_RUN)
        return read_run(decoder, &message);
    text_clear(&decoder->name);
    text_append(&decoder->name, span_first(message_bytes(&message, NAMING_NAME), LIMIT_NAME_BYTES));
    decoder->event.name = text_string(&decoder->name);
    return !decoder->name.failed || error_no_memory(error);
}

/* False if the chunk is damaged. At the end of the spool it sets `has_ended`. */
static bool expand_next_chunk(struct recording_decoder *decoder, struct error *error)
{
    struct spooled_chunk head;
    struct span bytes = input_take(&decoder->spooled, sizeof head);
    decoder->has_ended = bytes.size < sizeof head;
    if (decoder->has_ended)
        return error_forward(error, &decoder->spooled.failure);
    memcpy(&head, bytes.data, sizeof head);
    decoder->chunk_offset = head.offset;
    bytes = input_take(&decoder->spooled, head.size);
    if (!error_forward(error, &decoder->spooled.failure))
        return false;
    if (!chunk_expand(&decoder->decompressor, bytes, &bytes))
        return decoder->decompressor.is_out_of_memory && error_no_memory(error);
    decoder->records = cursor_over(bytes);
    return true;
}

const struct recorded_event *recording_decoder_next(struct recording_decoder *decoder,
                                                    struct error *error)
{
    while (!decoder->has_ended) {
        struct proto_field record;
        if (proto_next(&decoder->records, &record)) {
            if (record.number < EVENT_RUN || record.number > EVENT_NAME)
                continue;
            if (read_event(decoder, &record, error))
                return &decoder->event;
        } else if (!decoder->records.overrun && expand_next_chunk(decoder, error)) {
            continue;
        }
        note_nonsense(decoder, decoder->chunk_offset);
        decoder->has_ended = true;
    }
    return NULL;
}
