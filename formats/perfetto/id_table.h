/* From the ids that a writer has chosen to numbers of our own. Most writers count upward, so ids
 * that lie close together index an array, and only the others are hashed. It starts as {0}. */
#ifndef FORMATS_PERFETTO_ID_TABLE_H
#define FORMATS_PERFETTO_ID_TABLE_H

#include "base/array.h"
#include "base/attributes.h"
#include "base/map.h"

struct id_table {
    ARRAY(uint32_t) near; /* by id less `base` */
    uint64_t base, count;
    struct map far;
};

/* 0 if the id is absent. */
static inline uint32_t id_table_get(const struct id_table *table, uint64_t id)
{
    uint64_t place = id - table->base;
    uint32_t number = place < table->near.count ? table->near.items[place] : 0;
    return number ? number : map_get(&table->far, id);
}

/* `id` is new, and `number` is not 0. False when memory runs out. */
static inline bool id_table_add(struct id_table *table, uint64_t id, uint32_t number)
{
    /* The frames of a stack are defined from the highest id down. */
    enum { LEAD = 64, MAX_PLACES_PER_ID = 32 };
    if (table->count++ == 0)
        table->base = id - LEAD;
    uint64_t place = id - table->base;
    if (UNLIKELY(place >= table->near.count)) {
        if (place > LEAD + MAX_PLACES_PER_ID * table->count)
            return map_put(&table->far, id, number);
        if (!ARRAY_EXTEND(&table->near, (size_t)(place + place / 2 + 1)))
            return false;
    }
    table->near.items[place] = number;
    return true;
}

static inline void id_table_clear(struct id_table *table)
{
    table->near.count = table->count = 0;
    map_free(&table->far);
}

static inline void id_table_free(struct id_table *table)
{
    id_table_clear(table);
    ARRAY_FREE(&table->near);
}

#endif
