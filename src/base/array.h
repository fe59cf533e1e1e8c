/* Growing arrays of any type. They start as {0}. The macros evaluate `array` more than once. */
#ifndef BASE_ARRAY_H
#define BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define ARRAY(type) \
    struct { \
        type *items; \
        size_t count, capacity; \
    }

/* The macros that add items give false, and leave the array as it was, when memory runs out. */
#define ARRAY_RESERVE(array, wanted) \
    (((array)->items && (wanted) <= (array)->capacity) || \
     ((array)->items = \
          array_grow((array)->items, &(array)->capacity, (wanted), sizeof *(array)->items), \
      (array)->items && (wanted) <= (array)->capacity))

#define ARRAY_PUSH(array, ...) \
    (ARRAY_RESERVE(array, (array)->count + 1) && \
     ((array)->items[(array)->count] = (__VA_ARGS__), (array)->count++, true))

/* Lengthens the array to `wanted` items, if it has fewer. New items are zero. */
#define ARRAY_EXTEND(array, wanted) \
    (ARRAY_RESERVE(array, wanted) && \
     array_fill((array)->items, &(array)->count, (wanted), sizeof *(array)->items))

#define ARRAY_INSERT(array, at, item) \
    (ARRAY_RESERVE(array, (array)->count + 1) && \
     (memmove((array)->items + (at) + 1, (array)->items + (at), \
              ((array)->count - (at)) * sizeof *(array)->items), \
      (array)->items[at] = (item), (array)->count++, true))

#define ARRAY_REMOVE(array, at, removed) \
    ((array)->count -= (removed), \
     memmove((array)->items + (at), (array)->items + (at) + (removed), \
             ((array)->count - (at)) * sizeof *(array)->items))

#define ARRAY_LAST(array) ((array)->items[(array)->count - 1])

#define ARRAY_SORT(array, compare) \
    array_sort((array)->items, (array)->count, sizeof *(array)->items, compare)

#define ARRAY_FREE(array) \
    (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

/* Borrowed strings, such as the values of an option that repeats. */
typedef ARRAY(const char *) string_list;

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t item_bytes);
bool array_fill(void *items, size_t *count, size_t wanted, size_t item_bytes);
void array_sort(void *items, size_t count, size_t item_bytes,
                int (*compare)(const void *, const void *));

#endif
