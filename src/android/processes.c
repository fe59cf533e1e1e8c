#include "android/processes.h"

static uint64_t process_key(const struct thread *thread)
{
    return map_pair(thread->recording, (uint32_t)thread->pid);
}

/* A pid can be used twice in a recording. The process's name then tells which one is meant. */
thread_id *find_main_threads(const struct profile *profile)
{
    size_t count = profile->threads.count;
    thread_id *mains = calloc(count, sizeof *mains);
    thread_id *earlier = calloc(count, sizeof *earlier); /* main thread with the same pid */
    struct map latest = {0};
    bool ok = mains && earlier;
    for (thread_id id = 1; ok && id < count; id++) {
        if (!is_main_thread(thread_at(profile, id)))
            continue;
        mains[id] = id;
        earlier[id] = map_get(&latest, process_key(thread_at(profile, id)));
        ok = map_put(&latest, process_key(thread_at(profile, id)), id);
    }
    for (thread_id id = 1; ok && id < count; id++) {
        const struct thread *thread = thread_at(profile, id);
        if (mains[id] || thread->pid <= 0)
            continue;
        thread_id found = map_get(&latest, process_key(thread));
        while (earlier[found] && thread_at(profile, found)->process != thread->process)
            found = earlier[found];
        mains[id] = found;
    }
    map_free(&latest);
    free(earlier);
    if (ok)
        return mains;
    free(mains);
    return NULL;
}
