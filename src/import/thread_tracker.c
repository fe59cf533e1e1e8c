/* Tracks the lives and names of processes and threads. All threads that have had one tid form a
 * list, newest first, which a look-up searches by pid and time. */
#include "import/thread_tracker.h"

/* How many earlier holders of a number are considered, which keeps the work linear. */
enum { MAX_HOLDERS = 256 };

bool thread_tracker_init(struct thread_tracker *tracker, struct profile *profile)
{
    *tracker = (struct thread_tracker){.profile = profile, .generation = 1};
    return profile_check(
        profile, ARRAY_PUSH(&tracker->processes,
                            (struct tracked_process){.pid = NO_TASK_ID, .end = NEVER}) &&
                     ARRAY_PUSH(&tracker->threads, (struct tracked_thread){.tid = NO_TASK_ID}));
}

void thread_tracker_free(struct thread_tracker *tracker)
{
    ARRAY_FREE(&tracker->processes);
    ARRAY_FREE(&tracker->threads);
    map_free(&tracker->by_pid);
    map_free(&tracker->by_tid);
}

const struct tracked_process *thread_tracker_process_of(const struct thread_tracker *tracker,
                                                        uint32_t thread)
{
    const struct tracked_thread *own = &tracker->threads.items[thread];
    uint32_t process = own->process ? own->process : tracker->threads.items[own->sibling].process;
    return &tracker->processes.items[process];
}

static uint64_t end_of(const struct thread_tracker *tracker, uint32_t thread)
{
    return MIN_OF(tracker->threads.items[thread].end,
                  thread_tracker_process_of(tracker, thread)->end);
}

static bool may_belong(const struct thread_tracker *tracker, uint32_t thread, int32_t pid)
{
    int32_t known = thread_tracker_process_of(tracker, thread)->pid;
    return pid <= 0 || known == NO_TASK_ID || known == pid;
}

static uint32_t find_live(const struct thread_tracker *tracker, int32_t tid, int32_t pid)
{
    uint32_t thread = map_get(&tracker->by_tid, (uint32_t)tid);
    for (int tried = 0; thread != 0 && tried < MAX_HOLDERS; tried++) {
        if (end_of(tracker, thread) == NEVER && may_belong(tracker, thread, pid))
            return thread;
        thread = tracker->threads.items[thread].older;
    }
    return 0;
}

static uint32_t add_thread(struct thread_tracker *tracker, int32_t tid)
{
    struct tracked_thread thread = {
        .tid = tid, .older = map_get(&tracker->by_tid, (uint32_t)tid), .end = NEVER};
    uint32_t number = (uint32_t)tracker->threads.count;
    tracker->generation++;
    bool ok =
        ARRAY_PUSH(&tracker->threads, thread) && map_put(&tracker->by_tid, (uint32_t)tid, number);
    return profile_check(tracker->profile, ok) ? number : 0;
}

static uint32_t find_or_add_thread(struct thread_tracker *tracker, int32_t tid, int32_t pid)
{
    uint32_t thread = find_live(tracker, tid, pid);
    return thread ? thread : add_thread(tracker, tid);
}

uint32_t thread_tracker_find_process(struct thread_tracker *tracker, int32_t pid)
{
    uint32_t number = map_get(&tracker->by_pid, (uint32_t)pid);
    if (number != 0 && tracker->processes.items[number].end == NEVER)
        return number;
    number = (uint32_t)tracker->processes.count;
    bool ok = ARRAY_PUSH(&tracker->processes, (struct tracked_process){.pid = pid, .end = NEVER}) &&
              map_put(&tracker->by_pid, (uint32_t)pid, number);
    if (!profile_check(tracker->profile, ok))
        return 0;
    uint32_t main_thread = find_or_add_thread(tracker, pid, pid);
    tracker->threads.items[main_thread].process = number;
    tracker->processes.items[number].main_thread = main_thread;
    return number;
}

uint32_t thread_tracker_search_thread(struct thread_tracker *tracker, int32_t tid, int32_t pid)
{
    uint32_t thread = find_or_add_thread(tracker, tid, pid);
    if (pid > 0 && tracker->threads.items[thread].process == 0) {
        uint32_t process = thread_tracker_find_process(tracker, pid);
        struct tracked_thread *found = &tracker->threads.items[thread];
        found->process = process;
        if (found->sibling != 0 && tracker->threads.items[found->sibling].process == 0)
            tracker->threads.items[found->sibling].process = process;
    }
    /* An older holder is found only by its pid, so it would be the wrong answer without one. */
    const struct tracked_thread *found = tracked_thread(tracker, thread);
    if (thread == map_get(&tracker->by_tid, (uint32_t)tid))
        tracker->recent[(uint32_t)tid % RECENT_THREAD_COUNT] =
            (struct recent_thread){tid, MAX_OF(tracked_process(tracker, found->process)->pid, 0),
                                   thread, tracker->generation};
    return thread;
}

void thread_tracker_end_thread(struct thread_tracker *tracker, int32_t tid)
{
    uint32_t number = find_live(tracker, tid, 0);
    if (number == 0)
        return;
    struct tracked_thread *thread = &tracker->threads.items[number];
    thread->end = tracker->now;
    tracker->generation++;
    if (thread->process != 0 && tracker->processes.items[thread->process].pid == tid)
        tracker->processes.items[thread->process].end = tracker->now;
}

uint32_t thread_tracker_start_process(struct thread_tracker *tracker, int32_t pid)
{
    uint32_t old = map_get(&tracker->by_pid, (uint32_t)pid);
    thread_tracker_end_thread(tracker, pid);
    tracker->generation++;
    if (old != 0 && tracker->processes.items[old].end == NEVER)
        tracker->processes.items[old].end = tracker->now;
    return thread_tracker_find_process(tracker, pid);
}

uint32_t thread_tracker_start_thread(struct thread_tracker *tracker, int32_t tid, uint32_t sibling)
{
    thread_tracker_end_thread(tracker, tid);
    uint32_t number = add_thread(tracker, tid);
    struct tracked_thread *threads = tracker->threads.items;
    threads[number].process = threads[sibling].process;
    threads[number].sibling = threads[sibling].sibling ? threads[sibling].sibling : sibling;
    return number;
}

/* A process that has another parent has only been adopted, unless it has another name too. */
static void describe_process(struct thread_tracker *tracker, const struct event *event)
{
    uint32_t number = thread_tracker_find_process(tracker, event->pid);
    const struct tracked_process *known = tracked_process(tracker, number);
    int32_t parent = (int32_t)event->value;
    if (known->parent_pid != 0 && known->parent_pid != parent && known->name != event->name)
        number = thread_tracker_start_process(tracker, event->pid);
    tracked_process(tracker, number)->parent_pid = parent;
    tracked_process(tracker, number)->name = event->name;
}

/* The kernel's name for a main thread is also that of its process. */
static uint32_t describe_thread(struct thread_tracker *tracker, const struct event *event)
{
    uint32_t number = thread_tracker_find_thread(tracker, event->tid, event->pid);
    struct tracked_thread *thread = tracked_thread(tracker, number);
    enum name_rank rank = event->kind == EVENT_THREAD ? (enum name_rank)event->value : RANK_KERNEL;
    if (event->name != 0 && rank >= thread->name_rank) {
        thread->name = event->name;
        thread->name_rank = rank;
    }
    struct tracked_process *process = tracked_process(tracker, thread->process);
    if (event->kind != EVENT_THREAD && thread->process != 0 && process->pid == event->tid)
        process->name = event->name;
    return number;
}

uint32_t thread_tracker_take(struct thread_tracker *tracker, const struct event *event)
{
    switch (event->kind) {
    case EVENT_PROCESS:
        describe_process(tracker, event);
        return 0;
    case EVENT_PROCESS_HINT: {
        struct tracked_process *process =
            tracked_process(tracker, thread_tracker_find_process(tracker, event->pid));
        process->name = process->name ? process->name : event->name;
        return 0;
    }
    case EVENT_THREAD_END:
        thread_tracker_end_thread(tracker, event->tid);
        return 0;
    case EVENT_NEW_PROCESS:
        thread_tracker_start_process(tracker, event->tid);
        return describe_thread(tracker, event);
    case EVENT_NEW_THREAD:
        thread_tracker_start_thread(tracker, event->tid,
                                    thread_tracker_find_thread(tracker, (int32_t)event->value, 0));
        return describe_thread(tracker, event);
    default:
        return describe_thread(tracker, event);
    }
}

uint32_t thread_tracker_thread_at(const struct thread_tracker *tracker, int32_t tid, int32_t pid,
                                  uint64_t time, uint64_t *until)
{
    uint32_t found = 0;
    uint32_t thread = map_get(&tracker->by_tid, (uint32_t)tid);
    *until = NEVER;
    for (int tried = 0; thread != 0 && tried < MAX_HOLDERS; tried++) {
        if (may_belong(tracker, thread, pid) && (found == 0 || end_of(tracker, thread) > time)) {
            *until = found == 0 ? NEVER : end_of(tracker, thread);
            found = thread;
        }
        thread = tracker->threads.items[thread].older;
    }
    return found;
}

static void copy_names(struct thread_tracker *tracker, uint32_t thread, thread_id id)
{
    struct profile *profile = tracker->profile;
    struct thread *named = thread_at(profile, id);
    string_id name = tracked_thread(tracker, thread)->name;
    named->name =
        named->tid == 0 && name == 0 ? profile_copy(profile, "swapper") : string_at(profile, name);
    const struct tracked_process *process = thread_tracker_process_of(tracker, thread);
    bool uses_main_thread = process->name == 0 && tracker->names_processes_by_main_thread;
    named->process =
        string_at(profile, uses_main_thread ? tracked_thread(tracker, process->main_thread)->name
                                            : process->name);
}

void thread_tracker_bind(struct thread_tracker *tracker, uint32_t thread, thread_id id)
{
    copy_names(tracker, thread, id);
    if (thread != 0)
        tracked_thread(tracker, thread)->in_profile = id;
}

thread_id thread_tracker_add_copy(struct thread_tracker *tracker, uint32_t thread)
{
    thread_id id =
        profile_add_thread(tracker->profile, thread_tracker_process_of(tracker, thread)->pid,
                           tracked_thread(tracker, thread)->tid);
    copy_names(tracker, thread, id);
    return id;
}

thread_id thread_tracker_in_profile(struct thread_tracker *tracker, uint32_t thread)
{
    thread_id *id = &tracked_thread(tracker, thread)->in_profile;
    if (*id == 0 && thread != 0)
        *id = thread_tracker_add_copy(tracker, thread);
    return *id;
}
