/* Tells a sampled method trace from an instrumented one, which the file itself does not say.
 *
 * At each sample the runtime writes how the stack has changed: exits, then entries, all with one
 * time. So most records share their time, yet no call begins and ends at once. An instrumented
 * trace shares times only if its clock is coarse, and then its short calls do begin and end at
 * once. */
#include "formats/dmtrace/method_log.h"

enum {
    LEAST_SHARED = 8,           /* fewer records prove nothing */
    SHORTEST_SAMPLING_US = 100, /* instrumented calls come much closer together */
};

void log_count_record(struct method_log *log, const struct log_thread *thread,
                      const struct log_record *record)
{
    struct time_statistics *statistics = &log->statistics;
    size_t last = log->clock_count - 1;
    uint64_t gap = record->clocks[last] - thread->clocks[last];
    bool is_exit = record->action != ACTION_ENTRY;
    statistics->records++;
    statistics->shared += gap == 0;
    statistics->short_gaps += gap > 0 && gap < SHORTEST_SAMPLING_US * NS_PER_US / log->tick_ns;
    statistics->instant_calls += gap == 0 && is_exit && thread->has_entered;
}

bool log_has_open_calls(const struct method_log *log)
{
    for (size_t i = 0; i < log->threads.count; i++)
        if (stack_depth(log->profile, &log->threads.items[i].stack) > 0)
            return true;
    return false;
}

static bool looks_sampled(const struct method_log *log)
{
    const struct time_statistics *statistics = &log->statistics;
    if (statistics->shared < LEAST_SHARED || statistics->instant_calls * 100 > statistics->shared)
        return false;
    if (statistics->shared * 5 >= statistics->records * 4)
        return true;
    /* Where little but the leaf changes, only about half the records share their time. A sampler
     * never closes its last stacks. */
    return statistics->shared * 3 >= statistics->records && statistics->short_gaps == 0 &&
           log_has_open_calls(log);
}

bool log_is_sampled(const struct method_log *log)
{
    if (log->read->is_sampled || log->read->is_instrumented)
        return log->read->is_sampled;
    return log->options.lacks_calls ||
           (!log->options.is_converted && !log->options.is_imprecise && looks_sampled(log));
}
