/* A hash table from 64-bit keys to non-zero 32-bit values. It starts as {0}. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct map_slot {
    uint32_t key_low, key_high; /* in halves, so that a slot takes 12 bytes and not 16 */
    uint32_t value;
};

struct map {
    struct map_slot *slots;
    size_t count, capacity;
};

static inline uint64_t map_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

static inline size_t map_hash(uint64_t key)
{
    key = (key ^ key >> 29) * UINT64_C(0x9E3779B97F4A7C15);
    return (size_t)(key ^ key >> 32);
}

/* The slot that holds `key`, or the empty one where it belongs. */
static inline struct map_slot *map_find_slot(const struct map *map, uint64_t key)
{
    for (size_t at = map_hash(key);; at++) {
        struct map_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (slot->value == 0 || map_pair(slot->key_high, slot->key_low) == key)
            return slot;
    }
}

/* 0 if the key is absent. */
static inline uint32_t map_get(const struct map *map, uint64_t key)
{
    return map->capacity ? map_find_slot(map, key)->value : 0;
}

/* Adds or replaces. `value` is not 0. False when memory runs out. */
bool map_put(struct map *map, uint64_t key, uint32_t value);
void map_remove(struct map *map, uint64_t key);
void map_free(struct map *map);

#endif
