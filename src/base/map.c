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

void map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}
