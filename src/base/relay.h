/* Makes batches of work on a second thread, a few ahead of their use. What comes out does not
 * depend on the thread, and if none can be started the caller does the work. */
#ifndef BASE_RELAY_H
#define BASE_RELAY_H

#include <stdbool.h>
#include <stddef.h>

struct relay_job {
    /* Overwrites a batch, or gives false at the end. What it touches is its own until then, or
     * until the relay is freed. */
    bool (*fill)(void *context, void *batch);
    void *context;
    size_t batch_bytes;
    bool is_short; /* and so not worth a thread */
};

struct relay;

/* NULL when memory runs out. */
struct relay *relay_start(struct relay_job job);

/* The next batch, valid until the next call, or NULL at the end. */
const void *relay_next(struct relay *relay);

void relay_free(struct relay *relay);

#endif
