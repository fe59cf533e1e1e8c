/* Maintains the incremental state of a packet sequence. Interned entries are stored undecoded, and
 * after a loss no more are accepted until the writer clears its state. */
#include "formats/perfetto/sequence.h"

enum { ENTRY_ID = 1, ENTRY_STRING = 2 };
enum {
    DEFAULTS_TRACK_EVENT = 11,
    DEFAULTS_PERF_SAMPLE = 12,
    DEFAULTS_CLOCK = 58,
    DEFAULTS_STACK_SAMPLE = 100,
};
enum { TRACK_DEFAULTS_UUID = 11, PERF_DEFAULTS_TIMEBASE = 1 };

/* The table for each field of InternedData. */
static const uint8_t tables[] = {
    [1] = INTERNED_CATEGORIES,      [2] = INTERNED_EVENT_NAMES,   [5] = INTERNED_FUNCTION_NAMES,
    [6] = INTERNED_FRAMES,          [7] = INTERNED_CALLSTACKS,    [16] = INTERNED_BUILD_IDS,
    [17] = INTERNED_PATH_PARTS,     [18] = INTERNED_SOURCE_PATHS, [19] = INTERNED_MAPPINGS,
    [26] = INTERNED_KERNEL_SYMBOLS, [48] = INTERNED_SAMPLE_TASKS, [50] = INTERNED_SAMPLE_COUNTERS,
};

bool sequence_define(struct sequence *sequence, enum interned_table table, struct span entry)
{
    struct interned_data *data = &sequence->interned;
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

static struct packet_defaults read_defaults(struct span bytes)
{
    struct proto_message fields;
    struct proto_message track;
    message_read(&fields, bytes);
    message_read(&track, message_bytes(&fields, DEFAULTS_TRACK_EVENT));
    struct span perf = message_bytes(&fields, DEFAULTS_PERF_SAMPLE);
    return (struct packet_defaults){.track = message_number(&track, TRACK_DEFAULTS_UUID),
                                    .clock = (uint32_t)message_number(&fields, DEFAULTS_CLOCK),
                                    .has_timebase = perf.size > 0,
                                    .timebase =
                                        timebase_read(first_bytes(perf, PERF_DEFAULTS_TIMEBASE))};
}

void sequence_interrupt(struct sequence *sequence, enum outage outage)
{
    /* Whatever else happens, what is missing is still the state that was lost first. */
    if (sequence->is_valid)
        sequence->outage = outage;
    sequence->is_valid = sequence->has_reference_time = false;
}

/* Keeps the map's memory, unless it was mostly unused and so would be slow to clear. */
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

static bool define_all(struct sequence *sequence, struct span interned)
{
    struct cursor in = cursor_over(interned);
    bool has_zeros = false;
    for (struct proto_field field; sequence->is_valid && proto_next(&in, &field);) {
        has_zeros |= field.number == 0;
        if (field.number < COUNT_OF(tables) && tables[field.number] != INTERNED_UNUSED &&
            !sequence_define(sequence, tables[field.number], field.bytes))
            return false;
    }
    sequence->malformed_count += has_zeros || in.overrun;
    return true;
}

bool sequence_update(struct sequence *sequence, const struct packet *packet)
{
    /* A writer's first packet always claims to follow a loss. */
    sequence->loss_causes |= packet->loss_causes;
    if (packet->follows_loss && sequence->has_begun) {
        sequence_interrupt(sequence, OUTAGE_GAP);
        sequence->is_in_gap = true;
        sequence->gaps.count++;
        if (sequence->used.has_time)
            timed_count_add(&sequence->gaps, sequence->used.last, 0);
    }
    sequence->has_begun = true;
    if (packet->clears_state) {
        clear_interned(&sequence->interned);
        sequence->defaults = (struct packet_defaults){0};
        sequence->is_valid = true;
        sequence->has_reference_time = false;
        sequence->counted_cpu_ns = 0;
    }
    if (packet->clears_state || packet->defaults.data) {
        text_clear(&sequence->stack_defaults);
        text_clear(&sequence->perf_defaults);
        text_clear(&sequence->event_defaults);
    }
    if (packet->defaults.data) {
        sequence->defaults = read_defaults(packet->defaults);
        text_append(&sequence->stack_defaults,
                    first_bytes(packet->defaults, DEFAULTS_STACK_SAMPLE));
        text_append(&sequence->perf_defaults, first_bytes(packet->defaults, DEFAULTS_PERF_SAMPLE));
        text_append(&sequence->event_defaults, first_bytes(packet->defaults, DEFAULTS_TRACK_EVENT));
    }
    return !sequence->event_defaults.failed && !sequence->stack_defaults.failed &&
           !sequence->perf_defaults.failed && define_all(sequence, packet->interned);
}

void sequence_free(struct sequence *sequence)
{
    struct interned_data *data = &sequence->interned;
    for (size_t table = 0; table < INTERNED_TABLE_COUNT; table++)
        id_table_free(&data->numbers[table]);
    ARRAY_FREE(&data->definitions);
    text_free(&data->bytes);
    text_free(&sequence->stack_defaults);
    text_free(&sequence->perf_defaults);
    text_free(&sequence->event_defaults);
    map_free(&data->nodes);
}
