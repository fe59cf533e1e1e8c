/* Splits a thread's time among its slices and states. Nested slices are first flattened into the
 * parts in which each is innermost, and the thread's states are then cut at the edges of those
 * parts. */
#include "android/thread_time.h"

static int compare_callers_first(const void *left, const void *right)
{
    const struct interval *a = left, *b = right;
    return a->thread != b->thread ? COMPARE(a->thread, b->thread)
           : a->start != b->start ? COMPARE(a->start, b->start)
                                  : COMPARE(a->depth, b->depth);
}

/* Gives the time from `*now` to `until` to the open slices, and pops those that end by then. */
static bool advance(interval_list *open, interval_list *parts, uint64_t *now, uint64_t until)
{
    for (; open->count > 0; open->count--) {
        struct interval part = interval_within(ARRAY_LAST(open), *now, until);
        if (interval_length(&part) > 0 && !ARRAY_PUSH(parts, part))
            return false;
        *now = MAX_OF(*now, part.end);
        if (ARRAY_LAST(open).end > until)
            break;
    }
    return true;
}

void keep_innermost_parts(interval_list *slices, struct profile *profile)
{
    interval_list open = {0}, parts = {0};
    uint64_t now = 0;
    bool ok = true;
    ARRAY_SORT(slices, compare_callers_first);
    for (size_t i = 0; ok && i < slices->count; i++) {
        const struct interval *slice = &slices->items[i];
        bool is_same_thread = i > 0 && slice[-1].thread == slice->thread;
        ok = advance(&open, &parts, &now, is_same_thread ? slice->start : UINT64_MAX) &&
             ARRAY_PUSH(&open, *slice);
        now = slice->start;
    }
    profile_check(profile, ok && advance(&open, &parts, &now, UINT64_MAX));
    ARRAY_FREE(&open);
    ARRAY_FREE(slices);
    *slices = parts;
}

struct interval take_piece(struct interval *rest, const interval_list *parts)
{
    struct interval piece = *rest;
    size_t next = parts->items ? interval_list_seek(parts, rest->thread, rest->start + 1) : 0;
    piece.name = 0;
    if (parts->count > 0 && next > 0 && parts->items[next - 1].thread == rest->thread &&
        parts->items[next - 1].end > rest->start) {
        piece.name = parts->items[next - 1].name;
        piece.end = MIN_OF(piece.end, parts->items[next - 1].end);
    } else if (parts->items && next < parts->count && parts->items[next].thread == rest->thread) {
        piece.end = MIN_OF(piece.end, parts->items[next].start);
    }
    rest->start = piece.end;
    return piece;
}

/* Appends the intervals that touch any of the spans. */
static void read_during(interval_list *list, struct profile *profile, enum interval_kind kind,
                        const struct thread_time *spans, size_t count)
{
    struct interval_reader reader;
    struct interval interval;
    intervals_open(&reader, &profile->intervals, kind);
    while (!profile_failed(profile) && intervals_next(&reader, &interval)) {
        bool touches = false;
        for (size_t i = 0; !touches && i < count; i++)
            touches = spans[i].thread == interval.thread && spans[i].start < interval.end &&
                      interval.start < spans[i].end;
        if (touches)
            profile_check(profile, ARRAY_PUSH(list, interval));
    }
    intervals_close(&reader, &profile->failure);
}

/* NULL when memory runs out. `places` has 1 + the index for each name. */
static struct slice_time *time_of(struct thread_time *span, struct map *places, string_id name)
{
    if (map_get(places, name) == 0 &&
        !(ARRAY_PUSH(&span->slices, (struct slice_time){.name = name}) &&
          map_put(places, name, (uint32_t)span->slices.count)))
        return NULL;
    return &span->slices.items[map_get(places, name) - 1];
}

/* `rest` is a state, or the whole span with the state STATE_UNKNOWN. */
static bool split_among_slices(struct thread_time *span, struct map *places, struct interval rest,
                               const interval_list *parts)
{
    while (interval_length(&rest) > 0) {
        struct interval piece = take_piece(&rest, parts);
        struct slice_time *time = time_of(span, places, piece.name);
        if (!time)
            return false;
        if (piece.state == STATE_UNKNOWN)
            time->wall_ns += interval_length(&piece);
        else
            time->state_ns[piece.state] += interval_length(&piece);
        if (piece.state >= STATE_SLEEPING && piece.state <= STATE_IO &&
            interval_length(&piece) > interval_length(&time->longest_wait))
            time->longest_wait = piece;
    }
    return true;
}

static int compare_lengths(const void *left, const void *right)
{
    const struct slice_time *a = left, *b = right;
    return a->wall_ns != b->wall_ns ? COMPARE(b->wall_ns, a->wall_ns) : COMPARE(a->name, b->name);
}

static bool find_time(struct thread_time *span, const interval_list *parts,
                      const interval_list *states)
{
    struct map places = {0};
    const struct interval whole = {
        .thread = span->thread, .start = span->start, .end = span->end, .state = STATE_UNKNOWN};
    bool ok = split_among_slices(span, &places, whole, parts);
    for (size_t i = 0; ok && i < states->count; i++)
        if (states->items[i].thread == span->thread)
            ok = split_among_slices(
                span, &places, interval_within(states->items[i], span->start, span->end), parts);
    ARRAY_SORT(&span->slices, compare_lengths);
    map_free(&places);
    return ok;
}

/* As in the chains of waits, a sleep that no thread is seen to end is for the binder server or the
 * lock's owner that was asked last. */
static thread_id find_waker(const struct profile *profile, const struct interval *wait,
                            const interval_list *requests)
{
    if (activity_of(profile, wait) == ACTIVITY_WAITING_FOR_THREAD)
        return wait->link;
    const struct interval *latest = NULL;
    for (size_t i = 0; wait->state == STATE_SLEEPING && i < requests->count; i++) {
        const struct interval *request = &requests->items[i];
        if (request->thread == wait->thread && request->start <= wait->start &&
            wait->start < request->end && (!latest || request->start > latest->start))
            latest = request;
    }
    return latest ? latest->link : 0;
}

static void find_wakers(struct thread_time *spans, size_t count, struct profile *profile)
{
    interval_list requests = {0};
    read_during(&requests, profile, INTERVAL_BINDER_CALL, spans, count);
    read_during(&requests, profile, INTERVAL_LOCK_WAIT, spans, count);
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < spans[i].slices.count; k++) {
            struct slice_time *time = &spans[i].slices.items[k];
            time->waker = find_waker(profile, &time->longest_wait, &requests);
        }
    }
    ARRAY_FREE(&requests);
}

void thread_times_find(struct thread_time *spans, size_t count, struct profile *profile)
{
    interval_list parts = {0}, states = {0};
    read_during(&parts, profile, INTERVAL_SLICE, spans, count);
    read_during(&states, profile, INTERVAL_STATE, spans, count);
    keep_innermost_parts(&parts, profile);
    for (size_t i = 0; i < count && !profile_failed(profile); i++)
        profile_check(profile, find_time(&spans[i], &parts, &states));
    find_wakers(spans, count, profile);
    ARRAY_FREE(&parts);
    ARRAY_FREE(&states);
}
