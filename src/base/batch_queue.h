/* Makes batches of work on a second thread, a few ahead of their use. What comes out does not
 * depend on the thread, and if none can be started the caller does the work. */
#ifndef BASE_BATCH_QUEUE_H
#define BASE_BATCH_QUEUE_H

#include <stdbool.h>
#include <stddef.h>

struct batch_queue_job {
    /* Overwrites a batch, or returns false at the end. The caller must not touch what this uses
     * until then, or until the queue is freed. */
    bool (*fill)(void *context, void *batch);
    void *context;
    size_t batch_bytes;
    bool is_short; /* the job is too short to be worth a thread */
};

struct batch_queue;

/* NULL when memory runs out. */
struct batch_queue *batch_queue_start(struct batch_queue_job job);

/* The next batch, valid until the next call, or NULL at the end. */
const void *batch_queue_next(struct batch_queue *batch_queue);

void batch_queue_free(struct batch_queue *batch_queue);

#endif
