/* Resolves each track to its thread or process through its parents, and assigns stacks to async
 * slices. An idle async stack waits on a free list for its owner and track name. */
#include "import/track_tracker.h"

/* How many parents a track is followed through, since a damaged trace can have a loop. */
enum { MAX_TRACK_DEPTH = 16 };

uint32_t track_tracker_number(struct track_tracker *tracker, uint64_t uuid)
{
    uint32_t number = map_get(&tracker->numbers, uuid);
    if (number != 0)
        return number;
    number = (uint32_t)tracker->tracks.count + 1;
    bool ok = ARRAY_EXTEND(&tracker->tracks, number) && map_put(&tracker->numbers, uuid, number);
    return profile_check(tracker->threads->profile, ok) ? number : 0;
}

/* A pid of 0 is unknown, unless a process has a track with it, as in Gradle's traces. */
static void join_process_zero(struct thread_tracker *threads, uint32_t thread)
{
    uint32_t process = map_get(&threads->by_pid, 0);
    if (thread != 0 && tracked_thread(threads, thread)->process == 0 &&
        tracked_process(threads, process)->has_track)
        tracked_thread(threads, thread)->process = process;
}

/* A second track for a thread or a process means that its number has been reused. */
static void resolve_owner(struct thread_tracker *threads, struct track *track)
{
    if (track->is_resolved)
        return;
    track->is_resolved = true;
    if (track->is_thread) {
        track->owner = thread_tracker_find_thread(threads, track->tid, track->pid);
        if (!track->is_apart && tracked_thread(threads, track->owner)->has_track) {
            thread_tracker_end_thread(threads, track->tid);
            track->owner = thread_tracker_find_thread(threads, track->tid, track->pid);
        }
        tracked_thread(threads, track->owner)->has_track |= !track->is_apart;
        if (track->pid == 0)
            join_process_zero(threads, track->owner);
    } else if (track->is_process) {
        uint32_t process = thread_tracker_find_process(threads, track->pid);
        if (tracked_process(threads, process)->has_track)
            process = thread_tracker_start_process(threads, track->pid);
        tracked_process(threads, process)->has_track = true;
        track->owner = tracked_process(threads, process)->main_thread;
    }
}

void track_tracker_describe(struct track_tracker *tracker, uint32_t number)
{
    resolve_owner(tracker->threads, track_at(tracker, number));
}

/* The nearest ancestor that is a thread's track, or else the outermost. */
static struct track *find_ancestor(const struct track_tracker *tracker, struct track *track)
{
    for (int depth = 0; depth < MAX_TRACK_DEPTH && !track->is_thread && track->parent_uuid;
         depth++) {
        uint32_t parent = map_get(&tracker->numbers, track->parent_uuid);
        track = parent ? track_at(tracker, parent) : track;
    }
    return track;
}

uint32_t track_tracker_thread_stack(struct track_tracker *tracker, uint32_t number,
                                    struct async_place *place)
{
    struct track *track = track_at(tracker, number);
    if (track->stack != 0)
        return track->stack;
    struct track *ancestor = find_ancestor(tracker, track);
    resolve_owner(tracker->threads, ancestor);
    /* Other keys are hashes, so a track's number is unlikely to collide with one. */
    *place = (struct async_place){number, ancestor->owner, track->name};
    if (track->is_thread && !track->is_apart)
        track->stack = slice_tracker_own_stack(tracker->slices, track->owner);
    else if (ancestor->is_thread)
        track->stack = slice_tracker_add_stack(
            tracker->slices, track->is_methods ? STACK_OF_METHODS : STACK_OF_THREAD,
            ancestor->owner, track->name);
    return track->stack;
}

/* Makes `stack` the first of a list of unused stacks, or ends the list if it is 0. */
static bool set_first_unused(struct track_tracker *tracker, uint64_t list, uint32_t stack)
{
    if (stack == 0)
        map_remove(&tracker->unused_stacks, list);
    return stack == 0 || map_put(&tracker->unused_stacks, list, stack);
}

uint32_t track_tracker_acquire(struct track_tracker *tracker, struct async_place place)
{
    uint32_t stack = track_tracker_open_stack(tracker, place.key);
    if (stack != 0)
        return stack;
    uint64_t list = map_pair(place.owner, place.track_name);
    stack = map_get(&tracker->unused_stacks, list);
    if (stack == 0)
        stack =
            slice_tracker_add_stack(tracker->slices, STACK_ASYNC, place.owner, place.track_name);
    bool ok = stack != 0 &&
              set_first_unused(tracker, list, slice_stack_at(tracker->slices, stack)->next) &&
              map_put(&tracker->open_stacks, place.key, stack);
    return profile_check(tracker->threads->profile, ok) ? stack : 0;
}

void track_tracker_release(struct track_tracker *tracker, uint64_t key, uint64_t time)
{
    uint32_t number = track_tracker_open_stack(tracker, key);
    if (number == 0 || slice_tracker_top(tracker->slices, number, time))
        return;
    struct slice_stack *stack = slice_stack_at(tracker->slices, number);
    uint64_t list = map_pair(stack->thread, stack->name);
    stack->next = map_get(&tracker->unused_stacks, list);
    map_remove(&tracker->open_stacks, key);
    profile_check(tracker->threads->profile, set_first_unused(tracker, list, number));
}

void track_tracker_free(struct track_tracker *tracker)
{
    ARRAY_FREE(&tracker->tracks);
    map_free(&tracker->numbers);
    map_free(&tracker->open_stacks);
    map_free(&tracker->unused_stacks);
}
