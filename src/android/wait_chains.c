/* Builds the tree of waits by replaying states, slices, binder calls and lock waits in time order.
 * A target's time is added to the tree only when a thread in its chain of wakers is about to
 * change, so events on other threads cost little. */
#include "android/wait_chains.h"

#include "android/lock_waits.h"
#include "base/external_sort.h"

/* How many wakers deep a chain is followed. */
enum { MAX_LINKS = 4 };

/* An interval, as a record of the external sort. */
struct period {
    uint64_t start;
    uint64_t depth; /* of a slice, so that callers come first */
    uint64_t end;
    thread_id thread, link;
    string_id name; /* of a slice, or of the kernel function that a state is blocked in */
    uint8_t kind, state, activity;
};

struct open_slice {
    uint64_t end;
    string_id name;
};

/* What a thread is doing at the time that has been played. Any of it may have ended already. */
struct thread_now {
    struct period state;
    struct period request; /* a binder call or a wait for a lock, which names the other thread */
    ARRAY(struct open_slice) slices;
};

struct player {
    struct profile *profile;
    struct wait_tree *tree;
    struct thread_now *threads;
};

/* The nodes that one moment adds to. They stay the same until `end`. */
struct chain {
    uint32_t nodes[MAX_LINKS + 3];
    size_t length;
    uint64_t end;
};

/* `since` tells one occurrence from the next. */
static void extend(struct player *player, struct chain *chain, struct wait_step step,
                   uint64_t since)
{
    struct wait_tree *tree = player->tree;
    step.parent = chain->length > 0 ? chain->nodes[chain->length - 1] : 0;
    uint32_t number = interner_add(&tree->steps, (struct span){(const char *)&step, sizeof step});
    if (!profile_check(player->profile, number != 0 && ARRAY_EXTEND(&tree->nodes, number)))
        return;
    struct wait_node *node = &tree->nodes.items[number - 1];
    node->step = step;
    node->count += node->count == 0 || node->last_start != since;
    node->last_start = since;
    chain->nodes[chain->length++] = number;
}

static void close_slices(struct thread_now *thread, uint64_t time)
{
    while (thread->slices.count > 0 && ARRAY_LAST(&thread->slices).end <= time)
        thread->slices.count--;
}

/* Fills in the step's slices, and ends the chain where they change. */
static void place_in_slices(struct player *player, struct wait_step *step, uint64_t time,
                            struct chain *chain)
{
    struct thread_now *thread = &player->threads[step->thread];
    close_slices(thread, time);
    if (thread->slices.count == 0)
        return;
    const struct open_slice *inner = &ARRAY_LAST(&thread->slices);
    chain->end = MIN_OF(chain->end, inner->end);
    /* This slice's caller names the methods, and so says more. */
    if (thread->slices.count > 1 &&
        span_starts_with(span_of(string_at(player->profile, inner->name)), MONITOR_LOCK_CONTENTION))
        inner--;
    step->outer_slice = thread->slices.items[0].name;
    step->inner_slice = inner->name;
}

/* The thread that ends a wait for I/O only passes on the device's answer, so it is not followed.
 * Nor is ksoftirqd, which does the work that interrupts have put off. */
enum activity activity_of(const struct profile *profile, const struct interval *state)
{
    if (state->state == STATE_RUNNING)
        return ACTIVITY_RUNNING;
    if (state->state == STATE_RUNNABLE || state->state == STATE_PREEMPTED)
        return ACTIVITY_WAITING_FOR_CPU;
    if (state->state == STATE_IO)
        return ACTIVITY_WAITING_FOR_IO;
    if (state->flags & (INTERVAL_ENDS_BY_INTERRUPT | INTERVAL_ENDS_ON_IDLE_CPU) ||
        span_starts_with(span_of(thread_at(profile, state->link)->name), "ksoftirqd/"))
        return ACTIVITY_WAITING_FOR_INTERRUPT;
    return state->link != 0 && state->link != state->thread ? ACTIVITY_WAITING_FOR_THREAD
                                                            : ACTIVITY_WAITING_FOR_UNKNOWN;
}

/* The thread that this one waits for at `time`, or 0. A wakeup may be missing, or may have been
 * passed to another CPU by an interrupt. A binder server or a lock's owner is known all the same.
 */
static thread_id find_waker(const struct thread_now *thread, uint64_t time)
{
    if (thread->state.activity == ACTIVITY_WAITING_FOR_THREAD)
        return thread->state.link;
    return thread->state.state == STATE_SLEEPING && time < thread->request.end
               ? thread->request.link
               : 0;
}

/* Adds what the thread is doing at `time`. Returns the thread that it waits for, or 0. */
static thread_id add_link(struct player *player, struct chain *chain, thread_id thread,
                          uint64_t time)
{
    const struct period *state = &player->threads[thread].state;
    struct wait_step step = {.thread = thread, .activity = ACTIVITY_UNKNOWN};
    if (state->end <= time) {
        extend(player, chain, step, state->end);
        return 0;
    }
    chain->end = MIN_OF(chain->end, state->end);
    step.waker = find_waker(&player->threads[thread], time);
    step.activity = step.waker ? ACTIVITY_WAITING_FOR_THREAD : state->activity;
    if (step.activity != state->activity)
        chain->end = MIN_OF(chain->end, player->threads[thread].request.end);
    if (step.activity == ACTIVITY_RUNNING) {
        extend(player, chain, step, state->start);
        step.activity = ACTIVITY_RUNNING_IN_SLICE;
    }
    if (step.activity != ACTIVITY_WAITING_FOR_CPU)
        place_in_slices(player, &step, time, chain);
    step.is_uninterruptible = state->state == STATE_UNINTERRUPTIBLE || state->state == STATE_IO;
    step.blocked_in = step.is_uninterruptible ? state->name : 0;
    extend(player, chain, step, state->start);
    return step.waker;
}

/* Adds the target's time from its `start` up to `time`, and moves its start there. */
static void advance(struct player *player, struct wait_target *target, uint64_t time)
{
    uint64_t end = MIN_OF(MIN_OF(time, target->end), player->threads[target->thread].state.end);
    while (target->start < end && !profile_failed(player->profile)) {
        struct chain chain = {.end = end};
        thread_id thread = target->thread;
        extend(player, &chain, (struct wait_step){.thread = thread}, 0);
        for (unsigned link = 0; thread != 0 && link <= MAX_LINKS; link++)
            thread = add_link(player, &chain, thread, target->start);
        for (size_t i = 0; i < chain.length; i++)
            player->tree->nodes.items[chain.nodes[i] - 1].total_ns += chain.end - target->start;
        target->start = chain.end;
    }
    target->start = MAX_OF(target->start, time);
}

/* Whether the target waits for that thread, or is that thread, at any time from its `start` on. */
static bool depends_on(const struct player *player, const struct wait_target *target,
                       thread_id thread)
{
    thread_id link = target->thread;
    for (unsigned count = 0; link != 0 && link != thread && count < MAX_LINKS; count++)
        link = find_waker(&player->threads[link], target->start);
    return link == thread;
}

static void play(struct player *player, const struct period *period)
{
    struct thread_now *thread = &player->threads[period->thread];
    if (period->kind != INTERVAL_SLICE) {
        *(period->kind == INTERVAL_STATE ? &thread->state : &thread->request) = *period;
        return;
    }
    close_slices(thread, period->start);
    profile_check(player->profile,
                  ARRAY_PUSH(&thread->slices, (struct open_slice){period->end, period->name}));
}

static bool is_of_interest(const struct interval *interval, const wait_target_list *targets)
{
    for (size_t i = 0; i < targets->count; i++)
        if (MAX_OF(interval->start, targets->items[i].start) <
            MIN_OF(interval->end, targets->items[i].end))
            return true;
    return false;
}

static void add_periods(struct player *player, enum interval_kind kind,
                        const wait_target_list *targets, struct external_sort *sorter)
{
    bool is_state = kind == INTERVAL_STATE;
    struct interval_reader reader;
    struct interval interval;
    intervals_open(&reader, &player->profile->intervals, kind);
    while (intervals_next(&reader, &interval)) {
        if (!is_of_interest(&interval, targets))
            continue;
        const struct period period = {
            .start = interval.start,
            .depth = kind == INTERVAL_SLICE ? interval.depth : 0,
            .end = interval.end,
            .thread = interval.thread,
            .link = interval.link,
            .name = is_state ? interval.detail : interval.name,
            .kind = (uint8_t)kind,
            .state = is_state ? (uint8_t)interval.state : 0,
            .activity = is_state ? (uint8_t)activity_of(player->profile, &interval) : 0};
        external_sort_add(sorter, &period);
    }
    intervals_close(&reader, &player->profile->failure);
}

/* A target catches up only when a thread of its chain is about to change. */
static void play_all(struct player *player, struct external_sort *sorter, wait_target_list *left)
{
    struct period period;
    while (!profile_failed(player->profile) && external_sort_next(sorter, &period)) {
        for (size_t i = 0; i < left->count; i++)
            if (depends_on(player, &left->items[i], period.thread))
                advance(player, &left->items[i], period.start);
        play(player, &period);
    }
    for (size_t i = 0; i < left->count; i++)
        advance(player, &left->items[i], UINT64_MAX);
}

/* Even a trace with marks has a few wakeups without one on idle CPUs, which the idle loop itself
 * makes. So the two kinds are counted against each other, in each recording. */
static bool lacks_interrupt_marks(struct profile *profile)
{
    struct wakeup_counts {
        uint64_t marked, unmarked;
    } *counts = calloc(profile->recordings.count, sizeof *counts);
    if (!profile_check(profile, counts != NULL))
        return false;
    struct interval_reader reader;
    struct interval state;
    intervals_open(&reader, &profile->intervals, INTERVAL_STATE);
    while (intervals_next(&reader, &state)) {
        struct wakeup_counts *count = &counts[thread_at(profile, state.thread)->recording];
        count->marked += (state.flags & INTERVAL_ENDS_BY_INTERRUPT) != 0;
        count->unmarked += (state.flags & INTERVAL_ENDS_ON_IDLE_CPU) != 0;
    }
    intervals_close(&reader, &profile->failure);
    bool lacks = false;
    for (size_t i = 0; i < profile->recordings.count; i++)
        lacks |= counts[i].unmarked > 0 && counts[i].unmarked >= counts[i].marked;
    free(counts);
    return lacks;
}

void wait_tree_build(struct wait_tree *tree, struct profile *profile,
                     const wait_target_list *targets)
{
    struct player player = {profile, tree, calloc(profile->threads.count, sizeof *player.threads)};
    if (!profile_check(profile, player.threads != NULL))
        return;
    tree->lacks_interrupt_marks = lacks_interrupt_marks(profile);
    wait_target_list left = {0};
    for (size_t i = 0; i < targets->count; i++)
        profile_check(profile, ARRAY_PUSH(&left, targets->items[i]));
    struct external_sort sorter = {.record_bytes = sizeof(struct period)};
    add_periods(&player, INTERVAL_STATE, targets, &sorter);
    add_periods(&player, INTERVAL_SLICE, targets, &sorter);
    add_periods(&player, INTERVAL_BINDER_CALL, targets, &sorter);
    add_periods(&player, INTERVAL_LOCK_WAIT, targets, &sorter);
    play_all(&player, &sorter, &left);
    external_sort_close(&sorter, &profile->failure);
    for (thread_id id = 0; id < profile->threads.count; id++)
        ARRAY_FREE(&player.threads[id].slices);
    free(player.threads);
    ARRAY_FREE(&left);
}

void wait_tree_free(struct wait_tree *tree)
{
    interner_free(&tree->steps);
    ARRAY_FREE(&tree->nodes);
}
