/* What occupied each address at each time, where a later range replaces the part of any earlier one
 * that it overlaps. It starts as {0}. Add the ranges in any order, seal it, then look up
 * addresses. */
#ifndef BASE_TIMED_RANGE_MAP_H
#define BASE_TIMED_RANGE_MAP_H

#include <stdint.h>

#include "base/array.h"

struct timed_range {
    uint64_t start, size, since;
    uint32_t value; /* not 0; of two ranges with one `since`, the greater value is the later */
};

/* A segment tree, whose leaves are the gaps between neighbouring bounds. */
struct timed_range_map {
    ARRAY(struct timed_range) ranges; /* once sealed, the oldest first */
    ARRAY(uint64_t) bounds;
    size_t *member_ends; /* by node */
    uint32_t *members;   /* for each node, the ranges that span it, oldest first */
};

/* Adding and sealing return false when memory runs out. */
bool timed_range_map_add(struct timed_range_map *map, struct timed_range timed_range);
bool timed_range_map_seal(struct timed_range_map *map);

/* The value that held `address` at `time`, or 0. */
uint32_t timed_range_map_at(const struct timed_range_map *map, uint64_t address, uint64_t time);
/* The first value that ever held `address`, or 0. */
uint32_t timed_range_map_first(const struct timed_range_map *map, uint64_t address);

void timed_range_map_free(struct timed_range_map *map);

#endif
