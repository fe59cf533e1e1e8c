/* Keeps impossible times out of the totals. One damaged time can outweigh a whole recording, so a
 * record whose time jumps ahead is held back until its thread's next record, or the end of the
 * file, has shown whether to believe it. One that is not believed takes the time of the record
 * before. */
#include "formats/dmtrace/method_log.h"

/* 52 days of nanoseconds. As microseconds, it still fits in 64 bits of nanoseconds. */
#define MAX_TICKS (UINT64_C(1) << 52)

/* A thread may log a last record while tracing stops, and CPU clocks may tick this coarsely. */
enum { SLACK_NS = 20000000, STATISTICS_RECORDS = 16384 };

uint64_t log_latest_possible_tick(const struct method_log *log)
{
    uint64_t elapsed_ns = log->options.elapsed_ns;
    return elapsed_ns ? (elapsed_ns + elapsed_ns / 8 + SLACK_NS) / log->tick_ns : UINT64_MAX;
}

static bool is_wall_clock(const struct method_log *log, size_t clock)
{
    return clock == 1 || (log->clock_count == 1 && log->options.clock == LOG_CLOCK_WALL);
}

/* Where each record has its whole time, two that agree outweigh a stated length that is too short,
 * but not if they lie more than that length after all the others. */
static bool fits_recording(const struct method_log *log, uint64_t time, bool has_next_after)
{
    uint64_t limit = log_latest_possible_tick(log);
    if (time <= limit || log->has_relative_times)
        return time <= limit;
    uint64_t lead = time - MIN_OF(time, log->latest_tick);
    return lead <= (has_next_after || log->latest_tick > limit ? limit : 0);
}

static bool is_possible(const struct method_log *log, const struct log_thread *thread, size_t clock,
                        const uint64_t *next)
{
    const uint64_t *held = thread->held.clocks, *before = thread->clocks;
    if (held[clock] < before[clock] + log->jump_ticks)
        return true;
    if (next && next[clock] >= before[clock] && next[clock] + log->jump_ticks / 2 <= held[clock])
        return false;
    bool has_next_after = next && next[clock] >= held[clock];
    if (is_wall_clock(log, clock))
        return fits_recording(log, held[clock], has_next_after);
    /* A thread's CPU clock may start anywhere, but it cannot outrun the wall clock. */
    uint64_t spent = thread->has_records ? held[clock] - before[clock] : 0;
    bool is_confirmed = has_next_after && !log->has_relative_times;
    if (log->clock_count > 1 && !is_confirmed && !log->options.is_converted && held[1] >= before[1])
        return spent <= 2 * (held[1] - before[1]) + SLACK_NS / log->tick_ns;
    return spent <= log_latest_possible_tick(log);
}

static void take(struct method_log *log, struct log_thread *thread, const struct log_record *record)
{
    if (UNLIKELY(log->records <= STATISTICS_RECORDS) && thread->has_records)
        log_count_record(log, thread, record);
    log_apply_record(log, thread, record);
    thread->has_records = true;
    thread->has_entered = record->action == ACTION_ENTRY;
}

void log_release_record(struct method_log *log, struct log_thread *thread, const uint64_t *next)
{
    struct log_record record = thread->held;
    bool is_damaged = false;
    for (size_t clock = 0; clock < log->clock_count; clock++) {
        if (is_possible(log, thread, clock, next))
            continue;
        is_damaged = true;
        record.clocks[clock] = thread->has_records || !next
                                   ? thread->clocks[clock]
                                   : MIN_OF(next[clock], record.clocks[clock]);
    }
    uint64_t time = record.clocks[log->clock_count - 1];
    log->longest_lead = MAX_OF(log->longest_lead, time - MIN_OF(time, log->latest_tick));
    log->impossible_times += is_damaged;
    thread->is_holding = false;
    take(log, thread, &record);
}

static NOINLINE void take_uneven(struct method_log *log, struct log_thread *thread,
                                 const struct log_record *record)
{
    bool jumps = false, falls = false;
    for (size_t clock = 0; clock < log->clock_count; clock++) {
        jumps |= record->clocks[clock] >= thread->clocks[clock] + log->jump_ticks;
        falls |= record->clocks[clock] + log->jump_ticks <= thread->clocks[clock];
    }
    log->impossible_times += falls;
    log->backward_times +=
        !falls && (record->clocks[0] < thread->clocks[0] || record->clocks[1] < thread->clocks[1]);
    thread->held = *record;
    thread->is_holding = jumps;
    if (!jumps)
        take(log, thread, record);
}

void log_event(struct method_log *log, struct log_thread *thread, const struct log_record *record)
{
    const uint64_t *clocks = record->clocks;
    log->records++;
    if (UNLIKELY(record->action == ACTION_INVALID || (clocks[0] | clocks[1]) >= MAX_TICKS)) {
        log->bad_records++;
        return;
    }
    if (UNLIKELY(thread->is_holding))
        log_release_record(log, thread, clocks);
    if (UNLIKELY(((clocks[0] - thread->clocks[0]) | (clocks[1] - thread->clocks[1])) >=
                 log->jump_ticks))
        take_uneven(log, thread, record);
    else
        take(log, thread, record);
    thread->unchecked_ticks =
        thread->is_holding || log->records < STATISTICS_RECORDS ? 0 : log->jump_ticks;
}
