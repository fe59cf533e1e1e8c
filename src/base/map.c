/* Inserts into, removes from and grows the hash table, which uses linear probing. A value of 0
 * marks an empty slot, and removal shifts entries back, so there are no tombstones. */
#include "base/map.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 16, SMALL_CAPACITY = 1024 };

/* A small map stays sparse. Its cost is not memory, but a mispredicted jump for each collision. */
static bool is_full(const struct map *map)
{
    return map->capacity < SMALL_CAPACITY ? map->count * 16 >= map->capacity
                                          : map->count * 3 >= map->capacity * 2;
}

static bool grow(struct map *map)
{
    struct map grown = {.count = map->count,
                        .capacity = map->capacity ? map->capacity * 2 : FIRST_CAPACITY};
    grown.slots = calloc(grown.capacity, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++) {
        struct map_slot slot = map->slots[i];
        if (slot.value != 0)
            *map_find_slot(&grown, map_pair(slot.key_high, slot.key_low)) = slot;
    }
    free(map->slots);
    *map = grown;
    return true;
}

bool map_put(struct map *map, uint64_t key, uint32_t value)
{
    if (is_full(map) && !grow(map))
        return false;
    struct map_slot *slot = map_find_slot(map, key);
    map->count += slot->value == 0;
    *slot = (struct map_slot){(uint32_t)key, (uint32_t)(key >> 32), value};
    return true;
}

/* Later entries move back into the hole, unless that would put one before its home slot. */
void map_remove(struct map *map, uint64_t key)
{
    if (map_get(map, key) == 0)
        return;
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(map_find_slot(map, key) - map->slots);
    for (size_t at = (hole + 1) & mask; map->slots[at].value != 0; at = (at + 1) & mask) {
        size_t home = map_hash(map_pair(map->slots[at].key_high, map->slots[at].key_low));
        if (((at - home) & mask) >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole].value = 0;
    map->count--;
}

void map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}
