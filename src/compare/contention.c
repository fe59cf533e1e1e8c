/* Finds the part of a run's cost that is spent in locks and waiting. Such functions are recognized
 * by words in their names, and all that they call counts too. */
#include "compare/contention.h"

/* These are parts of the names in glibc, bionic, libgcc and the C++ and Rust libraries. */
static bool is_synchronizing(const char *name)
{
    static const char *const words[] = {
        "mutex", "futex",  "_cond_",       "sem_",       "barrier",           "yield",
        "wait",  "atomic", "pthread_join", "__aarch64_", "condition_variable"};
    size_t length = strcspn(name, "(");
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const char *found = strcasestr(name, words[i]);
        if (found && found < name + length)
            return true;
    }
    for (const char *lock = name; (lock = strcasestr(lock, "lock")) && lock < name + length; lock++)
        if (lock == name || !strchr("bBcC", lock[-1]))
            return true;
    return false;
}

bool keep_only_contention(struct profile *profile)
{
    bool *by_function = calloc(profile->names.functions.count, sizeof *by_function);
    bool *by_node = calloc(profile->tree.nodes.count, sizeof *by_node);
    bool ok = by_function && by_node;
    for (function_id id = 1; ok && id < profile->names.functions.count; id++)
        by_function[id] = is_synchronizing(function_at(profile, id)->name);
    for (node_id id = 1; ok && id < profile->tree.nodes.count; id++) {
        by_node[id] =
            by_node[node_at(profile, id)->parent] || by_function[node_function(profile, id)];
        if (!by_node[id])
            *node_weights(profile, id) = 0;
    }
    free(by_function);
    free(by_node);
    return ok;
}
