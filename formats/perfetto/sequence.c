#include "formats/perfetto/sequence.h"

enum { ENTRY_ID = 1, ENTRY_STRING = 2 };
enum {
    DEFAULTS_TRACK_EVENT = 11,
    DEFAULTS_PERF_SAMPLE = 12,
    DEFAULTS_CLOCK = 58,
    DEFAULTS_STACK_SAMPLE = 100,
};
enum { TRACK_DEFAULTS_UUID = 11, PERF_DEFAULTS_TIMEBASE = 1, STACK_DEFAULTS_COUNTER = 2 };
enum { COUNTER_UNIT = 3, COUNTER_MULTIPLIER = 5, COUNTER_UNIT_NS = 1 };

/* By the field of InternedData. */
static const uint8_t tables[] = {
    [1] = INTERNED_CATEGORIES,      [2] = INTERNED_EVENT_NAMES,   [5] = INTERNED_FUNCTION_NAMES,
    [6] = INTERNED_FRAMES,          [7] = INTERNED_CALLSTACKS,    [16] = INTERNED_BUILD_IDS,
    [17] = INTERNED_PATH_PARTS,     [18] = INTERNED_SOURCE_PATHS, [19] = INTERNED_MAPPINGS,
    [26] = INTERNED_KERNEL_SYMBOLS, [48] = INTERNED_SAMPLE_TASKS, [50] = INTERNED_SAMPLE_COUNTERS,
};

/* The first definition of an id stays. */
static bool define(struct interned_data *data, enum interned_table table, struct span entry)
{
    uint64_t id = first_number(entry, ENTRY_ID);
    if (id_table_get(&data->numbers[table], id) != 0)
        return true;
    struct definition definition = {(uint32_t)data->bytes.size, (uint32_t)entry.size, 0};
    text_append(&data->bytes, entry);
    return !data->bytes.failed && data->bytes.size <= UINT32_MAX &&
           ARRAY_PUSH(&data->definitions, definition) &&
           id_table_add(&data->numbers[table], id, (uint32_t)data->definitions.count);
}

struct span definition_string(const struct sequence *sequence, const struct definition *definition)
{
    return first_bytes(definition_bytes(sequence, definition), ENTRY_STRING);
}

bool sequence_string(const struct sequence *sequence, enum interned_table table, uint64_t id,
                     struct span *string)
{
    const struct definition *definition = sequence_find(sequence, table, id);
    *string = definition_string(sequence, definition);
    return definition != NULL;
}

uint64_t counter_unit_ns(struct span counter)
{
    struct message fields;
    message_read(&fields, counter);
    bool is_time = message_number(&fields, COUNTER_UNIT) == COUNTER_UNIT_NS;
    return is_time ? MAX_OF(message_number(&fields, COUNTER_MULTIPLIER), 1) : 0;
}

static struct packet_defaults read_defaults(struct span bytes)
{
    struct message fields;
    struct message track;
    message_read(&fields, bytes);
    message_read(&track, message_bytes(&fields, DEFAULTS_TRACK_EVENT));
    struct span perf = message_bytes(&fields, DEFAULTS_PERF_SAMPLE);
    return (struct packet_defaults){
        .track = message_number(&track, TRACK_DEFAULTS_UUID),
        .clock = (uint32_t)message_number(&fields, DEFAULTS_CLOCK),
        .unit_ns = counter_unit_ns(
            first_bytes(first_bytes(bytes, DEFAULTS_STACK_SAMPLE), STACK_DEFAULTS_COUNTER)),
        .has_timebase = perf.size > 0,
        .timebase = timebase_read(first_bytes(perf, PERF_DEFAULTS_TIMEBASE))};
}

void sequence_interrupt(struct sequence *sequence, enum outage outage)
{
    /* Whatever else happens, what is missing is still the state that was lost first. */
    if (sequence->is_valid)
        sequence->outage = outage;
    sequence->is_valid = sequence->has_reference_time = false;
}

/* Keeps the room, unless that was mostly idle and so would be slow to empty. */
static void empty_map(struct map *map)
{
    enum { MAX_SLOTS_PER_KEY = 8 };
    if (map->count == 0 || map->count * MAX_SLOTS_PER_KEY < map->capacity)
        map_free(map);
    else
        memset(map->slots, 0, map->capacity * sizeof *map->slots);
    map->count = 0;
}

/* A long recording clears every few seconds, and then needs about as much room again. */
static void clear_interned(struct interned_data *data)
{
    for (size_t table = 0; table < INTERNED_TABLE_COUNT; table++)
        id_table_clear(&data->numbers[table]);
    data->definitions.count = 0;
    text_clear(&data->bytes);
    empty_map(&data->nodes);
}

bool sequence_update(struct sequence *sequence, const struct packet *packet)
{
    /* A writer's first packet always claims to follow a loss. */
    if (packet->follows_loss && sequence->has_begun) {
        sequence_interrupt(sequence, OUTAGE_GAP);
        sequence->is_in_gap = true;
        sequence->gaps.count++;
        if (sequence->used.has_time)
            incidents_add(&sequence->gaps, sequence->used.last, 0);
    }
    sequence->has_begun = true;
    if (packet->clears_state) {
        clear_interned(&sequence->interned);
        sequence->defaults = (struct packet_defaults){0};
        sequence->is_valid = true;
        sequence->has_reference_time = false;
    }
    if (packet->defaults.data)
        sequence->defaults = read_defaults(packet->defaults);
    struct cursor in = cursor_over(packet->interned);
    for (struct proto_field field; sequence->is_valid && proto_next(&in, &field);)
        if (field.number < COUNT_OF(tables) && tables[field.number] != INTERNED_UNUSED &&
            !define(&sequence->interned, tables[field.number], field.bytes))
            return false;
    return true;
}

void sequence_free(struct sequence *sequence)
{
    struct interned_data *data = &sequence->interned;
    for (size_t table = 0; table < INTERNED_TABLE_COUNT; table++)
        id_table_free(&data->numbers[table]);
    ARRAY_FREE(&data->definitions);
    text_free(&data->bytes);
    map_free(&data->nodes);
}
