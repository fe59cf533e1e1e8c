/* Builds the phrases of the view `waits` from the names of threads and slices. For a summary, it
 * first adds up the waits that have the same cause, and what the waker did during them. */
#include "views/wait_words.h"

#include <inttypes.h>

#include "android/lock_waits.h"
#include "android/processes.h"
#include "base/path.h"
#include "import/binder_tracker.h"

/* The profile's strings are equal only if their pointers are. */
static bool are_namesakes(const struct profile *profile, thread_id a, thread_id b)
{
    return thread_at(profile, a)->name == thread_at(profile, b)->name &&
           thread_at(profile, a)->process == thread_at(profile, b)->process;
}

/* "main" is the main thread of the target's process. Any other goes by its process's name. */
static void name_thread(struct wait_words *words, const struct thread *thread, bool with_process)
{
    struct text *out = &words->text;
    const char *process =
        *thread->process == '/' ? path_base_name(thread->process) : thread->process;
    bool is_main = is_main_thread(thread) && *process;
    if (is_main && thread->pid != thread_at(words->profile, words->target)->pid) {
        text_add(out, process);
        return;
    }
    if (is_main || *thread->name)
        text_add(out, is_main ? "main" : thread->name);
    else
        text_printf(out, "thread %" PRId64, thread->tid);
    if (with_process && *process)
        text_printf(out, " of %s", process);
}

static struct span without_package(struct span method)
{
    size_t dot = span_find_last(span_first(method, span_find_last(method, '.')), '.');
    return span_after(method, dot == SPAN_ABSENT ? 0 : dot + 1);
}

/* The name of a slice of monitor contention would fill several lines. */
static void name_slice(struct wait_words *words, string_id slice)
{
    struct span name = span_of(string_at(words->profile, slice));
    struct contention parts = contention_parse(name);
    if (!span_starts_with(name, "monitor contention") || parts.blocked_method.size == 0) {
        text_append(&words->text, name);
        return;
    }
    struct span blocked = without_package(parts.blocked_method);
    struct span owner = without_package(parts.owner_method);
    text_printf(&words->text, "lock wait of %.*s%s%.*s", SPAN_ARGS(blocked),
                owner.size > 0 ? " behind " : "", SPAN_ARGS(owner));
}

static void name_slices(struct wait_words *words, const struct wait_step *step)
{
    if (step->outer_slice != step->inner_slice) {
        name_slice(words, step->outer_slice);
        text_add(&words->text, " > ");
    }
    name_slice(words, step->inner_slice);
}

bool is_waker_doubtful(const struct wait_words *words, const struct wait_step *step)
{
    const struct profile *profile = words->profile;
    return words->tree->lacks_interrupt_marks && step->waker != 0 &&
           thread_at(profile, step->waker)->pid != thread_at(profile, step->thread)->pid &&
           strcmp(string_at(profile, step->inner_slice), BINDER_CALL_NAME) != 0;
}

/* `length`, which may be "", follows the verb. */
static void name_wait(struct wait_words *words, const struct wait_step *step, const char *length)
{
    const struct profile *profile = words->profile;
    struct text *out = &words->text;
    const char *verb = step->is_uninterruptible ? " was blocked in the kernel" : " slept";
    bool is_io = step->activity == ACTIVITY_WAITING_FOR_IO;
    text_printf(out, "%s%s%s%s", is_io ? " waited" : verb, *length ? " " : "", length,
                is_io ? " for I/O" : "");
    if (step->blocked_in != 0)
        text_printf(out, " (%s)", string_at(profile, step->blocked_in));
    if (step->activity == ACTIVITY_WAITING_FOR_THREAD) {
        text_add(out, " for ");
        const struct thread *waker = thread_at(profile, step->waker);
        name_thread(words, waker, waker->pid != thread_at(profile, step->thread)->pid);
        text_add(out, is_waker_doubtful(words, step) ? " (or a timer)" : "");
    } else if (step->activity == ACTIVITY_WAITING_FOR_INTERRUPT) {
        text_add(out, " until a timer or an interrupt");
    } else if (step->activity == ACTIVITY_WAITING_FOR_UNKNOWN) {
        text_add(out, profile_scheduling(profile).has_wakeups ? " for an unknown waker"
                                                              : " or waited for a CPU");
    }
}

const char *describe_step(struct wait_words *words, const struct wait_step *step)
{
    struct text *out = &words->text;
    const struct thread *thread = thread_at(words->profile, step->thread);
    text_clear(out);
    if (step->activity != ACTIVITY_RUNNING_IN_SLICE)
        name_thread(words, thread, step->activity == ACTIVITY_TARGET);
    switch (step->activity) {
    case ACTIVITY_TARGET:
        text_printf(out, " (tid %" PRId64 ")", thread->tid);
        break;
    case ACTIVITY_RUNNING:
        text_add(out, " ran");
        break;
    case ACTIVITY_RUNNING_IN_SLICE:
        text_add(out, step->inner_slice ? "in " : "outside any slice");
        name_slices(words, step);
        break;
    case ACTIVITY_WAITING_FOR_CPU:
        text_add(out, " waited for a CPU");
        break;
    case ACTIVITY_UNKNOWN:
        text_add(out, " was in an unknown state");
        break;
    default:
        name_wait(words, step, "");
        text_add(out, step->inner_slice ? ", in " : "");
        name_slices(words, step);
    }
    profile_check(words->profile, !out->failed);
    return text_string(out);
}

/* The waits of one target that have the same cause, in whichever slices, but not outside them. */
struct cause {
    uint64_t total_ns, waker_running_ns;
    const struct wait_node *longest_wait, *longest_slice; /* the latter is the waker's */
};

static bool has_cause_of(const struct profile *profile, const struct wait_step *step,
                         const struct wait_step *other)
{
    return step->parent == other->parent && step->inner_slice != 0 &&
           step->activity == other->activity && are_namesakes(profile, step->waker, other->waker) &&
           step->is_uninterruptible == other->is_uninterruptible;
}

static void keep_longer(const struct wait_node **longest, const struct wait_node *node)
{
    if (!*longest || node->total_ns > (*longest)->total_ns)
        *longest = node;
}

static struct cause add_up_cause(const struct profile *profile, const struct wait_tree *tree,
                                 const struct wait_step *example)
{
    struct cause cause = {0};
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const struct wait_node *node = &tree->nodes.items[i];
        if (has_cause_of(profile, &node->step, example)) {
            cause.total_ns += node->total_ns;
            keep_longer(&cause.longest_wait, node);
        } else if (node->step.activity == ACTIVITY_RUNNING_IN_SLICE) {
            const struct wait_node *running = wait_node_at(tree, node->step.parent);
            if (!has_cause_of(profile, &wait_node_at(tree, running->step.parent)->step, example))
                continue;
            cause.waker_running_ns += node->total_ns;
            if (node->step.inner_slice != 0)
                keep_longer(&cause.longest_slice, node);
        }
    }
    return cause;
}

const char *describe_cause(struct wait_words *words, const struct wait_step *wait)
{
    struct text *out = &words->text;
    struct cause cause = add_up_cause(words->profile, words->tree, wait);
    struct wait_step step = *wait;
    bool is_in_one_place = cause.longest_wait && cause.longest_wait->total_ns == cause.total_ns;
    step.blocked_in = is_in_one_place ? step.blocked_in : 0;
    text_clear(out);
    name_thread(words, thread_at(words->profile, step.thread), false);
    name_wait(words, &step, format_duration(cause.total_ns).text);
    if (cause.waker_running_ns > 0)
        text_printf(out, ", which ran for %s of that",
                    format_duration(cause.waker_running_ns).text);
    const struct wait_node *place =
        cause.waker_running_ns > 0 ? cause.longest_slice : cause.longest_wait;
    if (place && place->step.inner_slice != 0) {
        text_add(out, place->total_ns == cause.total_ns ? ", in " : ", longest in ");
        name_slices(words, &place->step);
    }
    profile_check(words->profile, !out->failed);
    return text_string(out);
}
