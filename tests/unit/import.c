/* The importer, against a simulated device whose every tick is counted. */
#include "import/importer.h"
#include "model/clip.h"
#include "tests/unit/support/profiles.h"
#include "tests/unit/support/test.h"

enum { CPUS = 3, THREADS = 6, FIRST_TID = 10, TICKS = 4000, MAX_DEPTH = 4, SEEDS = 25 };

struct simulated_thread {
    enum thread_state state;
    size_t depth;
    uint64_t state_ticks[STATE_COUNT];
    uint64_t slice_ticks[MAX_DEPTH + 1][STATE_COUNT]; /* by the depth of the innermost slice */
};

/* A thread's slice at depth d is named by the digit d. */
struct device {
    struct importer importer;
    uint64_t seed, now;
    uint64_t count_from, count_until;
    int running[CPUS]; /* an index of `threads`, or -1 */
    struct simulated_thread threads[THREADS];
};

static int32_t tid_of(int thread)
{
    return thread < 0 ? 0 : FIRST_TID + thread;
}

static void emit(struct device *device, enum event_kind kind, int cpu, struct event event)
{
    event.time = device->now;
    importer_add(&device->importer, kind, FROM_FIRST_CPU + (uint32_t)cpu, event);
}

static void switch_to(struct device *device, int cpu, int next, enum thread_state state)
{
    static const uint64_t bits[STATE_COUNT] = {[STATE_PREEMPTED] = KERNEL_PREEMPTED,
                                               [STATE_SLEEPING] = KERNEL_SLEEPING,
                                               [STATE_UNINTERRUPTIBLE] = KERNEL_UNINTERRUPTIBLE,
                                               [STATE_IO] = KERNEL_UNINTERRUPTIBLE};
    int old = device->running[cpu];
    emit(device, EVENT_SWITCH, cpu,
         (struct event){.tid = tid_of(old), .pid = tid_of(next), .value = bits[state]});
    if (old >= 0)
        device->threads[old].state = state;
    if (next >= 0)
        device->threads[next].state = STATE_RUNNING;
    device->running[cpu] = next;
}

/* As in the kernel, the reason comes after the wakeup. */
static void wake(struct device *device, int cpu, int thread)
{
    enum thread_state state = device->threads[thread].state;
    emit(device, EVENT_WAKING, cpu, (struct event){.tid = tid_of(thread)});
    if (state == STATE_UNINTERRUPTIBLE || state == STATE_IO)
        emit(device, EVENT_BLOCKED_REASON, cpu,
             (struct event){.tid = tid_of(thread), .value = state == STATE_IO});
    if (state != STATE_RUNNING)
        device->threads[thread].state = STATE_RUNNABLE;
}

static void change_depth(struct device *device, int cpu, bool is_deeper)
{
    struct simulated_thread *thread = &device->threads[device->running[cpu]];
    struct event event = {.tid = tid_of(device->running[cpu])};
    thread->depth += is_deeper ? 1 : (size_t)-1;
    char name = (char)('0' + thread->depth);
    event.name = is_deeper ? slice_name(&device->importer.names, (struct span){&name, 1}) : 0;
    emit(device, is_deeper ? EVENT_BEGIN : EVENT_END, cpu, event);
}

static void tick(struct device *device)
{
    bool is_counted = device->now >= device->count_from && device->now < device->count_until;
    for (struct simulated_thread *thread = device->threads;
         is_counted && thread < device->threads + THREADS; thread++) {
        if (thread->state != STATE_UNKNOWN) {
            thread->state_ticks[thread->state]++;
            thread->slice_ticks[thread->depth][thread->state]++;
        }
    }
    device->now++;
}

static void act_at_random(struct device *device)
{
    int cpu = (int)random_below(&device->seed, CPUS);
    int thread = (int)random_below(&device->seed, THREADS);
    enum thread_state state = device->threads[thread].state;
    uint64_t action = random_below(&device->seed, 4);
    enum thread_state left_in =
        (enum thread_state)(STATE_RUNNABLE + random_below(&device->seed, STATE_IO));
    if (action == 0) {
        wake(device, cpu, thread);
    } else if (action == 1) {
        bool is_ready = state == STATE_RUNNABLE || state == STATE_PREEMPTED;
        switch_to(device, cpu, is_ready ? thread : -1, left_in);
    } else if (device->running[cpu] >= 0) {
        size_t depth = device->threads[device->running[cpu]].depth;
        change_depth(device, cpu, depth == 0 || (action == 2 && depth < MAX_DEPTH));
    }
}

/* Each thread runs once more and ends its slices. Its last state has no end, and so no time. */
static void wind_down(struct device *device)
{
    for (int cpu = 0; cpu < CPUS; cpu++, tick(device))
        switch_to(device, cpu, -1, STATE_SLEEPING);
    for (int thread = 0; thread < THREADS; thread++, tick(device)) {
        wake(device, 0, thread);
        switch_to(device, 0, thread, STATE_RUNNABLE);
        while (device->threads[thread].depth > 0)
            change_depth(device, 0, false);
        switch_to(device, 0, -1, STATE_SLEEPING);
        device->threads[thread].state = STATE_UNKNOWN;
    }
}

static struct profile *simulate(struct device *device, unsigned needs)
{
    struct profile *profile = profile_new("simulated", "simulated");
    const struct read_options options = {.needs = needs | NEED_STATE_TOTALS};
    struct import_counts counts = {0};
    profile->timeline.is_kept = true;
    importer_init(&device->importer, profile, &options, &counts);
    memset(device->running, -1, sizeof device->running);
    for (int thread = 0; thread < THREADS; thread++)
        device->threads[thread].state = STATE_UNKNOWN;
    for (; device->now < TICKS; tick(device))
        act_at_random(device);
    wind_down(device);
    importer_place_recording(&device->importer, 0, device->now);
    importer_play(&device->importer);
    importer_finish(&device->importer);
    importer_free(&device->importer);
    importer_conclude(profile, &counts);
    assert_ok(!profile_failed(profile), &profile->failure);
    ck_assert_uint_eq(profile->notes.count, 0);
    return profile;
}

static void compare_with_ticks(const struct device *device, const struct profile *profile)
{
    ck_assert_uint_eq(profile->threads.count, THREADS + 1);
    for (thread_id id = 1; id <= THREADS; id++) {
        const struct thread *thread = thread_at(profile, id);
        ck_assert_mem_eq(thread->state_ns, device->threads[thread->tid - FIRST_TID].state_ticks,
                         sizeof thread->state_ns);
    }
    for (size_t depth = 1; depth <= MAX_DEPTH; depth++) {
        const char name[] = {(char)('0' + depth), '\0'};
        uint64_t ticks[STATE_COUNT] = {0};
        for (size_t thread = 0; thread < THREADS; thread++)
            for (size_t state = 0; state < STATE_COUNT; state++)
                ticks[state] += device->threads[thread].slice_ticks[depth][state];
        ck_assert_uint_gt(ticks[STATE_RUNNING], 0);
        ck_assert_uint_eq(tally_of(profile, "cpu", name).self, ticks[STATE_RUNNING]);
        ck_assert_uint_eq(tally_of(profile, "runnable", name).self, runnable_ns(ticks));
        ck_assert_uint_eq(tally_of(profile, "sleeping", name).self, ticks[STATE_SLEEPING]);
        ck_assert_uint_eq(tally_of(profile, "uninterruptible", name).self,
                          uninterruptible_ns(ticks));
        ck_assert_uint_eq(tally_of(profile, "io", name).self, ticks[STATE_IO]);
    }
}

START_TEST(states_of_threads_and_of_slices_are_those_of_the_device)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct device device = {.seed = seed, .count_until = NEVER};
        struct profile *profile = simulate(&device, 0);
        compare_with_ticks(&device, profile);
        profile_free(profile);
    }
}
END_TEST

START_TEST(a_time_window_cuts_states_exactly)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct time_range range = {seed * 37, TICKS - seed * 41};
        struct device device = {.seed = seed, .count_from = range.start, .count_until = range.end};
        struct profile *profile = simulate(&device, NEED_INTERVALS(INTERVAL_STATE));
        ck_assert(profile_clip(profile, &(time_range_list){&range, 1, 1}));
        compare_with_ticks(&device, profile);
        profile_free(profile);
    }
}
END_TEST

/* Enough to fill chunks and reach the temporary file, with long steps and some that go back. */
START_TEST(the_queue_gives_every_event_back_in_order)
{
    enum { EVENTS = 120000, STREAMS = 300 };
    struct error failure = {0};
    struct event_queue queue;
    uint64_t seed = 1, times[STREAMS] = {0}, sum = 0;
    event_queue_init(&queue, &failure);
    for (uint32_t i = 0; i < EVENTS; i++) {
        uint32_t stream = (uint32_t)random_below(&seed, i % 50 ? 4 : STREAMS);
        times[stream] += random_below(&seed, i % 1000 ? 100 : UINT64_C(1) << 34);
        struct event event = {.time = times[stream] / (i % 99 ? 1 : 2),
                              .value = i % 3 ? i % 200 : i,
                              .tid = (int32_t)i,
                              .name = i % 5 ? 0 : i,
                              .source = (uint16_t)stream,
                              .kind = EVENT_BINDER_RECEIVED};
        sum += (event.time + event.value + event.name + event.source) * i;
        event_queue_append(&queue, stream, &event);
    }
    uint64_t good_count = 0;
    for (struct event event, before = {0}; event_queue_next(&queue, &event); before = event) {
        good_count += event.time >= before.time && event.kind == EVENT_BINDER_RECEIVED;
        sum -= (event.time + event.value + event.name + event.source) * (uint64_t)event.tid;
    }
    event_queue_free(&queue);
    ck_assert_int_eq(failure.kind, ERROR_NONE);
    ck_assert_uint_eq(good_count, EVENTS);
    ck_assert_uint_eq(sum, 0);
}
END_TEST

START_TEST(a_map_forgets_just_what_is_removed)
{
    enum { KEYS = 3000 };
    uint32_t values[KEYS] = {0};
    struct map map = {0};
    uint64_t seed = 1, wrong_count = 0;
    for (uint32_t i = 1; i < 20 * KEYS; i++) {
        uint64_t key = random_below(&seed, KEYS);
        values[key] = i % 3 ? i : 0;
        if (values[key] == 0)
            map_remove(&map, key);
        else
            wrong_count += !map_put(&map, key, i);
    }
    for (uint64_t key = 0; key < KEYS; key++)
        wrong_count += map_get(&map, key) != values[key];
    map_free(&map);
    ck_assert_uint_eq(wrong_count, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, states_of_threads_and_of_slices_are_those_of_the_device);
    tcase_add_test(tests, a_time_window_cuts_states_exactly);
    tcase_add_test(tests, the_queue_gives_every_event_back_in_order);
    tcase_add_test(tests, a_map_forgets_just_what_is_removed);
}
