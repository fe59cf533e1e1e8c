#include "formats/qtrace/batches.h"

#include <pthread.h>
#include <signal.h>

enum { RING_SIZE = 8, WORKER_STACK_BYTES = 256 << 10 };

struct batches {
    struct ordering ordering;
    struct batch ring[RING_SIZE];
    bool has_worker;
    pthread_t worker;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    /* Under the lock. The batch that was taken last is still in use. */
    uint64_t filled_count, taken_count;
    bool has_ended, is_abandoned;
};

static void *work(void *context)
{
    struct batches *batches = context;
    pthread_mutex_lock(&batches->lock);
    while (!batches->has_ended && !batches->is_abandoned) {
        if (batches->filled_count - batches->taken_count == RING_SIZE - 1) {
            pthread_cond_wait(&batches->changed, &batches->lock);
            continue;
        }
        struct batch *batch = &batches->ring[batches->filled_count % RING_SIZE];
        pthread_mutex_unlock(&batches->lock);
        bool is_filled = ordering_next(&batches->ordering, batch);
        pthread_mutex_lock(&batches->lock);
        batches->filled_count += is_filled;
        batches->has_ended = !is_filled;
        pthread_cond_signal(&batches->changed);
    }
    pthread_mutex_unlock(&batches->lock);
    return NULL;
}

/* Signals stay with the caller's thread. */
static bool start_worker(struct batches *batches)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pthread_attr_setstacksize(&attributes, WORKER_STACK_BYTES);
    bool is_started = pthread_create(&batches->worker, &attributes, work, batches) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return is_started;
}

struct batches *batches_start(struct qtrace_file *file, size_t block_count)
{
    struct batches *batches = calloc(1, sizeof *batches);
    if (!batches)
        return NULL;
    batches->ordering.file = file;
    batches->ordering.block_count = block_count;
    batches->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    batches->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    batches->has_worker = start_worker(batches);
    return batches;
}

const struct batch *batches_next(struct batches *batches)
{
    if (!batches->has_worker)
        return ordering_next(&batches->ordering, batches->ring) ? batches->ring : NULL;
    const struct batch *batch = NULL;
    pthread_mutex_lock(&batches->lock);
    while (batches->taken_count == batches->filled_count && !batches->has_ended)
        pthread_cond_wait(&batches->changed, &batches->lock);
    if (batches->taken_count < batches->filled_count)
        batch = &batches->ring[batches->taken_count++ % RING_SIZE];
    /* Waking the worker for each batch costs more than the batch saves. */
    if (batches->filled_count - batches->taken_count <= RING_SIZE / 2)
        pthread_cond_signal(&batches->changed);
    pthread_mutex_unlock(&batches->lock);
    return batch;
}

uint32_t batches_unknown_block(const struct batches *batches)
{
    return batches->ordering.unknown_block;
}

void batches_free(struct batches *batches)
{
    if (!batches)
        return;
    if (batches->has_worker) {
        pthread_mutex_lock(&batches->lock);
        batches->is_abandoned = true;
        pthread_cond_signal(&batches->changed);
        pthread_mutex_unlock(&batches->lock);
        pthread_join(batches->worker, NULL);
    }
    pthread_cond_destroy(&batches->changed);
    pthread_mutex_destroy(&batches->lock);
    ordering_free(&batches->ordering);
    free(batches);
}
