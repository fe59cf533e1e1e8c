/* Finds the innermost of nested address ranges. The ranges are sorted by start, and each links to
 * an earlier range that ends later, so a lookup is a binary search and then a short walk
 * outward. */
#include "symbols/native/ranges.h"

#include "base/attributes.h"
#include "base/binary_search.h"

bool ranges_add(range_list *ranges, uint64_t start, uint64_t end, uint32_t number)
{
    struct range *last = ranges->count > 0 ? &ARRAY_LAST(ranges) : NULL;
    if (start >= end)
        return true;
    if (last && last->number == number && last->end == start) {
        last->end = end;
        return true;
    }
    return ARRAY_PUSH(ranges, (struct range){.start = start, .end = end, .number = number});
}

static int compare_ranges(const void *a, const void *b)
{
    const struct range *first = a;
    const struct range *second = b;
    if (first->start != second->start)
        return COMPARE(first->start, second->start);
    if (first->end != second->end)
        return COMPARE(second->end, first->end);
    return COMPARE(first->number, second->number);
}

void ranges_seal(range_list *ranges, enum range_tie tie)
{
    ARRAY_SORT(ranges, compare_ranges);
    for (uint32_t i = 1; i < ranges->count; i++) {
        struct range *range = &ranges->items[i];
        if (tie == TIE_LOWEST && range->start == range[-1].start && range->end == range[-1].end)
            range->number = range[-1].number;
        range->outer = i;
        while (range->outer && ranges->items[range->outer - 1].end <= range->end)
            range->outer = ranges->items[range->outer - 1].outer;
    }
}

uint32_t ranges_find(const range_list *ranges, uint64_t address)
{
    const struct range *range = LAST_AT_OR_BEFORE(ranges, address);
    while (range && range->end <= address)
        range = range->outer ? &ranges->items[range->outer - 1] : NULL;
    return range ? range->number : 0;
}
