/* Finds an app's main thread by its name, for traces whose startups do not lead to it. */
#include "render/app.h"

#include "android/processes.h"

enum { KERNEL_NAME_BYTES = 15 };

/* The kernel keeps only the end of a long name. */
static bool is_named_for(const struct thread *main_thread, const char *package)
{
    const char *name = process_name(main_thread);
    return strcmp(name, package) == 0 ||
           (strlen(name) == KERNEL_NAME_BYTES && span_ends_with(span_of(package), name));
}

struct android_app find_app_to_show(const struct android_summary *summary,
                                    const struct profile *profile)
{
    struct android_app app = android_find_app(summary, profile);
    for (thread_id id = 1; app.name && !app.main_thread && id < profile->threads.count; id++)
        if (is_main_thread(thread_at(profile, id)) &&
            is_named_for(thread_at(profile, id), app.name))
            app.main_thread = id;
    return app;
}
