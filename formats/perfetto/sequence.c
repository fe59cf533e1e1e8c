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
/* A key is an id, a flag for a big one, and a table. */
enum { TABLE_BITS = 6, KEY_BIG_ID = 1 << TABLE_BITS, ID_SHIFT = TABLE_BITS + 1 };

static bool is_table_used(uint32_t table)
{
    switch (table) {
    case INTERNED_CATEGORIES:
    case INTERNED_EVENT_NAMES:
    case INTERNED_FUNCTION_NAMES:
    case INTERNED_FRAMES:
    case INTERNED_CALLSTACKS:
    case INTERNED_BUILD_IDS:
    case INTERNED_PATH_PARTS:
    case INTERNED_SOURCE_PATHS:
    case INTERNED_MAPPINGS:
    case INTERNED_KERNEL_SYMBOLS:
    case INTERNED_SAMPLE_TASKS:
    case INTERNED_SAMPLE_COUNTERS:
        return true;
    default:
        return false;
    }
}

static bool is_big(uint64_t id)
{
    return id > UINT64_MAX >> ID_SHIFT;
}

static uint64_t key_of(const struct sequence_state *state, uint32_t table, uint64_t id)
{
    if (!is_big(id))
        return id << ID_SHIFT | table;
    const uint64_t big[] = {id};
    return (uint64_t)interner_find(&state->big_ids, INTERNER_KEY(big)) << ID_SHIFT | KEY_BIG_ID |
           table;
}

/* The first definition of an id stays. */
static bool define(struct sequence_state *state, uint32_t table, struct span entry)
{
    uint64_t id[] = {0};
    struct numbers ids = numbers_in(entry, ENTRY_ID);
    next_number(&ids, id);
    if (is_big(*id) && !interner_add(&state->big_ids, INTERNER_KEY(id)))
        return false;
    uint64_t key = key_of(state, table, *id);
    if (map_get(&state->numbers, key) != 0)
        return true;
    struct definition definition = {(uint32_t)state->bytes.size, (uint32_t)entry.size, 0};
    text_append(&state->bytes, entry);
    return !state->bytes.failed && state->bytes.size <= UINT32_MAX &&
           ARRAY_PUSH(&state->definitions, definition) &&
           map_put(&state->numbers, key, (uint32_t)state->definitions.count);
}

struct definition *sequence_find(const struct sequence *sequence, enum interned_table table,
                                 uint64_t id)
{
    const struct sequence_state *state = &sequence->state;
    uint32_t number = map_get(&state->numbers, key_of(state, table, id));
    return number ? &state->definitions.items[number - 1] : NULL;
}

bool sequence_string(const struct sequence *sequence, enum interned_table table, uint64_t id,
                     struct span *string)
{
    const struct definition *definition = sequence_find(sequence, table, id);
    *string = first_bytes(definition_bytes(sequence, definition), ENTRY_STRING);
    return definition != NULL;
}

uint64_t counter_unit_ns(struct span counter)
{
    struct message fields;
    message_read(&fields, counter);
    bool is_time = message_number(&fields, COUNTER_UNIT) == COUNTER_UNIT_NS;
    return is_time ? MAX_OF(message_number(&fields, COUNTER_MULTIPLIER), 1) : 0;
}

static void set_defaults(struct sequence_state *state, struct span defaults)
{
    struct message fields;
    message_read(&fields, defaults);
    struct span perf = message_bytes(&fields, DEFAULTS_PERF_SAMPLE);
    state->default_clock = (uint32_t)message_number(&fields, DEFAULTS_CLOCK);
    state->has_timebase = perf.size > 0;
    state->timebase = timebase_read(first_bytes(perf, PERF_DEFAULTS_TIMEBASE));
    state->unit_ns = counter_unit_ns(
        first_bytes(first_bytes(defaults, DEFAULTS_STACK_SAMPLE), STACK_DEFAULTS_COUNTER));
    message_read(&fields, message_bytes(&fields, DEFAULTS_TRACK_EVENT));
    state->default_track = message_number(&fields, TRACK_DEFAULTS_UUID);
}

void sequence_interrupt(struct sequence *sequence, enum outage outage)
{
    /* Whatever else happens, what is missing is still the state that was lost first. */
    if (sequence->is_valid)
        sequence->outage = outage;
    sequence->is_valid = sequence->has_reference_time = false;
}

/* An empty map with the same room, unless that was mostly idle and so would be slow to empty. */
static struct map recycle(struct map *map)
{
    enum { MAX_SLOTS_PER_KEY = 8 };
    struct map kept = *map;
    if (map->count == 0 || map->count * MAX_SLOTS_PER_KEY < map->capacity)
        return (struct map){0};
    memset(kept.slots, 0, kept.capacity * sizeof *kept.slots);
    kept.count = 0;
    *map = (struct map){0};
    return kept;
}

/* A long recording clears every few seconds, and then defines about as much again. */
static void clear_state(struct sequence *sequence)
{
    struct sequence_state fresh = {.numbers = recycle(&sequence->state.numbers),
                                   .nodes = recycle(&sequence->state.nodes)};
    sequence_free(sequence);
    sequence->state = fresh;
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
        clear_state(sequence);
        sequence->is_valid = true;
        sequence->has_reference_time = false;
    }
    if (packet->defaults.data)
        set_defaults(&sequence->state, packet->defaults);
    struct cursor in = cursor_over(packet->interned);
    for (struct proto_field field; sequence->is_valid && proto_next(&in, &field);)
        if (is_table_used(field.number) && !define(&sequence->state, field.number, field.bytes))
            return false;
    return true;
}

void sequence_free(struct sequence *sequence)
{
    struct sequence_state *state = &sequence->state;
    map_free(&state->numbers);
    interner_free(&state->big_ids);
    ARRAY_FREE(&state->definitions);
    text_free(&state->bytes);
    map_free(&state->nodes);
    *state = (struct sequence_state){0};
}
