/* Helpers with which the classic programs iterate over a trace. */
#ifndef CLASSIC_TRACE_WALK_H
#define CLASSIC_TRACE_WALK_H

#include "formats/qtrace/trace.h"

enum { UNKNOWN_PID = -1 };

/* Passes over events and method records, to the next trace->run. False at the end. */
static inline bool trace_next_run(struct qtrace *trace)
{
    enum trace_item item;
    while ((item = trace_next(trace)) != TRACE_END)
        if (item == TRACE_RUN)
            return true;
    return false;
}

/* Whether the trace has ended with its closing record, which the classic programs count and list as
 * one more execution, of block 0. */
static inline bool trace_is_closed(const struct qtrace *trace)
{
    return trace->files[BB_FILE].state == FILE_COMPLETE && trace->unknown_block == 0;
}

/* The time at which the trace ended. A trace in which nothing ran still has a closing record, and
 * so a time. */
static inline uint64_t trace_end_time(const struct qtrace *trace)
{
    return trace_is_closed(trace) ? trace->files[BB_FILE].time : trace->time;
}

static inline int64_t trace_current_pid(const struct qtrace *trace)
{
    return trace_knows(trace, PID_FILE) ? (int64_t)trace->tasks.current->pid : UNKNOWN_PID;
}

static inline const struct block *run_block(const struct qtrace *trace,
                                            const struct execution_run *run, size_t index)
{
    return &trace->table.blocks.items[run->items[index].block];
}

/* How many slots of one of the run's executions were begun. */
static inline uint32_t run_slot_count(const struct qtrace *trace, const struct execution_run *run,
                                      size_t index)
{
    return index + 1 == run->count ? run_last_slot_count(trace, run)
                                   : run_block(trace, run, index)->slot_count;
}

#endif
