/* Passes batches from one producer thread to one consumer through a ring buffer. The lock guards
 * only the counters and flags, so filling one batch and using another overlap. */
#include "base/batch_queue.h"

#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>

enum { RING_SIZE = 8, WORKER_STACK_BYTES = 256 << 10 };

struct batch_queue {
    struct batch_queue_job job;
    char *ring;
    bool has_worker;
    pthread_t worker;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    /* The lock guards the remaining fields. The batch that was taken last is still in use. */
    uint64_t filled_count, taken_count;
    bool has_ended, is_abandoned;
};

static void *batch_at(const struct batch_queue *batch_queue, uint64_t number)
{
    return batch_queue->ring + number % RING_SIZE * batch_queue->job.batch_bytes;
}

static void *work(void *context)
{
    struct batch_queue *batch_queue = context;
    pthread_mutex_lock(&batch_queue->lock);
    while (!batch_queue->has_ended && !batch_queue->is_abandoned) {
        if (batch_queue->filled_count - batch_queue->taken_count == RING_SIZE - 1) {
            pthread_cond_wait(&batch_queue->changed, &batch_queue->lock);
            continue;
        }
        void *batch = batch_at(batch_queue, batch_queue->filled_count);
        pthread_mutex_unlock(&batch_queue->lock);
        bool is_filled = batch_queue->job.fill(batch_queue->job.context, batch);
        pthread_mutex_lock(&batch_queue->lock);
        batch_queue->filled_count += is_filled;
        batch_queue->has_ended = !is_filled;
        pthread_cond_signal(&batch_queue->changed);
    }
    pthread_mutex_unlock(&batch_queue->lock);
    return NULL;
}

/* Signals stay with the caller's thread. */
static bool start_worker(struct batch_queue *batch_queue)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pthread_attr_setstacksize(&attributes, WORKER_STACK_BYTES);
    bool is_started = pthread_create(&batch_queue->worker, &attributes, work, batch_queue) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return is_started;
}

struct batch_queue *batch_queue_start(struct batch_queue_job job)
{
    struct batch_queue *batch_queue = malloc(sizeof *batch_queue);
    if (!batch_queue)
        return NULL;
    *batch_queue =
        (struct batch_queue){.job = job,
                             .ring = malloc((job.is_short ? 1 : RING_SIZE) * job.batch_bytes),
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .changed = PTHREAD_COND_INITIALIZER};
    if (!batch_queue->ring) {
        batch_queue_free(batch_queue);
        return NULL;
    }
    batch_queue->has_worker = !job.is_short && start_worker(batch_queue);
    return batch_queue;
}

const void *batch_queue_next(struct batch_queue *batch_queue)
{
    if (!batch_queue->has_worker)
        return batch_queue->job.fill(batch_queue->job.context, batch_queue->ring)
                   ? batch_queue->ring
                   : NULL;
    const void *batch = NULL;
    pthread_mutex_lock(&batch_queue->lock);
    while (batch_queue->taken_count == batch_queue->filled_count && !batch_queue->has_ended)
        pthread_cond_wait(&batch_queue->changed, &batch_queue->lock);
    if (batch_queue->taken_count < batch_queue->filled_count)
        batch = batch_at(batch_queue, batch_queue->taken_count++);
    /* Waking the worker for each batch costs more than the batch saves. */
    if (batch_queue->filled_count - batch_queue->taken_count <= RING_SIZE / 2)
        pthread_cond_signal(&batch_queue->changed);
    pthread_mutex_unlock(&batch_queue->lock);
    return batch;
}

void batch_queue_free(struct batch_queue *batch_queue)
{
    if (!batch_queue)
        return;
    if (batch_queue->has_worker) {
        pthread_mutex_lock(&batch_queue->lock);
        batch_queue->is_abandoned = true;
        pthread_cond_signal(&batch_queue->changed);
        pthread_mutex_unlock(&batch_queue->lock);
        pthread_join(batch_queue->worker, NULL);
    }
    pthread_cond_destroy(&batch_queue->changed);
    pthread_mutex_destroy(&batch_queue->lock);
    free(batch_queue->ring);
    free(batch_queue);
}
