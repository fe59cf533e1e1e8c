/* One writer's packets: what it has interned, its defaults, and what it has lost. */
#ifndef FORMATS_PERFETTO_SEQUENCE_H
#define FORMATS_PERFETTO_SEQUENCE_H

#include "formats/perfetto/config.h"
#include "formats/perfetto/incidents.h"
#include "formats/perfetto/packets.h"

enum interned_table {
    INTERNED_CATEGORIES = 1,
    INTERNED_EVENT_NAMES = 2,
    INTERNED_FUNCTION_NAMES = 5,
    INTERNED_FRAMES = 6,
    INTERNED_CALLSTACKS = 7,
    INTERNED_BUILD_IDS = 16,
    INTERNED_PATH_PARTS = 17,
    INTERNED_SOURCE_PATHS = 18,
    INTERNED_MAPPINGS = 19,
    INTERNED_KERNEL_SYMBOLS = 26,
    INTERNED_SAMPLE_TASKS = 48,
    INTERNED_SAMPLE_COUNTERS = 50,
};

struct definition {
    uint32_t offset, size;
    uint32_t meaning; /* for its user to keep what it has made of it; 0 at first */
};

/* Why a sequence's state cannot be trusted. */
enum outage { OUTAGE_AT_START, OUTAGE_GAP, OUTAGE_TEAR, OUTAGE_COUNT };

/* All that a clear throws away. */
struct sequence_state {
    struct map numbers;      /* of definitions, by table and id */
    struct interner big_ids; /* those that leave no room for the table in a key */
    ARRAY(struct definition) definitions;
    struct text bytes;
    struct map nodes; /* by thread and callstack: see callstack_key() */
    uint64_t default_track;
    uint32_t default_clock;
    uint64_t unit_ns; /* of a StackSample's weight */
    bool has_timebase;
    struct timebase timebase;
};

struct sequence {
    uint32_t id;
    bool is_valid, has_begun;
    struct sequence_state state;
    bool has_thread, has_reference_time;
    int32_t pid, tid;
    uint64_t reference_ns; /* on MONOTONIC */

    uint64_t tears_seen;
    enum outage outage; /* the latest */
    bool is_in_gap;     /* nothing has been of use since one */
    bool has_samples, has_perf_samples, has_slices;
    struct incidents used; /* the times of what was of use */
    struct incidents gaps; /* each from the last use before to the first after */
    /* Samples, and other events, that needed the lost state. */
    struct incidents unusable[OUTAGE_COUNT];
    uint64_t unusable_events[OUTAGE_COUNT];
};

/* Applies a packet's flags, defaults and interned data. False when memory runs out. */
bool sequence_update(struct sequence *sequence, const struct packet *packet);
void sequence_interrupt(struct sequence *sequence, enum outage outage);

static inline void sequence_mark_use(struct sequence *sequence, uint64_t time)
{
    if (UNLIKELY(sequence->is_in_gap)) {
        incidents_add(&sequence->gaps, time, 0);
        sequence->is_in_gap = false;
    }
    incidents_add(&sequence->used, time, 0);
}

/* NULL if it is not defined. It lasts until the next update. */
struct definition *sequence_find(const struct sequence *sequence, enum interned_table table,
                                 uint64_t id);

/* Stands for a callstack in 32 bits. That is its id, unless that is too large. */
static inline uint32_t callstack_key(const struct sequence *sequence, uint64_t id)
{
    if (id <= INT32_MAX)
        return (uint32_t)id;
    const struct definition *definition = sequence_find(sequence, INTERNED_CALLSTACKS, id);
    return UINT32_MAX -
           (definition ? (uint32_t)(definition - sequence->state.definitions.items) + 1 : 0);
}

/* Empty for NULL. */
static inline struct span definition_bytes(const struct sequence *sequence,
                                           const struct definition *definition)
{
    if (!definition)
        return (struct span){"", 0};
    return (struct span){sequence->state.bytes.data + definition->offset, definition->size};
}

/* False, with an empty string, if it is not defined. */
bool sequence_string(const struct sequence *sequence, enum interned_table table, uint64_t id,
                     struct span *string);

/* The unit of a StackSample's counter, or 0 if it does not count time. */
uint64_t counter_unit_ns(struct span counter);

void sequence_free(struct sequence *sequence);

#endif
