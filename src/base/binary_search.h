/* Binary search in an ARRAY of structs that are sorted by an address, a time or the like. */
#ifndef BASE_BINARY_SEARCH_H
#define BASE_BINARY_SEARCH_H

#include <stddef.h>
#include <stdint.h>

/* How many items have `member`, a uint32_t or a uint64_t, at or before `address`. */
#define COUNT_AT_OR_BEFORE(array, member, address) \
    ((array)->count == 0 \
         ? 0 \
         : count_at_or_before(&(array)->items->member, sizeof(array)->items->member, \
                              (array)->count, sizeof *(array)->items, address))

/* The last item whose first member, a uint64_t, is at or before `address`, or NULL. */
#define LAST_AT_OR_BEFORE(array, address) \
    last_at_or_before((array)->items, (array)->count, sizeof *(array)->items, address)

static inline size_t count_at_or_before(const void *first_key, size_t key_bytes, size_t count,
                                        size_t item_bytes, uint64_t address)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const void *key = (const char *)first_key + middle * item_bytes;
        if ((key_bytes == sizeof(uint32_t) ? *(const uint32_t *)key : *(const uint64_t *)key) <=
            address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static inline void *last_at_or_before(void *items, size_t count, size_t item_bytes,
                                      uint64_t address)
{
    count = count_at_or_before(items, sizeof(uint64_t), count, item_bytes, address);
    return count > 0 ? (char *)items + (count - 1) * item_bytes : NULL;
}

#endif
