/* Finds each thread's main thread by recording and pid, and matches the names of processes to
 * packages. It also lists the launchers and other system packages that are never taken for the
 * app. */
#include "android/processes.h"

enum { KERNEL_NAME_BYTES = 15 };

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

bool process_name_fits(const char *name, const char *package)
{
    struct span rest = span_of(name);
    if (rest.size == KERNEL_NAME_BYTES && span_ends_with(span_of(package), name))
        return true;
    return span_is(span_take_field(&rest, ':'), package);
}

bool is_of_package(const struct profile *profile, thread_id main_thread, const char *package)
{
    const struct thread *thread = thread_at(profile, main_thread);
    string_id listed = map_get(&profile->packages, main_thread);
    if (listed != 0)
        return strcmp(string_at(profile, listed), package) == 0;
    return process_name_fits(thread->process, package) || process_name_fits(thread->name, package);
}

bool is_system_or_harness(const char *name)
{
    static const char *const packages[] = {
        "system_server",
        "com.android.systemui",
        "com.android.shell",
        "com.android.traceur",
        "com.android.launcher",
        "com.android.launcher3",
        "com.google.android.apps.nexuslauncher",
        "com.google.android.apps.wearable.systemui",
        "com.google.android.googlequicksearchbox",
        "com.google.android.inputmethod.latin",
        "com.google.android.tvlauncher",
        "com.google.android.wearable.sysui",
        "com.miui.home",
        "com.sec.android.app.launcher",
    };
    for (size_t i = 0; i < COUNT_OF(packages); i++)
        if (process_name_fits(name, packages[i]))
            return true;
    return span_ends_with(span_of(name), "surfaceflinger") ||
           span_starts_with(span_of(name), "androidx.test.") ||
           span_ends_with(span_of(name), ".test");
}
