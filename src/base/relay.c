#include "base/relay.h"

#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>

enum { RING_SIZE = 8, WORKER_STACK_BYTES = 256 << 10 };

struct relay {
    struct relay_job job;
    char *ring;
    bool has_worker;
    pthread_t worker;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    /* Under the lock. The batch that was taken last is still in use. */
    uint64_t filled_count, taken_count;
    bool has_ended, is_abandoned;
};

static void *batch_at(const struct relay *relay, uint64_t number)
{
    return relay->ring + number % RING_SIZE * relay->job.batch_bytes;
}

static void *work(void *context)
{
    struct relay *relay = context;
    pthread_mutex_lock(&relay->lock);
    while (!relay->has_ended && !relay->is_abandoned) {
        if (relay->filled_count - relay->taken_count == RING_SIZE - 1) {
            pthread_cond_wait(&relay->changed, &relay->lock);
            continue;
        }
        void *batch = batch_at(relay, relay->filled_count);
        pthread_mutex_unlock(&relay->lock);
        bool is_filled = relay->job.fill(relay->job.context, batch);
        pthread_mutex_lock(&relay->lock);
        relay->filled_count += is_filled;
        relay->has_ended = !is_filled;
        pthread_cond_signal(&relay->changed);
    }
    pthread_mutex_unlock(&relay->lock);
    return NULL;
}

/* Signals stay with the caller's thread. */
static bool start_worker(struct relay *relay)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pthread_attr_setstacksize(&attributes, WORKER_STACK_BYTES);
    bool is_started = pthread_create(&relay->worker, &attributes, work, relay) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return is_started;
}

struct relay *relay_start(struct relay_job job)
{
    struct relay *relay = malloc(sizeof *relay);
    if (!relay)
        return NULL;
    *relay = (struct relay){.job = job,
                            .ring = malloc((job.is_short ? 1 : RING_SIZE) * job.batch_bytes),
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .changed = PTHREAD_COND_INITIALIZER};
    if (!relay->ring) {
        relay_free(relay);
        return NULL;
    }
    relay->has_worker = !job.is_short && start_worker(relay);
    return relay;
}

const void *relay_next(struct relay *relay)
{
    if (!relay->has_worker)
        return relay->job.fill(relay->job.context, relay->ring) ? relay->ring : NULL;
    const void *batch = NULL;
    pthread_mutex_lock(&relay->lock);
    while (relay->taken_count == relay->filled_count && !relay->has_ended)
        pthread_cond_wait(&relay->changed, &relay->lock);
    if (relay->taken_count < relay->filled_count)
        batch = batch_at(relay, relay->taken_count++);
    /* Waking the worker for each batch costs more than the batch saves. */
    if (relay->filled_count - relay->taken_count <= RING_SIZE / 2)
        pthread_cond_signal(&relay->changed);
    pthread_mutex_unlock(&relay->lock);
    return batch;
}

void relay_free(struct relay *relay)
{
    if (!relay)
        return;
    if (relay->has_worker) {
        pthread_mutex_lock(&relay->lock);
        relay->is_abandoned = true;
        pthread_cond_signal(&relay->changed);
        pthread_mutex_unlock(&relay->lock);
        pthread_join(relay->worker, NULL);
    }
    pthread_cond_destroy(&relay->changed);
    pthread_mutex_destroy(&relay->lock);
    free(relay->ring);
    free(relay);
}
