/* Derives the states of threads from switches, wakeups and blocked reasons. A later event can
 * change what a state was, so its entry in the log of slices is then corrected in place. */
#include "import/state_tracker.h"

#include "base/binary_search.h"

/* Two more values for a kernel_state. A thread starts out as zeros, so that has to be unknown. */
enum { IS_KNOWN = KERNEL_PREEMPTED << 1, IS_RUNNING = KERNEL_PREEMPTED << 2 };
enum { RUNNABLE = IS_KNOWN, RUNNING = IS_KNOWN | IS_RUNNING, LETTER_BITS = KERNEL_PREEMPTED - 1 };

struct state {
    uint64_t start;
    uint64_t edge;  /* in the log of slices, plus 1; 0 if it is not there */
    uint16_t bits;  /* a kernel_state, with IS_KNOWN and IS_RUNNING */
    uint16_t flags; /* of its interval */
    uint32_t waker;
    string_id blocked_in;
};

struct tracked_states {
    struct state current;
    /* The kernel tells why a thread was blocked only as it wakes it, often after the event that
     * ends the wait. So the wait is held back until the thread runs. It ends where `current`
     * starts. */
    struct state wait;
    uint64_t total_ns[STATE_COUNT];
};

struct tracked_cpu {
    uint64_t since; /* its last switch */
    int32_t tid;
    uint32_t thread; /* 0 while it is idle */
    bool is_known;
};

uint16_t kernel_state_parse(struct span letters)
{
    static const char known[] = KERNEL_STATE_LETTERS "+";
    unsigned bits = 0;
    for (size_t i = 0; i < letters.size; i++) {
        const char *found = memchr(known, letters.data[i], sizeof known - 1);
        bits |= found ? 1U << (found - known) : 0;
    }
    return (uint16_t)bits;
}

static NOINLINE string_id add_name(struct state_tracker *tracker, uint16_t bits)
{
    struct profile *profile = tracker->threads->profile;
    char letters[sizeof KERNEL_STATE_LETTERS] = "";
    for (size_t i = 0, count = 0; KERNEL_STATE_LETTERS[i] != '\0'; i++)
        if (bits >> i & 1)
            letters[count++] = KERNEL_STATE_LETTERS[i];
    const char *runnable = bits & KERNEL_PREEMPTED ? "R+" : "R";
    const char *text = bits == RUNNING ? "Running" : *letters ? letters : runnable;
    string_id name = profile_string_id(profile, span_of(text));
    profile_check(profile, name != 0 && map_put(&tracker->names, bits, name));
    return name;
}

static inline enum thread_state class_of(const struct state *state)
{
    unsigned letters = state->bits & LETTER_BITS;
    if (state->bits == RUNNING)
        return STATE_RUNNING;
    if (letters == 0 && state->bits != 0)
        return state->bits & KERNEL_PREEMPTED ? STATE_PREEMPTED : STATE_RUNNABLE;
    if (letters == KERNEL_SLEEPING)
        return STATE_SLEEPING;
    if ((letters & (KERNEL_SLEEPING | KERNEL_UNINTERRUPTIBLE)) == KERNEL_UNINTERRUPTIBLE)
        return state->flags & INTERVAL_WAITS_FOR_IO ? STATE_IO : STATE_UNINTERRUPTIBLE;
    return state->bits != 0 ? STATE_OTHER : STATE_UNKNOWN;
}

static NOINLINE void add_interval(struct state_tracker *tracker, uint32_t thread,
                                  const struct state *state, uint64_t end)
{
    string_id name = map_get(&tracker->names, state->bits);
    const struct interval interval = {.kind = INTERVAL_STATE,
                                      .flags = state->flags,
                                      .start = state->start,
                                      .end = end,
                                      .thread = thread,
                                      .link = state->waker,
                                      .name = name ? name : add_name(tracker, state->bits),
                                      .detail = state->blocked_in,
                                      .state = class_of(state)};
    interval_store_add(tracker->intervals, &interval, &tracker->threads->profile->failure);
}

/* Counts a state that lasted until `end`. */
static inline void count_state(struct state_tracker *tracker, uint32_t thread,
                               const struct state *state, uint64_t end)
{
    if (state->bits == 0 || end == state->start)
        return;
    tracker->by_thread.items[thread].total_ns[class_of(state)] += end - state->start;
    if (tracker->intervals)
        add_interval(tracker, thread, state, end);
}

static inline void count_wait(struct state_tracker *tracker, uint32_t thread)
{
    struct tracked_states *states = &tracker->by_thread.items[thread];
    count_state(tracker, thread, &states->wait, states->current.start);
    states->wait.bits = 0;
}

static void log_current(struct state_tracker *tracker, uint32_t thread, uint64_t time)
{
    struct state *current = &tracker->by_thread.items[thread].current;
    current->edge = slice_tracker_log_state(tracker->slices, thread, time, class_of(current)) + 1;
}

static inline void open_state(struct state_tracker *tracker, uint32_t thread, uint64_t time,
                              unsigned bits)
{
    tracker->by_thread.items[thread].current =
        (struct state){.start = time, .bits = (uint16_t)bits};
    if (slice_tracker_first_stack(tracker->slices, thread) != 0 &&
        slice_tracker_is_in_slice(tracker->slices, thread, time))
        log_current(tracker, thread, time);
}

/* Ends the thread's state at `time`, and begins another. */
static inline void change_state(struct state_tracker *tracker, uint32_t thread, uint64_t time,
                                unsigned bits)
{
    count_wait(tracker, thread);
    count_state(tracker, thread, &tracker->by_thread.items[thread].current, time);
    open_state(tracker, thread, time, bits);
}

/* Makes the thread's state unknown, since the event that ended it is missing. */
static void discard_state(struct state_tracker *tracker, uint32_t thread)
{
    struct state *current = &tracker->by_thread.items[thread].current;
    count_wait(tracker, thread);
    if (current->edge != 0 && current->bits != 0)
        slice_tracker_correct_state(tracker->slices, current->edge - 1, STATE_UNKNOWN);
    current->bits = 0;
}

/* A thread that was not running when a CPU's events broke off may have run there. */
static NOINLINE void cut_at_gap(struct state_tracker *tracker, uint32_t thread)
{
    const struct state *current = &tracker->by_thread.items[thread].current;
    if (current->bits == 0 || current->bits == RUNNING)
        return;
    const struct time_range *gap =
        &tracker->gaps.items[COUNT_AT_OR_BEFORE(&tracker->gaps, end, current->start)];
    uint64_t known_until = MAX_OF(gap->start, current->start);
    change_state(tracker, thread, known_until, 0);
    log_current(tracker, thread, known_until);
}

/* The states of `thread`, as far as they can be trusted. NULL for none, or if memory runs out. */
static inline struct tracked_states *states_of(struct state_tracker *tracker, uint32_t thread)
{
    if (UNLIKELY(thread == 0 || thread >= tracker->by_thread.count) &&
        (thread == 0 || !profile_check(tracker->threads->profile,
                                       ARRAY_EXTEND(&tracker->by_thread, (size_t)thread + 1))))
        return NULL;
    struct tracked_states *states = &tracker->by_thread.items[thread];
    if (UNLIKELY(tracker->gaps.count > 0) && states->current.start < ARRAY_LAST(&tracker->gaps).end)
        cut_at_gap(tracker, thread);
    return states;
}

/* The idle thread, whose tid is 0, has no states. */
static inline uint32_t find_thread(struct state_tracker *tracker, int32_t tid)
{
    return tid > 0 ? thread_tracker_find_thread(tracker->threads, tid, 0) : 0;
}

static inline struct tracked_cpu *cpu_of(struct state_tracker *tracker, const struct event *event)
{
    bool ok = event->source < tracker->cpus.count ||
              profile_check(tracker->threads->profile,
                            ARRAY_EXTEND(&tracker->cpus, (size_t)event->source + 1));
    return ok ? &tracker->cpus.items[event->source] : NULL;
}

/* Whether the thread that was last switched in there has had no event since. */
static bool is_still_running(const struct state_tracker *tracker, const struct tracked_cpu *cpu)
{
    const struct state *state = cpu->thread ? &tracker->by_thread.items[cpu->thread].current : NULL;
    return state && state->bits == RUNNING && state->start == cpu->since;
}

/* The thread that is switched out is not the one that was running, so nothing tells when that one
 * stopped. */
static NOINLINE void take_lost_switch(struct state_tracker *tracker, const struct tracked_cpu *cpu,
                                      uint64_t time)
{
    tracker->lost_switch_count++;
    if (is_still_running(tracker, cpu)) {
        discard_state(tracker, cpu->thread);
        open_state(tracker, cpu->thread, time, 0);
    }
}

static void take_switch(struct state_tracker *tracker, const struct event *event)
{
    struct tracked_cpu *cpu = cpu_of(tracker, event);
    if (!cpu)
        return;
    if (UNLIKELY(cpu->tid != event->tid) && cpu->is_known)
        take_lost_switch(tracker, cpu, event->time);
    uint32_t old = find_thread(tracker, event->tid);
    const struct tracked_states *states = states_of(tracker, old);
    if (states) {
        if (UNLIKELY(states->current.bits != RUNNING))
            discard_state(tracker, old);
        change_state(tracker, old, event->time, IS_KNOWN | (unsigned)event->value);
    }
    uint32_t next = find_thread(tracker, event->pid);
    bool has_states = states_of(tracker, next) != NULL;
    *cpu = (struct tracked_cpu){event->time, event->pid, has_states ? next : 0, true};
    if (has_states)
        change_state(tracker, next, event->time, RUNNING);
}

/* A thread can be woken before it has gone to sleep, which changes nothing. */
static void take_wakeup(struct state_tracker *tracker, const struct event *event)
{
    uint32_t thread = find_thread(tracker, event->tid);
    struct tracked_states *states = states_of(tracker, thread);
    if (!states || states->current.bits == RUNNING || states->current.bits == RUNNABLE)
        return;
    bool is_by_interrupt = event->value & WAKEUP_BY_INTERRUPT;
    states->wait = states->current;
    states->wait.flags |= is_by_interrupt ? INTERVAL_ENDS_BY_INTERRUPT : 0;
    states->wait.flags |= !is_by_interrupt && event->pid == 0 ? INTERVAL_ENDS_ON_IDLE_CPU : 0;
    if (tracker->intervals && !is_by_interrupt)
        states->wait.waker = find_thread(tracker, event->pid);
    open_state(tracker, thread, event->time, RUNNABLE);
    states->current.flags = event->value & WAKEUP_MARKED_IRQ ? INTERVAL_STARTS_BY_INTERRUPT : 0;
}

static void take_blocked_reason(struct state_tracker *tracker, const struct event *event)
{
    struct tracked_states *states = states_of(tracker, find_thread(tracker, event->tid));
    if (!states || states->current.bits == RUNNING)
        return;
    struct state *wait = states->current.bits == RUNNABLE ? &states->wait : &states->current;
    enum thread_state before = class_of(wait);
    wait->blocked_in = event->name;
    wait->flags &= (uint16_t)~INTERVAL_WAITS_FOR_IO;
    wait->flags |= event->value ? INTERVAL_WAITS_FOR_IO : 0;
    if (wait->edge != 0 && class_of(wait) != before)
        slice_tracker_correct_state(tracker->slices, wait->edge - 1, class_of(wait));
}

/* Threads that are not running learn of the gap at their next event. */
static void take_gap(struct state_tracker *tracker, const struct event *event)
{
    struct tracked_cpu *cpu = cpu_of(tracker, event);
    if (!cpu)
        return;
    if (is_still_running(tracker, cpu))
        change_state(tracker, cpu->thread, event->time, 0);
    *cpu = (struct tracked_cpu){0};
    struct time_range gap = {event->time, event->value};
    if (tracker->gaps.count > 0 && ARRAY_LAST(&tracker->gaps).end >= gap.start)
        ARRAY_LAST(&tracker->gaps).end = MAX_OF(ARRAY_LAST(&tracker->gaps).end, gap.end);
    else if (gap.start < gap.end)
        profile_check(tracker->threads->profile, ARRAY_PUSH(&tracker->gaps, gap));
}

void state_tracker_take(struct state_tracker *tracker, const struct event *event)
{
    if (event->kind == EVENT_SWITCH)
        take_switch(tracker, event);
    else if (event->kind == EVENT_BLOCKED_REASON)
        take_blocked_reason(tracker, event);
    else if (event->kind == EVENT_GAP)
        take_gap(tracker, event);
    else
        take_wakeup(tracker, event);
}

void state_tracker_start_thread(struct state_tracker *tracker, uint32_t thread,
                                const struct event *event)
{
    if (states_of(tracker, thread))
        change_state(tracker, thread, event->time, RUNNABLE);
}

void state_tracker_log(struct state_tracker *tracker, uint32_t thread, uint64_t time)
{
    const struct tracked_states *states = states_of(tracker, thread);
    if (states && states->current.edge == 0)
        log_current(tracker, thread, time);
}

void state_tracker_finish(struct state_tracker *tracker)
{
    for (uint32_t thread = 1; thread < tracker->by_thread.count; thread++)
        discard_state(tracker, thread);
}

void state_tracker_add_totals(const struct state_tracker *tracker)
{
    static const uint64_t none[STATE_COUNT] = {0};
    for (uint32_t thread = 1; thread < tracker->by_thread.count; thread++) {
        const uint64_t *total_ns = tracker->by_thread.items[thread].total_ns;
        if (memcmp(total_ns, none, sizeof none) == 0)
            continue;
        thread_id id = thread_tracker_in_profile(tracker->threads, thread);
        memcpy(thread_at(tracker->threads->profile, id)->state_ns, total_ns, sizeof none);
    }
}

void state_tracker_free(struct state_tracker *tracker)
{
    ARRAY_FREE(&tracker->by_thread);
    ARRAY_FREE(&tracker->cpus);
    ARRAY_FREE(&tracker->gaps);
    map_free(&tracker->names);
}
