/* Implements the map as a segment tree over the bounds of the ranges. Each node lists its ranges
 * oldest first, so a look-up is a binary search in each node from a leaf to the root. */
#include "base/timed_range_map.h"

#include "base/attributes.h"
#include "base/binary_search.h"

bool timed_range_map_add(struct timed_range_map *map, struct timed_range timed_range)
{
    timed_range.size = MIN_OF(timed_range.size, UINT64_MAX - timed_range.start);
    return timed_range.size == 0 ||
           (map->ranges.count < UINT32_MAX && ARRAY_PUSH(&map->ranges, timed_range));
}

static int compare_ages(const void *left, const void *right)
{
    const struct timed_range *a = left, *b = right;
    return a->since != b->since ? COMPARE(a->since, b->since) : COMPARE(a->value, b->value);
}

static int compare_bounds(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static bool list_bounds(struct timed_range_map *map)
{
    if (!ARRAY_RESERVE(&map->bounds, 2 * map->ranges.count))
        return false;
    uint64_t *bounds = map->bounds.items;
    for (size_t i = 0; i < map->ranges.count; i++) {
        bounds[2 * i] = map->ranges.items[i].start;
        bounds[2 * i + 1] = bounds[2 * i] + map->ranges.items[i].size;
    }
    array_sort(bounds, 2 * map->ranges.count, sizeof *bounds, compare_bounds);
    for (size_t i = 0; i < 2 * map->ranges.count; i++)
        if (i == 0 || bounds[i] != ARRAY_LAST(&map->bounds))
            bounds[map->bounds.count++] = bounds[i];
    return true;
}

/* The leaf that holds `address`, or 0 if it is below every bound. Node n has the parent n / 2. */
static size_t leaf_of(const struct timed_range_map *map, uint64_t address)
{
    const uint64_t *bounds = map->bounds.items;
    size_t low =
        count_at_or_before(bounds, sizeof *bounds, map->bounds.count, sizeof *bounds, address);
    return low > 0 ? map->bounds.count + low - 1 : 0;
}

static void add_to_node(struct timed_range_map *map, size_t node, uint32_t member)
{
    if (map->members)
        map->members[map->member_ends[node]] = member;
    map->member_ends[node]++;
}

/* Puts each range in the fewest nodes that cover it. While `members` is NULL, this only counts. */
static void insert_ranges(struct timed_range_map *map)
{
    for (uint32_t i = 0; i < map->ranges.count; i++) {
        const struct timed_range *timed_range = &map->ranges.items[i];
        size_t left = leaf_of(map, timed_range->start);
        size_t right = leaf_of(map, timed_range->start + timed_range->size);
        for (; left < right; left /= 2, right /= 2) {
            if (left % 2)
                add_to_node(map, left++, i);
            if (right % 2)
                add_to_node(map, --right, i);
        }
    }
}

bool timed_range_map_seal(struct timed_range_map *map)
{
    if (map->ranges.count == 0)
        return true;
    ARRAY_SORT(&map->ranges, compare_ages);
    if (!list_bounds(map))
        return false;
    size_t node_count = 2 * map->bounds.count, member_count = 0;
    map->member_ends = calloc(node_count + 1, sizeof *map->member_ends);
    if (!map->member_ends)
        return false;
    insert_ranges(map);
    for (size_t node = 0; node < node_count; node++) {
        size_t count = map->member_ends[node];
        map->member_ends[node] = member_count;
        member_count += count;
    }
    map->members = calloc(member_count + 1, sizeof *map->members);
    if (map->members)
        insert_ranges(map);
    return map->members != NULL;
}

/* One more than the node's last member that began by `time`, or 0. */
static uint32_t latest_in(const struct timed_range_map *map, size_t node, uint64_t time)
{
    size_t first = map->member_ends[node - 1], low = first;
    for (size_t high = map->member_ends[node]; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (map->ranges.items[map->members[middle]].since <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low > first ? map->members[low - 1] + 1 : 0;
}

uint32_t timed_range_map_at(const struct timed_range_map *map, uint64_t address, uint64_t time)
{
    uint32_t latest = 0;
    for (size_t node = map->members ? leaf_of(map, address) : 0; node > 0; node /= 2) {
        uint32_t found = latest_in(map, node, time);
        latest = MAX_OF(latest, found);
    }
    return latest ? map->ranges.items[latest - 1].value : 0;
}

uint32_t timed_range_map_first(const struct timed_range_map *map, uint64_t address)
{
    uint32_t first = UINT32_MAX;
    for (size_t node = map->members ? leaf_of(map, address) : 0; node > 0; node /= 2)
        if (map->member_ends[node - 1] < map->member_ends[node])
            first = MIN_OF(first, map->members[map->member_ends[node - 1]]);
    return first < UINT32_MAX ? map->ranges.items[first].value : 0;
}

void timed_range_map_free(struct timed_range_map *map)
{
    free(map->ranges.items);
    free(map->bounds.items);
    free(map->member_ends);
    free(map->members);
    *map = (struct timed_range_map){0};
}
