/* One writer's packets: what it has interned, its defaults, and what it has lost. */
#ifndef FORMATS_PERFETTO_SEQUENCE_H
#define FORMATS_PERFETTO_SEQUENCE_H

#include "formats/perfetto/config.h"
#include "formats/perfetto/id_table.h"
#include "formats/perfetto/packets.h"
#include "formats/timed_count.h"

enum interned_table {
    INTERNED_UNUSED,
    INTERNED_CATEGORIES,
    INTERNED_EVENT_NAMES,
    INTERNED_FUNCTION_NAMES,
    INTERNED_FRAMES,
    INTERNED_CALLSTACKS,
    INTERNED_BUILD_IDS,
    INTERNED_PATH_PARTS,
    INTERNED_SOURCE_PATHS,
    INTERNED_MAPPINGS,
    INTERNED_KERNEL_SYMBOLS,
    INTERNED_SAMPLE_TASKS,
    INTERNED_SAMPLE_COUNTERS,
    INTERNED_TABLE_COUNT,
};

struct definition {
    uint32_t offset, size;
    uint32_t meaning; /* a cache for whatever the caller derives from it; 0 at first */
};

/* Why a sequence's state cannot be trusted. */
enum outage { OUTAGE_AT_START, OUTAGE_GAP, OUTAGE_DAMAGE, OUTAGE_COUNT };

struct interned_data {
    struct id_table numbers[INTERNED_TABLE_COUNT]; /* places in `definitions`, from 1 */
    ARRAY(struct definition) definitions;
    struct text bytes;
    struct map nodes; /* by thread and the callstack's number */
};

/* What a sample adds to the profile. */
struct sample_weight {
    uint64_t amount; /* 0 if it is unknown; with a counter, its reading */
    /* The metric of the amount or, from LIMIT_METRICS on, a counter of the session. */
    uint32_t target;
    bool is_extra; /* it does not count in the metric `samples` */
};

struct packet_defaults {
    uint64_t track;
    uint32_t clock;
    bool has_timebase;
    struct timebase timebase;
    bool has_weight; /* `weight` has been worked out from the timebase */
    struct sample_weight weight;
};

struct sequence {
    uint32_t id;
    bool is_valid, has_begun;
    /* The next fields are discarded when the writer clears its incremental state. */
    struct text stack_defaults; /* a StackSampleDefaults message */
    struct text perf_defaults;  /* a PerfSampleDefaults message */
    struct text event_defaults; /* a TrackEventDefaults message */
    struct interned_data interned;
    struct packet_defaults defaults;
    bool has_thread, has_reference_time;
    int32_t pid, tid;
    uint64_t reference_ns; /* on MONOTONIC */
    /* The thread's CPU time so far, from the steps in the events' own field and in a counter. */
    uint64_t reference_cpu_ns, counted_cpu_ns;

    uint64_t damaged_ranges_seen, malformed_count;
    uint32_t loss_causes; /* all that its packets have given */
    enum outage outage;   /* the latest */
    bool is_in_gap;       /* no packet has been usable since the latest gap */
    bool has_samples, has_perf_samples, has_slices;
    bool has_system_events;  /* the kernel's, or the frame timeline */
    struct timed_count used; /* the times of the usable packets */
    struct timed_count gaps; /* each from the last usable packet before it to the first after it */
    /* Samples, and other events, that needed the lost state. */
    struct timed_count unusable[OUTAGE_COUNT];
    uint64_t unusable_events[OUTAGE_COUNT];
};

/* Applies a packet's flags, defaults and interned data. False when memory runs out. */
bool sequence_update(struct sequence *sequence, const struct packet *packet);
/* The first definition of an id stays. False when memory runs out. */
bool sequence_define(struct sequence *sequence, enum interned_table table, struct span entry);
void sequence_interrupt(struct sequence *sequence, enum outage outage);

static inline void sequence_mark_use(struct sequence *sequence, uint64_t time)
{
    if (UNLIKELY(sequence->is_in_gap)) {
        timed_count_add(&sequence->gaps, time, 0);
        sequence->is_in_gap = false;
    }
    timed_count_add(&sequence->used, time, 0);
}

/* NULL if it is not defined. It lasts until the next update. */
static inline struct definition *sequence_find(const struct sequence *sequence,
                                               enum interned_table table, uint64_t id)
{
    uint32_t number = id_table_get(&sequence->interned.numbers[table], id);
    return number ? &sequence->interned.definitions.items[number - 1] : NULL;
}

/* The key of a stack in interned.nodes. */
static inline uint64_t stack_key(const struct sequence *sequence, thread_id thread,
                                 uint64_t callstack_id)
{
    return map_pair(thread,
                    id_table_get(&sequence->interned.numbers[INTERNED_CALLSTACKS], callstack_id));
}

/* Empty for NULL. */
static inline struct span definition_bytes(const struct sequence *sequence,
                                           const struct definition *definition)
{
    if (!definition)
        return (struct span){"", 0};
    return (struct span){sequence->interned.bytes.data + definition->offset, definition->size};
}

/* The text of an interned string, or empty for NULL. */
struct span definition_string(const struct sequence *sequence, const struct definition *definition);

/* False, with an empty string, if it is not defined. */
bool sequence_string(const struct sequence *sequence, enum interned_table table, uint64_t id,
                     struct span *string);

void sequence_free(struct sequence *sequence);

#endif
