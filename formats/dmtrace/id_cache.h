/* A map for the two look-ups that every record needs. In a plain map they often take a second
 * probe, which no processor can predict; a cache in front of it nearly always hits at once. */
#ifndef FORMATS_DMTRACE_ID_CACHE_H
#define FORMATS_DMTRACE_ID_CACHE_H

#include "base/attributes.h"
#include "base/map.h"

enum { ID_CACHE_BITS = 12 };

/* It starts as {0}. Free its map. */
struct id_cache {
    struct map map;
    struct cached_id {
        uint64_t id;
        uint32_t value;
    } cache[1 << ID_CACHE_BITS];
};

static inline struct cached_id *id_cache_place(struct id_cache *table, uint64_t id)
{
    return &table->cache[id * UINT64_C(0x9E3779B97F4A7C15) >> (64 - ID_CACHE_BITS)];
}

/* 0 if absent. */
static inline uint32_t id_cache_get(struct id_cache *table, uint64_t id)
{
    struct cached_id *cached = id_cache_place(table, id);
    if (UNLIKELY(cached->id != id))
        *cached = (struct cached_id){id, map_get(&table->map, id)};
    return cached->value;
}

static inline bool id_cache_put(struct id_cache *table, uint64_t id, uint32_t value)
{
    *id_cache_place(table, id) = (struct cached_id){id, value};
    return map_put(&table->map, id, value);
}

#endif
