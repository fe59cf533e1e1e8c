#include "formats/perfdata/tasks.h"

/* How many forks with no exec between them a mapping is followed through. */
enum { MOST_ANCESTORS = 64 };

static int compare_changes(const void *left, const void *right)
{
    const struct task_change *a = left, *b = right;
    return a->moment != b->moment ? COMPARE(a->moment, b->moment)
                                  : COMPARE(a->position, b->position);
}

static struct task_life *life_numbered(const struct perf_tasks *tasks, uint32_t number)
{
    return number ? &tasks->lives.items[number - 1] : NULL;
}

/* `living` gives the number of each tid's latest life so far. */
static bool change_life(struct perf_tasks *tasks, const struct task_change *change,
                        struct map *living)
{
    struct task_life *life = life_numbered(tasks, map_get(living, change->tid));
    if (change->kind == TASK_RENAMED && life && life->pid == change->pid) {
        life->name = change->name;
        return true;
    }
    const struct task_life *parent = life_numbered(tasks, map_get(living, change->parent_tid));
    struct task_life born = {.pid = change->pid, .name = change->name};
    if (change->kind == TASK_FORKED && parent)
        born.name = parent->name;
    struct timed_range timed_range = {change->tid, 1, life ? change->moment : 0,
                                      (uint32_t)tasks->lives.count + 1};
    return ARRAY_PUSH(&tasks->lives, born) &&
           timed_range_map_add(&tasks->lives_by_tid, timed_range) &&
           map_put(living, change->tid, timed_range.value);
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
    struct map living = {0};
    bool ok = true;
    ARRAY_SORT(&tasks->changes, compare_changes);
    for (size_t i = 0; ok && i < tasks->changes.count; i++)
        ok = change_life(tasks, &tasks->changes.items[i], &living) &&
             change_space(tasks, &tasks->changes.items[i]);
    map_free(&living);
    ok = ok && timed_range_map_seal(&tasks->lives_by_tid) &&
         timed_range_map_seal(&tasks->spaces_by_pid);
    for (size_t i = 0; ok && i < tasks->regions.count; i++)
        ok = place_region(tasks, i);
    for (size_t i = 0; ok && i < tasks->spaces.count; i++)
        ok = timed_range_map_seal(&tasks->spaces.items[i].regions);
    return profile_check(tasks->profile, ok);
}

void perf_tasks_free(struct perf_tasks *tasks)
{
    for (size_t i = 0; i < tasks->regions.count; i++)
        map_free(&tasks->regions.items[i].frames);
    for (size_t i = 0; i < tasks->spaces.count; i++)
        timed_range_map_free(&tasks->spaces.items[i].regions);
    ARRAY_FREE(&tasks->changes);
    ARRAY_FREE(&tasks->regions);
    ARRAY_FREE(&tasks->lives);
    ARRAY_FREE(&tasks->spaces);
    timed_range_map_free(&tasks->lives_by_tid);
    timed_range_map_free(&tasks->spaces_by_pid);
    map_free(&tasks->first_spaces);
    map_free(&tasks->strangers);
}

static struct task_life *life_at(const struct perf_tasks *tasks, uint32_t pid, uint32_t tid,
                                 uint64_t moment)
{
    struct task_life *life =
        life_numbered(tasks, timed_range_map_at(&tasks->lives_by_tid, tid, moment));
    return life && life->pid == pid ? life : NULL;
}

static const char *name_at(const struct perf_tasks *tasks, uint32_t pid, uint32_t tid,
                           uint64_t moment)
{
    const struct task_life *life = life_at(tasks, pid, tid, moment);
    return profile_copy(tasks->profile, life ? life->name : tid == 0 ? "swapper" : NULL);
}

static thread_id add_thread(struct perf_tasks *tasks, uint32_t pid, uint32_t tid, uint64_t moment)
{
    thread_id id = profile_add_thread(tasks->profile, pid <= INT32_MAX ? (int64_t)pid : NO_TASK_ID,
                                      tid <= INT32_MAX ? (int64_t)tid : NO_TASK_ID);
    thread_at(tasks->profile, id)->process = name_at(tasks, pid, pid, moment);
    thread_at(tasks->profile, id)->name = name_at(tasks, pid, tid, moment);
    return id;
}

thread_id perf_thread_at(struct perf_tasks *tasks, uint32_t pid, uint32_t tid, uint64_t moment)
{
    struct task_life *life = life_at(tasks, pid, tid, moment);
    thread_id id = life ? life->thread : map_get(&tasks->strangers, map_pair(pid, tid));
    if (id)
        return id;
    id = add_thread(tasks, pid, tid, moment);
    if (life)
        life->thread = id;
    else if (id)
        profile_check(tasks->profile, map_put(&tasks->strangers, map_pair(pid, tid), id));
    return id;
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
