/* Binary search in an ARRAY of structs that begin with a uint64_t address and are sorted by it. */
#ifndef SYMBOLS_NATIVE_BY_ADDRESS_H
#define SYMBOLS_NATIVE_BY_ADDRESS_H

#include <stddef.h>
#include <stdint.h>

/* The last item that starts at or before `address`, or NULL. */
#define LAST_AT_OR_BEFORE(array, address) \
    last_at_or_before((array)->items, (array)->count, sizeof *(array)->items, address)

static inline void *last_at_or_before(void *items, size_t count, size_t item_bytes,
                                      uint64_t address)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (*(const uint64_t *)(void *)((char *)items + middle * item_bytes) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? (char *)items + (low - 1) * item_bytes : NULL;
}

#endif
