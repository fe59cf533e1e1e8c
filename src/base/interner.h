/* Gives each distinct byte string a number: 1, 2, 3 in order of arrival. It starts as {0}.
 * The copies are terminated, and stay where they are until the interner is freed. */
#ifndef BASE_INTERNER_H
#define BASE_INTERNER_H

#include "base/array.h"
#include "base/span.h"

struct interned {
    const char *data;
    uint32_t size, hash;
};

struct interner {
    ARRAY(struct interned) entries; /* number n is at n - 1 */
    uint32_t *slots;
    size_t slot_count;
    struct interner_chunk *chunks;
};

/* 0 when memory runs out. */
uint32_t interner_add(struct interner *interner, struct span bytes);
/* 0 if absent. */
uint32_t interner_find(const struct interner *interner, struct span bytes);
void interner_free(struct interner *interner);

/* Number 0 gives the empty string. */
static inline struct span interner_get(const struct interner *interner, uint32_t number)
{
    if (number == 0)
        return (struct span){"", 0};
    const struct interned *entry = &interner->entries.items[number - 1];
    return (struct span){entry->data, entry->size};
}

/* An array of integers, as a key. */
#define INTERNER_KEY(array) ((struct span){(const char *)(array), sizeof(array)})

#endif
