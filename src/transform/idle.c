/* Recognizes idle stacks by a list of functions that wait. Kernel frames that such a function calls
 * are idle too, unless they handle an interrupt. */
#include "transform/idle.h"

#include "model/remap.h"

/* A thread whose innermost frame is one of these is not running. Names stop before their
 * parameters. */
static const char *const waits[] = {
    /* Java, and Android's class libraries */
    "java.lang.Object.wait", "java.lang.Object.wait0", "java.lang.Thread.sleep",
    "java.lang.Thread.sleep0", "java.lang.Thread.sleepNanos0", "java.lang.Thread.join",
    "java.lang.Thread.parkFor", "java.lang.Thread.parkFor$", "java.lang.VMThread.sleep",
    "sun.misc.Unsafe.park", "jdk.internal.misc.Unsafe.park",
    "java.util.concurrent.locks.LockSupport.park",
    "java.util.concurrent.locks.LockSupport.parkNanos",
    "java.lang.ref.Reference.waitForReferencePendingList",
    "java.lang.UNIXProcess.waitForProcessExit", "java.lang.ProcessImpl.waitForInterruptibly",
    "java.lang.ProcessHandleImpl.waitForProcessExit0", "java.net.PlainSocketImpl.socketAccept",
    "java.net.DualStackPlainSocketImpl.accept0", "java.net.SocketInputStream.socketRead0",
    "java.net.PlainDatagramSocketImpl.receive0", "sun.nio.ch.EPollArrayWrapper.epollWait",
    "sun.nio.ch.EPoll.wait", "sun.nio.ch.EPoll.epollWait", "sun.nio.ch.KQueueArrayWrapper.kevent0",
    "sun.nio.ch.KQueue.poll", "sun.nio.ch.Net.poll", "sun.nio.ch.Net.accept",
    "sun.nio.ch.PollArrayWrapper.poll0", "sun.nio.ch.ServerSocketChannelImpl.accept0",
    "sun.nio.ch.WindowsSelectorImpl$SubSelector.poll0", "sun.awt.windows.WToolkit.eventLoop",
    "android.os.MessageQueue.nativePollOnce", "android.net.LocalSocketImpl.accept",
    "dalvik.system.NativeStart.run", "dalvik.system.VMRuntime.runHeapTasks",
    "libcore.io.Posix.poll", "libcore.io.Posix.accept", "libcore.io.Linux.poll",
    "libcore.io.Linux.accept", "java.net.PlainSocketImpl.accept0",
    "java.net.TwoStacksPlainSocketImpl.socketAccept", "sun.nio.ch.DevPollArrayWrapper.poll0",
    "sun.nio.ch.KQueue.keventPoll", "sun.nio.ch.Iocp.getQueuedCompletionStatus",
    "sun.nio.fs.LinuxWatchService.poll", "sun.awt.X11.XToolkit.waitForEvents",
    "io.netty.channel.epoll.Native.epollWait0", "android.os.FileObserver$ObserverThread.observe",
    /* ART */
    "art::ConditionVariable::Wait", "art::ConditionVariable::WaitHoldingLocks",
    "art::ConditionVariable::TimedWait", "art::Monitor::Wait", "art::Thread::Park",
    /* The C library */
    "sleep", "usleep", "nanosleep", "clock_nanosleep", "pause", "sigsuspend", "sigwait",
    "sigtimedwait", "rt_sigsuspend", "rt_sigtimedwait", "poll", "ppoll", "select", "pselect",
    "pselect6", "epoll_wait", "epoll_pwait", "epoll_pwait2", "accept", "accept4", "wait4", "waitid",
    "waitpid", "futex_wait", "futex_wait_ex", "futex_abstimed_wait_common",
    "futex_abstimed_wait_common64", "pthread_cond_wait", "pthread_cond_timedwait",
    "pthread_cond_clockwait", "pthread_join", "sem_wait", "sem_timedwait",
    /* The kernel */
    "schedule", "schedule_timeout", "io_schedule", "switch_to", "finish_task_switch",
    "do_nanosleep", "futex_wait_queue", "futex_wait_queue_me", "ep_poll", "binder_wait_for_work",
    "cpu_idle", "do_idle", "default_idle", "arch_cpu_idle", "cpu_do_idle", "cpuidle_enter_state",
    "intel_idle", "native_safe_halt", "pv_native_safe_halt"};

/* An interrupt is work, even if it strikes a thread that waits. */
static const char *const interrupts[] = {
    "do_softirq",   "handle_softirqs",  "irq_exit",
    "irq_exit_rcu", "gic_handle_irq",   "handle_domain_irq",
    "el1_irq",      "el1_interrupt",    "asm_do_IRQ",
    "do_IRQ",       "common_interrupt", "sysvec_apic_timer_interrupt"};

enum role {
    ROLE_UNKNOWN,
    ROLE_WORKS,
    ROLE_WAITS,
    ROLE_INHERITS, /* it counts as idle only if its caller does */
};

static bool is_among(struct span name, const char *const *list, size_t count)
{
    for (size_t i = 0; name.size > 0 && i < count; i++)
        if (list[i][0] == name.data[0] && span_is(name, list[i]))
            return true;
    return false;
}

/* The name without what libraries and compilers add: __GI___poll, poll@@GLIBC_2.2.5,
 * ep_poll.isra.0. */
static struct span bare_name(const char *whole)
{
    struct span name = {whole, strcspn(whole, "(@ ")};
    span_take_prefix(&name, "__GI_");
    name = span_after(name, strspn(name.data, "_"));
    name = span_first(name, span_find(name, ".isra."));
    return span_first(name, span_find(name, ".llvm."));
}

static enum role role_of(const struct function *function)
{
    struct span name = bare_name(function->name);
    if (function->kind == FUNCTION_SLICE || is_among(name, interrupts, COUNT_OF(interrupts)))
        return ROLE_WORKS;
    if (is_among(name, waits, COUNT_OF(waits)))
        return ROLE_WAITS;
    return function->kind == FUNCTION_KERNEL || span_is(name, "syscall") ? ROLE_INHERITS
                                                                         : ROLE_WORKS;
}

bool *idle_find_stacks(struct profile *profile)
{
    uint8_t *roles = calloc(profile->names.functions.count, sizeof *roles);
    bool *is_idle = roles ? calloc(profile->tree.nodes.count, sizeof *is_idle) : NULL;
    for (node_id node = 1; is_idle && node < profile->tree.nodes.count; node++) {
        function_id function = node_function(profile, node);
        if (roles[function] == ROLE_UNKNOWN)
            roles[function] = (uint8_t)role_of(function_at(profile, function));
        is_idle[node] = roles[function] == ROLE_WAITS || (roles[function] == ROLE_INHERITS &&
                                                          is_idle[node_at(profile, node)->parent]);
    }
    free(roles);
    profile_check(profile, is_idle != NULL);
    return is_idle;
}

static uint64_t sum_of(const struct profile *profile, const bool *is_idle, size_t metric)
{
    uint64_t sum = 0;
    for (node_id node = 1; is_idle && node < profile->tree.nodes.count; node++)
        sum += is_idle[node] ? node_weights(profile, node)[metric] : 0;
    return sum;
}

uint64_t idle_weight(struct profile *profile, size_t metric)
{
    bool *is_idle = idle_find_stacks(profile);
    uint64_t sum = sum_of(profile, is_idle, metric);
    free(is_idle);
    return sum;
}

/* The note counts waiting in samples or, if there are none, in wall time. */
static void note_dropped(struct profile *profile, const bool *is_idle)
{
    size_t wall = profile_wall_metric(profile);
    size_t metric =
        profile->metrics[0].accuracy == ACCURACY_SAMPLED || wall == NO_METRIC ? 0 : wall;
    const char *unit = profile->metrics[metric].unit;
    uint64_t total = profile_total(profile, metric);
    struct note note = {
        .kind = NOTE_CAVEAT, .code = "idle-dropped", .count = sum_of(profile, is_idle, metric)};
    if (note.count > 0) {
        profile_note(profile, note,
                     "--idle drop left out %s of %s (%.1f%%), in which threads slept or waited.",
                     format_number(note.count, unit).text, format_amount(total, unit).text,
                     percent_of(note.count, total));
    } else {
        note.code = "idle-not-found";
        note.advice = "If a function waits in a way of its own, drop it with --ignore.";
        profile_note(profile, note, "--idle drop found no thread that slept or waited.");
    }
}

bool idle_drop(struct profile *profile)
{
    bool *is_idle = idle_find_stacks(profile);
    if (is_idle) {
        note_dropped(profile, is_idle);
        remap_drop(profile, is_idle);
    }
    free(is_idle);
    return !profile_failed(profile);
}

bool idle_is_sampled(const struct profile *profile)
{
    return profile_find_note(profile, "hprof-suspend-points") != NULL;
}

void idle_note_samples(struct profile *profile, struct idle_count count)
{
    if (count.dropped > 0)
        profile_note(
            profile,
            (struct note){.kind = NOTE_CAVEAT, .code = "idle-dropped", .count = count.dropped},
            "Idle threads are left out: %s of %s (%.1f%%); --idle keep keeps them.",
            format_count(count.dropped).text, format_amount(count.total, UNIT_SAMPLES).text,
            percent_of(count.dropped, count.total));
}

bool idle_drop_samples(struct profile *profile, struct idle_count *count)
{
    size_t samples = profile_find_metric(profile, METRIC_SAMPLES);
    if (samples == NO_METRIC)
        return true;
    bool *is_idle = idle_find_stacks(profile);
    uint64_t dropped = sum_of(profile, is_idle, samples);
    count->dropped += dropped;
    count->total += profile_total(profile, samples);
    if (dropped > 0) {
        if (profile->metric_count == 1 || profile->timeline.kind != TIMELINE_NONE)
            remap_drop(profile, is_idle);
        else
            for (node_id node = 1; node < profile->tree.nodes.count; node++)
                node_weights(profile, node)[samples] *= !is_idle[node];
    }
    free(is_idle);
    return !profile_failed(profile);
}
