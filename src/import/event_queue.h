/* Takes events in the order of a file, and gives them back in the order of time, in bounded memory.
 *
 * Nearly all events of a system trace come from the kernel, in one stream for each CPU. Each stream
 * is in order already, so it is only set aside, and the streams are merged at the end:
 *
 *     others  (sorted)   3        9
 *     CPU 0              1  4  4        12     -->   1 2 3 4 4 4 7 9 12
 *     CPU 1              2     4  7
 *
 * The others, and any event that is earlier than the one before it in its stream, go through an
 * external sort. On a tie, the stream that is being read goes on, as in Perfetto's own reader. That
 * decides whether a wakeup comes before or after a switch with the same time. */
#ifndef IMPORT_EVENT_QUEUE_H
#define IMPORT_EVENT_QUEUE_H

#include "base/external_sort.h"
#include "import/event.h"

/* Start it with event_queue_init(). */
struct event_queue {
    struct error *failure;
    struct external_sort others;
    uint64_t other_count;
    ARRAY(struct event_stream) streams; /* the first is for `others` */
    struct spool chunks;
    bool is_reading;
    /* The streams that have events left. The first is being read; the rest are earliest first. */
    ARRAY(struct event_stream *) waiting;
};

void event_queue_init(struct event_queue *queue, struct error *failure);
void event_queue_free(struct event_queue *queue);

/* For an event that is in no particular order. */
void event_queue_add(struct event_queue *queue, const struct event *event);
/* For the next event of a stream. Streams are numbered from 0, usually by CPU. */
void event_queue_append(struct event_queue *queue, uint32_t stream_number,
                        const struct event *event);

/* Takes the earliest event that is left. Nothing may be added after the first call. */
bool event_queue_next(struct event_queue *queue, struct event *event);

#endif
