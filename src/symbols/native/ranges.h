/* Address ranges that may lie inside each other, each with a number. They start as {0}. */
#ifndef SYMBOLS_NATIVE_RANGES_H
#define SYMBOLS_NATIVE_RANGES_H

#include <stdint.h>

#include "base/array.h"

struct range {
    uint64_t start, end;
    uint32_t number;
    uint32_t outer; /* the nearest range before it that ends later: its position plus one, or 0 */
};

typedef ARRAY(struct range) range_list;

/* `number` is not 0. False when memory runs out. */
bool ranges_add(range_list *ranges, uint64_t start, uint64_t end, uint32_t number);
/* Which number a search returns when several ranges are equal. */
enum range_tie { TIE_LOWEST, TIE_HIGHEST };

/* Call this after the last addition and before the first search. */
void ranges_seal(range_list *ranges, enum range_tie tie);
/* The number of the innermost range that holds `address`, or 0. */
uint32_t ranges_find(const range_list *ranges, uint64_t address);

#endif
