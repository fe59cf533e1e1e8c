/* Removes the scheduler's frames, known by name, from a profile that was sampled only at context
 * switches. The rule is one for nodes, because a frame's caller can show that it was a
 * preemption. */
#include "transform/switch_frames.h"

#include "model/remap.h"

/* In time-based samples, the scheduler's frames are real work. */
static bool is_sampled_at_switches(const struct profile *profile)
{
    static const char *const events[] = {"sched:sched_switch", "context-switches", "cs"};
    size_t switch_metric_count = 0;
    for (size_t i = 0; i < COUNT_OF(events); i++)
        switch_metric_count += profile_find_metric(profile, events[i]) != NO_METRIC;
    bool has_samples = profile_find_metric(profile, METRIC_SAMPLES) != NO_METRIC;
    return switch_metric_count > 0 && switch_metric_count + has_samples == profile->metric_count;
}

static bool starts_with_any(const char *name, const char *const *starts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (span_starts_with(span_of(name), starts[i]))
            return true;
    return false;
}

static bool is_scheduler(const char *name)
{
    static const char *const starts[] = {"__schedule",
                                         "schedule_timeout",
                                         "schedule_hrtimeout",
                                         "schedule_preempt_disabled",
                                         "io_schedule",
                                         "__traceiter_sched_switch",
                                         "trace_sched_switch",
                                         "perf_trace_sched_switch",
                                         "perf_trace_run_bpf_submit",
                                         "__perf_event_task_sched_out",
                                         "perf_event_task_sched_out",
                                         "prepare_task_switch",
                                         "context_switch",
                                         "finish_task_switch",
                                         "__switch_to"};
    return strcmp(name, "schedule") == 0 || starts_with_any(name, starts, COUNT_OF(starts));
}

static bool preempts(const char *name)
{
    static const char *const starts[] = {"preempt_schedule", "arm64_preempt_schedule",
                                         "__cond_resched", "_cond_resched", "el1_preempt"};
    return starts_with_any(name, starts, COUNT_OF(starts));
}

/* On its way back from an interrupt or a system call, a thread gives up its CPU if it has to. */
static bool returns_to_user(const char *name)
{
    static const char *const starts[] = {"exit_to_user",
                                         "do_notify_resume",
                                         "work_pending",
                                         "do_work_pending",
                                         "irqentry_exit_to_user_mode",
                                         "syscall_exit_to_user_mode",
                                         "prepare_exit_to_usermode"};
    return starts_with_any(name, starts, COUNT_OF(starts));
}

static node_id place_frame(struct profile *profile, node_id old, frame_id frame, node_id caller,
                           void *context)
{
    (void)old;
    frame_id preempted = *(const frame_id *)context;
    const struct function *function = function_at(profile, frame_at(profile, frame)->function);
    if (node_at(profile, caller)->frame == preempted)
        return caller;
    if (function->kind != FUNCTION_KERNEL || node_at(profile, caller)->depth == 0)
        return tree_child(profile, caller, frame);
    const char *caller_name = function_at(profile, node_function(profile, caller))->name;
    if (preempts(function->name) || (is_scheduler(function->name) && returns_to_user(caller_name)))
        return tree_child(profile, caller, preempted);
    return is_scheduler(function->name) ? caller : tree_child(profile, caller, frame);
}

bool hide_switch_frames(struct profile *profile)
{
    if (!is_sampled_at_switches(profile))
        return true;
    const struct function marker = {.name = "(preempted)", .kind = FUNCTION_MARKER};
    frame_id preempted = profile_plain_frame(profile, profile_function(profile, marker));
    return !profile_failed(profile) && remap_nodes(profile, place_frame, &preempted);
}
