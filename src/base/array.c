/* Implements the untyped functions behind the ARRAY macros. Capacity grows by half each time, and a
 * failed allocation leaves the array as it was. */
#include "base/array.h"

#include <stdint.h>
#include <string.h>

#include "base/attributes.h"

enum { FIRST_CAPACITY = 8 };

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t item_bytes)
{
    size_t larger = MAX_OF(*capacity + *capacity / 2, (size_t)FIRST_CAPACITY);
    larger = MAX_OF(larger, wanted);
    void *grown = larger <= PTRDIFF_MAX / item_bytes ? realloc(items, larger * item_bytes) : NULL;
    if (!grown)
        return items;
    *capacity = larger;
    return grown;
}

bool array_fill(void *items, size_t *count, size_t wanted, size_t item_bytes)
{
    if (wanted > *count) {
        memset((char *)items + *count * item_bytes, 0, (wanted - *count) * item_bytes);
        *count = wanted;
    }
    return true;
}

void array_sort(void *items, size_t count, size_t item_bytes,
                int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, item_bytes, compare);
}
