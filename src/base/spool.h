/* Bytes that are appended once and read back in order. They stay in memory while they are few,
 * and go to a temporary file after that. It starts as {0}. */
#ifndef BASE_SPOOL_H
#define BASE_SPOOL_H

#include "base/array.h"
#include "base/input.h"

struct spool {
    ARRAY(uint8_t) tail; /* what follows the bytes in the file */
    uint64_t file_bytes;
    int descriptor; /* open if file_bytes > 0 */
};

uint8_t *spool_make_room(struct spool *spool, size_t size, struct error *error);

/* Room for `size` more bytes, or NULL. Tell spool_commit() where the bytes written there end. */
static inline uint8_t *spool_reserve(struct spool *spool, size_t size, struct error *error)
{
    if (UNLIKELY(spool->tail.capacity - spool->tail.count <= size))
        return spool_make_room(spool, size, error);
    return spool->tail.items + spool->tail.count;
}

static inline void spool_commit(struct spool *spool, const uint8_t *end)
{
    spool->tail.count = (size_t)(end - spool->tail.items);
}

static inline uint64_t spool_size(const struct spool *spool)
{
    return spool->file_bytes + spool->tail.count;
}

bool spool_append(struct spool *spool, const void *bytes, size_t size, struct error *error);

/* spool_copy() reads, and spool_overwrite() replaces, bytes that a single call of spool_append() or
 * spool_reserve() has added. */
bool spool_copy(const struct spool *spool, uint64_t offset, void *bytes, size_t size,
                struct error *error);
bool spool_overwrite(struct spool *spool, uint64_t offset, const void *bytes, size_t size,
                     struct error *error);

/* Opens an input on the bytes from `offset` on. Any number may be open, but the spool must not
 * change meanwhile. Check input->failure after reading, and close the input. */
void spool_read(const struct spool *spool, uint64_t offset, struct input *input);

void spool_free(struct spool *spool);

#endif
