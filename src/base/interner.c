/* Interns strings in a hash table with linear probing. The copies lie in chunks that are never
 * reallocated, which keeps pointers to them valid. */
#include "base/interner.h"

#include <xxhash.h>

#include "base/attributes.h"

enum { FIRST_SLOT_COUNT = 64, FIRST_CHUNK_BYTES = 1 << 10, LARGEST_CHUNK_BYTES = 1 << 18 };

struct interner_chunk {
    struct interner_chunk *older;
    size_t used, capacity;
    char bytes[];
};

static uint32_t hash_of(struct span bytes)
{
    return (uint32_t)XXH3_64bits(bytes.data, bytes.size);
}

static uint32_t *find_slot(const struct interner *interner, struct span bytes, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        uint32_t *slot = &interner->slots[at & (interner->slot_count - 1)];
        if (*slot == 0 || (interner->entries.items[*slot - 1].hash == hash &&
                           span_same(interner_get(interner, *slot), bytes)))
            return slot;
    }
}

static bool grow_slots(struct interner *interner)
{
    size_t slot_count = interner->slot_count ? interner->slot_count * 2 : FIRST_SLOT_COUNT;
    uint32_t *slots = calloc(slot_count, sizeof *slots);
    if (!slots)
        return false;
    for (size_t i = 0; i < interner->entries.count; i++) {
        size_t at = interner->entries.items[i].hash;
        while (slots[at & (slot_count - 1)] != 0)
            at++;
        slots[at & (slot_count - 1)] = (uint32_t)i + 1;
    }
    free(interner->slots);
    interner->slots = slots;
    interner->slot_count = slot_count;
    return true;
}

static const char *store(struct interner *interner, struct span bytes)
{
    struct interner_chunk *chunk = interner->chunks;
    if (!chunk || chunk->capacity - chunk->used <= bytes.size) {
        size_t usual = chunk ? MIN_OF(chunk->capacity * 2, LARGEST_CHUNK_BYTES) : FIRST_CHUNK_BYTES;
        size_t capacity = MAX_OF(usual, bytes.size + 1);
        chunk = malloc(sizeof *chunk + capacity);
        if (!chunk)
            return NULL;
        *chunk = (struct interner_chunk){.older = interner->chunks, .capacity = capacity};
        interner->chunks = chunk;
    }
    char *copy = chunk->bytes + chunk->used;
    if (bytes.size > 0)
        memcpy(copy, bytes.data, bytes.size);
    copy[bytes.size] = '\0';
    chunk->used += bytes.size + 1;
    return copy;
}

uint32_t interner_add(struct interner *interner, struct span bytes)
{
    if (bytes.size >= UINT32_MAX || interner->entries.count >= INT32_MAX)
        return 0;
    if (interner->entries.count * 2 >= interner->slot_count && !grow_slots(interner))
        return 0;
    uint32_t hash = hash_of(bytes);
    uint32_t *slot = find_slot(interner, bytes, hash);
    if (*slot == 0) {
        struct interned entry = {store(interner, bytes), (uint32_t)bytes.size, hash};
        if (entry.data && ARRAY_PUSH(&interner->entries, entry))
            *slot = (uint32_t)interner->entries.count;
    }
    return *slot;
}

uint32_t interner_find(const struct interner *interner, struct span bytes)
{
    return interner->slot_count ? *find_slot(interner, bytes, hash_of(bytes)) : 0;
}

void interner_free(struct interner *interner)
{
    while (interner->chunks) {
        struct interner_chunk *chunk = interner->chunks;
        interner->chunks = chunk->older;
        free(chunk);
    }
    free(interner->entries.items);
    free(interner->slots);
    *interner = (struct interner){0};
}
