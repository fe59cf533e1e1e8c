/* What occupied each address at each time, where a later range replaces the part of any earlier
 * one that it overlaps. It starts as {0}. Add the ranges in any order, seal it, then ask. */
#ifndef BASE_HISTORY_H
#define BASE_HISTORY_H

#include <stdint.h>

#include "base/array.h"

struct tenancy {
    uint64_t start, size, since;
    uint32_t value; /* not 0; of two that begin at one time, the greater counts as later */
};

/* A segment tree, whose leaves are the gaps between neighbouring bounds. */
struct history {
    ARRAY(struct tenancy) tenancies; /* once sealed, the oldest first */
    ARRAY(uint64_t) bounds;
    size_t *member_ends; /* by node */
    uint32_t *members;   /* for each node, the tenancies that span it, in order */
};

/* These two are false when memory runs out. */
bool history_add(struct history *history, struct tenancy tenancy);
bool history_seal(struct history *history);

/* The value that held `address` at `time`, or 0. */
uint32_t history_at(const struct history *history, uint64_t address, uint64_t time);
/* The first value that ever held `address`, or 0. */
uint32_t history_first(const struct history *history, uint64_t address);

void history_free(struct history *history);

#endif
