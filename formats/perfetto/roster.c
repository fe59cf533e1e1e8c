#include "formats/perfetto/roster.h"

/* How many earlier holders of a number are considered, which keeps the work linear. */
enum { MAX_HOLDERS = 256 };

bool roster_init(struct roster *roster, struct profile *profile)
{
    *roster = (struct roster){.profile = profile};
    return profile_check(
        profile,
        ARRAY_PUSH(&roster->processes, (struct roster_process){.pid = NO_TASK_ID, .end = NEVER}) &&
            ARRAY_PUSH(&roster->threads, (struct roster_thread){.tid = NO_TASK_ID}));
}

void roster_free(struct roster *roster)
{
    ARRAY_FREE(&roster->processes);
    ARRAY_FREE(&roster->threads);
    map_free(&roster->by_pid);
    map_free(&roster->by_tid);
}

const struct roster_process *roster_process_of(const struct roster *roster, uint32_t thread)
{
    const struct roster_thread *own = &roster->threads.items[thread];
    uint32_t process = own->process ? own->process : roster->threads.items[own->sibling].process;
    return &roster->processes.items[process];
}

static uint64_t end_of(const struct roster *roster, uint32_t thread)
{
    return MIN_OF(roster->threads.items[thread].end, roster_process_of(roster, thread)->end);
}

static bool may_belong(const struct roster *roster, uint32_t thread, int32_t pid)
{
    int32_t known = roster_process_of(roster, thread)->pid;
    return pid <= 0 || known == NO_TASK_ID || known == pid;
}

static uint32_t find_live(const struct roster *roster, int32_t tid, int32_t pid)
{
    uint32_t thread = map_get(&roster->by_tid, (uint32_t)tid);
    for (int tried = 0; thread != 0 && tried < MAX_HOLDERS; tried++) {
        if (end_of(roster, thread) == NEVER && may_belong(roster, thread, pid))
            return thread;
        thread = roster->threads.items[thread].older;
    }
    return 0;
}

static uint32_t add_thread(struct roster *roster, int32_t tid)
{
    struct roster_thread thread = {
        .tid = tid, .older = map_get(&roster->by_tid, (uint32_t)tid), .end = NEVER};
    uint32_t number = (uint32_t)roster->threads.count;
    bool ok =
        ARRAY_PUSH(&roster->threads, thread) && map_put(&roster->by_tid, (uint32_t)tid, number);
    return profile_check(roster->profile, ok) ? number : 0;
}

static uint32_t find_or_add_thread(struct roster *roster, int32_t tid, int32_t pid)
{
    uint32_t thread = find_live(roster, tid, pid);
    return thread ? thread : add_thread(roster, tid);
}

uint32_t roster_find_process(struct roster *roster, int32_t pid)
{
    uint32_t number = map_get(&roster->by_pid, (uint32_t)pid);
    if (number != 0 && roster->processes.items[number].end == NEVER)
        return number;
    number = (uint32_t)roster->processes.count;
    bool ok = ARRAY_PUSH(&roster->processes, (struct roster_process){.pid = pid, .end = NEVER}) &&
              map_put(&roster->by_pid, (uint32_t)pid, number);
    if (!profile_check(roster->profile, ok))
        return 0;
    uint32_t main_thread = find_or_add_thread(roster, pid, pid);
    roster->threads.items[main_thread].process = number;
    return number;
}

uint32_t roster_find_thread(struct roster *roster, int32_t tid, int32_t pid)
{
    uint32_t thread = find_or_add_thread(roster, tid, pid);
    if (pid > 0 && roster->threads.items[thread].process == 0) {
        uint32_t process = roster_find_process(roster, pid);
        struct roster_thread *found = &roster->threads.items[thread];
        found->process = process;
        if (found->sibling != 0 && roster->threads.items[found->sibling].process == 0)
            roster->threads.items[found->sibling].process = process;
    }
    return thread;
}

void roster_end_thread(struct roster *roster, int32_t tid)
{
    uint32_t number = find_live(roster, tid, 0);
    if (number == 0)
        return;
    struct roster_thread *thread = &roster->threads.items[number];
    thread->end = roster->now;
    if (thread->process != 0 && roster->processes.items[thread->process].pid == tid)
        roster->processes.items[thread->process].end = roster->now;
}

uint32_t roster_start_process(struct roster *roster, int32_t pid)
{
    uint32_t old = map_get(&roster->by_pid, (uint32_t)pid);
    roster_end_thread(roster, pid);
    if (old != 0 && roster->processes.items[old].end == NEVER)
        roster->processes.items[old].end = roster->now;
    return roster_find_process(roster, pid);
}

uint32_t roster_start_thread(struct roster *roster, int32_t tid, uint32_t sibling)
{
    roster_end_thread(roster, tid);
    uint32_t number = add_thread(roster, tid);
    struct roster_thread *threads = roster->threads.items;
    threads[number].process = threads[sibling].process;
    threads[number].sibling = threads[sibling].sibling ? threads[sibling].sibling : sibling;
    return number;
}

void roster_name_thread(struct roster *roster, uint32_t thread, uint32_t name, enum name_rank rank)
{
    struct roster_thread *named = &roster->threads.items[thread];
    if (name != 0 && rank >= named->name_rank) {
        named->name = name;
        named->name_rank = rank;
    }
}

uint32_t roster_thread_at(const struct roster *roster, int32_t tid, int32_t pid, uint64_t time,
                          uint64_t *until)
{
    uint32_t found = 0;
    uint32_t thread = map_get(&roster->by_tid, (uint32_t)tid);
    *until = NEVER;
    for (int tried = 0; thread != 0 && tried < MAX_HOLDERS; tried++) {
        if (may_belong(roster, thread, pid) && (found == 0 || end_of(roster, thread) > time)) {
            *until = found == 0 ? NEVER : end_of(roster, thread);
            found = thread;
        }
        thread = roster->threads.items[thread].older;
    }
    return found;
}
