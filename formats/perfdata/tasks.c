/* Replays forks, execs and renames in order, to build the threads and address spaces. A forked
 * process gets no copy of the mappings: a look-up falls back to its parent's at the time of the
 * fork. */
#include "formats/perfdata/tasks.h"

/* How many forks with no exec between them a mapping is followed through. */
enum { MOST_ANCESTORS = 64 };

static int compare_changes(const void *left, const void *right)
{
    const struct task_change *a = left, *b = right;
    return a->moment != b->moment ? COMPARE(a->moment, b->moment)
                                  : COMPARE(a->position, b->position);
}

/* A new thread has its parent's name until it takes one of its own. */
static void change_thread(struct thread_tracker *threads, const struct task_change *change)
{
    struct event event = {
        .kind = EVENT_RENAME, .tid = (int32_t)change->tid, .pid = (int32_t)change->pid};
    threads->now = change->moment;
    if (change->kind == TASK_FORKED) {
        uint64_t until;
        uint32_t parent =
            thread_tracker_thread_at(threads, (int32_t)change->parent_tid, 0, threads->now, &until);
        event.name = tracked_thread(threads, parent)->name;
        if (change->tid == change->pid)
            thread_tracker_start_process(threads, event.pid);
        else
            thread_tracker_start_thread(threads, event.tid, 0);
    } else {
        event.name = profile_string_id(threads->profile, span_of(change->name));
    }
    thread_tracker_take(threads, &event);
}

/* No record describes the idle task, so it is added here. */
static bool begin_threads(struct perf_tasks *tasks)
{
    if (!thread_tracker_init(&tasks->threads, tasks->profile))
        return false;
    thread_tracker_find_process(&tasks->threads, 0);
    change_thread(&tasks->threads, &(struct task_change){.kind = TASK_RENAMED, .name = "swapper"});
    return true;
}

static bool change_space(struct perf_tasks *tasks, const struct task_change *change)
{
    bool is_new =
        change->kind == TASK_FORKED ? change->pid != change->parent_pid : change->starts_empty;
    struct perf_address_space space = {.is_forked = !change->starts_empty,
                                       .parent_pid = change->parent_pid,
                                       .since = change->moment};
    struct timed_range timed_range = {change->pid, 1, change->moment,
                                      (uint32_t)tasks->spaces.count + 1};
    return !is_new || (ARRAY_PUSH(&tasks->spaces, space) &&
                       timed_range_map_add(&tasks->spaces_by_pid, timed_range));
}

static uint32_t space_number(const struct perf_tasks *tasks, uint32_t pid, uint64_t moment)
{
    uint32_t number = timed_range_map_at(&tasks->spaces_by_pid, pid, moment);
    return number ? number : map_get(&tasks->first_spaces, pid);
}

static bool place_region(struct perf_tasks *tasks, size_t index)
{
    const struct perf_region *region = &tasks->regions.items[index];
    uint32_t number = space_number(tasks, region->pid, region->moment);
    if (number == 0) {
        number = (uint32_t)tasks->spaces.count + 1;
        if (!ARRAY_EXTEND(&tasks->spaces, number) ||
            !map_put(&tasks->first_spaces, region->pid, number))
            return false;
    }
    return timed_range_map_add(
        &tasks->spaces.items[number - 1].regions,
        (struct timed_range){region->start, region->size, region->moment, (uint32_t)index + 1});
}

bool perf_tasks_seal(struct perf_tasks *tasks)
{
    bool ok = begin_threads(tasks);
    ARRAY_SORT(&tasks->changes, compare_changes);
    for (size_t i = 0; ok && i < tasks->changes.count; i++) {
        change_thread(&tasks->threads, &tasks->changes.items[i]);
        ok = change_space(tasks, &tasks->changes.items[i]);
    }
    ok = ok && timed_range_map_seal(&tasks->spaces_by_pid);
    for (size_t i = 0; ok && i < tasks->regions.count; i++)
        ok = place_region(tasks, i);
    for (size_t i = 0; ok && i < tasks->spaces.count; i++)
        ok = timed_range_map_seal(&tasks->spaces.items[i].regions);
    return profile_check(tasks->profile, ok) && !profile_failed(tasks->profile);
}

void perf_tasks_free(struct perf_tasks *tasks)
{
    for (size_t i = 0; i < tasks->regions.count; i++)
        map_free(&tasks->regions.items[i].frames);
    for (size_t i = 0; i < tasks->spaces.count; i++)
        timed_range_map_free(&tasks->spaces.items[i].regions);
    ARRAY_FREE(&tasks->changes);
    ARRAY_FREE(&tasks->regions);
    thread_tracker_free(&tasks->threads);
    ARRAY_FREE(&tasks->spaces);
    timed_range_map_free(&tasks->spaces_by_pid);
    map_free(&tasks->first_spaces);
}

thread_id perf_thread_at(struct perf_tasks *tasks, uint32_t pid, uint32_t tid, uint64_t moment)
{
    struct thread_tracker *threads = &tasks->threads;
    uint64_t until;
    uint32_t thread = thread_tracker_thread_at(threads, (int32_t)tid, (int32_t)pid, moment, &until);
    if (thread == 0)
        thread = thread_tracker_find_thread(threads, (int32_t)tid, (int32_t)pid);
    return thread_tracker_in_profile(threads, thread);
}

const struct perf_address_space *perf_space_at(const struct perf_tasks *tasks, uint32_t pid,
                                               uint64_t moment)
{
    uint32_t number = space_number(tasks, pid, moment);
    return number ? &tasks->spaces.items[number - 1] : NULL;
}

struct perf_region *perf_region_at(const struct perf_tasks *tasks,
                                   const struct perf_address_space *space, uint64_t address,
                                   uint64_t moment)
{
    for (int ancestors = 0; space && ancestors <= MOST_ANCESTORS; ancestors++) {
        uint32_t number = timed_range_map_at(&space->regions, address, moment);
        if (number)
            return &tasks->regions.items[number - 1];
        moment = space->since;
        space = space->is_forked ? perf_space_at(tasks, space->parent_pid, moment) : NULL;
    }
    return NULL;
}
