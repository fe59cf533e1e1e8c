/* Packs each stream's events into chunks in a spool, with times as deltas, and merges the streams
 * as they are read. The first stream is the output of the external sort. */
#include "import/event_queue.h"

/* Streams past this number are sorted with the others, which bounds the memory for chunks. */
enum { MAX_STREAMS = 256, CHUNK_BYTES = 32 << 10 };
enum { KIND_BITS = 8, SOURCE_BITS = 13 };

/* The external sort orders by the first two words. */
struct sorted_event {
    uint64_t time;
    uint64_t order; /* its place among the others, then its source and its kind */
    uint64_t value;
    int32_t tid, pid;
    string_id name, category;
};

/* Most events of a stream, and all switches and wakeups, are stored as just this. */
struct short_event {
    uint32_t step_ns; /* since the event before */
    int32_t tid, pid;
    uint8_t value;
    uint8_t kind; /* plus HAS_REST */
    uint16_t source;
};

/* What follows a short_event, for the other events. */
struct event_rest {
    uint64_t value;
    string_id name, category;
};

/* A step that is too long for its field is stored as an event of the kind SKIP before it, whose
 * value is the time. */
enum { HAS_REST = 0x80, SKIP = HAS_REST - 1 };
enum { EVENT_MAX_BYTES = 2 * (sizeof(struct short_event) + sizeof(struct event_rest)) };

struct chunk {
    uint64_t offset; /* in queue->chunks */
    size_t size;
};

struct event_stream {
    uint8_t *buffer; /* one chunk, as it is written or read */
    size_t position, size;
    ARRAY(struct chunk) chunks;
    size_t read_chunk_count;
    struct event head; /* the next to be read; while adding, only its time is kept */
};

void event_queue_init(struct event_queue *queue, struct error *failure)
{
    *queue = (struct event_queue){.failure = failure,
                                  .others = {.record_bytes = sizeof(struct sorted_event)}};
}

void event_queue_free(struct event_queue *queue)
{
    external_sort_close(&queue->others, queue->failure);
    for (size_t i = 0; i < queue->streams.count; i++) {
        free(queue->streams.items[i].buffer);
        ARRAY_FREE(&queue->streams.items[i].chunks);
    }
    ARRAY_FREE(&queue->streams);
    ARRAY_FREE(&queue->waiting);
    spool_free(&queue->chunks);
}

void event_queue_add(struct event_queue *queue, const struct event *event)
{
    uint64_t order =
        (queue->other_count++ << SOURCE_BITS | event->source) << KIND_BITS | event->kind;
    const struct sorted_event sorted = {event->time, order,       event->value,   event->tid,
                                        event->pid,  event->name, event->category};
    external_sort_add(&queue->others, &sorted);
}

static bool take_other(struct event_queue *queue, struct event *event)
{
    struct sorted_event sorted;
    if (!external_sort_next(&queue->others, &sorted))
        return false;
    *event =
        (struct event){.time = sorted.time,
                       .value = sorted.value,
                       .tid = sorted.tid,
                       .pid = sorted.pid,
                       .name = sorted.name,
                       .category = sorted.category,
                       .source = (uint16_t)(sorted.order >> KIND_BITS & ((1U << SOURCE_BITS) - 1)),
                       .kind = (uint8_t)sorted.order};
    return true;
}

static bool spill_chunk(struct event_queue *queue, struct event_stream *stream)
{
    struct chunk chunk = {spool_size(&queue->chunks), stream->size};
    stream->size = 0;
    return chunk.size == 0 ||
           ((ARRAY_PUSH(&stream->chunks, chunk) || error_no_memory(queue->failure)) &&
            spool_append(&queue->chunks, stream->buffer, chunk.size, queue->failure));
}

/* Gives the stream at `index` a buffer with room for an event. */
static NOINLINE bool make_room(struct event_queue *queue, size_t index)
{
    if (!ARRAY_EXTEND(&queue->streams, index + 1))
        return error_no_memory(queue->failure);
    struct event_stream *stream = &queue->streams.items[index];
    if (!stream->buffer && !(stream->buffer = malloc(CHUNK_BYTES)))
        return error_no_memory(queue->failure);
    return spill_chunk(queue, stream);
}

static bool has_room(const struct event_queue *queue, size_t index)
{
    return index < queue->streams.count && queue->streams.items[index].buffer &&
           queue->streams.items[index].size <= CHUNK_BYTES - EVENT_MAX_BYTES;
}

static inline void store_event(struct event_stream *stream, const struct event *event)
{
    bool has_rest = (event->value >> 8 | event->name | event->category) != 0;
    const struct short_event packed = {(uint32_t)(event->time - stream->head.time),
                                       event->tid,
                                       event->pid,
                                       (uint8_t)event->value,
                                       event->kind | (has_rest ? HAS_REST : 0),
                                       event->source};
    const struct event_rest rest = {event->value, event->name, event->category};
    uint8_t *out = stream->buffer + stream->size;
    memcpy(out, &packed, sizeof packed);
    memcpy(out + sizeof packed, &rest, sizeof rest);
    stream->size += sizeof packed + (has_rest ? sizeof rest : 0);
    stream->head.time = event->time;
}

void event_queue_append(struct event_queue *queue, uint32_t number, const struct event *event)
{
    size_t index = (size_t)number + 1;
    if (UNLIKELY(number >= MAX_STREAMS || !(has_room(queue, index) || make_room(queue, index)) ||
                 event->time < queue->streams.items[index].head.time)) {
        event_queue_add(queue, event);
        return;
    }
    struct event_stream *stream = &queue->streams.items[index];
    if (UNLIKELY(event->time - stream->head.time > UINT32_MAX)) {
        stream->head.time = event->time;
        store_event(stream,
                    &(struct event){.kind = SKIP, .time = event->time, .value = event->time});
    }
    store_event(stream, event);
}

static NOINLINE bool load_chunk(struct event_queue *queue, struct event_stream *stream)
{
    if (stream->read_chunk_count == stream->chunks.count)
        return false;
    struct chunk chunk = stream->chunks.items[stream->read_chunk_count++];
    stream->position = 0;
    stream->size = chunk.size;
    return spool_copy(&queue->chunks, chunk.offset, stream->buffer, chunk.size, queue->failure);
}

static inline void load_event(struct event_stream *stream)
{
    struct short_event packed;
    memcpy(&packed, stream->buffer + stream->position, sizeof packed);
    stream->position += sizeof packed;
    struct event_rest rest = {.value = packed.value};
    if (packed.kind & HAS_REST) {
        memcpy(&rest, stream->buffer + stream->position, sizeof rest);
        stream->position += sizeof rest;
    }
    stream->head = (struct event){stream->head.time + packed.step_ns,
                                  rest.value,
                                  packed.tid,
                                  packed.pid,
                                  rest.name,
                                  rest.category,
                                  packed.source,
                                  packed.kind & (HAS_REST - 1)};
}

/* Makes the stream's next event its head. False if there is none. */
static inline bool advance(struct event_queue *queue, struct event_stream *stream)
{
    if (stream == queue->streams.items)
        return take_other(queue, &stream->head);
    if (UNLIKELY(stream->position == stream->size) && !load_chunk(queue, stream))
        return false;
    load_event(stream);
    if (UNLIKELY(stream->head.kind == SKIP)) {
        stream->head.time = stream->head.value;
        load_event(stream);
    }
    return true;
}

static inline bool precedes(const struct event_stream *a, const struct event_stream *b)
{
    return a->head.time != b->head.time ? a->head.time < b->head.time : a < b;
}

/* Moves the first of the waiting streams back to its place among the rest. */
static inline void requeue_first(struct event_queue *queue)
{
    struct event_stream **waiting = queue->waiting.items;
    struct event_stream *moved = waiting[0];
    size_t at = 0;
    for (; at + 1 < queue->waiting.count && precedes(waiting[at + 1], moved); at++)
        waiting[at] = waiting[at + 1];
    waiting[at] = moved;
}

static NOINLINE void begin_reading(struct event_queue *queue)
{
    queue->is_reading = true;
    bool ok = ARRAY_EXTEND(&queue->streams, 1) || error_no_memory(queue->failure);
    for (size_t i = 0; ok && i < queue->streams.count; i++) {
        struct event_stream *stream = &queue->streams.items[i];
        stream->head.time = 0;
        ok = spill_chunk(queue, stream);
        if (!ok || !advance(queue, stream))
            continue;
        ok = ARRAY_INSERT(&queue->waiting, 0, stream) || error_no_memory(queue->failure);
        if (ok)
            requeue_first(queue);
    }
}

bool event_queue_next(struct event_queue *queue, struct event *event)
{
    if (UNLIKELY(!queue->is_reading))
        begin_reading(queue);
    if (queue->waiting.count == 0)
        return false;
    struct event_stream *stream = queue->waiting.items[0];
    *event = stream->head;
    if (UNLIKELY(!advance(queue, stream)))
        ARRAY_REMOVE(&queue->waiting, 0, 1);
    else if (queue->waiting.count > 1 && stream->head.time > queue->waiting.items[1]->head.time)
        requeue_first(queue);
    return true;
}
