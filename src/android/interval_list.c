/* Reads the intervals of one kind into an array, sorts them by thread and time, and finds a
 * thread's intervals by binary search. */
#include "android/interval_list.h"

void interval_list_read(interval_list *list, struct profile *profile, enum interval_kind kind)
{
    struct interval_reader reader;
    struct interval interval;
    intervals_open(&reader, &profile->intervals, kind);
    while (!profile_failed(profile) && intervals_next(&reader, &interval))
        profile_check(profile, ARRAY_PUSH(list, interval));
    intervals_close(&reader, &profile->failure);
}

static int compare_intervals(const void *left, const void *right)
{
    const struct interval *a = left, *b = right;
    return a->thread != b->thread   ? COMPARE(a->thread, b->thread)
           : a->start != b->start   ? COMPARE(a->start, b->start)
           : a->end != b->end       ? COMPARE(a->end, b->end)
           : a->number != b->number ? COMPARE(a->number, b->number)
           : a->name != b->name     ? COMPARE(a->name, b->name)
                                    : COMPARE(a->code, b->code);
}

void interval_list_sort(interval_list *list)
{
    ARRAY_SORT(list, compare_intervals);
}

size_t interval_list_seek(const interval_list *list, thread_id thread, uint64_t time)
{
    size_t low = 0;
    for (size_t high = list->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct interval *at = &list->items[middle];
        if (at->thread < thread || (at->thread == thread && at->start < time))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct interval *interval_list_first(const interval_list *list, thread_id thread,
                                           uint64_t time)
{
    size_t at = interval_list_seek(list, thread, time);
    return at < list->count && list->items[at].thread == thread ? &list->items[at] : NULL;
}

interval_list interval_list_between(const interval_list *list, thread_id thread, uint64_t start,
                                    uint64_t end)
{
    size_t first = interval_list_seek(list, thread, start);
    size_t last = interval_list_seek(list, thread, end);
    return first < last ? (interval_list){list->items + first, last - first, 0}
                        : (interval_list){0};
}
