/* Passes Chrome's events through an external sort, and reorders each group with equal times before
 * the importer gets it. Successive complete slices of which one encloses the other show whether the
 * file lists callers or callees first. */
#include "formats/chrome/nesting.h"

/* More events than this with one time are put in order batch by batch. */
enum { MAX_TIED_EVENTS = 1 << 16 };
enum { KIND_BITS = 8 };

typedef ARRAY(struct chrome_event) event_list;

void nesting_init(struct nesting *nesting)
{
    *nesting =
        (struct nesting){.sorter = {.record_bytes = sizeof(struct chrome_event)}, .start = NEVER};
}

static uint64_t end_of(const struct chrome_event *event)
{
    return event->time + event->value;
}

static bool encloses(const struct chrome_event *outer, const struct chrome_event *inner)
{
    return outer->tid == inner->tid && outer->pid == inner->pid && outer->value > inner->value &&
           outer->time <= inner->time && end_of(outer) >= end_of(inner);
}

void nesting_add(struct nesting *nesting, enum event_kind kind, struct chrome_event event)
{
    event.order = nesting->count++ << KIND_BITS | kind;
    nesting->start = MIN_OF(nesting->start, event.time);
    nesting->end = MAX_OF(nesting->end, kind == EVENT_COMPLETE ? end_of(&event) : event.time);
    if (kind == EVENT_COMPLETE && event.value > 0) {
        nesting->callee_first_votes +=
            encloses(&event, &nesting->last_complete) - encloses(&nesting->last_complete, &event);
        nesting->last_complete = event;
    }
    external_sort_add(&nesting->sorter, &event);
}

static int compare_threads(const struct chrome_event *a, const struct chrome_event *b)
{
    return a->pid != b->pid ? COMPARE(a->pid, b->pid) : COMPARE(a->tid, b->tid);
}

static int by_thread_and_order(const void *left, const void *right)
{
    const struct chrome_event *a = left, *b = right;
    return compare_threads(a, b) ? compare_threads(a, b) : COMPARE(a->order, b->order);
}

static int by_thread_and_length(const void *left, const void *right)
{
    const struct chrome_event *a = left, *b = right;
    return compare_threads(a, b) || a->value == b->value ? by_thread_and_order(a, b)
                                                         : COMPARE(b->value, a->value);
}

/* Lets the complete slices of each thread change places, and leaves other events where they are.
 * While they are sorted, `time` holds each one's place among the tied events. */
static bool put_callers_first(event_list *tied, bool has_callees_first)
{
    event_list places = {0}, slices = {0};
    uint64_t time = tied->items[0].time;
    bool ok = true;
    for (size_t i = 0; ok && i < tied->count; i++) {
        struct chrome_event event = tied->items[i];
        if ((uint8_t)event.order != EVENT_COMPLETE || (event.value == 0 && !has_callees_first))
            continue;
        event.time = i;
        ok = ARRAY_PUSH(&places, event);
        event.order = has_callees_first ? ~event.order : event.order;
        ok = ok && ARRAY_PUSH(&slices, event);
    }
    ARRAY_SORT(&places, by_thread_and_order);
    ARRAY_SORT(&slices, by_thread_and_length);
    for (size_t i = 0; i < slices.count; i++) {
        slices.items[i].time = time;
        slices.items[i].order = places.items[i].order;
        tied->items[places.items[i].time] = slices.items[i];
    }
    ARRAY_FREE(&places);
    ARRAY_FREE(&slices);
    return ok;
}

static void hand_over(const struct chrome_event *event, struct importer *importer, uint64_t origin)
{
    uint64_t time = MIN_OF(event->time - origin, LATEST_TIME);
    if (event->cpu_ns != NO_CPU_TIME)
        importer_add(importer, EVENT_CPU_TIME, FROM_PROGRAM,
                     (struct event){.time = time, .value = event->cpu_ns});
    importer_add(importer, (uint8_t)event->order, FROM_PROGRAM,
                 (struct event){.time = time,
                                .value = event->value,
                                .tid = event->tid,
                                .pid = event->pid,
                                .name = event->name,
                                .category = event->category});
}

void nesting_finish(struct nesting *nesting, struct importer *importer, uint64_t origin)
{
    struct profile *profile = importer->profile;
    event_list tied = {0};
    struct chrome_event next;
    bool has_next = external_sort_next(&nesting->sorter, &next);
    while (has_next && profile_check(profile, ARRAY_PUSH(&tied, next))) {
        has_next = external_sort_next(&nesting->sorter, &next);
        if (has_next && next.time == tied.items[0].time && tied.count < MAX_TIED_EVENTS)
            continue;
        if (tied.count > 1)
            profile_check(profile, put_callers_first(&tied, nesting->callee_first_votes > 0));
        for (size_t i = 0; i < tied.count; i++)
            hand_over(&tied.items[i], importer, origin);
        tied.count = 0;
    }
    ARRAY_FREE(&tied);
    external_sort_close(&nesting->sorter, &profile->failure);
}
