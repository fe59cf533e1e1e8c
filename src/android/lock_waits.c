/* Parses the names of ART's monitor contention slices, and finds the thread that owns each lock. A
 * tid is taken for the owner only if its thread is in the same process and has the owner's name,
 * since the number in the slice is not always a tid. */
#include "android/lock_waits.h"

#include "import/slice_names.h"

/* Takes "a.B.f" out of "void a.B.f(int, long)(B.java:4)". */
static struct span method_name(struct span method)
{
    size_t arguments = span_find(method, "(");
    if (arguments == SPAN_ABSENT)
        return (struct span){0};
    method = span_first(method, arguments);
    size_t space = span_find_last(method, ' ');
    return span_after(method, space == SPAN_ABSENT ? 0 : space + 1);
}

/* The length of the owner's name, which " (N)" follows. The name itself may hold brackets. */
static size_t find_owner_number(struct span text, uint64_t *number)
{
    for (size_t at = 0; at < text.size; at++) {
        struct span rest = span_after(text, at);
        if (span_take_prefix(&rest, " (") && span_to_decimal(span_take_field(&rest, ')'), number) &&
            (rest.size == 0 || span_starts_with(rest, " at ")))
            return at;
    }
    *number = 0;
    return text.size;
}

struct contention contention_parse(struct span slice_name)
{
    static const char blocking_from[] = " blocking from ";
    struct contention parts = {0};
    size_t blocked = span_find(slice_name, blocking_from);
    if (blocked != SPAN_ABSENT)
        parts.blocked_method = method_name(span_after(slice_name, blocked + strlen(blocking_from)));
    struct span owner = span_first(slice_name, MIN_OF(blocked, span_find(slice_name, " waiters=")));
    if (span_take_prefix(&owner, "monitor contention at "))
        parts.owner_method = method_name(owner);
    if (!span_take_prefix(&owner, MONITOR_CONTENTION))
        return parts;
    parts.owner = span_first(owner, find_owner_number(owner, &parts.owner_number));
    struct span rest = span_after(owner, parts.owner.size);
    span_take_field(&rest, ')');
    parts.owner_method = method_name(rest);
    return parts;
}

struct lock_finder {
    struct profile *profile;
    struct map threads; /* by recording and tid */
    /* By thread: its latest slice of MONITOR_LOCK_CONTENTION. A callee comes before its caller. */
    struct lock_callee {
        uint64_t start;
        int64_t owner_tid;
    } * callees;
};

/* The kernel keeps only one end of a long name, and Java calls every main thread "main". */
static bool is_named(const struct thread *thread, struct span java_name)
{
    if (span_is(java_name, "main"))
        return thread->tid == thread->pid;
    return *thread->name &&
           (span_starts_with(java_name, thread->name) || span_ends_with(java_name, thread->name));
}

/* The thread with that tid, if it can be the owner. A lock can change hands during the wait, so
 * even a true tid may be another thread's. */
static thread_id find_owner(const struct lock_finder *finder, const struct thread *blocked,
                            uint64_t tid, struct span name)
{
    thread_id id = tid <= INT32_MAX
                       ? map_get(&finder->threads, map_pair(blocked->recording, (uint32_t)tid))
                       : 0;
    const struct thread *owner = thread_at(finder->profile, id);
    return id != 0 && owner->pid == blocked->pid && is_named(owner, name) ? id : 0;
}

static void add_wait(struct lock_finder *finder, const struct interval *slice)
{
    struct profile *profile = finder->profile;
    string_id whole_name = slice->detail ? slice->detail : slice->name;
    struct contention parts = contention_parse(span_of(string_at(profile, whole_name)));
    const struct thread *blocked = thread_at(profile, slice->thread);
    struct lock_callee callee = finder->callees[slice->thread];
    thread_id owner = find_owner(finder, blocked, parts.owner_number, parts.owner);
    if (owner == 0 && callee.start >= slice->start)
        owner = find_owner(finder, blocked, (uint64_t)callee.owner_tid, parts.owner);
    const struct interval wait = {
        .kind = INTERVAL_LOCK_WAIT,
        .flags = slice->flags,
        .start = slice->start,
        .end = slice->end,
        .thread = slice->thread,
        .link = owner,
        .name = parts.blocked_method.size ? profile_string_id(profile, parts.blocked_method) : 0,
        .detail = whole_name};
    profile_add_interval(profile, &wait);
}

void derive_lock_waits(struct profile *profile)
{
    struct lock_finder finder = {profile,
                                 .callees = calloc(profile->threads.count, sizeof *finder.callees)};
    if (!profile_check(profile, finder.callees != NULL))
        return;
    for (thread_id id = 1; id < profile->threads.count; id++) {
        const struct thread *thread = thread_at(profile, id);
        profile_check(profile, map_put(&finder.threads,
                                       map_pair(thread->recording, (uint32_t)thread->tid), id));
    }
    struct interval_reader reader;
    struct interval slice;
    intervals_open(&reader, &profile->intervals, INTERVAL_SLICE);
    while (!profile_failed(profile) && intervals_next(&reader, &slice)) {
        struct span name = span_of(string_at(profile, slice.detail ? slice.detail : slice.name));
        if (span_starts_with(name, MONITOR_LOCK_CONTENTION))
            finder.callees[slice.thread] = (struct lock_callee){slice.start, slice.number};
        else if (span_starts_with(name, MONITOR_CONTENTION))
            add_wait(&finder, &slice);
    }
    intervals_close(&reader, &profile->failure);
    map_free(&finder.threads);
    free(finder.callees);
}
